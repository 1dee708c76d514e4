#include "collector/live/builder.h"

#include <dirent.h>
#include <errno.h>
#include <event2/event.h>
#include <event2/keyvalq_struct.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collector/base/memory.h"
#include "collector/base/message.h"
#include "collector/live/reply.h"

enum { CHILD_NICENESS = 10 };

struct order {
    struct evhttp_request *request;
    build_function *build;
    const char *type;
};

struct builder {
    struct event_base *base;
    const void *context;
    struct order orders[BUILDER_WAITING_MAX]; /* the child works on the first */
    size_t order_count;
    pid_t child;
    int answer_fd;
    struct event *child_ended; /* on a pipe whose other end only the child holds */
};

static const char *query_of(const struct order *order)
{
    const char *query = evhttp_uri_get_query(evhttp_request_get_evhttp_uri(order->request));
    return query ? query : "";
}

/* A socket that the child kept would stay open after the collector had closed it. */
static void close_all_but(int kept, int also_kept)
{
    DIR *open_fds = opendir("/proc/self/fd");
    if (!open_fds)
        return;
    for (const struct dirent *entry; (entry = readdir(open_fds));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != kept && fd != also_kept && fd != dirfd(open_fds))
            close(fd);
    }
    closedir(open_fds);
}

/* When the machine runs short of CPU or memory, a page must give way to the records. */
static void yield_to_parent(void)
{
    setpriority(PRIO_PROCESS, 0, getpriority(PRIO_PROCESS, 0) + CHILD_NICENESS);
    FILE *score = fopen("/proc/self/oom_score_adj", "we");
    if (score) {
        fputs("1000", score);
        fclose(score);
    }
}

static _Noreturn void run_child(const struct builder *builder, int lifeline_fd)
{
    /* The inherited handlers would pass signals on to the parent's event loop. */
    for (int number = 1; number < SIGRTMIN; number++)
        signal(number, SIG_DFL);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    alarm(BUILDER_TIMEOUT_S);
    close_all_but(builder->answer_fd, lifeline_fd);
    yield_to_parent();

    struct evkeyvalq query;
    if (evhttp_parse_query_str(query_of(builder->orders), &query) != 0)
        _exit(BUILD_NOT_FOUND);
    FILE *out = memory_check(fdopen(builder->answer_fd, "w"));
    enum build_result result = builder->orders[0].build(out, &query, builder->context);
    _exit(fflush(out) == 0 && !ferror(out) ? (int)result : BUILD_FAILED);
}

static void answer(const struct builder *builder, const struct order *order, int status)
{
    if (WIFEXITED(status) && WEXITSTATUS(status) == BUILD_DONE)
        reply_file(order->request, order->type, builder->answer_fd);
    else if (WIFEXITED(status) && WEXITSTATUS(status) == BUILD_NOT_FOUND)
        reply_line(order->request, HTTP_NOTFOUND, "There is no such application or task.");
    else
        reply_line(order->request, HTTP_INTERNAL,
                   "The collector ran out of time or memory for this. Try `edenscope report`.");
}

/* Answers the first order, and all others for the same thing. */
static void answer_first(struct builder *builder, int status)
{
    const struct order first = builder->orders[0];
    size_t kept = 0;
    for (size_t i = 1; i < builder->order_count; i++) {
        const struct order *order = &builder->orders[i];
        if (order->build == first.build && strcmp(query_of(order), query_of(&first)) == 0)
            answer(builder, order, status);
        else
            builder->orders[kept++] = *order;
    }
    builder->order_count = kept;
    answer(builder, &first, status);
}

/* Returns the child's wait status. */
static int reap_child(struct builder *builder)
{
    int status = W_EXITCODE(BUILD_FAILED, 0);
    while (waitpid(builder->child, &status, 0) < 0 && errno == EINTR)
        continue;
    int fd = event_get_fd(builder->child_ended);
    event_free(builder->child_ended);
    close(fd);
    builder->child_ended = NULL;
    return status;
}

static void start_next(struct builder *builder);

static void on_child_ended(evutil_socket_t fd, short events, void *argument)
{
    (void)fd, (void)events;
    struct builder *builder = argument;
    answer_first(builder, reap_child(builder));
    close(builder->answer_fd);
    start_next(builder);
}

static bool start_child(struct builder *builder)
{
    int lifeline[2] = {-1, -1};
    builder->answer_fd = memfd_create("edenscope-answer", MFD_CLOEXEC);
    builder->child = builder->answer_fd >= 0 && pipe2(lifeline, O_CLOEXEC) == 0 ? fork() : -1;
    if (builder->child == 0)
        run_child(builder, lifeline[1]);
    if (builder->child < 0) {
        message_warning("cannot start a process for the live view: %s", strerror(errno));
        const int opened[] = {builder->answer_fd, lifeline[0], lifeline[1]};
        for (size_t i = 0; i < COUNT_OF(opened) && opened[i] >= 0; i++)
            close(opened[i]);
        return false;
    }
    close(lifeline[1]);
    builder->child_ended =
        memory_check(event_new(builder->base, lifeline[0], EV_READ, on_child_ended, builder));
    event_add(builder->child_ended, NULL);
    return true;
}

static void start_next(struct builder *builder)
{
    while (builder->order_count > 0 && !start_child(builder))
        answer_first(builder, W_EXITCODE(BUILD_FAILED, 0));
}

struct builder *builder_new(struct event_base *base, const void *context)
{
    struct builder *builder = memory_new(1, sizeof *builder);
    builder->base = base;
    builder->context = context;
    return builder;
}

void builder_free(struct builder *builder)
{
    if (!builder)
        return;
    if (builder->child_ended) {
        kill(builder->child, SIGKILL);
        reap_child(builder);
        close(builder->answer_fd);
    }
    for (size_t i = 0; i < builder->order_count; i++)
        reply_line(builder->orders[i].request, HTTP_SERVUNAVAIL, "The collector is stopping.");
    free(builder);
}

void builder_answer(struct builder *builder, struct evhttp_request *request, build_function *build,
                    const char *type)
{
    if (builder->order_count == BUILDER_WAITING_MAX) {
        reply_line(request, HTTP_SERVUNAVAIL, "Too many requests are waiting. Try again soon.");
        return;
    }
    builder->orders[builder->order_count++] = (struct order){request, build, type};
    if (!builder->child_ended)
        start_next(builder);
}
