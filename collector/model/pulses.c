#include "collector/model/pulses.h"

#include <math.h>

enum { PULSE_FIELDS = sizeof(struct pulse) / sizeof(double) };

union pulse_fields {
    struct pulse pulse;
    double fields[PULSE_FIELDS];
};

static struct pulse peaks(struct pulse a, struct pulse b)
{
    union pulse_fields left = {a};
    union pulse_fields right = {b};
    for (size_t i = 0; i < PULSE_FIELDS; i++)
        left.fields[i] = fmax(left.fields[i], right.fields[i]);
    return left.pulse;
}

/* `earlier` stands for `weight` times as many pulses as `later`. */
static struct pulse merged(struct pulse earlier, double weight, struct pulse later)
{
    struct pulse both = peaks(earlier, later);
    double mean = (weight * earlier.alloc_bytes_per_s + later.alloc_bytes_per_s) / (weight + 1);
    if (!isnan(mean))
        both.alloc_bytes_per_s = mean;
    return both;
}

void pulses_add(struct pulses *pulses, const struct pulse *pulse)
{
    pulses->peak = pulses->seen > 0 ? peaks(pulses->peak, *pulse) : *pulse;
    pulses->recent[pulses->seen++ % RECENT_PULSES_MAX] = *pulse;
    if (pulses->count > 0 && pulses->in_last < (size_t)1 << pulses->halvings) {
        struct pulse *last = &pulses->series[pulses->count - 1];
        *last = merged(*last, (double)pulses->in_last++, *pulse);
        return;
    }
    if (pulses->count == PULSES_MAX) {
        pulses->count /= 2;
        pulses->halvings++;
        for (size_t i = 0; i < pulses->count; i++)
            pulses->series[i] = merged(pulses->series[2 * i], 1, pulses->series[2 * i + 1]);
    }
    pulses->series[pulses->count++] = *pulse;
    pulses->in_last = 1;
}

void pulses_close(const struct pulses *pulses, struct arena *arena, struct executor *executor)
{
    executor->pulses = arena_copy(arena, pulses->series, pulses->count * sizeof(struct pulse));
    executor->pulse_count = pulses->count;

    size_t recent = pulses->seen < RECENT_PULSES_MAX ? pulses->seen : RECENT_PULSES_MAX;
    executor->recent_pulses = ARENA_NEW(arena, recent, struct pulse);
    executor->recent_pulse_count = recent;
    for (size_t i = 0; i < recent; i++)
        executor->recent_pulses[i] =
            pulses->recent[(pulses->seen - recent + i) % RECENT_PULSES_MAX];

    union pulse_fields unmeasured;
    for (size_t i = 0; i < PULSE_FIELDS; i++)
        unmeasured.fields[i] = NAN;
    executor->peak = pulses->seen > 0 ? pulses->peak : unmeasured.pulse;
}
