/* A hash table from keys of any bytes to values that it holds in place. */
#ifndef EDENSCOPE_COLLECTOR_BASE_INDEX_H
#define EDENSCOPE_COLLECTOR_BASE_INDEX_H

#include <stdbool.h>

#include "collector/base/memory.h"

/* A zeroed index is an empty one. A key must have no padding, as all of its bytes count. */
struct index {
    struct index_entry *entries;
};

/* NULL if the key is not there. */
void *index_find(const struct index *index, const void *key, size_t key_size);

/* The key's value. A new one is zeroed and lives in `arena`, so it never moves. */
__attribute__((returns_nonnull)) void *index_take(struct index *index, struct arena *arena,
                                                  const void *key, size_t key_size,
                                                  size_t value_size);

size_t index_count(const struct index *index);

/* The values in the order in which they were added, then NULL. */
void *index_first(const struct index *index);
void *index_next(const void *value);

/* Empties it. Call this before its arena is reset or destroyed. */
void index_clear(struct index *index);

/* Gives each distinct text a number, counting up from 0, for formats that name things by index. A
 * zeroed numbering is an empty one. */
struct numbering {
    const char **texts; /* copies, by number */
    size_t count;
    struct index numbers;
    struct arena arena;
};

size_t numbering_of(struct numbering *numbering, const char *text);

/* A new number, with no search, for a text that is not asked for again. */
size_t numbering_add(struct numbering *numbering, const char *text);

void numbering_destroy(struct numbering *numbering);

#endif
