/* Gives each distinct text a number, counting up from 0, for formats that name things by index. */
#ifndef EDENSCOPE_COLLECTOR_BASE_NUMBERING_H
#define EDENSCOPE_COLLECTOR_BASE_NUMBERING_H

#include "collector/base/index.h"

/* A zeroed numbering is an empty one. */
struct numbering {
    const char **texts; /* copies, by number */
    size_t count;
    struct index numbers;
    struct arena arena;
};

size_t numbering_of(struct numbering *numbering, const char *text);

void numbering_destroy(struct numbering *numbering);

#endif
