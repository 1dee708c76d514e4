#include "collector/judge/size/demand.h"

#include <stdlib.h>
#include <string.h>

#include "collector/base/statistics.h"
#include "collector/model/account.h"
#include "collector/model/placement.h"

/* From Spark's UnifiedMemoryManager and MemoryManager. */
static const double RESERVED_BYTES = 300 * MIB;
static const double DEFAULT_MEMORY_FRACTION = 0.6;
static const double PAGES_PER_CORE = 16;
static const double PAGE_MAX_BYTES = 64 * MIB;

/* Rows in memory, against the same rows compressed in a file or a shuffle. */
static const double EXPANSION = 4;
/* A row of a few columns, with its length. */
static const double ROW_BYTES = 64;

/* A task writes and reads its rows once, whether it spills twice or four times. Many more spills
 * each need a buffer to be merged. */
static const double KEPT_PART = 0.25;

/* Operators that take pages from the pool. */
static const char PAGED[] = "Sort|HashAggregate|Window|ShuffledHashJoin|ShuffleExchange";

static double memory_fraction(const struct executor *executor)
{
    double fraction = settings_number(&executor->settings, "spark.memory.fraction");
    return fraction > 0 ? fraction : DEFAULT_MEMORY_FRACTION;
}

static double pool_in_heap(const struct executor *executor, double heap_bytes)
{
    return (heap_bytes - RESERVED_BYTES) * memory_fraction(executor);
}

double heap_for_pool(const struct executor *executor, double pool_bytes)
{
    return pool_bytes / memory_fraction(executor) + RESERVED_BYTES;
}

bool demand_covers(const struct executor *executor)
{
    return executor->task_count > 0 && executor->resource_profile == 0;
}

/* 0 if the user fixed it, so that it would not shrink with the heap. */
static double page_bytes(const struct executor *executor)
{
    if (settings_find(&executor->settings, "spark.buffer.pageSize"))
        return 0;
    double pool_bytes = pool_in_heap(executor, executor->heap_max_bytes);
    return fmin(exp2(ceil(log2(pool_bytes / executor->cores / PAGES_PER_CORE))), PAGE_MAX_BYTES);
}

/* The tasks of its stage that could run at once beside it, itself included. */
static double slots_for(const struct task *task)
{
    return fmin(floor(task->executor->cores / task->executor->task_cpus),
                (double)task->stage->task_count);
}

static double buffered_bytes(const struct task *task)
{
    return EXPANSION * (or_zero(SPARK_METRIC(*task, SHUFFLE_READ_BYTES)) +
                        or_zero(SPARK_METRIC(*task, SHUFFLE_WRITE_BYTES)) +
                        or_zero(SPARK_METRIC(*task, OUTPUT_BYTES)));
}

static double count_nodes(const struct stage *stage, const char *kind)
{
    double count = 0;
    for (size_t i = 0; i < stage->node_count; i++)
        count += node_is(stage->nodes[i], kind);
    return count;
}

/* Each operator's last page counts whole, however few rows it holds. A sort holds all that it
 * reads, whatever becomes of the rows afterwards. */
static double empty_page_bytes(const struct task *task, double operators, bool sorts)
{
    double page = page_bytes(task->executor);
    double pages = floor(or_zero(figure_ratio(SPARK_METRIC(*task, PEAK_EXECUTION_BYTES), page)));
    double rows_bytes = fmax(buffered_bytes(task), sorts ? ROW_BYTES * task_read_records(task) : 0);
    return fmin(pages, operators) * fmax(page - rows_bytes, 0);
}

/* The same for broadcast tables, of which a last page is taken to be half full. */
static double empty_storage_bytes(const struct model *model, const struct executor *executor)
{
    double tables = 0;
    for (size_t i = 0; i < model->stage_count; i++) {
        const struct stage *stage = model->stages[i];
        for (size_t k = 0; k < stage->rdd_count; k++)
            if (stage->rdds[k].storage_level)
                return 0;
        tables += count_nodes(stage, "BroadcastHashJoin");
    }
    double page = page_bytes(executor);
    return fmin(tables, floor(or_zero(figure_ratio(executor->peak.storage_bytes, page)))) * page /
           2;
}

