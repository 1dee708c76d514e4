#include "collector/base/index.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Most keys are a few words, on which uthash's bytewise default is several times slower. */
static unsigned hash_words(const char *key, size_t size)
{
    const uint64_t odd_multiplier = 0x9E3779B97F4A7C15;
    uint64_t hash = size;
    uint64_t word;
    for (; size >= sizeof word; key += sizeof word, size -= sizeof word) {
        memcpy(&word, key, sizeof word);
        hash = (hash ^ word) * odd_multiplier;
        hash ^= hash >> 32;
    }
    for (word = 0; size > 0; size--)
        word = word << 8 | (uint8_t)key[size - 1];
    return (unsigned)(((hash ^ word) * odd_multiplier) >> 32);
}

static inline int keys_differ(const char *a, const char *b, size_t size)
{
    for (; size >= sizeof(uint64_t);
         a += sizeof(uint64_t), b += sizeof(uint64_t), size -= sizeof(uint64_t))
        if (memcmp(a, b, sizeof(uint64_t)) != 0)
            return 1;
    return size > 0 && memcmp(a, b, size) != 0;
}

#define HASH_KEYCMP(a, b, size) keys_differ((a), (b), (size))
#define HASH_FUNCTION(key, size, hash) ((hash) = hash_words((key), (size)))
#define uthash_malloc(size) memory_check(malloc(size))
#include <uthash.h>

/* Shorter chains than uthash's ten: each link is a cache miss. */
#undef HASH_BKT_CAPACITY_THRESH
#define HASH_BKT_CAPACITY_THRESH 5U

struct index_entry {
    UT_hash_handle hh;
    char value_then_key[];
};

static void *value_of(struct index_entry *entry)
{
    return entry ? entry->value_then_key : NULL;
}

void *index_find(const struct index *index, const void *key, size_t key_size)
{
    struct index_entry *entry;
    HASH_FIND(hh, index->entries, key, key_size, entry);
    return value_of(entry);
}

void *index_take(struct index *index, struct arena *arena, const void *key, size_t key_size,
                 size_t value_size)
{
    void *value = index_find(index, key, key_size);
    if (value)
        return value;
    struct index_entry *entry = arena_take(arena, sizeof *entry + value_size + key_size);
    memset(entry->value_then_key, 0, value_size);
    const void *kept_key = memcpy(entry->value_then_key + value_size, key, key_size);
    HASH_ADD_KEYPTR(hh, index->entries, kept_key, key_size, entry);
    return entry->value_then_key;
}

size_t index_count(const struct index *index)
{
    return HASH_COUNT(index->entries);
}

void *index_first(const struct index *index)
{
    return value_of(index->entries);
}

void *index_next(const void *value)
{
    return value_of(((const struct index_entry *)value - 1)->hh.next);
}

void index_clear(struct index *index)
{
    HASH_CLEAR(hh, index->entries);
}

size_t numbering_add(struct numbering *numbering, const char *text)
{
    *ARRAY_ADD(numbering->texts, numbering->count) = arena_strdup(&numbering->arena, text);
    return numbering->count - 1;
}

size_t numbering_of(struct numbering *numbering, const char *text)
{
    size_t known = index_count(&numbering->numbers);
    size_t *number =
        index_take(&numbering->numbers, &numbering->arena, text, strlen(text) + 1, sizeof *number);
    if (index_count(&numbering->numbers) > known)
        *number = numbering_add(numbering, text);
    return *number;
}

void numbering_destroy(struct numbering *numbering)
{
    index_clear(&numbering->numbers);
    free(numbering->texts);
    arena_destroy(&numbering->arena);
}
