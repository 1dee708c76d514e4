#include "collector/view/report.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

#include "collector/base/message.h"
#include "collector/model/load.h"
#include "collector/model/site_table.h"

/* Returns what follows the number, or NULL if there is none. */
static const char *read_number(const char *text, uint64_t most, uint64_t *number)
{
    while (isspace((unsigned char)*text))
        text++;
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    while (isspace((unsigned char)*end))
        end++;
    return errno == 0 && *number <= most ? end : NULL;
}

bool report_read_stage(const char *text, uint32_t *id, int64_t *attempt)
{
    uint64_t numbers[2] = {0};
    const char *rest = read_number(text, UINT32_MAX, &numbers[0]);
    bool has_attempt = rest && *rest == '.';
    if (has_attempt)
        rest = read_number(rest + 1, UINT32_MAX, &numbers[1]);
    if (!rest || *rest) {
        message_error("--stage takes a stage's id, such as 3, or 3.1 for one attempt; not '%s'",
                      text);
        return false;
    }
    *id = (uint32_t)numbers[0];
    *attempt = has_attempt ? (int64_t)numbers[1] : -1;
    return true;
}

static bool narrow_to_stage(struct report *report, const char *text)
{
    const struct model *model = report->model;
    uint32_t id;
    int64_t attempt;
    if (!report_read_stage(text, &id, &attempt))
        return false;
    report->stage = model_stage(model, id, attempt);
    if (!report->stage && model->stage_count == 0)
        message_error("%s has no stages", model->id);
    else if (!report->stage)
        message_error("%s has no stage %s; its stages run from %u to %u, less those that Spark "
                      "skipped",
                      model->id, text, model->stages[0]->id,
                      model->stages[model->stage_count - 1]->id);
    else if (attempt < 0 && report->stage->attempt > 0)
        message_info("stage %u was tried again, and this is its last attempt; --stage %u.0 gives "
                     "the first",
                     id, id);
    return report->stage != NULL;
}

static bool narrow_to_query(struct report *report, uint64_t id)
{
    const struct model *model = report->model;
    report->query = model_query(model, id);
    if (!report->query && model->query_count == 0)
        message_error("%s has no SQL queries", model->id);
    else if (!report->query)
        message_error("%s has no query %" PRIu64 "; its queries run from %" PRIu64 " to %" PRIu64,
                      model->id, id, model->queries[0]->id,
                      model->queries[model->query_count - 1]->id);
    return report->query != NULL;
}

bool report_narrow(struct report *report, const uint64_t *query_id, const char *stage,
                   const uint64_t *task_id)
{
    if (query_id && (stage || task_id)) {
        message_error("--query does not go with --stage or --task");
        return false;
    }
    if (query_id)
        return narrow_to_query(report, *query_id);
    if (stage && !narrow_to_stage(report, stage))
        return false;
    if (!task_id)
        return true;
    report->task = model_task(report->model, *task_id);
    if (!report->task) {
        message_error("%s has no task %" PRIu64
                      "; give the TID that Spark shows, or see `edenscope "
                      "report --tasks`",
                      report->model->id, *task_id);
        return false;
    }
    if (report->stage && report->stage->id != report->task->stage->id) {
        message_error("task %" PRIu64 " is in stage %u, not %s; leave out --stage", *task_id,
                      report->task->stage->id, stage);
        return false;
    }
    report->stage = report->task->stage;
    return true;
}

bool report_is_of_driver(const struct report *report)
{
    const struct diagnosis *diagnosis = report->diagnosis;
    const struct executor *driver = report->model->executors;
    if (report->query || report->stage || !diagnosis ||
        report->model->driver_profile.site_count == 0)
        return false;
    if (diagnosis->finding_count > 0)
        return diagnosis->findings[0].executor == driver;
    return driver->oom_count > 0 || report->model->profile.site_count == 0;
}

const char *report_driver_hint(const struct report *report)
{
    const struct model *model = report->model;
    if (model->query_count == 0 || model->has_driver || model->executors[0].is_driver ||
        report->stage)
        return NULL;
    return "With the agent's flag on the driver too (--driver-java-options), queries also get "
           "their "
           "plans, row counts and expressions, and executors the reason why they were removed.";
}

