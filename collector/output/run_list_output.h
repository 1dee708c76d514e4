/* The text and JSON forms of a list of runs. */
#ifndef EDENSCOPE_COLLECTOR_OUTPUT_RUN_LIST_OUTPUT_H
#define EDENSCOPE_COLLECTOR_OUTPUT_RUN_LIST_OUTPUT_H

#include "collector/compare/run_list.h"
#include "collector/output/json.h"

void run_list_write_text(FILE *out, const struct run_list *list);

/* A new reference. */
json_t *run_list_json(const struct run_list *list);

#endif
