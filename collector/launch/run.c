#include "collector/launch/run.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/base/message.h"
#include "collector/ingest/receiver.h"
#include "collector/launch/child.h"
#include "collector/launch/progress.h"
#include "collector/launch/python.h"
#include "collector/launch/rewrite.h"
#include "collector/store/catalog.h"
#include "proto/edenscope.pb-c.h"

enum {
    TICKS_PER_S = 20,
    PATIENCE_S = 30,
    /* Executors outlive spark-submit. A standalone worker gives them this long to stop. */
    LINGER_MAX_S = 10,
};

static const int RELAYED[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

struct job {
    const struct route *route;
    struct receiver receiver;
    struct progress progress;
    pid_t pid; /* 0 once it has ended */
    int exit_code;
    unsigned ticks;
    unsigned ticks_since_end;
    double left_ms; /* until it is stopped; 0 for never */
    bool warned, is_interrupted;
};

static void warn_of_silence(struct job *job, const char *when)
{
    const struct route *route = job->route;
    job->warned = true;
    if (route->manager == MANAGER_LOCAL && job->progress.saw_cluster)
        message_warning(
            "the job's code chooses a cluster, so only its driver is watched; to watch "
            "the executors, give the same master with --master, or in the variable MASTER");
    else if (route_is_local(route))
        message_warning("no executor %s; the job may not have started Spark, or its code may set "
                        "spark.executor.defaultJavaOptions",
                        when);
    else
        message_warning(
            "no executor %s; they may be waiting for resources, unable to load the agent "
            "(see --agent), or unable to reach port %u of this machine (see --listen); "
            "an executor's stdout or stderr says which",
            when, route->listen.port);
}

static void on_tick(evutil_socket_t fd, short events, void *context)
{
    (void)fd, (void)events;
    struct job *job = context;
    const struct progress *progress = &job->progress;
    if (!job->pid && (job->receiver.ingest.health.connections == 0 ||
                      ++job->ticks_since_end > LINGER_MAX_S * TICKS_PER_S))
        event_base_loopbreak(job->receiver.base);
    /* In cluster mode the job would go on without its spark-submit. */
    if (job->pid && job->left_ms > 0 && progress->saw_executor && !job->route->remote_driver &&
        (job->left_ms -= 1e3 / TICKS_PER_S) <= 0)
        kill(job->pid, SIGTERM);
    if (job->ticks++ % TICKS_PER_S != 0)
        return;

    unsigned elapsed_s = job->ticks / TICKS_PER_S;
    bool hopeless = job->route->manager == MANAGER_LOCAL && progress->saw_cluster;
    if (!job->warned && !progress->saw_executor && (hopeless || elapsed_s >= PATIENCE_S))
        warn_of_silence(job, "has reported yet");
    progress_show(&job->progress, elapsed_s, job->receiver.ingest.health.streams);
}

static void on_signal(evutil_socket_t fd, short events, void *context)
{
    (void)events;
    struct job *job = context;
    struct signalfd_siginfo received;
    int status;
    if (read(fd, &received, sizeof received) != sizeof received)
        return;
    int number = (int)received.ssi_signo;
    job->is_interrupted |= number == SIGINT || number == SIGTERM || number == SIGHUP;
    if (number == SIGCHLD) {
        if (job->pid && waitpid(job->pid, &status, WNOHANG) == job->pid) {
            job->exit_code = child_exit_code(status);
            job->pid = 0;
        }
    } else if (number == SIGTSTP) {
        progress_hide(&job->progress);
        raise(SIGSTOP);
    } else if (!job->pid) {
        event_base_loopbreak(job->receiver.base);
    } else if (received.ssi_code != SI_KERNEL || number == SIGHUP) {
        /* What is typed at the terminal comes from the kernel, and has reached the job already. */
        kill(job->pid, number);
    }
}

/* What was ignored, as by nohup, stays ignored. */
static sigset_t signals_to_watch(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGCHLD);
    if (progress_can_show())
        sigaddset(&signals, SIGTSTP);
    for (size_t i = 0; i < COUNT_OF(RELAYED); i++) {
        struct sigaction action;
        if (sigaction(RELAYED[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            sigaddset(&signals, RELAYED[i]);
    }
    return signals;
}

static void start_and_watch(struct arena *arena, struct job *job, struct submission *submission)
{
    char *const *words =
        submission->python ? python_pass_submission(arena, submission) : submission->words;
    struct event_base *base = job->receiver.base;
    sigset_t signals = signals_to_watch();
    sigset_t blocked_before;
    int signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signal_fd < 0) {
        message_error("cannot watch for signals: %s", strerror(errno));
        return;
    }
    struct event *tick = memory_check(event_new(base, -1, EV_PERSIST, on_tick, job));
    struct event *signalled =
        memory_check(event_new(base, signal_fd, EV_READ | EV_PERSIST, on_signal, job));
    event_add(tick, &(struct timeval){.tv_usec = 1000000 / TICKS_PER_S});
    event_add(signalled, NULL);
    sigprocmask(SIG_BLOCK, &signals, &blocked_before);
    job->pid = child_start(arena, words, submission->exported);
    if (job->pid > 0)
        event_base_dispatch(base);
    progress_hide(&job->progress);
    /* After a failure, Spark's own message is the one to read. */
    if (!job->warned && !job->progress.saw_executor && job->exit_code == 0)
        warn_of_silence(job, "reported");
    event_free(tick);
    event_free(signalled);
    close(signal_fd);
    sigprocmask(SIG_SETMASK, &blocked_before, NULL);
}

static char *make_dir(struct arena *arena, const char *parent)
{
    if (!store_dir_make(parent))
        return NULL;
    char stamp[sizeof "20250101-120000"];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *slash = parent[strlen(parent) - 1] == '/' ? "" : "/";
    char *dir = arena_printf(arena, "%s%s%s", parent, slash, stamp);
    for (unsigned number = 2; mkdir(dir, 0777) != 0; number++) {
        if (errno != EEXIST) {
            message_error("cannot make the folder %s: %s", dir, strerror(errno));
            return NULL;
        }
        dir = arena_printf(arena, "%s%s%s-%u", parent, slash, stamp, number);
    }
    return dir;
}

/* A failure is put down to the last application alone, as the command went on past the others, and
 * a success to the last attempt of each. A JVM that began no application counts only if none did.
 */
static bool ended_with_command(const struct catalog *catalog, const struct catalog_app *app,
                               int exit_code)
{
    for (size_t i = 0; i < catalog->app_count; i++) {
        const struct catalog_app *other = &catalog->apps[i];
        bool follows = other > app && other->plain_jvm == app->plain_jvm;
        if ((app->plain_jvm && !other->plain_jvm) ||
            (follows && (exit_code != 0 || strcmp(other->id, app->id) == 0)))
            return false;
    }
    return true;
}

static void write_stream(struct arena *arena, struct store_dir *dir, const uint8_t *stream_id,
                         const Eds__Record *record)
{
    uint8_t *frame = arena_take(arena, frame_size(&record->base));
    size_t size = frame_write(frame, 0, &record->base);
    struct stream_file file;
    const char *problem = stream_file_open(&file, dir, stream_id);
    if (problem || (problem = stream_file_append(&file, frame, size, size)))
        message_warning("cannot record the exit code in %s: %s", dir->path, problem);
    stream_file_close(&file);
}

static void record_exit(struct store_dir *dir, const uint8_t *stream_id, int exit_code)
{
    struct catalog *catalog = catalog_scan(dir->path);
    Eds__Record record = EDS__RECORD__INIT;
    record.command_exit = &(Eds__Exit){PROTOBUF_C_MESSAGE_INIT(&eds__exit__descriptor),
                                       .has_code = true, .code = exit_code};
    for (size_t i = 0; i < catalog->app_count; i++) {
        Eds__Application named = EDS__APPLICATION__INIT;
        named.id = (char *)catalog->apps[i].id;
        named.attempt = (char *)catalog->apps[i].attempt;
        if (ended_with_command(catalog, &catalog->apps[i], exit_code))
            *ARRAY_ADD(record.applications, record.n_applications) =
                arena_copy(&catalog->arena, &named, sizeof named);
    }
    if (record.n_applications > 0)
        write_stream(&catalog->arena, dir, stream_id, &record);
    free(record.applications);
    catalog_free(catalog);
}

/* In cluster mode the job goes on without spark-submit, and on Kubernetes that ends with 0 even
 * for a driver that failed (SPARK-26365). */
static bool exit_is_jobs(const struct job *job, bool goes_on)
{
    if (goes_on)
        message_warning("the job may still be running on the cluster; its recording ends here");
    return !job->route->remote_driver ||
           (job->route->manager == MANAGER_YARN && job->exit_code < SIGNAL_EXIT_BASE && !goes_on);
}

static int record(struct arena *arena, struct run *run, const char *token,
                  const uint8_t *exit_stream_id)
{
    /* Records that go by Spark's RPC do not pass through here, so silence means nothing. */
    struct job job = {.route = &run->route,
                      .exit_code = -1,
                      .warned = run->route.encrypted,
                      .left_ms = run->limit_ms};
    struct submission *submission = &run->submission;
    job.progress.expected = run->settings.properties;
    job.progress.counts_tasks =
        !submission->interactive && !run->route.encrypted && progress_can_show();
    job.receiver.ingest = (struct ingest){.dir.path = run->dir,
                                          .token = token,
                                          .observe = progress_observe,
                                          .observer = &job.progress};
    if (!receiver_start(&job.receiver, &run->route.listen))
        return -1;
    rewrite_submission(arena, submission, &run->route, token, run->dir);
    if (!run->route.remote_driver)
        python_import_module(arena, submission);
    if (submission_write_properties(arena, submission)) {
        message_info("recording in %s", run->dir);
        start_and_watch(arena, &job, submission);
    }
    if (submission->properties_path)
        unlink(submission->properties_path);
    run->is_interrupted = job.is_interrupted;
    run->goes_on = run->route.remote_driver && job.receiver.ingest.health.streams > 0;
    bool conclusive = job.exit_code >= 0 && exit_is_jobs(&job, run->goes_on);
    receiver_stop(&job.receiver);
    progress_destroy(&job.progress);
    if (conclusive)
        record_exit(&job.receiver.ingest.dir, exit_stream_id, job.exit_code);
    return job.exit_code;
}

bool run_job(struct arena *arena, struct run *run)
{
    struct {
        uint64_t token[2];
        uint8_t stream_id[STREAM_ID_BYTES];
    } random;
    if (getentropy(&random, sizeof random) != 0) {
        message_error("cannot make a token, as the system gives no random bytes: %s",
                      strerror(errno));
        return false;
    }
    if ((run->submission.python && !python_find_submission(arena, &run->submission)) ||
        !submission_load(arena, &run->submission))
        return false;
    settings_file_apply(arena, &run->settings, &run->submission);
    if (!route_choose(arena, &run->route, &run->submission) ||
        !(run->dir = make_dir(arena, run->parent)))
        return false;
    char *token =
        arena_printf(arena, "%016" PRIx64 "%016" PRIx64, random.token[0], random.token[1]);
    run->exit_code = record(arena, run, token, random.stream_id);
    if (rmdir(run->dir) == 0)
        run->dir = NULL;
    return run->exit_code >= 0;
}
