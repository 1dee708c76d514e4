/* Keeps the cost of sampling to a share of the CPU time of the threads that allocate.
 *
 * Their CPU time earns credit, and samples and stacks spend it. The sampling interval is set so
 * that samples take a fixed part, and the chance of a stack falls as credit runs out. A chance is
 * always settled before the draw, so weighting by its inverse is unbiased. Thread-safe. */
#ifndef EDENSCOPE_AGENT_MEASURE_BUDGET_H
#define EDENSCOPE_AGENT_MEASURE_BUDGET_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct budget {
    double share;
    atomic_int_least64_t credit_ns;
    atomic_int_least64_t sure_credit_ns; /* the bucket of budget_take_sure_stack */
    atomic_uint sample_ns;               /* what a sample without a stack costs */
    atomic_uint interval_bytes;
    /* Since the interval was last set. */
    atomic_uint_least64_t cpu_ns, bytes, samples;
    atomic_uint_least64_t all_cpu_ns;
    double all_bytes; /* budget_adapt alone */
};

void budget_init(struct budget *budget, double share);

/* A thread used `cpu_ns` to allocate `bytes`, of which it took `samples`. */
void budget_earn(struct budget *budget, uint64_t cpu_ns, uint64_t bytes, uint64_t samples);

/* How long a callback took, less its stack. */
void budget_time_callback(struct budget *budget, uint64_t callback_ns);

void budget_spend(struct budget *budget, uint64_t cost_ns);

/* One sample in this many gets a stack: max(1, 2^(debt / 0.5 ms) / worth). `worth` is 1 for an
 * ordinary sample. */
double budget_stack_odds(const struct budget *budget, double worth);

/* A few large objects can fill the heap, so that one without a stack leaves a wide hole in the
 * census. A token bucket lets some have a stack whatever the debt. Returns whether it had a token.
 */
bool budget_take_sure_stack(struct budget *budget);

/* Sets `interval_bytes` to the bytes allocated of late, over the samples that their CPU time pays
 * for. One thread, a few times a second. */
void budget_adapt(struct budget *budget);

/* Samples are a Poisson process over bytes, so an object's chance is p = 1 - exp(-size/interval).
 * Its weight, the bytes that it stands for, is size/p: the Horvitz-Thompson estimator. */
double budget_chance(double size_bytes, double interval_bytes);
double budget_weight(double size_bytes, double interval_bytes);

#endif
