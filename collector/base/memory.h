/* Allocation for the collector. Running out of memory ends the program with a message, so nothing
 * here returns NULL. Results of memory_* are released with free(). */
#ifndef EDENSCOPE_COLLECTOR_BASE_MEMORY_H
#define EDENSCOPE_COLLECTOR_BASE_MEMORY_H

#include <stdarg.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Passes on the result of a library's allocation, or ends the program if it is NULL. */
__attribute__((returns_nonnull)) void *memory_check(void *allocated);

/* Zeroed. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_resize(void *items, size_t count, size_t size);
__attribute__((returns_nonnull)) char *memory_strdup(const char *text);
__attribute__((returns_nonnull, format(printf, 1, 2))) char *memory_printf(const char *format, ...);

/* A growable array is a pointer, NULL at first, and a count, 0 at first:
 *
 *     *ARRAY_ADD(names, name_count) = name;
 *
 * The new item is zeroed, and earlier ones may move. The capacity follows from the count, so the
 * array must grow in no other way; the count may be lowered. Release it with free(). */
#define ARRAY_ADD(items, count)                                                                    \
    ((items) = array_grow((items), (count), sizeof(__typeof__(*(items)))), &(items)[(count)++])
__attribute__((returns_nonnull)) void *array_grow(void *items, size_t count, size_t size);

/* qsort() that also takes the NULL of an empty array. */
#define ARRAY_SORT(items, count, compare)                                                          \
    array_sort((items), (count), sizeof(__typeof__(*(items))), (compare))
void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

/* -1, 0 or 1, for comparison functions. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* Many allocations that are released together. A zeroed arena is an empty one. */
struct arena {
    struct arena_block *block;
    size_t used_bytes;
};

/* Not zeroed. Aligned for pointers and doubles. */
__attribute__((returns_nonnull)) void *arena_take(struct arena *arena, size_t size);
/* Zeroed. */
__attribute__((returns_nonnull)) void *arena_new(struct arena *arena, size_t count, size_t size);
#define ARENA_NEW(arena, count, type) ((type *)arena_new((arena), (count), sizeof(type)))
__attribute__((returns_nonnull)) void *arena_copy(struct arena *arena, const void *items,
                                                  size_t size);
/* NULL stays NULL. */
char *arena_strdup(struct arena *arena, const char *text);
__attribute__((returns_nonnull, format(printf, 2, 3))) char *arena_printf(struct arena *arena,
                                                                          const char *format, ...);
__attribute__((returns_nonnull, format(printf, 2, 0))) char *
arena_vprintf(struct arena *arena, const char *format, va_list arguments);

/* Releases all allocations, but keeps the newest block for the next ones. */
void arena_reset(struct arena *arena);
void arena_destroy(struct arena *arena);

#endif
