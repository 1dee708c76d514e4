#include "agent/measure/budget.h"

#include <math.h>

/* By perf, the JVM's part of a sample and the profiler thread's cost about twice as much as the
 * callback. A timing above the limit was interrupted. */
enum { COST_PER_CALLBACK = 3, FIRST_CALLBACK_NS = 1000, CALLBACK_MAX_NS = 10000, COST_MEMORY = 32 };
#define SAMPLES_PART 0.5

enum { INTERVAL_MIN_BYTES = 256 << 10, INTERVAL_MAX_BYTES = 32 << 20 };
enum { ADAPT_AFTER_SAMPLES = 64, ADAPT_AFTER_NS = 500000000 };

/* So that a short run has a full profile, a JVM starts with some credit, its first CPU time
 * earns more, and its interval grows no faster than its bytes. By default that costs about 100 ms,
 * once. */
enum { FIRST_CREDIT_NS = 20000000, RUN_SAMPLES = 4096 };
#define EARLY_CPU_NS 30e9
#define EARLY_FACTOR (8.0 / 3)

/* Each step of debt doubles the odds against a stack. A step is paid off in under a second, so that
 * a burst of allocation does not leave the next query without stacks. */
enum { DEBT_STEP_NS = 500000, DEBT_MAX_NS = 16 * DEBT_STEP_NS };

/* A sure stack is earned as this much credit is, which is several times its cost. */
enum { SURE_STACK_NS = 400000, SURE_STACKS_MAX = 256 };

void budget_init(struct budget *budget, double share)
{
    *budget = (struct budget){.share = share,
                              .sample_ns = FIRST_CALLBACK_NS * COST_PER_CALLBACK,
                              .credit_ns = FIRST_CREDIT_NS,
                              .sure_credit_ns = (int64_t)SURE_STACKS_MAX * SURE_STACK_NS,
                              .interval_bytes = INTERVAL_MIN_BYTES};
}

static double share_now(const struct budget *budget)
{
    return budget->share * ((double)budget->all_cpu_ns < EARLY_CPU_NS ? EARLY_FACTOR : 1);
}

void budget_earn(struct budget *budget, uint64_t cpu_ns, uint64_t bytes, uint64_t samples)
{
    double earned_ns = (double)cpu_ns * share_now(budget);
    budget->all_cpu_ns += cpu_ns;
    budget->cpu_ns += cpu_ns;
    budget->bytes += bytes;
    budget->samples += samples;
    if (budget->sure_credit_ns < (int64_t)SURE_STACKS_MAX * SURE_STACK_NS)
        budget->sure_credit_ns += (int64_t)fmin(earned_ns, FIRST_CREDIT_NS);
    /* Samples never take more than their part: it is the interval that answers for any excess. */
    earned_ns -= fmin((double)(samples * budget->sample_ns), earned_ns * SAMPLES_PART);
    if (budget->credit_ns < FIRST_CREDIT_NS)
        budget->credit_ns += (int64_t)fmin(earned_ns, FIRST_CREDIT_NS);
}

void budget_time_callback(struct budget *budget, uint64_t callback_ns)
{
    if (callback_ns < CALLBACK_MAX_NS)
        budget->sample_ns =
            (budget->sample_ns * (COST_MEMORY - 1) + (unsigned)callback_ns * COST_PER_CALLBACK) /
                COST_MEMORY +
            1;
}

void budget_spend(struct budget *budget, uint64_t cost_ns)
{
    if (budget->credit_ns > -DEBT_MAX_NS)
        budget->credit_ns -= (int64_t)cost_ns;
}

double budget_stack_odds(const struct budget *budget, double worth)
{
    return fmax(1, exp2(-(double)budget->credit_ns / DEBT_STEP_NS) / worth);
}

bool budget_take_sure_stack(struct budget *budget)
{
    if (budget->sure_credit_ns < SURE_STACK_NS)
        return false;
    budget->sure_credit_ns -= SURE_STACK_NS;
    return true;
}

void budget_adapt(struct budget *budget)
{
    if (budget->samples < ADAPT_AFTER_SAMPLES && budget->cpu_ns < ADAPT_AFTER_NS)
        return;
    budget->samples = 0;
    double cpu_ns = (double)atomic_exchange(&budget->cpu_ns, 0);
    double bytes = (double)atomic_exchange(&budget->bytes, 0);
    budget->all_bytes += bytes;
    double affordable = fmax(1, cpu_ns * share_now(budget) * SAMPLES_PART / budget->sample_ns);
    double interval_bytes = fmin(bytes / affordable, budget->all_bytes / RUN_SAMPLES);
    budget->interval_bytes =
        (unsigned)fmin(fmax(interval_bytes, INTERVAL_MIN_BYTES), INTERVAL_MAX_BYTES);
}

double budget_chance(double size_bytes, double interval_bytes)
{
    return -expm1(-size_bytes / interval_bytes);
}

double budget_weight(double size_bytes, double interval_bytes)
{
    return size_bytes / budget_chance(size_bytes, interval_bytes);
}
