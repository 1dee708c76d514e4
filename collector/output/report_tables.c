#include "collector/output/report_tables.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "collector/model/ranking.h"

/* Where Spark's UI turns GC time red. */
static const double HIGH_GC_RATIO = 0.1;
/* A survival whose interval is wider than this is marked as rough, and so is blame that rests on
 * fewer samples than this. */
static const double ROUGH_INTERVAL = 0.2;
static const double ROUGH_SAMPLES = 10;
/* In a shortened table, a row below this share of both bytes and GC caused is not worth a line. */
static const double SLIGHT_SHARE = 0.005;

struct quantity report_stage_id(const struct stage *stage)
{
    struct quantity id;
    if (stage->attempt > 0)
        snprintf(id.text, sizeof id.text, "%u.%u", stage->id, stage->attempt);
    else
        snprintf(id.text, sizeof id.text, "%u", stage->id);
    return id;
}

static void finish(struct table *table, const struct terminal *terminal, size_t shown, size_t count,
                   const char *what)
{
    if (shown > 0)
        terminal_newline(terminal);
    table_print(table, terminal);
    if (shown > 0 && shown < count)
        terminal_paragraph(terminal, STYLE_DIM, "", "and %s more %s%s",
                           quantity_count((double)(count - shown)).text, what,
                           count - shown > 1 ? "s" : "");
}

static void add_gc_ratio(struct table *table, double ratio)
{
    table_quantity(table, UNIT_SHARE, ratio);
    table_style(table, ratio > HIGH_GC_RATIO ? STYLE_BAD : STYLE_PLAIN);
}

static void add_survival(struct table *table, struct estimate survival)
{
    table_cell(table, "%s%s", survival.high - survival.low > ROUGH_INTERVAL ? "~" : "",
               quantity_share(survival.value).text);
}

/* An empty cell for 0, so that an optional column shows only when it has something to say. */
static void add_unless_zero(struct table *table, enum unit unit, double value)
{
    table_text(table, value > 0 ? quantity_of(unit, value).text : NULL);
}

static int descending(double a, double b)
{
    return ORDER(isnan(b) ? -1 : b, isnan(a) ? -1 : a);
}

static bool ended_badly(const struct executor *executor)
{
    return executor->end == END_LOST || executor->oom_count > 0;
}

static int compare_concern(const void *left, const void *right)
{
    const struct executor *a = *(const struct executor *const *)left;
    const struct executor *b = *(const struct executor *const *)right;
    int order = ended_badly(b) - ended_badly(a);
    if (!order)
        order = descending(a->figures.gc_ratio, b->figures.gc_ratio);
    return order ? order : ORDER(a, b);
}

static void add_executor(struct table *table, const struct executor *executor)
{
    const struct figures *figures = &executor->figures;
    table_text(table, executor->id);
    table_text(table, executor->host);
    table_quantity(table, UNIT_COUNT, figures->task_count > 0 ? figures->task_count : NAN);
    table_quantity(table, UNIT_BYTES, figures->allocated_bytes);
    add_survival(table, tally_survival(&executor->tally));
    table_quantity(table, UNIT_MS, figures->pause_ms);
    table_quantity(table, UNIT_MS, figures->longest_pause_ms);
    add_unless_zero(table, UNIT_COUNT, figures->full_gcs);
    table_quantity(table, UNIT_COUNT, figures->cycles);
    table_quantity(table, UNIT_MS, figures->stall_ms);
    table_quantity(table, UNIT_BYTES, figures->old_after_gc_bytes);
    add_gc_ratio(table, figures->gc_ratio);
    if (executor->oom_count > 0)
        table_text(table, "out of memory");
    else if (executor->end != END_CLEAN && executor->end != END_IDLE)
        table_text(table, executor_end_name(executor->end));
    else
        table_text(table, executor->counted ? NULL : "not in totals");
    table_style(table, ended_badly(executor) ? STYLE_BAD : STYLE_DIM);
}

void report_table_executors(const struct terminal *terminal, const struct model *model, size_t most)
{
    static const struct column COLUMNS[] = {
        {"Executor", COLUMN_TEXT, 0},   {"Host", COLUMN_TEXT, 6},
        {"Tasks", COLUMN_NUMBER, 3},    {"Allocated", COLUMN_NUMBER, 0},
        {"Survival", COLUMN_NUMBER, 2}, {"Paused", COLUMN_NUMBER, 0},
        {"Longest", COLUMN_NUMBER, 4},  {"Full GCs", COLUMN_NUMBER, 3},
        {"Cycles", COLUMN_NUMBER, 2},   {"Stalled", COLUMN_NUMBER, 1},
        {"Peak old", COLUMN_NUMBER, 5}, {"GC ratio", COLUMN_NUMBER, 0},
        {"", COLUMN_WORD, 1},
    };
    size_t count = model->executor_count;
    const struct executor **order = memory_new(count, sizeof(const struct executor *));
    for (size_t i = 0; i < count; i++)
        order[i] = &model->executors[i];
    if (count > most)
        ARRAY_SORT(order, count, compare_concern);
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    size_t shown = 0;
    for (; shown < count && shown < most; shown++)
        add_executor(table, order[shown]);
    finish(table, terminal, shown, count, "executor");
    free(order);
}

