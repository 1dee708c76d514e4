/* The outcome of tuning: its trials, and the settings that won. */
#include "collector/model/configuration.h"
#include "collector/render/outputs.h"
#include "collector/render/table.h"

void settings_write_properties(FILE *out, const char *comment, struct settings settings)
{
    struct terminal terminal = {.out = out};
    terminal_print(&terminal, STYLE_PLAIN, "# %s", comment);
    terminal_newline(&terminal);
    for (size_t i = 0; i < settings.count; i++) {
        terminal_print(&terminal, STYLE_PLAIN, "%s=%s", settings.items[i].key,
                       settings.items[i].value);
        terminal_newline(&terminal);
    }
}

static const char *change_of(const struct trial *trial, struct arena *arena)
{
    const char *text = "";
    for (size_t i = 0; trial->rival && i < trial->settings.count; i++) {
        const struct setting *it = &trial->settings.items[i];
        if (!configuration_same_value(it->key, it->value,
                                      settings_value(&trial->rival->settings, it->key)))
            text = arena_printf(arena, "%s%s%s=%s", text, *text ? " " : "", it->key, it->value);
    }
    return *text ? text : "none";
}

static void rows_of_trials(struct row *row, const struct tuning *tuning)
{
    for (size_t i = 0; i < tuning->trial_count; i++) {
        const struct trial *trial = &tuning->trials[i];
        bool is_best = trial == tuning->best && tuning->baseline;
        row_text(row, "trial", arena_printf(&row->scratch, "%zu", i + 1));
        row_figure(row, "duration_ms", trial->run.totals.duration_ms);
        row_figure(row, "memory_gb_hours",
                   trial->run.identity.id ? sizing_gb_hours(&trial->run.sizing) : NAN);
        row_figure(row, "cost", price_is_whole(tuning->price) ? tuning_cost(tuning, trial) : NAN);
        row_text(row, "result", is_best ? "best" : trial_result_name(trial->result));
        row_text(row, "change", change_of(trial, &row->scratch));
        row_text(row, "title", trial->run.title);
        row_end(row);
    }
}

static const char *relative(double before, double after, struct arena *arena)
{
    return arena_printf(arena, "%s%s", after < before ? "-" : "+",
                        format_share(fabs(after / before - 1)).text);
}

static const char *summary_of(const struct tuning *tuning, struct arena *arena)
{
    const struct trial *best = tuning->best;
    const struct trial *baseline = tuning->baseline;
    if (!baseline)
        return arena_printf(arena, "No trial succeeded. %s",
                            best->run.title ? best->run.title : "");
    const char *cure =
        baseline != tuning->trials ? "The job failed as it was, and now succeeds." : "";
    if (best == baseline)
        return *cure ? cure : "No trial beat the job as it is.";
    return arena_printf(
        arena, "%s%sAgainst the baseline: cost %s, memory GB-hours %s, time %s.", cure,
        *cure ? " " : "", relative(tuning_cost(tuning, baseline), tuning_cost(tuning, best), arena),
        relative(sizing_gb_hours(&baseline->run.sizing), sizing_gb_hours(&best->run.sizing), arena),
        relative(baseline->run.totals.duration_ms, best->run.totals.duration_ms, arena));
}

/* Each is NULL if there is nothing to say. */
static const char *command_of(const struct tuning *tuning, const char *best_path,
                              struct arena *arena)
{
    return best_path && tuning->best->settings.count > 0
               ? arena_printf(arena, "edenscope run --settings %s -- ...", best_path)
               : NULL;
}

static const char *warning_of(const struct tuning *tuning)
{
    const struct trial *last = &tuning->trials[tuning->trial_count - 1];
    if (!tuning->baseline || !(last->run.stopped_early || last->result == TRIAL_OTHER_ROWS))
        return NULL;
    return "The job's output is the last trial's, which is not to be trusted. Run the job again "
           "with best.conf.";
}

/* The levers that it may not try. */
static const char **untried_of(const struct tuning *tuning, struct arena *arena, size_t *count)
{
    const struct run_summary *run = &tuning->best->run;
    const char **texts = ARENA_NEW(arena, run->lever_count + 1, const char *);
    struct advice advice = sizing_advise(&run->sizing, 0, arena);
    texts[0] = sizing_in_code(&run->sizing, &advice, arena);
    *count = texts[0] != NULL;
    for (size_t i = 0; i < run->lever_count; i++)
        if (run->levers[i].settings.count == 0)
            texts[(*count)++] = run->levers[i].text;
    return texts;
}

void tuning_write_text(FILE *out, const struct tuning *tuning, const char *best_path)
{
    static const struct table_column COLUMNS[] = {
        {"trial", CELL_NUMBER, 0},
        {"duration_ms", CELL_NUMBER, 0},
        {"memory_gb_hours", CELL_NUMBER, 0},
        {"cost", CELL_NUMBER, 1},
        {"result", CELL_WORD, 0},
        {"change", CELL_TEXT, 0},
    };
    struct arena arena = {0};
    struct terminal terminal = terminal_of(out);
    struct row *table = table_new(COLUMNS, COUNT_OF(COLUMNS));
    rows_of_trials(table, tuning);
    table_print(table, &terminal, true);
    terminal_newline(&terminal);
    terminal_paragraph(&terminal, STYLE_BOLD, "", "%s", summary_of(tuning, &arena));
    const char *command = command_of(tuning, best_path, &arena);
    if (command)
        terminal_paragraph(&terminal, STYLE_GOOD, "Use it: ", "%s", command);
    size_t count;
    const char **untried = untried_of(tuning, &arena, &count);
    for (size_t i = 0; i < count; i++)
        terminal_paragraph(&terminal, STYLE_PLAIN, "Yours to try: ", "%s", untried[i]);
    if (warning_of(tuning))
        terminal_paragraph(&terminal, STYLE_WARNING, "Warning: ", "%s", warning_of(tuning));
    arena_destroy(&arena);
}

void json_of_tuning(struct json *json, const struct tuning *tuning, const char *best_path)
{
    struct arena arena = {0};
    size_t count;
    const char **untried = untried_of(tuning, &arena, &count);
    row_text(&json->row, "name", tuning->best->run.identity.name);
    row_flag(&json->row, "succeeded", tuning->baseline);
    row_text(&json->row, "summary", summary_of(tuning, &arena));
    row_text(&json->row, "command", command_of(tuning, best_path, &arena));
    row_text(&json->row, "warning", warning_of(tuning));
    json_texts(json, "untried", untried, count);
    json_open(json, "trials", JSON_ARRAY);
    rows_of_trials(&json->row, tuning);
    json_close(json);
    arena_destroy(&arena);
}
