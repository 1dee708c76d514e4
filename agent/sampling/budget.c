#include "agent/sampling/budget.h"

#include <math.h>

/* Most of a sample's cost falls in the JVM's slow path, where it cannot be timed. This figure is
 * from perf, and takes in the profiler thread's work. */
enum { SAMPLE_COST_NS = 3000 };
#define SAMPLES_PART 0.5

enum { INTERVAL_MIN_BYTES = 256 << 10, INTERVAL_MAX_BYTES = 32 << 20, ADAPT_AFTER_SAMPLES = 64 };

/* A JVM starts with something in hand, so that a short run has a full profile. */
enum { FIRST_CREDIT_NS = 15000000, FREE_SAMPLES = 2048 };

/* Each step of debt adds one to the odds against a stack. */
enum { DEBT_STEP_NS = 250000, DEBT_MAX_NS = 1024 * DEBT_STEP_NS };

void budget_init(struct budget *budget, double share)
{
    *budget = (struct budget){.share = share,
                              .credit_ns = FIRST_CREDIT_NS,
                              .interval_bytes = INTERVAL_MIN_BYTES,
                              .free_samples = FREE_SAMPLES};
}

void budget_earn(struct budget *budget, uint64_t cpu_ns, uint64_t bytes, uint64_t samples)
{
    budget->cpu_ns += cpu_ns;
    budget->bytes += bytes;
    budget->samples += samples;
    /* Samples never take more than their part: it is the interval that answers for any excess. */
    double earned_ns = (double)cpu_ns * budget->share;
    earned_ns -= fmin((double)samples * SAMPLE_COST_NS, earned_ns * SAMPLES_PART);
    if (budget->credit_ns < FIRST_CREDIT_NS)
        budget->credit_ns += (int64_t)fmin(earned_ns, FIRST_CREDIT_NS);
}

void budget_spend(struct budget *budget, uint64_t cost_ns)
{
    if (budget->credit_ns > -DEBT_MAX_NS)
        budget->credit_ns -= (int64_t)cost_ns;
}

double budget_stack_odds(const struct budget *budget, double worth)
{
    return fmax(1, (1 - (double)budget->credit_ns / DEBT_STEP_NS) / worth);
}

void budget_adapt(struct budget *budget)
{
    uint64_t samples = budget->samples;
    if (samples < ADAPT_AFTER_SAMPLES + budget->free_samples &&
        (budget->free_samples || (double)budget->cpu_ns * budget->share < SAMPLE_COST_NS * 256.0))
        return;
    budget->free_samples = 0;
    budget->samples -= samples;
    double cpu_ns = (double)atomic_exchange(&budget->cpu_ns, 0);
    double bytes = (double)atomic_exchange(&budget->bytes, 0);
    double affordable = fmax(1, cpu_ns * budget->share * SAMPLES_PART / SAMPLE_COST_NS);
    budget->interval_bytes =
        (unsigned)fmin(fmax(bytes / affordable, INTERVAL_MIN_BYTES), INTERVAL_MAX_BYTES);
}

double budget_weight(double size_bytes, double interval_bytes)
{
    return size_bytes / -expm1(-size_bytes / interval_bytes);
}