/* What the markings found alive, or NAN unless they went on into the JVM's second half. */
static double marked_bytes(const struct executor *executor)
{
    double bytes = NAN;
    bool late = false;
    for (size_t i = 0; i < executor->live_set_count; i++) {
        bytes = fmax(bytes, executor->live_sets[i].bytes);
        late = executor->live_sets[i].time_ms > (executor->start_ms + executor->end_ms) / 2;
    }
    return late ? bytes : NAN;
}

/* For each pause, the most that can have been alive after it; NAN if it does not tell. Dead objects
 * pile up in the old generation. Where markings show what stays, all that can be alive beside it
 * is what has come since the oldest running task began. The caller frees the array. */
static double *live_by_pause(const struct executor *executor)
{
    double *live = memory_new(executor->pause_count, sizeof *live);
    double *grown = memory_new(executor->pause_count + 1, sizeof *grown);
    double marked = marked_bytes(executor);
    double previous = 0;
    const struct task *oldest = executor->tasks;
    const struct task *last = executor->tasks + executor->task_count - 1;
    for (size_t i = 0, first = 0; i < executor->pause_count; i++) {
        const struct pause *pause = &executor->pauses[i];
        double after = pause_collects(pause) ? pause->heap_after_bytes : NAN;
        grown[i + 1] = grown[i] + fmax(after - previous, 0);
        previous = isnan(after) ? previous : after;
        while (oldest < last && oldest->start_ms + oldest->duration_ms < pause->start_ms)
            oldest++;
        while (first < i && executor->pauses[first].start_ms < oldest->start_ms)
            first++;
        double bound = marked + grown[i + 1] - grown[first] + or_zero(pause->survivor_after_bytes);
        live[i] = bound < after ? bound : after;
    }
    free(grown);
    return live;
}

struct watch {
    const struct model *model;
    double **live;      /* by executor and pause; NULL for one that is not covered */
    double empty_bytes; /* of pages, which a smaller heap would not have */
    double count, most_bytes;
};

static double live_after(const struct watch *watch, const struct executor *executor, size_t index)
{
    const double *live = watch->live[executor - watch->model->executors];
    if (!live)
        return NAN;
    /* Under G1, pages this large are humongous. */
    double empty = fmin(watch->empty_bytes, executor->pauses[index].humongous_after_bytes);
    return live[index] - fmin(empty, live[index] / 2);
}

static void see_pause(const struct pause *pause, const struct executor *executor, void *context)
{
    struct watch *watch = context;
    double bytes = live_after(watch, executor, (size_t)(pause - executor->pauses));
    watch->count += !isnan(bytes);
    watch->most_bytes = fmax(watch->most_bytes, bytes);
}

/* After the last collection before then; 0 if there was none. */
static double live_before(const struct watch *watch, const struct executor *executor,
                          double time_ms)
{
    size_t low = COUNT_BELOW(executor->pauses, executor->pause_count, start_ms, time_ms);
    while (low > 0 && isnan(live_after(watch, executor, low - 1)))
        low--;
    return low > 0 ? live_after(watch, executor, low - 1) : 0;
}

/* Collections show a stage at random moments, and few do in a large heap. The largest of n readings
 * of something that grows steadily is n / (n + 1) of its peak, and the largest task may have had no
 * reading at all. With none, a task can hold all that it allocates, or in SQL all that it moves. */
