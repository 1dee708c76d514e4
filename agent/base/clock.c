#include "agent/base/clock.h"

static uint64_t start_ns;
static uint64_t start_unix_ms;

uint64_t clock_read_ns(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

void clock_start(void)
{
    start_ns = clock_read_ns(CLOCK_MONOTONIC);
    start_unix_ms = clock_read_ns(CLOCK_REALTIME) / NS_PER_US / US_PER_MS;
}

uint64_t clock_start_unix_ms(void)
{
    return start_unix_ms;
}

uint64_t clock_us(void)
{
    return (clock_read_ns(CLOCK_MONOTONIC) - start_ns) / NS_PER_US;
}
