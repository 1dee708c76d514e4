#include "collector/judge/runs/tuning.h"

#include "collector/model/configuration.h"

static const double SLOWER_MAX = 1.1;
static const double GAIN_LEAST = 0.03;
static const double LOST_FACTOR = 1.5;
static const double LOST_EXTRA_MS = 10e3;
/* A scheduled job's memory is at most halved at a time. */
static const double CAUTIOUS_PART = 0.5;
/* Clouds charge for a core about what they charge for 9 GiB. */
static const struct price USUAL_PRICE = {1, 1.0 / 9};

const char *trial_result_name(enum trial_result result)
{
    static const char *const NAMES[] = {
        "baseline", "kept", "failed", "stopped", "slower", "wrote other rows", "no gain",
    };
    return NAMES[result];
}

double tuning_cost(const struct tuning *tuning, const struct trial *trial)
{
    struct figures figures = trial->run.totals;
    figures.memory_gb_hours = sizing_gb_hours(&trial->run.sizing);
    return price_cost(price_is_whole(tuning->price) ? tuning->price : USUAL_PRICE, &figures);
}

double tuning_limit_ms(const struct tuning *tuning)
{
    return tuning->baseline ? LOST_FACTOR * tuning->baseline->run.totals.duration_ms + LOST_EXTRA_MS
                            : INFINITY;
}

static bool is_alike(const struct settings *a, const struct settings *b)
{
    return !configuration_first_difference(a, b);
}

static bool is_dropped(const struct trial *trial)
{
    return trial->result > TRIAL_KEPT;
}

/* Of the JVMs that run tasks. */
static double heap_of(const struct trial *trial)
{
    const struct size *sizes = trial->run.sizing.sizes;
    return sizes[SIZE_HEAP].now > 0 ? sizes[SIZE_HEAP].now : sizes[SIZE_DRIVER_HEAP].now;
}

static bool is_near_limit(const struct trial *trial)
{
    bool is_near = false;
    for (size_t id = 0; id < SIZE_COUNT; id++)
        is_near |= trial->run.sizing.sizes[id].safe > trial->run.sizing.sizes[id].now;
    return is_near;
}

/* What another trial's figures would be multiplied by, had it had this one's input. */
static double growth(const struct tuning *tuning, const struct trial *trial,
                     const struct trial *other)
{
    return tuning->is_scheduled ? run_input_growth(&trial->run, &other->run) : 1;
}

static double score(const struct tuning *tuning, const struct trial *trial)
{
    return tuning->goal == GOAL_TIME ? trial->run.totals.duration_ms : tuning_cost(tuning, trial);
}

static enum trial_result judge(const struct tuning *tuning, const struct trial *trial, bool repeats)
{
    const struct trial *baseline = tuning->baseline;
    const struct trial *best = tuning->best;
    if (trial->run.stopped_early)
        return trial->run.identity.outcome == OUTCOME_KILLED ? TRIAL_STOPPED : TRIAL_FAILED;
    if (!baseline || is_alike(&trial->settings, &baseline->settings))
        return TRIAL_BASELINE;
    if (!tuning->is_scheduled &&
        islessgreater(trial->run.totals.output_records, baseline->run.totals.output_records))
        return TRIAL_OTHER_ROWS;
    if (best->run.stopped_early || (tuning->is_scheduled && !repeats && is_near_limit(best)))
        return TRIAL_KEPT;
    if (trial->run.totals.duration_ms >
        SLOWER_MAX * growth(tuning, trial, baseline) * baseline->run.totals.duration_ms)
        return TRIAL_SLOWER;
    bool gains =
        score(tuning, trial) < (1 - GAIN_LEAST) * growth(tuning, trial, best) * score(tuning, best);
    return gains || repeats ? TRIAL_KEPT : TRIAL_NO_GAIN;
}

/* Settings that won may lose later, as the input changes. The ones that they beat then return. */
static void replay(struct tuning *tuning)
{
    tuning->baseline = tuning->best = NULL;
    for (struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count;
         trial++) {
        const struct trial *best = tuning->best;
        bool repeats = best && is_alike(&trial->settings, &best->settings);
        trial->rival = repeats ? best->rival : best;
        trial->result = judge(tuning, trial, repeats);
        if (trial->result == TRIAL_BASELINE)
            tuning->baseline = trial;
        bool can_return = trial->rival && !trial->rival->run.stopped_early;
        tuning->best = is_dropped(trial) && can_return ? trial->rival : trial;
    }
}

