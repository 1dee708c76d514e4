#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/message.h"
#include "collector/cli/command.h"
#include "collector/cli/destination.h"
#include "collector/launch/trials.h"
#include "collector/model/load.h"
#include "collector/render/page/page.h"

#define DEFAULT_DIR "edenscope-tuning"

enum { USUAL_RUNS = 4, SCHEDULED_RUNS_READ = 30 };
enum { RUNS, GOAL, PRICE, OUTPUT, AGENT, LISTEN, NEXT, APP, OPTION_COUNT };

static const struct command_option OPTIONS[OPTION_COUNT] = {
    [RUNS] = {"runs", OPTION_INTEGER, "N", "Run the job at most N times, without asking"},
    [GOAL] = {"goal", OPTION_CHOICE, "cost|time", "What to make less (default: cost)"},
    [PRICE] = PRICE_OPTION,
    [OUTPUT] = {"output", OPTION_PATH, "DIR",
                "Keep the trials and best.conf in DIR (default: " DEFAULT_DIR ")"},
    [AGENT] = {"agent", OPTION_PATH, "PATH", "As for run"},
    [LISTEN] = {"listen", OPTION_TEXT, "HOST:PORT", "As for run"},
    [NEXT] = {"next", OPTION_PATH, "STORE",
              "Run nothing; print the settings for the job's next run"},
    [APP] = {"app", OPTION_TEXT, "NAME", "With --next: the job's name or label"},
};

static bool is_wanted(const struct identity *run, const char *wanted)
{
    return !wanted || same_job(run->name, wanted) ||
           (run->name && strcmp(run->name, wanted) == 0) ||
           (run->label && strcmp(run->label, wanted) == 0);
}

static int by_start(const void *left, const void *right)
{
    return ORDER(((const struct trial *)left)->run.identity.start_unix_ms,
                 ((const struct trial *)right)->run.identity.start_unix_ms);
}

/* A store with no run yet is no error, so that a schedule's first day is like any other. */
static int print_next(const struct arguments *arguments, struct tuning *tuning)
{
    const char *store = arguments->values[NEXT].text;
    const char *wanted = arguments->values[APP].text;
    struct run_index index = {0};
    run_index_load(&index, store);
    struct trial *trials = NULL;
    size_t count = 0;
    bool is_one_job = true;
    for (size_t i = 0; i < index.run_count; i++) {
        const struct run_summary *run = &index.runs[i].summary;
        if (run->running || !run->identity.name || !is_wanted(&run->identity, wanted))
            continue;
        *ARRAY_ADD(trials, count) = (struct trial){.run = *run, .settings = run->settings};
        is_one_job &= wanted || is_wanted(&run->identity, trials->run.identity.name);
    }
    if (is_one_job) {
        if (count == 0)
            message_warning("%s has no ended run of %s yet", store, wanted ? wanted : "any job");
        ARRAY_SORT(trials, count, by_start);
        tuning->is_scheduled = true;
        tuning->trial_count = at_most(count, SCHEDULED_RUNS_READ);
        tuning->trials = count ? trials + (count - tuning->trial_count) : NULL;
        tuning_step(tuning, arguments->arena);
        settings_write_properties(arguments->out, tuning->reason, tuning->next);
    } else {
        message_error("%s holds runs of several jobs; name one with --app", store);
    }
    free(trials);
    run_index_destroy(&index);
    return is_one_job ? EXIT_DONE : EXIT_USAGE;
}

static bool may_rerun(void)
{
    char answer[16];
    if (isatty(STDIN_FILENO) && isatty(STDERR_FILENO)) {
        fprintf(stderr,
                "This runs the job up to %d times, and each run repeats its writes. Go on? [y/N] ",
                USUAL_RUNS);
        return fgets(answer, sizeof answer, stdin) && rpmatch(answer) == 1;
    }
    message_error("tuning reruns the job, which repeats its writes; allow that with --runs N, or "
                  "use --next for a job that must not be rerun");
    return false;
}

