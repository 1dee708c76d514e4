#include "collector/judge/size/sizing.h"

#include <stdlib.h>

#include "collector/judge/size/demand.h"
#include "collector/model/account.h"
#include "collector/model/configuration.h"
#include "collector/model/gc_time.h"
#include "proto/common/prefix.h"

/* For a larger input, and for what one run did not show. */
static const double HEADROOM = 1.2;
/* Collectors need room to copy into: Parallel's old generation is this share of the heap, and G1
 * marks without rest above it. */
static const double LIVE_SHARE = 2.0 / 3;
/* Of a container, or of a heap after a marking. */
static const double CONTAINER_NEAR_FULL = 0.9;
static const double HEAP_NEAR_FULL = 0.8;

/* Spark refuses an executor under 450 MiB. A driver's peaks are brief and easy to miss, so it keeps
 * Spark's default, as an overhead does. */
static const double HEAP_LEAST_BYTES = 512 * MIB;
static const double DRIVER_LEAST_BYTES = 1 * GIB;
static const double OVERHEAD_LEAST_BYTES = 384 * MIB;

/* Smaller children are the tools that Hadoop calls. */
static const double PYTHON_LEAST_BYTES = 16 * MIB;

/* The share of task time that more frequent collections may add. Each costs a few milliseconds
 * whatever it finds, so they must also stay this far apart. */
static const double ADDED_GC_SHARE = 0.05;
static const double GC_INTERVAL_LEAST_MS = 100;

static void want(struct size *size, enum size_basis basis, double fit, double wanted)
{
    if (wanted > size->wanted) {
        size->fit = fit;
        size->wanted = wanted;
        size->basis = basis;
    }
}

/* Total pause time grows at most with the cube root of how much the young generation shrinks. */
static double eden_needed(const struct executor *executor)
{
    struct gc_time time = gc_time_of(executor, true);
    double eden_bytes =
        figure_ratio(executor->figures.allocated_bytes, executor->figures.young_gcs);
    double growth = 1 + ADDED_GC_SHARE * figure_ratio(time.work_ms, time.pressure_ms);
    double slots = executor->cores / executor->task_cpus;
    double bytes_per_ms = figure_ratio(executor->figures.allocated_bytes, time.work_ms) * slots;
    return fmax(eden_bytes / pow(growth, 3), bytes_per_ms * GC_INTERVAL_LEAST_MS);
}

static void want_for_tasks(struct size *heap, const struct executor *executor, struct demand demand,
                           double eden_bytes)
{
    /* The most of a heap that eden gets by default. */
    double eden_share = executor->collector == EDS__COLLECTOR__COLLECTOR_G1 ? 0.6 : 0.25;
    double pool_bytes = demand.storage_bytes + demand.execution_bytes;
    want(heap, BASIS_LIVE, demand.live_bytes, demand.live_bytes * HEADROOM / LIVE_SHARE);
    want(heap, BASIS_POOL, pool_bytes, heap_for_pool(executor, pool_bytes * HEADROOM));
    want(heap, BASIS_YOUNG, eden_bytes,
         fmax(eden_bytes / eden_share, (demand.live_bytes + eden_bytes) * HEADROOM));
}

/* A JVM does not start with a heap smaller than these. On Kubernetes Spark sets -Xms itself. */
static void want_for_flags(struct size *heap, const struct executor *executor)
{
    const char *master = settings_value(&executor->settings, "spark.master");
    const struct setting *initial = settings_find(&executor->flags, "InitialHeapSize");
    const struct setting *young = settings_find(&executor->flags, "NewSize");
    double initial_bytes = settings_number(&executor->flags, "InitialHeapSize");
    double young_bytes = settings_number(&executor->flags, "NewSize");
    if (young && young->chosen)
        want(heap, BASIS_FLAG, young_bytes, young_bytes + heap->wanted);
    if (initial && initial->chosen && !(master && starts_with(master, "k8s")))
        want(heap, BASIS_FLAG, initial_bytes, initial_bytes);
}

