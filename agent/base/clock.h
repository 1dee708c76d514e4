/* The agent's clocks. Any thread, GC callbacks included. */
#ifndef EDENSCOPE_AGENT_BASE_CLOCK_H
#define EDENSCOPE_AGENT_BASE_CLOCK_H

#include <stdbool.h>
#include <stdint.h>
#include <time.h>

enum { US_PER_MS = 1000, NS_PER_US = 1000 };

/* Sets the zero of clock_us(). Call once, first. */
void clock_start(void);

uint64_t clock_start_unix_ms(void);
uint64_t clock_us(void);

/* Any POSIX clock; 0 if it cannot be read. */
uint64_t clock_read_ns(clockid_t clock);

/* A JVM that has lived this long may live for weeks, and from then on is recorded more sparingly.
 */
static inline bool clock_is_settled(uint64_t time_us)
{
    return time_us > 60000000;
}

/* The time between two readings of the JVM's memory. */
static inline uint64_t clock_tick_us(void)
{
    return clock_is_settled(clock_us()) ? 950000 : 500000;
}

#endif
