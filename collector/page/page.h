/* The self-contained HTML page. It holds the same JSON that `--format json` gives, and draws it
 * in the browser. Of a large run it holds a bounded part, and says what it left out. */
#ifndef EDENSCOPE_COLLECTOR_PAGE_PAGE_H
#define EDENSCOPE_COLLECTOR_PAGE_PAGE_H

#include "collector/output/report.h"

/* The whole application. The report's stage or task is sure to be in it, and is shown first. */
void page_write_report(FILE *out, const struct report *report);

/* The same for the live view: it links to the list, and reloads while the application runs. */
void page_write_live_report(FILE *out, const struct report *report);

/* The models are one run of each side, for the flame graph. Takes over `comparison`. */
void page_write_comparison(FILE *out, json_t *comparison, const struct model *before,
                           const struct model *after);

/* The live view's list of applications, from the JSON of `runs`. Takes over `runs`. */
void page_write_runs(FILE *out, json_t *runs);

#endif