/* The most that is proved to have been alive at once, as a share of the heap. */
static double heap_fullness(const struct executor *executor)
{
    for (size_t i = 0; i < executor->oom_count; i++)
        if (executor->ooms[i].kind == EDS__MEMORY_KIND__MEMORY_HEAP ||
            executor->ooms[i].kind == EDS__MEMORY_KIND__MEMORY_GC_OVERHEAD)
            return 1;
    double bytes = 0;
    for (size_t i = 0; i < executor->pause_count; i++)
        if (executor->pauses[i].kind == EDS__PAUSE_KIND__PAUSE_FULL)
            bytes = fmax(bytes, executor->pauses[i].heap_after_bytes);
    for (size_t i = 0; i < executor->live_set_count; i++)
        bytes = fmax(bytes, executor->live_sets[i].bytes);
    return bytes / executor->heap_max_bytes;
}

static struct size heap_size(const struct executor *executor, struct demand demand,
                             double eden_bytes)
{
    double flag_bytes = settings_number(&executor->flags, "MaxHeapSize");
    struct size heap = {.now = flag_bytes > 0 ? flag_bytes : executor->heap_max_bytes};
    double used_bytes = executor->peak.heap_used_bytes;
    for (size_t i = 0; i < executor->pause_count; i++)
        used_bytes = fmax(used_bytes, executor->pauses[i].heap_before_bytes);
    if (executor->task_count > 0 && !gc_is_concurrent(executor->collector) && demand.live_bytes > 0)
        want_for_tasks(&heap, executor, demand, eden_bytes);
    else
        want(&heap, BASIS_USED, used_bytes, used_bytes > 0 ? used_bytes / LIVE_SHARE : heap.now);
    /* The limit of direct memory is by default the heap's size. */
    want(&heap, BASIS_DIRECT, executor->peak.direct_bytes, executor->peak.direct_bytes * HEADROOM);
    want(&heap, BASIS_LEAST,
         demand.live_bytes > 0 && executor->task_count ? demand.live_bytes : used_bytes,
         executor->is_driver ? DRIVER_LEAST_BYTES : HEAP_LEAST_BYTES);
    want_for_flags(&heap, executor);
    heap.safe = fmin(heap.wanted, heap.now);
    double fullness = heap_fullness(executor);
    if (fullness > HEAP_NEAR_FULL) {
        heap.fit = fullness * heap.now;
        heap.safe = heap.wanted = heap.fit * HEADROOM / LIVE_SHARE;
        heap.basis = BASIS_LIVE;
    }
    return heap;
}

/* An upper bound. A committed heap may never have been touched, so only what has been used of it
 * counts as resident. */
static double outside_heap_bytes(const struct executor *executor, bool with_children)
{
    double most_bytes = NAN;
    double touched_bytes = 0;
    const struct pause *pause = executor->pauses;
    for (size_t i = 0; i < executor->snapshot_count; i++) {
        const struct snapshot *at = &executor->snapshots[i];
        for (; pause < executor->pauses + executor->pause_count && pause->start_ms < at->time_ms;
             pause++)
            touched_bytes = fmax(touched_bytes, pause->heap_before_bytes);
        touched_bytes = fmin(fmax(touched_bytes, at->heap_used_bytes), at->heap_committed_bytes);
        struct container_account account = container_at(executor, at);
        most_bytes = fmax(most_bytes, account.used_bytes - touched_bytes -
                                          account.parts[CONTAINER_OFF_HEAP] -
                                          (with_children ? 0 : account.parts[CONTAINER_CHILDREN]));
    }
    return most_bytes;
}

static struct size outside_size(const struct executor *executor, double now, double fit,
                                enum size_basis basis)
{
    struct size size = {.now = or_zero(now)};
    want(&size, basis, fit, fit > 0 ? fmax(fit * HEADROOM, OVERHEAD_LEAST_BYTES) : size.now);
    struct container_account fullest = container_fullest(executor, 0);
    bool is_near = fullest.used_bytes > CONTAINER_NEAR_FULL * fullest.limit_bytes;
    size.safe = is_near ? size.wanted : fmin(size.wanted, size.now);
    return size;
}

/* Where Spark limits Python, it limits address space, which is more than is resident. So that limit
 * is never lowered, and never brought in. */
static struct size python_size(const struct executor *executor)
{
    double now = settings_bytes(&executor->settings, "spark.executor.pyspark.memory", MIB);
    double fit = executor->peak.children_resident_bytes;
    for (size_t i = 0; i < executor->oom_count; i++)
        if (executor->ooms[i].kind == EDS__MEMORY_KIND__MEMORY_PYTHON)
            fit = fmax(fit, now);
    double wanted = fit > HEAP_NEAR_FULL * now ? fit * HEADROOM / LIVE_SHARE : now;
    return (struct size){or_zero(now), fit, wanted, wanted, .basis = BASIS_PYTHON};
}

