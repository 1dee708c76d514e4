#include "collector/output/run_list_output.h"

#include "collector/output/table.h"

static const enum measure_id LISTED[] = {
    MEASURE_DURATION_MS, MEASURE_GC_RATIO,   MEASURE_PAUSE_MS,        MEASURE_ALLOCATED_BYTES,
    MEASURE_TASK_MS,     MEASURE_CORE_HOURS, MEASURE_MEMORY_GB_HOURS,
};

static json_t *regression_json(const struct listed_run *run)
{
    const struct regression *regression = &run->regression;
    if (!regression->usual)
        return json_null();
    json_t *json = json_object();
    json_put(json, "metric", json_text(MEASURES[regression->measure].name));
    json_put(json, "before", json_figure(regression->usual->totals.of[regression->measure]));
    json_put(json, "after", json_figure(run->summary->totals.of[regression->measure]));
    json_put(json, "before_id", json_text(regression->usual->id));
    json_put(json, "stage", regression->stage ? json_integer(regression->stage->id) : json_null());
    json_put(json, "stage_name", json_text(regression->stage ? regression->stage->name : NULL));
    return json;
}

static json_t *run_json(const struct listed_run *run)
{
    const struct run_summary *summary = run->summary;
    json_t *json = json_object();
    json_put(json, "id", json_text(summary->id));
    json_put(json, "attempt", json_text(summary->attempt));
    json_put(json, "name", json_text(summary->name));
    json_put(json, "label", json_text(summary->label));
    json_put(json, "start_unix_ms", json_figure(summary->start_unix_ms));
    json_put(json, "complete", json_boolean(summary->complete));
    json_put(json, "running", json_boolean(summary->running));
    json_put(json, "verdict", json_text(summary->verdict));
    json_put(json, "title", json_text(summary->title));
    json_put(json, "gc_core_hours", json_figure(summary->gc_core_hours));
    for (size_t i = 0; i < COUNT_OF(LISTED); i++)
        json_put(json, MEASURES[LISTED[i]].name, json_figure(summary->totals.of[LISTED[i]]));
    json_put(json, "input_records", json_figure(summary->input_records));
    json_put(json, "regression", regression_json(run));
    return json;
}

json_t *run_list_json(const struct run_list *list)
{
    json_t *runs = json_array();
    for (size_t i = 0; i < list->run_count; i++)
        json_push(runs, run_json(&list->runs[i]));
    json_t *json = json_object();
    json_put(json, "schema", json_integer(JSON_SCHEMA));
    json_put(json, "notes", json_texts(list->index.notes, list->index.note_count));
    json_put(json, "runs", runs);
    return json;
}

/* As --app, --before and --after take it. */
static const char *id_of(const struct run_summary *run, struct arena *arena)
{
    return run->attempt ? arena_printf(arena, "%s/%s", run->id, run->attempt) : run->id;
}

static void add_row(struct table *table, const struct listed_run *run, struct arena *arena)
{
    const struct run_summary *summary = run->summary;
    table_text(table, id_of(summary, arena));
    table_text(table, summary->name);
    table_text(table, summary->label);
    table_text(table, quantity_date(summary->start_unix_ms).text);
    table_quantity(table, UNIT_MS, summary->totals.of[MEASURE_DURATION_MS]);
    table_quantity(table, UNIT_SHARE, summary->totals.of[MEASURE_GC_RATIO]);
    table_quantity(table, UNIT_HOURS, summary->gc_core_hours);
    const char *state = summary->complete ? "" : ", incomplete";
    table_cell(table, "%s%s%s", summary->verdict, summary->running ? ", running" : state,
               run->regression.usual ? ", worse" : "");
    table_style(table, run->regression.usual ? STYLE_BAD : STYLE_PLAIN);
}

static void print_regression(const struct terminal *terminal, const struct listed_run *run,
                             struct arena *arena)
{
    const struct regression *regression = &run->regression;
    const struct measure *measure = &MEASURES[regression->measure];
    const struct stage_summary *stage = regression->stage;
    terminal_paragraph(
        terminal, STYLE_PLAIN, "- ", "%s (%s): %s %s, against %s in %s%s.",
        id_of(run->summary, arena), run->summary->name, measure->title,
        quantity_of(measure->unit, run->summary->totals.of[regression->measure]).text,
        quantity_of(measure->unit, regression->usual->totals.of[regression->measure]).text,
        id_of(regression->usual, arena),
        stage ? arena_printf(arena, "; stage %u (%s) grew most", stage->id, stage->name) : "");
}

void run_list_write_text(FILE *out, const struct run_list *list)
{
    static const struct column COLUMNS[] = {
        {"Application", COLUMN_WORD, 0},     {"name", COLUMN_TEXT, 0},
        {"label", COLUMN_TEXT, 1},           {"started", COLUMN_WORD, 3},
        {"duration", COLUMN_NUMBER, 4},      {"GC share", COLUMN_NUMBER, 2},
        {"GC core-hours", COLUMN_NUMBER, 0}, {"verdict", COLUMN_WORD, 0},
    };
    struct terminal terminal = terminal_of(out);
    struct arena arena = {0};
    struct table *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    for (size_t i = 0; i < list->run_count; i++)
        add_row(table, &list->runs[i], &arena);
    table_print(table, &terminal);

    size_t worse_count = 0;
    for (size_t i = 0; i < list->run_count; i++) {
        if (!list->runs[i].regression.usual)
            continue;
        if (worse_count++ == 0) {
            terminal_newline(&terminal);
            terminal_paragraph(&terminal, STYLE_BOLD, "",
                               "Worse than earlier runs of the same name");
        }
        print_regression(&terminal, &list->runs[i], &arena);
    }
    if (worse_count) {
        terminal_newline(&terminal);
        terminal_paragraph(&terminal, STYLE_DIM, "",
                           "For the cause: edenscope compare PATH --before ID --after ID");
    }
    arena_destroy(&arena);
}