static double gc_rank(const struct figures *figures)
{
    return isnan(figures->gc_caused_ms) ? figures->gc_suffered_ms : figures->gc_caused_ms;
}

static int compare_stages(const void *left, const void *right)
{
    const struct stage *a = *(const struct stage *const *)left;
    const struct stage *b = *(const struct stage *const *)right;
    int order = descending(gc_rank(&a->figures), gc_rank(&b->figures));
    if (!order)
        order = descending(a->figures.allocated_bytes, b->figures.allocated_bytes);
    return order ? order : ORDER(a->id, b->id);
}

static void add_stage_figures(struct table *table, const struct figures *figures,
                              const struct tally *tally)
{
    table_quantity(table, UNIT_COUNT, figures->task_count);
    add_unless_zero(table, UNIT_COUNT, figures->failed_tasks);
    table_quantity(table, UNIT_MS, figures->task_ms);
    table_quantity(table, UNIT_BYTES, figures->allocated_bytes);
    add_survival(table, tally_survival(tally));
    add_unless_zero(table, UNIT_BYTES, figures->spill_bytes);
    table_quantity(table, UNIT_MS, figures->gc_suffered_ms);
    table_quantity(table, UNIT_MS, figures->gc_caused_ms);
    add_gc_ratio(table, figures->gc_ratio);
}

static void add_non_task_threads(struct table *table, const struct model *model)
{
    struct figures figures;
    struct tally tally = {0};
    const char *largest = NULL;
    figures_clear(&figures);
    for (size_t i = 0; i < model->family_count; i++) {
        const struct family *family = model->families[i];
        if (family->counted) {
            largest = largest ? largest : family->name;
            figure_add(&figures.allocated_bytes, family->allocated_bytes);
            tally_add(&tally, &family->profile.total);
        }
    }
    if (!largest)
        return;
    figures.gc_caused_ms = model->non_task_caused_ms;
    table_cell(table, "outside tasks: %s, ...", largest);
    table_style(table, STYLE_DIM);
    add_stage_figures(table, &figures, &tally);
}

void report_table_stages(const struct terminal *terminal, const struct model *model, size_t most)
{
    static const struct column COLUMNS[] = {
        {"Stage", COLUMN_TEXT, 0},       {"Tasks", COLUMN_NUMBER, 4},
        {"Failed", COLUMN_NUMBER, 3},    {"Task time", COLUMN_NUMBER, 3},
        {"Allocated", COLUMN_NUMBER, 0}, {"Survival", COLUMN_NUMBER, 2},
        {"Spill", COLUMN_NUMBER, 5},     {"GC suffered", COLUMN_NUMBER, 6},
        {"GC caused", COLUMN_NUMBER, 1}, {"GC ratio", COLUMN_NUMBER, 2},
    };
    size_t count = model->stage_count;
    const struct stage **order = memory_new(count, sizeof(const struct stage *));
    for (size_t i = 0; i < count; i++)
        order[i] = model->stages[i];
    ARRAY_SORT(order, count, compare_stages);
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    size_t shown = 0;
    for (; shown < count && shown < most; shown++) {
        table_cell(table, "%s %s", report_stage_id(order[shown]).text, order[shown]->name);
        add_stage_figures(table, &order[shown]->figures, &order[shown]->profile.total);
    }
    if (shown > 0)
        add_non_task_threads(table, model);
    finish(table, terminal, shown, count, "stage");
    free(order);
}

static bool is_slight(double bytes, double caused_ms, double all_bytes, double all_caused_ms)
{
    return !(bytes > SLIGHT_SHARE * all_bytes || caused_ms > SLIGHT_SHARE * all_caused_ms);
}