/* Cores that no task ever held, and no other thread made up for. On a standalone cluster fewer
 * cores only mean more executors. */
static struct size cores_size(const struct model *model, const struct executor *executor)
{
    double *free_at_ms = NULL; /* for each slot that has been needed */
    size_t slots = 0;
    for (size_t i = 0;
         i < executor->task_count && (double)slots * executor->task_cpus < executor->cores; i++) {
        const struct task *task = &executor->tasks[i];
        size_t slot = 0;
        while (slot < slots && free_at_ms[slot] > task->start_ms)
            slot++;
        *(slot < slots ? &free_at_ms[slot] : ARRAY_ADD(free_at_ms, slots)) =
            task->start_ms + task->duration_ms;
    }
    free(free_at_ms);
    double cpu_ms = executor->process_cpu_ms + or_zero(executor->children_cpu_ms);
    double fit =
        (double)slots * fmax(executor->task_cpus, figure_ratio(cpu_ms, executor->figures.task_ms));
    double wanted = fmin(ceil(fit), executor->cores);
    bool is_billed =
        settings_find(&model->settings, "spark.executor.cores") && executor->overhead_bytes > 0;
    return (struct size){is_billed ? executor->cores : 0, fit, wanted, wanted,
                         .basis = BASIS_TASKS};
}

static void include(struct size *size, struct size other)
{
    if (other.now > 0 && size->now > 0) {
        want(size, other.basis, other.fit, other.wanted);
        size->lean = fmax(size->lean, other.lean);
        size->safe =
            fmax(size->safe, other.safe > other.now ? other.safe : fmin(other.safe, size->now));
    }
}

static void add_jvm(struct sizing *sizing, enum size_id id, const struct executor *executor,
                    struct size size)
{
    if (!(size.now > 0))
        return;
    if (sizing->sizes[id].now == 0)
        sizing->sizes[id] = size;
    include(&sizing->sizes[id], size);
    sizing->sizes[id].hours += (executor->end_ms - executor->start_ms) / MS_PER_HOUR;
}

struct sizing sizing_of(const struct model *model, const struct diagnosis *diagnosis)
{
    struct sizing sizing = {.whole =
                                model->complete && !model->running && diagnosis->judged &&
                                !diagnosis->stopped_early && isinf(model->window.from_unix_ms) &&
                                isinf(model->window.to_unix_ms) && model->totals.task_count > 0};
    struct demand demand = demand_of(model);
    for (size_t i = 0; !model->plain_jvm && i < model->executor_count; i++) {
        const struct executor *executor = &model->executors[i];
        sizing.whole &= executor->oom_count == 0 && !executor_died(executor);
        if (!executor->is_driver && !demand_covers(executor))
            continue;
        enum size_id id = executor->is_driver ? SIZE_DRIVER_HEAP : SIZE_HEAP;
        struct size python = executor->is_driver ? (struct size){0} : python_size(executor);
        bool has_python =
            python.now == 0 && executor->peak.children_resident_bytes > PYTHON_LEAST_BYTES;
        double eden_bytes = eden_needed(executor);
        struct size heap = heap_size(executor, demand, eden_bytes);
        heap.lean = heap_size(executor, demand_with_spill(demand), eden_bytes).safe;
        add_jvm(&sizing, id, executor, heap);
        add_jvm(&sizing, id + 1, executor,
                outside_size(executor, executor->overhead_bytes,
                             outside_heap_bytes(executor, has_python),
                             has_python ? BASIS_OUTSIDE_AND_PYTHON : BASIS_OUTSIDE));
        if (executor->is_driver)
            continue;
        add_jvm(&sizing, SIZE_PYTHON, executor, python);
        add_jvm(&sizing, SIZE_CORES, executor, cores_size(model, executor));
    }
    for (enum size_id id = 0; id < SIZE_COUNT; id++) {
        struct size *size = &sizing.sizes[id];
        size->safe = sizing.whole ? size->safe : fmax(size->safe, size->now);
        size->by_code = configuration_setter(model, NULL, size_key(id));
    }
    return sizing;
}

void sizing_include(struct sizing *sizing, const struct sizing *earlier)
{
    for (size_t id = 0; id < SIZE_COUNT; id++)
        include(&sizing->sizes[id], earlier->sizes[id]);
}
