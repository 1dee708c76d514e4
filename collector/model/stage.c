#include "collector/model/stage.h"

#include <math.h>
#include <string.h>

struct estimate task_survival(const struct task *task)
{
    return tally_survival(&(struct tally){
        .bytes = task->sampled_bytes,
        .bytes_squared = task->bytes_squared,
        .judged_samples = task->judged_samples,
        .judged_bytes = task->judged_bytes,
        .survived_bytes = task->survived_bytes,
    });
}

void task_figures(const struct task *task, struct figures *figures)
{
    figures_clear(figures);
    figures->duration_ms = task->duration_ms;
    figures->cpu_ms = task->cpu_ms;
    figures->allocated_bytes = task->allocated_bytes;
    figures->helper_bytes = task->helper_bytes;
    figures->alloc_bytes_per_s = figure_ratio(1e3 * task->allocated_bytes, task->duration_ms);
    figures->survival = task_survival(task).value;
    figures->gc_suffered_ms = task->gc_suffered_ms;
    figures->gc_caused_ms = task->gc_caused_ms;
    figures->gc_ratio = figure_ratio(task->gc_suffered_ms, task->duration_ms);
    memcpy(figures->spark, task->spark, sizeof figures->spark);
}

const char *task_status_name(Eds__TaskStatus status)
{
    static const char *const NAMES[] = {
        [EDS__TASK_STATUS__TASK_RUNNING] = "running",
        [EDS__TASK_STATUS__TASK_SUCCEEDED] = "succeeded",
        [EDS__TASK_STATUS__TASK_FAILED] = "failed",
        [EDS__TASK_STATUS__TASK_KILLED] = "killed",
        [EDS__TASK_STATUS__TASK_UNFINISHED] = "unfinished",
    };
    return NAMES[status];
}

/* The first pause, from `first` on, that ends after the instant. */
static size_t pause_after(const struct executor *executor, size_t first, double instant_ms)
{
    for (size_t end = executor->pause_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if (executor->pauses[middle].start_ms + executor->pauses[middle].duration_ms > instant_ms)
            end = middle;
        else
            first = middle + 1;
    }
    return first;
}

void tasks_visit_pauses(const struct task *const *tasks, size_t count, pause_visitor *visit,
                        void *context)
{
    size_t next = 0;
    for (size_t i = 0; i < count; i++) {
        const struct task *task = tasks[i];
        const struct executor *executor = task->executor;
        next = pause_after(executor, i > 0 && executor == tasks[i - 1]->executor ? next : 0,
                           task->start_ms);
        for (; next < executor->pause_count &&
               executor->pauses[next].start_ms < task->start_ms + task->duration_ms;
             next++)
            visit(&executor->pauses[next], executor, context);
    }
}
