/* Fast random numbers and hashes. Not for secrets. */
#ifndef EDENSCOPE_AGENT_BASE_CHANCE_H
#define EDENSCOPE_AGENT_BASE_CHANCE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Every bit of the result depends on every bit of both arguments. */
static inline uint64_t chance_mix(uint64_t hash, uint64_t value)
{
    uint64_t mixed = (hash ^ value) * 0xBF58476D1CE4E5B9U + 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 29)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 32);
}

static inline uint64_t chance_hash(const char *bytes, size_t size)
{
    uint64_t hash = size;
    for (; size >= sizeof hash; bytes += sizeof hash, size -= sizeof hash) {
        uint64_t word;
        memcpy(&word, bytes, sizeof word);
        hash = chance_mix(hash, word);
    }
    uint64_t rest = 0;
    while (size > 0)
        rest = rest << 8 | (uint8_t)bytes[--size];
    return chance_mix(hash, rest);
}

/* Uniform in [0, 1). Any value of `state` is a good seed. */
static inline double chance_next(uint64_t *state)
{
    *state += 0x9E3779B97F4A7C15U;
    return (double)(chance_mix(0, *state) >> 11) * 0x1p-53;
}

#endif