struct container_account container_peak(const struct executor *executor)
{
    struct container_account peak = {.used_bytes = NAN, .limit_bytes = NAN};
    for (size_t i = 0; i < executor->snapshot_count; i++) {
        struct container_account account = container_at(executor, &executor->snapshots[i]);
        if (account.used_bytes > or_zero(peak.used_bytes))
            peak = account;
    }
    /* Local mode and a plain JVM ask for a heap only, which is no limit on the process. */
    if (!peak.by_cgroup && !(executor->overhead_bytes > 0))
        peak.limit_bytes = NAN;
    return peak;
}

const struct executor *report_fullest_executor(const struct report *report)
{
    bool of_driver = report_is_of_driver(report);
    const struct executor *fullest = NULL;
    double least_room = INFINITY;
    for (size_t i = 0; i < report->model->executor_count; i++) {
        const struct executor *executor = &report->model->executors[i];
        struct container_account peak = container_peak(executor);
        /* One that was stopped as it started has not told its limit. */
        bool is_idle = !of_driver && !executor->task_count && report->model->task_count > 0;
        if (executor->counted != of_driver && !is_idle &&
            or_zero(peak.limit_bytes) - peak.used_bytes < least_room) {
            least_room = or_zero(peak.limit_bytes) - peak.used_bytes;
            fullest = executor;
        }
    }
    return fullest;
}

const struct profile *report_profile(const struct report *report, struct arena *arena)
{
    if (report->task)
        return load_task_profiles(report->model, arena, &report->task, 1);
    if (report->stage)
        return &report->stage->profile;
    if (!report->query)
        return report_is_of_driver(report) ? &report->model->driver_profile
                                           : &report->model->profile;
    struct site_table table = {0};
    for (size_t i = 0; i < report->query->stage_count; i++)
        site_table_add_profile(&table, &report->query->stages[i]->profile);
    struct profile profile = site_table_close(&table, arena, report->query->tally);
    return arena_copy(arena, &profile, sizeof profile);
}

bool report_has_query(const struct report *report, const struct query *query)
{
    return report->stage ? query == report->stage->query : !report->query || query == report->query;
}

bool report_has_stage(const struct report *report, const struct stage *stage)
{
    return report->stage ? stage == report->stage : report_has_query(report, stage->query);
}

bool report_has_task(const struct report *report, const struct task *task)
{
    return report->task ? task == report->task : report_has_stage(report, task->stage);
}

static int compare_ids(const void *a, const void *b)
{
    return ORDER((*(const struct task *const *)a)->id, (*(const struct task *const *)b)->id);
}

const struct task **report_tasks(const struct report *report, size_t *count)
{
    const struct model *model = report->model;
    *count = model->task_count;
    if (!report->stage && !report->query)
        return model_tasks_by_id(model);
    const struct task **tasks = NULL;
    *count = 0;
    for (size_t i = 0; i < model->executor_count; i++)
        for (size_t j = 0; j < model->executors[i].task_count; j++)
            if (report_has_task(report, &model->executors[i].tasks[j]))
                *ARRAY_ADD(tasks, *count) = &model->executors[i].tasks[j];
    ARRAY_SORT(tasks, *count, compare_ids);
    return tasks;
}

void report_list_tasks(const struct report *report, struct row *row)
{
    size_t count;
    const struct task **tasks = report_tasks(report, &count);
    for (size_t i = 0; i < count; i++) {
        row_of_task(row, tasks[i]);
        row_end(row);
    }
    free(tasks);
}

/* In the order in which they started. The array lives in `arena`. */
static const struct task **tasks_on(const struct report *report, const struct executor *executor,
                                    struct arena *arena, size_t *count)
{
    const struct task **tasks = ARENA_NEW(arena, executor->task_count, const struct task *);
    *count = 0;
    for (size_t i = 0; i < executor->task_count; i++)
        if (report_has_task(report, &executor->tasks[i]))
            tasks[(*count)++] = &executor->tasks[i];
    return tasks;
}