/* More memory hides a leak only for a while, so a schedule gets it once until a run succeeds. */
static bool grows_in_vain(const struct tuning *tuning, const struct settings *next)
{
    const struct trial *best = tuning->best;
    bool has_grown = false;
    bool grows = false;
    for (enum size_id id = 0; id < SIZE_CORES; id++) {
        double now = best->run.sizing.sizes[id].now;
        grows |= now > 0 && settings_bytes(next, size_key(id), MIB) > now;
        for (const struct trial *it = best; it->run.stopped_early && it->rival; it = it->rival)
            has_grown |= now > it->rival->run.sizing.sizes[id].now;
    }
    return tuning->is_scheduled && has_grown && grows;
}

static bool propose(struct tuning *tuning, struct settings changes, const char *reason,
                    struct arena *arena)
{
    struct settings next = settings_changed(tuning->best->settings, changes, arena);
    if (grows_in_vain(tuning, &next))
        return false;
    for (size_t i = 0; i < tuning->trial_count; i++)
        if (is_alike(&next, &tuning->trials[i].settings) &&
            (is_dropped(&tuning->trials[i]) || &tuning->trials[i] == tuning->best))
            return false;
    tuning->next = next;
    tuning->reason = reason;
    tuning->is_settled = false;
    return true;
}

/* The best trial's, made to hold for runs with more input, and for later ones that ran short. */
static struct sizing sizing_for(const struct tuning *tuning)
{
    struct sizing sizing = tuning->best->run.sizing;
    for (const struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count;
         trial++)
        if (trial->run.sizing.whole ? growth(tuning, trial, tuning->best) > 1
                                    : tuning->is_scheduled && trial > tuning->best)
            sizing_include(&sizing, &trial->run.sizing);
    for (struct size *size = sizing.sizes; size < sizing.sizes + SIZE_COUNT; size++)
        size->safe = size->by_code ? size->now : size->safe;
    return sizing;
}

static bool propose_more(struct tuning *tuning, struct arena *arena)
{
    struct sizing sizing = sizing_for(tuning);
    return propose(tuning, sizing_advise(&sizing, 1, arena).settings,
                   "More memory, as the job reached or came near its limit.", arena);
}

/* Between a heap that lost and the best one, it tries the middle. */
static bool propose_less(struct tuning *tuning, bool may_spill, struct arena *arena)
{
    double least_part = tuning->is_scheduled ? CAUTIOUS_PART : 0;
    for (const struct trial *trial = tuning->trials; trial < tuning->trials + tuning->trial_count;
         trial++)
        if (is_dropped(trial) && heap_of(trial) < heap_of(tuning->best))
            least_part = fmax(least_part, sqrt(heap_of(trial) / heap_of(tuning->best)));
    struct sizing sizing = sizing_for(tuning);
    /* Fewer cores can mean other partitions. */
    sizing.sizes[SIZE_CORES].now = 0;
    for (struct size *size = sizing.sizes; size < sizing.sizes + SIZE_COUNT; size++)
        if (may_spill && sizing.whole && !size->by_code && size->lean > 0)
            size->safe = size->lean;
    struct advice advice = sizing_advise(&sizing, least_part, arena);
    return advice.saving.memory_gb_hours > 0 &&
           propose(tuning, advice.settings,
                   may_spill ? "Less memory, with which sorts and aggregations may spill."
                             : "Less memory, as the job does not need all that it has.",
                   arena);
}

static bool propose_lever(struct tuning *tuning, struct arena *arena)
{
    const struct run_summary *run = &tuning->best->run;
    for (size_t i = 0; i < run->lever_count; i++)
        if (propose(tuning, run->levers[i].settings, run->levers[i].text, arena))
            return true;
    return false;
}

void tuning_step(struct tuning *tuning, struct arena *arena)
{
    replay(tuning);
    const struct trial *best = tuning->best;
    tuning->next = best ? best->settings : (struct settings){0};
    tuning->reason = best ? "Nothing is left to try." : "The job as it is.";
    tuning->is_settled = best;
    if (!best || (tuning->is_scheduled && propose_more(tuning, arena)))
        return;
    const struct trial *last = &tuning->trials[tuning->trial_count - 1];
    bool saves = tuning->goal == GOAL_COST;
    if (tuning->is_scheduled && last != best)
        tuning->reason = arena_printf(arena, "Back to the last good settings; the last run's: %s.",
                                      trial_result_name(last->result));
    else if (!(saves && propose_less(tuning, false, arena)) && !propose_lever(tuning, arena) &&
             !propose_more(tuning, arena) && saves && !tuning->is_scheduled)
        propose_less(tuning, true, arena);
}
