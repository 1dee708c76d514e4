/* What `edenscope report` shows, and its text and JSON forms. */
#ifndef EDENSCOPE_COLLECTOR_OUTPUT_REPORT_H
#define EDENSCOPE_COLLECTOR_OUTPUT_REPORT_H

#include "collector/diagnose/diagnosis.h"
#include "collector/model/model.h"
#include "collector/output/json.h"

struct report {
    const struct model *model;
    const struct diagnosis *diagnosis;
    const struct stage *stage; /* narrows the report to it; or NULL */
    const struct task *task;   /* likewise */
    bool with_tasks, with_pauses;
};

void report_write_text(FILE *out, const struct report *report);
void report_write_json(FILE *out, const struct report *report);

/* The JSON report without its `tasks` and `pauses`, as a new reference. */
json_t *report_json(const struct report *report);

#endif
