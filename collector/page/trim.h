/* Bounds the JSON of a comparison for the page. */
#ifndef EDENSCOPE_COLLECTOR_PAGE_TRIM_H
#define EDENSCOPE_COLLECTOR_PAGE_TRIM_H

#include <jansson.h>

/* Keeps the stages with the most task time and the sites that moved most. Adds a sentence to
 * `summarised` for each list that it shortens. */
void trim_comparison(json_t *comparison, json_t *summarised);

#endif