void report_table_families(const struct terminal *terminal, const struct model *model, size_t most)
{
    static const struct column COLUMNS[] = {
        {"Threads", COLUMN_TEXT, 0},    {"Allocated", COLUMN_NUMBER, 0},
        {"Survival", COLUMN_NUMBER, 2}, {"GC caused", COLUMN_NUMBER, 1},
        {"", COLUMN_WORD, 1},
    };
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    size_t shown = 0;
    for (size_t i = 0; i < model->family_count && shown < most; i++) {
        const struct family *family = model->families[i];
        if (most < SIZE_MAX && is_slight(family->allocated_bytes, family->gc_caused_ms,
                                         model->totals.allocated_bytes, model->totals.pause_ms))
            continue;
        table_text(table, family->name);
        table_quantity(table, UNIT_BYTES, family->allocated_bytes);
        add_survival(table, tally_survival(&family->profile.total));
        table_quantity(table, UNIT_MS, family->gc_caused_ms);
        table_text(table, family->counted ? NULL : "on the driver");
        shown++;
    }
    finish(table, terminal, shown, shown, "");
}

/* `byte[] in Arrays.copyOf`: what was allocated, and where if that is not the place itself. */
static void add_what(struct table *table, const struct site *site)
{
    const char *class_name =
        site->class_name && site->stack ? code_short_class(site->class_name) : "";
    if (site->stack != stack_place_frame(site->stack))
        table_cell(table, "%s in %s", class_name, code_short_method(site->stack->method->name));
    else
        table_text(table, class_name);
}

static void add_place(struct table *table, const struct site *site)
{
    struct arena arena = {0};
    if (!site->stack && site->class_name)
        table_cell(table, "%s %s", code_short_class(site->class_name), stack_place(&arena, NULL));
    else
        table_text(table, stack_place(&arena, site->stack));
    table_style(table, !site->stack ? STYLE_DIM : site->stack->own ? STYLE_BOLD : STYLE_PLAIN);
    arena_destroy(&arena);
}

static void print_sites(const struct terminal *terminal, const struct profile *profile, bool lines,
                        size_t most)
{
    const struct column columns[] = {
        {lines ? "Code" : "Site", COLUMN_TEXT, 0},
        {lines ? "Chiefly" : "Allocates", COLUMN_TEXT, 2},
        {"Allocated", COLUMN_NUMBER, 0},
        {"Share", COLUMN_NUMBER, 3},
        {"Survival", COLUMN_NUMBER, 1},
        {"Grew old", COLUMN_NUMBER, 4},
        {"GC caused", COLUMN_NUMBER, 0},
    };
    const struct site *sites = lines ? profile->lines : profile->sites;
    size_t count = lines ? profile->line_count : profile->site_count;
    struct table *table = table_new(columns, COUNT_OF(columns));
    size_t shown = 0;
    for (size_t i = 0; i < count && shown < most; i++) {
        const struct tally *tally = &sites[i].tally;
        if (most < SIZE_MAX && is_slight(tally->bytes, tally->caused_ms, profile->total.bytes,
                                         profile->total.caused_ms))
            continue;
        add_place(table, &sites[i]);
        add_what(table, &sites[i]);
        table_quantity(table, UNIT_BYTES, tally->bytes);
        table_quantity(table, UNIT_SHARE, site_share(&sites[i], profile).value);
        add_survival(table, tally_survival(tally));
        add_unless_zero(table, UNIT_SHARE, tally_fates(tally).grew_old);
        table_cell(table, "%s%s", tally->samples < ROUGH_SAMPLES && tally->caused_ms > 0 ? "~" : "",
                   quantity_ms(tally->caused_ms).text);
        shown++;
    }
    finish(table, terminal, shown, shown, "");
}

void report_table_lines(const struct terminal *terminal, const struct profile *profile, size_t most)
{
    print_sites(terminal, profile, true, most);
}

void report_table_sites(const struct terminal *terminal, const struct profile *profile, size_t most)
{
    print_sites(terminal, profile, false, most);
}

void report_table_humongous(const struct terminal *terminal, const struct profile *profile,
                            size_t most)
{
    static const struct column COLUMNS[] = {
        {"Humongous objects", COLUMN_TEXT, 0}, {"Allocates", COLUMN_TEXT, 1},
        {"Each under", COLUMN_NUMBER, 0},      {"Objects", COLUMN_NUMBER, 0},
        {"Allocated", COLUMN_NUMBER, 0},
    };
    struct arena arena = {0};
    size_t count;
    const struct site *sites = ranking_humongous(&arena, profile, &count);
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    size_t shown = 0;
    for (; shown < count && shown < most; shown++) {
        add_place(table, &sites[shown]);
        add_what(table, &sites[shown]);
        table_quantity(table, UNIT_BYTES, sites[shown].humongous_below_bytes);
        table_quantity(table, UNIT_COUNT, sites[shown].tally.objects);
        table_quantity(table, UNIT_BYTES, sites[shown].tally.bytes);
    }
    finish(table, terminal, shown, shown, "");
    arena_destroy(&arena);
}

