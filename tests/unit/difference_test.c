#include <math.h>

#include "collector/base/figure.h"
#include "collector/base/memory.h"
#include "collector/judge/compare/difference.h"
#include "tests/unit/dice.h"
#include "tests/unit/suite.h"

#define RUNS(...) ((struct runs){{__VA_ARGS__}, COUNT_OF(((double[]){__VA_ARGS__}))})

struct runs {
    double values[5];
    size_t count;
};

enum { WHOLE, PARTIAL };

struct trial {
    struct metric_series before, after;
};

static void set(struct trial *trial, enum metric_id id, struct runs before, struct runs after)
{
    for (size_t i = 0; i < before.count; i++)
        series_add(&trial->before.of[id], before.values[i]);
    for (size_t i = 0; i < after.count; i++)
        series_add(&trial->after.of[id], after.values[i]);
}

static struct difference judged(const struct trial *trial, enum metric_id id, bool before_partial,
                                bool after_partial)
{
    struct differences differences;
    differences_judge(&differences, (struct contrast){&trial->before, &trial->after, NULL, 1,
                                                      before_partial, after_partial});
    return differences.of[id];
}

static enum verdict verdict(enum metric_id id, struct runs before, struct runs after)
{
    struct trial trial = {0};
    set(&trial, id, before, after);
    return judged(&trial, id, WHOLE, WHOLE).verdict;
}

static void single_runs_are_called_only_beyond_the_margin(void)
{
    CU_ASSERT(verdict(METRIC_TASK_MS, RUNS(60e3), RUNS(69e3)) == VERDICT_UNCLEAR);
    CU_ASSERT(verdict(METRIC_TASK_MS, RUNS(60e3), RUNS(60.1e3)) == VERDICT_UNCLEAR);
    CU_ASSERT(verdict(METRIC_TASK_MS, RUNS(60e3), RUNS(130e3)) == VERDICT_WORSE);
    CU_ASSERT(verdict(METRIC_TASK_MS, RUNS(130e3), RUNS(60e3)) == VERDICT_BETTER);
}

static void allocation_is_steady_enough_for_one_run(void)
{
    CU_ASSERT(verdict(METRIC_ALLOCATED_BYTES, RUNS(10 * GIB), RUNS(11 * GIB)) == VERDICT_WORSE);
    CU_ASSERT(verdict(METRIC_ALLOCATED_BYTES, RUNS(10 * GIB), RUNS(10.1 * GIB)) == VERDICT_SAME);
}

static void tiny_amounts_are_never_called(void)
{
    CU_ASSERT(verdict(METRIC_PAUSE_MS, RUNS(5), RUNS(60)) == VERDICT_UNCLEAR);
    CU_ASSERT(verdict(METRIC_FULL_GCS, RUNS(0, 0, 0), RUNS(1, 1, 1)) == VERDICT_UNCLEAR);
    CU_ASSERT(verdict(METRIC_FULL_GCS, RUNS(0), RUNS(0)) == VERDICT_SAME);
    CU_ASSERT(verdict(METRIC_FULL_GCS, RUNS(0), RUNS(9)) == VERDICT_WORSE);
}

static void repeats_settle_a_small_change(void)
{
    struct runs before = RUNS(60e3, 61e3, 59e3, 62e3, 58e3);
    CU_ASSERT(verdict(METRIC_TASK_MS, before, RUNS(52e3, 51e3, 53e3, 50e3)) == VERDICT_BETTER);
    CU_ASSERT(verdict(METRIC_TASK_MS, before, RUNS(61e3, 59e3, 60e3, 62e3)) == VERDICT_SAME);
    CU_ASSERT(verdict(METRIC_TASK_MS, before, RUNS(40e3, 70e3, 45e3)) == VERDICT_UNCLEAR);
}

/* Of comparisons with three runs a side, whose times are normal with that relative deviation. */
static double share_called(double deviation, double slowdown)
{
    enum { COMPARISONS = 2000 };
    struct dice dice = dice_of(1);
    double called = 0;
    for (int i = 0; i < COMPARISONS; i++) {
        struct runs sides[2] = {{.count = 3}, {.count = 3}};
        for (int run = 0; run < 6; run++) {
            double radius = sqrt(-2 * log(1 - dice_share(&dice)));
            double luck = 1 + deviation * radius * cos(2 * M_PI * dice_share(&dice));
            sides[run / 3].values[run % 3] = 60e3 * luck * (run < 3 ? 1 : slowdown);
        }
        called += verdict_is_called(verdict(METRIC_DURATION_MS, sides[0], sides[1]));
    }
    return called / COMPARISONS;
}

static void three_runs_a_side_call_15_percent_and_seldom_noise(void)
{
    CU_ASSERT(share_called(0.03, 1.15) > 0.9);
    CU_ASSERT(share_called(0.03, 1) < 0.001);
    CU_ASSERT(share_called(0.2, 1) < 0.05);
}

static void a_second_run_does_not_hide_a_plain_result(void)
{
    CU_ASSERT(verdict(METRIC_PAUSE_MS, RUNS(9000, 14000), RUNS(400)) == VERDICT_BETTER);
}