static double stage_live_bytes(const struct stage *stage, struct watch watch)
{
    const struct task *top = stage->tasks[0];
    double top_seen_bytes = 0;
    for (size_t i = 0; i < stage->task_count; i++) {
        const struct task *task = stage->tasks[i];
        top = task->allocated_bytes > top->allocated_bytes ? task : top;
        if (task->gc_suffered_ms > 0)
            top_seen_bytes = fmax(top_seen_bytes, task->allocated_bytes);
    }
    double held_bytes = top->allocated_bytes;
    if (stage->query)
        held_bytes = fmin(held_bytes, buffered_bytes(top) +
                                          EXPANSION * or_zero(SPARK_METRIC(*top, INPUT_BYTES)));
    tasks_visit_pauses(stage->tasks, stage->task_count, see_pause, &watch);
    double before_bytes = live_before(&watch, top->executor, stage->start_ms);
    double scale = figure_ratio(watch.count + 1, watch.count) *
                   figure_ratio(top->allocated_bytes, top_seen_bytes);
    double added_bytes =
        fmin(slots_for(top) * held_bytes, scale * (watch.most_bytes - before_bytes));
    return fmax(watch.most_bytes, before_bytes + added_bytes);
}

/* Spark gives each running task an equal share of the pool, so all need the largest one's. Returns
 * the empty part of their pages. */
static double add_execution(struct demand *demand, const struct stage *stage)
{
    double operators = fmax(count_nodes(stage, PAGED), 1);
    bool sorts = stage->node_count == 0 || count_nodes(stage, "Sort") > 0;
    bool spills = count_nodes(stage, "ShuffledHashJoin") == 0;
    double most_empty_bytes = 0;
    for (size_t i = 0; i < stage->task_count; i++) {
        const struct task *task = stage->tasks[i];
        double empty_bytes = empty_page_bytes(task, operators, sorts);
        double bytes = or_zero(SPARK_METRIC(*task, PEAK_EXECUTION_BYTES)) - empty_bytes;
        demand->execution_bytes = fmax(demand->execution_bytes, slots_for(task) * bytes);
        if (!spills)
            demand->unspillable_bytes = fmax(demand->unspillable_bytes, slots_for(task) * bytes);
        most_empty_bytes = fmax(most_empty_bytes, slots_for(task) * empty_bytes);
    }
    return most_empty_bytes;
}

struct demand demand_of(const struct model *model)
{
    struct demand demand = {.live_bytes = NAN};
    struct watch watch = {model, memory_new(model->executor_count, sizeof *watch.live),
                          .most_bytes = NAN};
    double empty_bytes = NAN;
    double pool_peak_bytes = 0;
    for (size_t i = 0; i < model->executor_count; i++) {
        const struct executor *executor = &model->executors[i];
        if (!demand_covers(executor))
            continue;
        watch.live[i] = live_by_pause(executor);
        if (executor->peak.storage_bytes > demand.storage_bytes || isnan(empty_bytes))
            empty_bytes = empty_storage_bytes(model, executor);
        demand.storage_bytes = fmax(demand.storage_bytes, executor->peak.storage_bytes);
        pool_peak_bytes = fmax(pool_peak_bytes, executor->peak.execution_bytes);
    }
    demand.storage_bytes -= or_zero(empty_bytes);
    double empty_execution_bytes = 0;
    for (size_t i = 0; i < model->stage_count; i++) {
        const struct stage *stage = model->stages[i];
        if (stage->task_count == 0 || !demand_covers(stage->tasks[0]->executor))
            continue;
        /* Spark keeps freed pages for reuse, so those of earlier stages may still be there. */
        empty_execution_bytes = fmax(empty_execution_bytes, add_execution(&demand, stage));
        watch.empty_bytes = or_zero(empty_bytes) + empty_execution_bytes;
        demand.live_bytes = fmax(demand.live_bytes, stage_live_bytes(stage, watch));
    }
    /* Some operators take from the pool without telling their task's metric. */
    demand.execution_bytes = fmax(demand.execution_bytes, pool_peak_bytes - empty_execution_bytes);
    for (size_t i = 0; i < model->executor_count; i++)
        free(watch.live[i]);
    free((void *)watch.live);
    return demand;
}

struct demand demand_with_spill(struct demand demand)
{
    double kept_bytes = fmax(KEPT_PART * demand.execution_bytes, demand.unspillable_bytes);
    demand.live_bytes = fmax(demand.live_bytes - (demand.execution_bytes - kept_bytes),
                             KEPT_PART * demand.live_bytes);
    demand.execution_bytes = kept_bytes;
    return demand;
}
