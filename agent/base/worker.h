/* The agent's own threads, and the bells that wake them. */
#ifndef EDENSCOPE_AGENT_BASE_WORKER_H
#define EDENSCOPE_AGENT_BASE_WORKER_H

#include <stdbool.h>
#include <stdint.h>

/* Starts a detached thread that takes none of the process's signals. */
bool worker_start(const char *name, void *(*run)(void *));

struct bell {
    int descriptor; /* readable once rung */
};

#define BELL_INIT                                                                                  \
    {                                                                                              \
        .descriptor = -1                                                                           \
    }

bool bell_init(struct bell *bell);

/* Any thread, GC callbacks included. Never waits. Does nothing before bell_init. */
void bell_ring(const struct bell *bell);

/* Returns whether the bell was rung, since the last wait, before clock_us() reached the deadline.
 */
bool bell_wait(const struct bell *bell, uint64_t deadline_us);

#endif