static void what_was_not_measured_has_no_change(void)
{
    struct trial trial = {0};
    set(&trial, METRIC_SURVIVAL, RUNS(0.5), RUNS(NAN));
    struct difference survival = judged(&trial, METRIC_SURVIVAL, WHOLE, WHOLE);
    CU_ASSERT(isnan(survival.after) && isnan(survival.change));
    CU_ASSERT(survival.verdict == VERDICT_UNCLEAR);
}

static void a_ratio_needs_its_numerator(void)
{
    struct trial faster = {0};
    set(&faster, METRIC_ALLOC_BYTES_PER_S, RUNS(GIB), RUNS(3 * GIB));
    struct trial heavier = faster;
    set(&faster, METRIC_ALLOCATED_BYTES, RUNS(30 * GIB), RUNS(30 * GIB));
    set(&heavier, METRIC_ALLOCATED_BYTES, RUNS(30 * GIB), RUNS(90 * GIB));
    CU_ASSERT(judged(&faster, METRIC_ALLOC_BYTES_PER_S, WHOLE, WHOLE).verdict == VERDICT_UNCLEAR);
    CU_ASSERT(judged(&heavier, METRIC_ALLOC_BYTES_PER_S, WHOLE, WHOLE).verdict == VERDICT_WORSE);
}

static void a_run_cut_short_cannot_win(void)
{
    struct trial trial = {0};
    set(&trial, METRIC_PAUSE_MS, RUNS(9000), RUNS(400));
    CU_ASSERT(judged(&trial, METRIC_PAUSE_MS, WHOLE, PARTIAL).verdict == VERDICT_UNCLEAR);
    CU_ASSERT(judged(&trial, METRIC_PAUSE_MS, PARTIAL, WHOLE).verdict == VERDICT_BETTER);
}

static void the_margin_narrows_as_runs_get_longer(void)
{
    CU_ASSERT(verdict(METRIC_DURATION_MS, RUNS(10e3), RUNS(13.5e3)) == VERDICT_UNCLEAR);
    CU_ASSERT(verdict(METRIC_DURATION_MS, RUNS(10e3), RUNS(19.2e3)) == VERDICT_WORSE);
    CU_ASSERT(verdict(METRIC_DURATION_MS, RUNS(36e6), RUNS(1.35 * 36e6)) == VERDICT_WORSE);
    CU_ASSERT(verdict(METRIC_DURATION_MS, RUNS(36e6), RUNS(1.08 * 36e6)) == VERDICT_UNCLEAR);
}

static void tasks_side_by_side_do_not_narrow_the_margin(void)
{
    struct trial trial = {0};
    set(&trial, METRIC_DURATION_MS, RUNS(10e3), RUNS(13e3));
    set(&trial, METRIC_TASK_MS, RUNS(10e6), RUNS(13e6));
    CU_ASSERT(judged(&trial, METRIC_TASK_MS, WHOLE, WHOLE).verdict == VERDICT_UNCLEAR);
}

static enum verdict verdict_by_history(struct runs history, double before_ms, double after_ms)
{
    struct trial past = {0};
    struct trial trial = {0};
    set(&past, METRIC_DURATION_MS, history, history);
    set(&trial, METRIC_DURATION_MS, RUNS(before_ms), RUNS(after_ms));
    struct differences differences;
    differences_judge(&differences,
                      (struct contrast){&trial.before, &trial.after, &past.before, .scale = 1});
    return differences.of[METRIC_DURATION_MS].verdict;
}

static void a_jobs_history_stands_in_for_the_margin(void)
{
    CU_ASSERT(verdict_by_history(RUNS(60e3, 61e3, 59e3, 60e3), 60e3, 70e3) == VERDICT_WORSE);
    CU_ASSERT(verdict_by_history(RUNS(60e3, 120e3, 40e3, 90e3), 60e3, 110e3) == VERDICT_UNCLEAR);
}

static void a_rate_is_not_worse_for_a_job_that_got_faster(void)
{
    struct trial trial = {0};
    set(&trial, METRIC_ALLOCATED_BYTES, RUNS(30 * GIB), RUNS(33 * GIB));
    set(&trial, METRIC_ALLOC_BYTES_PER_S, RUNS(GIB), RUNS(3 * GIB));
    CU_ASSERT(judged(&trial, METRIC_ALLOC_BYTES_PER_S, WHOLE, WHOLE).verdict == VERDICT_UNCLEAR);
}

SUITE(TEST(three_runs_a_side_call_15_percent_and_seldom_noise),
      TEST(the_margin_narrows_as_runs_get_longer),
      TEST(tasks_side_by_side_do_not_narrow_the_margin),
      TEST(a_jobs_history_stands_in_for_the_margin),
      TEST(a_rate_is_not_worse_for_a_job_that_got_faster),
      TEST(single_runs_are_called_only_beyond_the_margin),
      TEST(allocation_is_steady_enough_for_one_run), TEST(tiny_amounts_are_never_called),
      TEST(repeats_settle_a_small_change), TEST(a_second_run_does_not_hide_a_plain_result),
      TEST(what_was_not_measured_has_no_change), TEST(a_ratio_needs_its_numerator),
      TEST(a_run_cut_short_cannot_win));
