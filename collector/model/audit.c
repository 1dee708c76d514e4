#include "collector/model/audit.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* An agent writes at least every second. The rest allows for a slow network and unequal clocks. */
static const double SILENCE_MS = 10e3;
static const double UNREPORTED_MS = 1e3;

static bool process_is_gone(const struct executor *executor)
{
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, HOST_NAME_MAX);
    return executor->host && strcmp(executor->host, host) == 0 && executor->pid > 0 &&
           executor->pid <= INT_MAX && kill((pid_t)executor->pid, 0) != 0 && errno == ESRCH;
}

static bool said_goodbye(const struct executor *executor)
{
    return executor->end == END_CLEAN || executor->end == END_INTERRUPTED;
}

/* A stream that has merely not ended yet must not read as a JVM that was killed. */
static void find_running(struct model *model)
{
    const struct executor *first = &model->executors[0];
    if (first->is_driver && said_goodbye(first))
        return;
    double now_ms = 1e3 * (double)time(NULL) - model->start_unix_ms;
    for (size_t i = 0; i < model->executor_count; i++) {
        struct executor *executor = &model->executors[i];
        if (!said_goodbye(executor) && fabs(now_ms - executor->end_ms) < SILENCE_MS &&
            !process_is_gone(executor)) {
            executor->end = END_RUNNING;
            model->running = true;
        }
    }
}

static double last_task_end_ms(const struct executor *executor)
{
    double end_ms = NAN;
    for (size_t i = 0; i < executor->task_count; i++)
        end_ms = fmax(end_ms, executor->tasks[i].start_ms + executor->tasks[i].duration_ms);
    return end_ms;
}

/* Among short tasks, the last record of a killed executor may well show none running. A cluster
 * manager stops only one that has long been idle, or whose application is over. */
static void find_lost_between_tasks(struct model *model)
{
    double last_start_ms = NAN;
    for (size_t i = 0; i < model->executor_count; i++) {
        const struct executor *executor = &model->executors[i];
        if (executor->task_count > 0)
            last_start_ms = fmax(last_start_ms, executor->tasks[executor->task_count - 1].start_ms);
    }
    for (size_t i = 0; i < model->executor_count; i++) {
        struct executor *executor = &model->executors[i];
        if (executor->end == END_IDLE && last_start_ms > executor->end_ms + UNREPORTED_MS &&
            last_task_end_ms(executor) > executor->end_ms - UNREPORTED_MS)
            executor->end = END_LOST;
    }
}

/* Spark numbers an application's tasks one after another. */
static double count_missing_tasks(const struct model *model)
{
    uint64_t lowest = UINT64_MAX;
    uint64_t highest = 0;
    for (size_t i = 0; i < model->executor_count; i++) {
        for (size_t j = 0; j < model->executors[i].task_count; j++) {
            uint64_t id = model->executors[i].tasks[j].id;
            lowest = id < lowest ? id : lowest;
            highest = id > highest ? id : highest;
        }
    }
    return model->task_count > 0 ? (double)(highest - lowest) + 1 - (double)model->task_count : 0;
}

static void note_ending(struct notes *notes, const struct executor *executor,
                        struct stream_damage damage)
{
    notes_count(
        notes, NOTE_INCOMPLETE, executor, (double)damage.missing_bytes,
        "bytes of records are damaged or missing; if the agent wrote a local file while the "
        "collector was away, copy it beside this recording");
    if (executor->end == END_RUNNING)
        notes_add(notes, NOTE_INCOMPLETE, NULL, "still running: these are the figures so far");
    else if (damage.cut)
        notes_add(notes, NOTE_INCOMPLETE, executor,
                  "the file is cut or damaged at its end; every intact record was read");
    if (executor->end == END_LOST)
        notes_add(notes, NOTE_INCOMPLETE, executor,
                  "stopped at work, with no goodbye; if the JVM was killed, at most its last "
                  "second is missing");
    else if (executor->end == END_IDLE && !damage.cut)
        notes_add(notes, NOTE_REMARK, executor,
                  "stopped while idle, with no goodbye; at most its last second is missing");
    else if (executor->end == END_INTERRUPTED)
        notes_add(notes, NOTE_INCOMPLETE, executor,
                  "shut down with tasks running; they count as far as they got");
}

static void note_limits(struct notes *notes, const struct executor *executor)
{
    struct arena *arena = &notes->arena;
    if (executor->no_sampling_reason)
        notes_add(notes, NOTE_REMARK, executor,
                  arena_printf(arena, "sites, survival and GC caused were not measured: %s",
                               executor->no_sampling_reason));
    else if (executor->no_survival_reason)
        notes_add(
            notes, NOTE_REMARK, executor,
            arena_printf(arena, "survival was not measured: %s", executor->no_survival_reason));
    /* C1's FastTLABRefill counts a buffer twice when eden has no room for the next. */
    if (executor->java_major == 8 && executor->collector != EDS__COLLECTOR__COLLECTOR_G1)
        notes_add(notes, NOTE_REMARK, executor,
                  "JDK 8 counts up to 2% too many bytes in code that the JIT has not fully "
                  "optimised yet, unless it runs with -XX:-FastTLABRefill");
    if (collector_is_concurrent(executor->collector))
        notes_add(notes, NOTE_REMARK, executor,
                  arena_printf(arena,
                               "%s collects beside the application, so pauses are only a small "
                               "part of its cost; look at its cycles and allocation stalls",
                               collector_name(executor->collector)));
}

static void note_catalog(struct notes *notes, const struct catalog *catalog)
{
    enum { LISTED_MAX = 5 };
    /* Among many applications, there is no telling whose file it was. */
    enum note_weight weight = catalog->app_count == 1 ? NOTE_INCOMPLETE : NOTE_REMARK;
    for (size_t i = 0; i < catalog->note_count && i < LISTED_MAX; i++)
        notes_add(notes, weight, NULL,
                  arena_printf(&notes->arena, "left out: %s", catalog->notes[i]));
    notes_count(notes, weight, NULL, (double)catalog->note_count - LISTED_MAX,
                "more file(s) were left out");
}

void audit_model(struct model *model, struct notes *notes, const struct stream_damage *damage,
                 const struct catalog *catalog)
{
    find_running(model);
    find_lost_between_tasks(model);
    for (size_t i = 0; i < model->executor_count; i++) {
        note_ending(notes, &model->executors[i], damage[i]);
        note_limits(notes, &model->executors[i]);
    }
    if (!model->running)
        notes_count(
            notes, NOTE_INCOMPLETE, NULL, count_missing_tasks(model),
            "task(s) are missing, going by the ids of the others; an executor's last records, "
            "or its whole file, are not here");
    if (isnan(model->totals.task_count))
        notes_add(notes, NOTE_REMARK, NULL,
                  "only the driver was recorded: the job ran no task, its executors lack the "
                  "agent's flag, or their files are elsewhere");
    note_catalog(notes, catalog);
}
