#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/message.h"
#include "collector/cli/command.h"
#include "collector/cli/destination.h"
#include "collector/launch/flag.h"
#include "collector/launch/run.h"
#include "collector/model/load.h"
#include "collector/render/page/page.h"
#include "proto/common/parse.h"

#define DEFAULT_PARENT "edenscope-runs"

enum { OUTPUT, LABEL, SETTINGS, AGENT, LISTEN, BUDGET, SAMPLING, OPTION_COUNT };

static const struct command_option OPTIONS[OPTION_COUNT] = {
    [OUTPUT] = {"output", OPTION_PATH, "DIR",
                "Keep the run below DIR (default: " DEFAULT_PARENT ")"},
    [LABEL] = {"label", OPTION_TEXT, "TEXT", "A name for this run"},
    [SETTINGS] = {"settings", OPTION_PATH, "FILE",
                  "Spark properties that win over the command's own"},
    [AGENT] = {"agent", OPTION_PATH, "PATH",
               "Use the cluster's own " AGENT_NAME ", not the plugin"},
    [LISTEN] = {"listen", OPTION_TEXT, "HOST:PORT",
                "Where executors send records (default: as the driver)"},
    [BUDGET] = {"budget", OPTION_TEXT, "PERCENT",
                "The share of a thread's time that sampling may use"},
    [SAMPLING] = {"sampling", OPTION_CHOICE, "on|off",
                  "With off, leave sampling to another profiler"},
};

static bool read_options(const struct arguments *arguments, struct run *run)
{
    const struct option_value *values = arguments->values;
    double share;
    if (values[BUDGET].given &&
        (!parse_percent(values[BUDGET].text, &share) || share <= 0 || share > 0.5)) {
        message_error("--budget takes a percentage up to 50, such as 0.5%%, not '%s'",
                      values[BUDGET].text);
        return false;
    }
    /* These have the same names for the agent. */
    static const size_t PASSED_ON[] = {LABEL, BUDGET, SAMPLING};
    run->route.agent_options = "";
    for (size_t i = 0; i < COUNT_OF(PASSED_ON); i++)
        run->route.agent_options =
            flag_add_option(arguments->arena, run->route.agent_options, OPTIONS[PASSED_ON[i]].name,
                            values[PASSED_ON[i]].text);
    run->parent = values[OUTPUT].given ? values[OUTPUT].text : DEFAULT_PARENT;
    run->route.cluster_agent = values[AGENT].text;
    return arguments_endpoint(arguments, LISTEN, 0, &run->route.listen);
}

/* Makes PARENT/report.html a link to this run's page, unless a real file has that name. */
static void link_page(struct arena *arena, const struct run *run)
{
    const char *link = arena_printf(arena, "%s/" PAGE_NAME, run->parent);
    struct stat status;
    if (lstat(link, &status) == 0 && S_ISLNK(status.st_mode))
        unlink(link);
    /* It is a convenience, which some file systems do not offer. */
    (void)!symlink(arena_printf(arena, "%s/" PAGE_NAME, basename(run->dir)), link);
}

static void write_reports(struct arena *arena, const struct run *run)
{
    struct model *model = load_path(run->dir, NULL, NULL);
    if (!model)
        return;
    struct diagnosis *diagnosis = diagnosis_new(model);
    const struct report report = {.model = model, .diagnosis = diagnosis};
    /* The page comes first, as whatever reads stdout may be slow, or gone. */
    const char *path = arena_printf(arena, "%s/" PAGE_NAME, run->dir);
    bool has_page = destination_save_page(path, &report);
    if (has_page)
        link_page(arena, run);
    report_write_text(stdout, &report);
    fflush(stdout);
    if (has_page)
        message_info("the full report is %s", path);
    diagnosis_free(diagnosis);
    model_free(model);
}

static int run_and_report(const struct arguments *arguments)
{
    struct arena *arena = arguments->arena;
    struct run run = {0};
    submission_parse(arena, arguments->operands, &run.submission);
    if (!read_options(arguments, &run) || !submission_check(&run.submission))
        return EXIT_USAGE;
    const char *settings = arguments->values[SETTINGS].text;
    if ((settings && !settings_file_read(arena, settings, &run.settings)) || !run_job(arena, &run))
        return EXIT_FAILED;
    if (run.dir)
        write_reports(arena, &run);
    else
        message_warning("%s ended with code %d, and no JVM recorded anything%s",
                        basename(arguments->operands[0]), run.exit_code,
                        run.exit_code == 0 ? "; try edenscope doctor" : "");
    return run.exit_code;
}

const struct command run_command = {
    .name = "run",
    .operands = "-- spark-submit ARGS...",
    .summary = "Run a Spark job with the agent, and print its report",
    .details = "It starts a collector for this job alone, keeps the JVM options that you have\n"
               "set, and exits with spark-submit's code. spark-shell, spark-sql, pyspark and\n"
               "`python job.py` work too. A cluster needs nothing installed.\n",
    .options = OPTIONS,
    .option_count = OPTION_COUNT,
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .wraps_program = true,
    .run = run_and_report,
};
