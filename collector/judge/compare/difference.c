#include "collector/judge/compare/difference.h"

#include <math.h>

/* One metric over the runs. */
struct samples {
    enum metric_id id;
    struct series before, after, history;
    double margin;
};

struct figures figures_compared(const struct figures *figures, struct price price)
{
    struct figures compared = *figures;
    /* Humongous objects have no survival. */
    double followed_bytes = figures->allocated_bytes - fmax(figures->humongous_bytes, 0);
    compared.survived_bytes = figures->survival * fmax(followed_bytes, 0);
    compared.cost = price_cost(price, figures);
    return compared;
}

bool metric_applies(enum metric_id id, bool to_stage)
{
    return !to_stage || !metric_has(id, TRAIT_TOTAL_ONLY);
}

void metric_series_add(struct metric_series *series, const struct figures *figures)
{
    FOR_COMPARED_METRICS (id)
        series_add(&series->of[id], figures->of[id]);
}

/* A time is the sum of many chance delays, so its relative noise falls with its square root:
 * 2/sqrt(s) is 63% at ten seconds and 3% at an hour. The table's margin is what no length averages
 * out, such as a day on slower machines. */
double single_run_margin(enum metric_id id, double seconds)
{
    return METRICS[id].compared.margin + (metric_has(id, TRAIT_TIMED) ? 2 / sqrt(seconds) : 0);
}

/* A relative change up to this is no change. */
static double tolerance_of(enum metric_id id)
{
    return metric_has(id, TRAIT_STEADY) ? 0.01 : 0.05;
}

static struct series scaled(struct series series, double scale)
{
    series.mean *= scale;
    series.least *= scale;
    series.most *= scale;
    series.squared_deviations *= scale * scale;
    return series;
}

static double larger_mean(struct contrast contrast, enum metric_id id)
{
    return fmax(series_mean(&contrast.before->of[id]), series_mean(&contrast.after->of[id]));
}

/* Tasks side by side share their luck, so no sum of times counts for more than the elapsed time. */
static struct samples samples_of(struct contrast contrast, enum metric_id id)
{
    enum metric_id timed = metric_has(id, TRAIT_RATIO) ? METRICS[id].compared.numerator : id;
    double ms = fmin(METRICS[timed].unit == UNIT_MS ? larger_mean(contrast, timed) : NAN,
                     larger_mean(contrast, METRIC_DURATION_MS));
    return (struct samples){
        .id = id,
        .before =
            scaled(contrast.before->of[id], metric_has(id, TRAIT_ADDS_UP) ? contrast.scale : 1),
        .after = contrast.after->of[id],
        .history = contrast.history ? contrast.history->of[id] : (struct series){0},
        .margin = single_run_margin(id, ms / 1e3),
    };
}

static bool has_history(const struct samples *samples)
{
    return samples->history.count >= SPREAD_RUNS && samples->history.mean > 0;
}

/* Of after less before. */
static struct interval rise_interval(const struct samples *samples)
{
    if (!has_history(samples))
        return series_difference(&samples->before, &samples->after);
    struct series spread = scaled(samples->history, samples->before.mean / samples->history.mean);
    return series_difference_of_two(&spread, samples->after.mean - samples->before.mean);
}

static enum verdict verdict_of(const struct samples *samples)
{
    const struct series *before = &samples->before;
    const struct series *after = &samples->after;
    if (!before->count || !after->count)
        return VERDICT_UNCLEAR;
    bool rose = after->mean > before->mean;
    const struct series *low = rose ? before : after;
    const struct series *high = rose ? after : before;
    double tolerance = tolerance_of(samples->id);
    struct interval rise = rise_interval(samples);
    /* Two runs give an interval so wide that it would hide a plain result. */
    bool spread_known =
        has_history(samples) || low->count >= SPREAD_RUNS || high->count >= SPREAD_RUNS;
    double least_change = rose ? rise.low : -rise.high;
    /* Between repeats, a change beyond the table's margin need only be sure of its sign. */
    double margin = fmax(METRICS[samples->id].compared.margin, 2 * tolerance);
    bool is_large = high->mean > low->mean * (1 + margin);
    bool clear = least_change > (is_large && !has_history(samples) ? 0 : tolerance * low->mean) ||
                 (!spread_known && high->least > low->most * (1 + samples->margin));
    if (clear && high->mean - low->mean >= METRICS[samples->id].compared.floor)
        return rose ? VERDICT_WORSE : VERDICT_BETTER;
    double band = 2 * tolerance * before->mean;
    double range = fmax(before->most, after->most) - fmin(before->least, after->least);
    bool same = (rise.low >= -band && rise.high <= band) || range == 0 ||
                (metric_has(samples->id, TRAIT_STEADY) && range <= band);
    return same ? VERDICT_SAME : VERDICT_UNCLEAR;
}

static struct interval at_least(struct interval interval, double least)
{
    if (interval.low < least)
        interval.low = least;
    return interval;
}

static struct difference judge(struct samples samples)
{
    struct difference difference = {
        .before = series_mean(&samples.before),
        .after = series_mean(&samples.after),
        .before_interval = at_least(series_interval(&samples.before), 0),
        .after_interval = at_least(series_interval(&samples.after), 0),
        .change_interval = {NAN, NAN},
        .verdict = verdict_of(&samples),
    };
    double rise = difference.after - difference.before;
    difference.change = rise == 0 ? 0 : rise / difference.before;
    if (difference.before > 0 && samples.after.count > 0) {
        struct interval interval = rise_interval(&samples);
        interval =
            (struct interval){interval.low / difference.before, interval.high / difference.before};
        difference.change_interval = at_least(interval, -1);
    }
    return difference;
}

/* Whether its numerator moved the same way, and explains at least half of its move. */
static bool numerator_agrees(const struct differences *differences, enum metric_id id)
{
    const struct difference *ratio = &differences->of[id];
    const struct difference *numerator = &differences->of[METRICS[id].compared.numerator];
    return numerator->verdict == ratio->verdict &&
           fabs(log1p(numerator->change)) >= fabs(log1p(ratio->change)) / 2;
}

void differences_judge(struct differences *differences, struct contrast contrast)
{
    FOR_COMPARED_METRICS (id) {
        struct difference *difference = &differences->of[id];
        *difference = judge(samples_of(contrast, id));
        /* A side that is cut short may be the smaller one for that reason alone. */
        if ((contrast.before_partial && difference->verdict != VERDICT_BETTER) ||
            (contrast.after_partial && difference->verdict != VERDICT_WORSE))
            difference->verdict = VERDICT_UNCLEAR;
    }
    FOR_COMPARED_METRICS (id)
        if (metric_has(id, TRAIT_RATIO) && verdict_is_called(differences->of[id].verdict) &&
            !numerator_agrees(differences, id))
            differences->of[id].verdict = VERDICT_UNCLEAR;
}

bool verdict_is_called(enum verdict verdict)
{
    return verdict == VERDICT_BETTER || verdict == VERDICT_WORSE;
}

const char *verdict_name(enum verdict verdict)
{
    static const char *const NAMES[] = {"unclear", "same", "better", "worse"};
    return NAMES[verdict];
}