static int compare_durations(const void *left, const void *right)
{
    const struct task *a = *(const struct task *const *)left;
    const struct task *b = *(const struct task *const *)right;
    int order = descending(a->duration_ms, b->duration_ms);
    return order ? order : ORDER(a->id, b->id);
}

static void add_task(struct table *table, const struct task *task)
{
    double records = SPARK_METRIC(*task, INPUT_RECORDS) + SPARK_METRIC(*task, SHUFFLE_READ_RECORDS);
    table_cell(table, "%" PRIu64, task->id);
    table_text(table, report_stage_id(task->stage).text);
    table_cell(table, task->attempt > 0 ? "%u.%u" : "%u", task->partition, task->attempt);
    table_text(table, task->executor->id);
    table_text(table, task_status_name(task->status));
    table_style(table, task->status == EDS__TASK_STATUS__TASK_FAILED ? STYLE_BAD : STYLE_PLAIN);
    table_quantity(table, UNIT_MS, task->duration_ms);
    add_unless_zero(table, UNIT_COUNT, records);
    table_quantity(table, UNIT_BYTES, task->allocated_bytes);
    add_survival(table, task_survival(task));
    table_quantity(table, UNIT_MS, task->gc_suffered_ms);
    table_quantity(table, UNIT_MS, task->gc_caused_ms);
    table_text(table, task->error_class ? code_short_class(task->error_class) : NULL);
}

void report_table_tasks(const struct terminal *terminal, const struct report *report, size_t most)
{
    size_t count;
    const struct task **tasks = report_tasks(report, &count);
    const struct column columns[] = {
        {count > most ? "Longest tasks" : "Task", COLUMN_WORD, 0},
        {"Stage", COLUMN_NUMBER, report->stage ? 8 : 0},
        {"Partition", COLUMN_NUMBER, 7},
        {"Executor", COLUMN_TEXT, 4},
        {"Status", COLUMN_WORD, 0},
        {"Duration", COLUMN_NUMBER, 0},
        {"Records in", COLUMN_NUMBER, 6},
        {"Allocated", COLUMN_NUMBER, 0},
        {"Survival", COLUMN_NUMBER, 3},
        {"GC suffered", COLUMN_NUMBER, 2},
        {"GC caused", COLUMN_NUMBER, 1},
        {"Error", COLUMN_TEXT, 5},
    };
    if (count > most)
        ARRAY_SORT(tasks, count, compare_durations);
    struct table *table = table_new(columns, COUNT_OF(columns));
    size_t shown = 0;
    for (; shown < count && shown < most; shown++)
        add_task(table, tasks[shown]);
    finish(table, terminal, shown, count, "task");
    free(tasks);
}

struct pause_rows {
    struct table *table;
    size_t count;
};

static void add_pause(const struct pause *pause, const struct executor *executor, void *context)
{
    struct pause_rows *rows = context;
    table_text(rows->table, executor->id);
    table_cell(rows->table, "%.3f s", pause->start_ms / 1e3);
    table_text(rows->table, pause_kind_name(pause->kind));
    table_style(rows->table,
                pause->kind == EDS__PAUSE_KIND__PAUSE_FULL ? STYLE_WARNING : STYLE_PLAIN);
    table_quantity(rows->table, UNIT_MS, pause->duration_ms);
    table_quantity(rows->table, UNIT_BYTES, pause->heap_before_bytes);
    table_quantity(rows->table, UNIT_BYTES, pause->heap_after_bytes);
    table_quantity(rows->table, UNIT_BYTES, pause->old_after_bytes);
    table_text(rows->table, pause->cause);
    rows->count++;
}

void report_table_pauses(const struct terminal *terminal, const struct report *report)
{
    static const struct column COLUMNS[] = {
        {"Executor", COLUMN_TEXT, 0},      {"At", COLUMN_NUMBER, 0},
        {"Pause", COLUMN_WORD, 0},         {"Length", COLUMN_NUMBER, 0},
        {"Heap before", COLUMN_NUMBER, 1}, {"Heap after", COLUMN_NUMBER, 1},
        {"Old after", COLUMN_NUMBER, 3},   {"Cause", COLUMN_TEXT, 2},
    };
    struct pause_rows rows = {table_new(COLUMNS, COUNT_OF(COLUMNS)), 0};
    report_visit_pauses(report, add_pause, &rows);
    finish(rows.table, terminal, rows.count, rows.count, "");
    if (rows.count == 0) {
        terminal_newline(terminal);
        terminal_paragraph(terminal, STYLE_PLAIN, "", "No pauses.");
    }
}