void report_visit_pauses(const struct report *report, pause_visitor *visit, void *context)
{
    struct arena arena = {0};
    for (size_t i = 0; i < report->model->executor_count; i++) {
        const struct executor *executor = &report->model->executors[i];
        if (report->query || report->stage) {
            size_t count;
            const struct task **tasks = tasks_on(report, executor, &arena, &count);
            tasks_visit_pauses(tasks, count, visit, context);
        } else {
            for (size_t j = 0; j < executor->pause_count; j++)
                visit(&executor->pauses[j], executor, context);
        }
    }
    arena_destroy(&arena);
}

/* One executor at a time, as the profiles of a million tasks would take gigabytes. */
static void visit_tasks(const struct report *report, const struct executor *executor,
                        void (*visit)(const struct part *, void *), void *context)
{
    struct arena arena = {0};
    size_t count;
    const struct task **tasks = tasks_on(report, executor, &arena, &count);
    const struct profile *profiles = load_task_profiles(report->model, &arena, tasks, count);
    for (size_t i = 0; i < count; i++)
        visit(&(struct part){&profiles[i], tasks[i]->stage, .task = tasks[i]}, context);
    arena_destroy(&arena);
}

void report_visit_parts(const struct report *report, void (*visit)(const struct part *, void *),
                        void *context)
{
    const struct model *model = report->model;
    bool by_task = report->task || report->with_tasks, of_driver = report_is_of_driver(report);
    for (size_t i = 0; by_task && i < model->executor_count; i++)
        visit_tasks(report, &model->executors[i], visit, context);
    for (size_t i = 0; !by_task && !of_driver && i < model->stage_count; i++)
        if (report_has_stage(report, model->stages[i]))
            visit(&(struct part){&model->stages[i]->profile, .stage = model->stages[i]}, context);
    for (size_t i = 0; !report->stage && !report->query && i < model->family_count; i++) {
        const struct family *family = model->families[i];
        if (family->counted != of_driver)
            visit(&(struct part){&family->profile, .family = family->name}, context);
    }
}

bool report_points_to(const struct report *report, const void *part)
{
    struct finding own = {.query = report->query, .stage = report->stage, .task = report->task};
    for (size_t i = 0; i <= report->diagnosis->finding_count; i++) {
        const struct finding *it = i > 0 ? &report->diagnosis->findings[i - 1] : &own;
        if (part == it->query || part == it->stage || part == it->task || part == it->executor ||
            (it->task && part == it->task->executor) || (it->stage && part == it->stage->query))
            return true;
    }
    return false;
}

double report_weight(const struct report *report, const struct figures *figures)
{
    const struct figures *all = &report->model->totals;
    return or_zero(figure_ratio(figures->task_ms, all->task_ms)) +
           or_zero(figure_ratio(figures->gc_caused_ms, all->pause_ms)) +
           or_zero(figure_ratio(figures->allocated_bytes, all->allocated_bytes));
}

void ranking_add(struct ranking *ranking, double score, double second_score)
{
    size_t index = ranking->count;
    *ARRAY_ADD(ranking->items, ranking->count) =
        (struct ranked){fmax(score, -INFINITY), fmax(second_score, -INFINITY), index};
}

static int compare_ranks(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    if (a->score != b->score)
        return ORDER(b->score, a->score);
    return a->second_score != b->second_score ? ORDER(b->second_score, a->second_score)
                                              : ORDER(a->index, b->index);
}

void ranking_sort(struct ranking *ranking)
{
    ARRAY_SORT(ranking->items, ranking->count, compare_ranks);
}

struct ranking report_rank_executors(const struct report *report, bool for_page)
{
    const struct executor *fullest =
        for_page ? report_fullest_executor(&(struct report){.model = report->model}) : NULL;
    struct ranking ranking = {0};
    for (size_t i = 0; i < report->model->executor_count; i++) {
        const struct executor *it = &report->model->executors[i];
        bool wanted =
            report_points_to(report, it) || (for_page && (it->is_driver || it == fullest));
        ranking_add(&ranking, 2 * wanted + (executor_died(it) || it->oom_count > 0),
                    it->figures.gc_ratio);
    }
    ranking_sort(&ranking);
    return ranking;
}
