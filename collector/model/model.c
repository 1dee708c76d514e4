#include "collector/model/model.h"

#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "collector/model/reader.h"
#include "collector/model/stage_name.h"
#include "collector/model/summary.h"

/* An agent writes every second. The rest allows for a slow network and unequal clocks. */
static const double SILENCE_MS = 10e3;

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

static void note_ending(struct notes *notes, const struct model *model,
                        const struct executor *executor, struct stream_damage damage)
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
    else if (executor->end == END_LOST)
        notes_add(notes, NOTE_INCOMPLETE, executor,
                  model->plain_jvm || executor->task_count == 0
                      ? "the stream stopped with no goodbye; if the JVM was killed, at most its "
                        "last second is missing"
                      : "the stream stopped with tasks running; if the JVM was killed, at most its "
                        "last second is missing");
    if (executor->end == END_INTERRUPTED)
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

static struct model *model_new(const struct catalog_app *app)
{
    struct model_source *source = memory_new(1, sizeof *source);
    struct arena *arena = &source->arena;
    source->members = arena_copy(arena, app->members, app->member_count * sizeof *app->members);
    for (size_t i = 0; i < app->member_count; i++) {
        struct stream stream = stream_copy(arena, app->members[i].stream);
        source->members[i].stream = arena_copy(arena, &stream, sizeof stream);
        source->members[i].executor_id = arena_strdup(arena, app->members[i].executor_id);
    }
    struct model *model = ARENA_NEW(arena, 1, struct model);
    *model = (struct model){
        .id = arena_strdup(arena, app->id),
        .attempt = arena_strdup(arena, app->attempt),
        .name = arena_strdup(arena, app->name),
        .label = arena_strdup(arena, app->label),
        .plain_jvm = app->plain_jvm,
        .start_unix_ms = app->start_unix_ms,
        .executors = ARENA_NEW(arena, app->member_count, struct executor),
        .executor_count = app->member_count,
        .source = source,
    };
    source->executors = model->executors;
    return model;
}

struct model *model_load(const struct catalog *catalog, const struct catalog_app *app)
{
    struct model *model = model_new(app);
    struct owners owners = {.model = model};
    struct notes notes = {0};
    struct stream_damage *damage = memory_new(model->executor_count, sizeof *damage);
    for (size_t i = 0; i < model->executor_count; i++) {
        damage[i] = reader_read(&owners, &notes, &model->source->members[i], &model->executors[i]);
        summary_of_executor(&model->executors[i], model->plain_jvm);
    }
    summary_of_executors(model);
    owners_close(&owners);
    summary_of_profiles(model);
    stage_name_all(&model->source->arena, model->stages, model->stage_count);
    model->stack_count = index_count(&model->source->symbols.stacks);

    find_running(model);
    for (size_t i = 0; i < model->executor_count; i++) {
        note_ending(&notes, model, &model->executors[i], damage[i]);
        note_limits(&notes, &model->executors[i]);
    }
    if (isnan(model->totals.task_count))
        notes_add(&notes, NOTE_REMARK, NULL,
                  "only the driver was recorded: the job ran no task, its executors lack the "
                  "agent's flag, or their files are elsewhere");
    note_catalog(&notes, catalog);
    notes_close(&notes, model);
    free(damage);
    return model;
}

struct model *model_open(const char *path, const char *wanted)
{
    struct catalog *catalog = catalog_open(path);
    const struct catalog_app *app = catalog ? catalog_pick(catalog, wanted) : NULL;
    struct model *model = app ? model_load(catalog, app) : NULL;
    catalog_free(catalog);
    return model;
}

void model_free(struct model *model)
{
    if (!model)
        return;
    for (size_t i = 0; i < model->executor_count; i++) {
        free(model->executors[i].tasks);
        free(model->executors[i].pauses);
        free(model->executors[i].live_sets);
        free(model->executors[i].ooms);
    }
    free(model->stages);
    free(model->families);
    struct model_source *source = model->source;
    symbols_destroy(&source->symbols);
    arena_destroy(&source->arena);
    free(source);
}

const struct stage *model_stage(const struct model *model, uint32_t id, int64_t attempt)
{
    for (size_t i = model->stage_count; i > 0; i--) {
        const struct stage *stage = model->stages[i - 1];
        if (stage->id == id && (attempt < 0 || stage->attempt == attempt))
            return stage;
    }
    return NULL;
}

const struct task *model_task(const struct model *model, uint64_t id)
{
    for (size_t i = 0; i < model->executor_count; i++)
        for (size_t j = 0; j < model->executors[i].task_count; j++)
            if (model->executors[i].tasks[j].id == id)
                return &model->executors[i].tasks[j];
    return NULL;
}

/* With the id beside the pointer, sorting does not visit the tasks. */
struct numbered_task {
    uint64_t id;
    const struct task *task;
};

static int compare_ids(const void *a, const void *b)
{
    return ORDER(((const struct numbered_task *)a)->id, ((const struct numbered_task *)b)->id);
}

const struct task **model_tasks_by_id(const struct model *model)
{
    struct numbered_task *numbered = memory_new(model->task_count, sizeof *numbered);
    size_t count = 0;
    for (size_t i = 0; i < model->executor_count; i++) {
        const struct executor *executor = &model->executors[i];
        for (size_t j = 0; j < executor->task_count; j++)
            numbered[count++] = (struct numbered_task){executor->tasks[j].id, &executor->tasks[j]};
    }
    ARRAY_SORT(numbered, count, compare_ids);
    const struct task **tasks = memory_new(count, sizeof(const struct task *));
    for (size_t i = 0; i < count; i++)
        tasks[i] = numbered[i].task;
    free(numbered);
    return tasks;
}
