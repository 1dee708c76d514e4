/* An executor's pulses, kept in bounded space however long it runs. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_PULSES_H
#define EDENSCOPE_COLLECTOR_MODEL_PULSES_H

#include "collector/model/executor.h"

/* Zeroed at first. */
struct pulses {
    struct pulse series[PULSES_MAX];
    size_t count;
    unsigned halvings; /* each entry stands for 2^halvings pulses */
    size_t in_last;    /* how many the last entry stands for so far */
    struct pulse recent[RECENT_PULSES_MAX];
    struct pulse peak;
    size_t seen;
};

void pulses_add(struct pulses *pulses, const struct pulse *pulse);

/* Sets the executor's `pulses`, `recent_pulses` and `peak`. */
void pulses_close(const struct pulses *pulses, struct arena *arena, struct executor *executor);

#endif
