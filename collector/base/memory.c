#include "collector/base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Without these, ASan would take a whole block for one allocation. */
#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size)
#define ASAN_UNPOISON_MEMORY_REGION(start, size)
#endif

enum {
    ARRAY_FIRST_CAPACITY = 4,
    ARENA_ALIGNMENT = 8,
    ARENA_FIRST_BLOCK_BYTES = 4 << 10,
    ARENA_LARGEST_BLOCK_BYTES = 4 << 20,
};

struct arena_block {
    struct arena_block *older;
    size_t size_bytes;
    char bytes[];
};

void *memory_check(void *allocated)
{
    if (!allocated) {
        fputs("edenscope: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return allocated;
}

void *memory_new(size_t count, size_t size)
{
    return memory_check(calloc(count ? count : 1, size));
}

void *memory_resize(void *items, size_t count, size_t size)
{
    return memory_check(reallocarray(items, count ? count : 1, size));
}

char *memory_strdup(const char *text)
{
    return memory_check(strdup(text));
}

__attribute__((format(printf, 1, 0))) static char *print_new(const char *format, va_list arguments)
{
    char *text = NULL;
    return memory_check(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *memory_printf(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = print_new(format, arguments);
    va_end(arguments);
    return text;
}

void *array_grow(void *items, size_t count, size_t size)
{
    if (!items)
        items = memory_resize(NULL, ARRAY_FIRST_CAPACITY, size);
    else if (count >= ARRAY_FIRST_CAPACITY && (count & (count - 1)) == 0)
        items = memory_resize(items, 2 * count, size);
    memset((char *)items + count * size, 0, size);
    return items;
}

void array_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, size, compare);
}

static void add_block(struct arena *arena, size_t least_bytes)
{
    size_t size = arena->block ? 2 * arena->block->size_bytes : ARENA_FIRST_BLOCK_BYTES;
    if (size > ARENA_LARGEST_BLOCK_BYTES)
        size = ARENA_LARGEST_BLOCK_BYTES;
    if (size < least_bytes)
        size = least_bytes;
    struct arena_block *block = memory_check(malloc(sizeof *block + size));
    *block = (struct arena_block){.older = arena->block, .size_bytes = size};
    ASAN_POISON_MEMORY_REGION(block->bytes, size);
    *arena = (struct arena){.block = block};
}

void *arena_take(struct arena *arena, size_t size)
{
    size_t padded = (size + ARENA_ALIGNMENT - 1) & ~(size_t)(ARENA_ALIGNMENT - 1);
    if (!arena->block || arena->block->size_bytes - arena->used_bytes < padded)
        add_block(arena, padded);
    void *taken = arena->block->bytes + arena->used_bytes;
    arena->used_bytes += padded;
    ASAN_UNPOISON_MEMORY_REGION(taken, size);
    return taken;
}

void *arena_new(struct arena *arena, size_t count, size_t size)
{
    if (size > 0 && count > PTRDIFF_MAX / size)
        return memory_check(NULL);
    return memset(arena_take(arena, count * size), 0, count * size);
}

void *arena_copy(struct arena *arena, const void *items, size_t size)
{
    void *copy = arena_take(arena, size);
    return size > 0 ? memcpy(copy, items, size) : copy;
}

char *arena_strdup(struct arena *arena, const char *text)
{
    return text ? arena_copy(arena, text, strlen(text) + 1) : NULL;
}

char *arena_vprintf(struct arena *arena, const char *format, va_list arguments)
{
    char *text = print_new(format, arguments);
    char *copy = arena_copy(arena, text, strlen(text) + 1);
    free(text);
    return copy;
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = arena_vprintf(arena, format, arguments);
    va_end(arguments);
    return text;
}

static void free_blocks(struct arena_block *block)
{
    while (block) {
        struct arena_block *older = block->older;
        free(block);
        block = older;
    }
}

void arena_reset(struct arena *arena)
{
    if (!arena->block)
        return;
    free_blocks(arena->block->older);
    arena->block->older = NULL;
    ASAN_POISON_MEMORY_REGION(arena->block->bytes, arena->used_bytes);
    arena->used_bytes = 0;
}

void arena_destroy(struct arena *arena)
{
    free_blocks(arena->block);
    *arena = (struct arena){0};
}