static void write_trial_page(struct arena *arena, const char *dir)
{
    struct model *model = load_path(dir, NULL, NULL);
    if (!model)
        return;
    struct diagnosis *diagnosis = diagnosis_new(model);
    destination_save_page(arena_printf(arena, "%s/" PAGE_NAME, dir),
                          &(struct report){.model = model, .diagnosis = diagnosis});
    diagnosis_free(diagnosis);
    model_free(model);
}

static void write_pages(struct arena *arena, const struct run *job, const struct tuning *tuning,
                        const char *best_path)
{
    for (size_t i = 0; i < tuning->trial_count; i++)
        if (tuning->trials[i].run.identity.id)
            write_trial_page(arena, trials_dir(arena, job, i));
    const char *path = arena_printf(arena, "%s/tuning.html", job->parent);
    struct destination page;
    if (!destination_open(&page, path, NULL))
        return;
    page_write_tuning(page.file, tuning, best_path);
    if (destination_commit(&page))
        message_info("the trials and their reports are in %s", path);
}

static int rerun(const struct arguments *arguments, struct tuning *tuning)
{
    const struct option_value *values = arguments->values;
    struct run job = {
        .parent = values[OUTPUT].given ? values[OUTPUT].text : DEFAULT_DIR,
        .route = {.agent_options = "", .cluster_agent = values[AGENT].text},
    };
    submission_parse(arguments->arena, arguments->operands, &job.submission);
    if (!arguments_endpoint(arguments, LISTEN, 0, &job.route.listen) ||
        !submission_check(&job.submission) || (!values[RUNS].given && !may_rerun()))
        return EXIT_USAGE;
    bool ended = trials_run(arguments->arena, &job,
                            values[RUNS].given ? values[RUNS].integer : USUAL_RUNS, tuning);
    const char *path = arena_printf(arguments->arena, "%s/best.conf", job.parent);
    struct destination best;
    bool has_best = tuning->baseline && destination_open(&best, path, NULL);
    if (has_best) {
        settings_write_properties(best.file, "For edenscope run --settings.",
                                  tuning->best->settings);
        has_best = destination_commit(&best);
    }
    if (tuning->best) {
        write_pages(arguments->arena, &job, tuning, has_best ? path : NULL);
        tuning_write_text(arguments->out, tuning, has_best ? path : NULL);
    }
    free(tuning->trials);
    return ended && has_best ? EXIT_DONE : EXIT_FAILED;
}

static int run(const struct arguments *arguments)
{
    const struct option_value *values = arguments->values;
    struct tuning tuning = {.goal = (enum goal)values[GOAL].choice};
    if (!price_parse(values[PRICE].text, &tuning.price))
        return EXIT_USAGE;
    if (values[NEXT].given && arguments->operand_count == 0 && !values[RUNS].given &&
        !values[OUTPUT].given)
        return print_next(arguments, &tuning);
    if (!values[NEXT].given && arguments->operand_count > 0 && !values[APP].given &&
        (values[RUNS].integer > 0 || !values[RUNS].given))
        return rerun(arguments, &tuning);
    message_error("write either 'edenscope tune --runs N -o DIR -- spark-submit ARGS...', with N "
                  "above 0, or 'edenscope tune --next STORE --app NAME'");
    return EXIT_USAGE;
}

const struct command tune_command = {
    .name = "tune",
    .operands = "[-- spark-submit ARGS...]",
    .summary = "Rerun a job with better settings, and keep what wins",
    .details = "Each run repeats the job's writes. Only settings that cannot change results are\n"
               "tried. A trial loses if it fails, is over 10% slower, or writes another number\n"
               "of rows. After an interruption, the same command goes on.\n",
    .options = OPTIONS,
    .option_count = OPTION_COUNT,
    .max_operands = SIZE_MAX,
    .wraps_program = true,
    .run = run,
};
