/* Seeded random numbers for property tests, the same on every machine. */
#ifndef EDENSCOPE_TESTS_UNIT_DICE_H
#define EDENSCOPE_TESTS_UNIT_DICE_H

#include <stdint.h>
#include <stdlib.h>

struct dice {
    unsigned short state[3];
};

static inline struct dice dice_of(uint16_t seed)
{
    return (struct dice){{0x330E, seed, (unsigned short)(seed * 40503U)}};
}

/* In [0, 1). */
static inline double dice_share(struct dice *dice)
{
    return erand48(dice->state);
}

static inline size_t dice_below(struct dice *dice, size_t limit)
{
    return (size_t)(dice_share(dice) * (double)limit);
}

#endif
