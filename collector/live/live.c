#include "collector/live/live.h"

#include <event2/bufferevent.h>
#include <event2/http.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "collector/base/memory.h"
#include "collector/base/message.h"
#include "collector/ingest/access.h"
#include "collector/live/guard.h"
#include "collector/live/prometheus.h"
#include "collector/live/reply.h"
#include "collector/live/views.h"

enum { HEADERS_MAX_BYTES = 16 << 10, IDLE_TIMEOUT_S = 30 };

/* Each has a builder, so that a scrape never waits behind a page. */
enum lane { LANE_PAGES, LANE_METRICS, LANE_COUNT };

static const struct {
    const char *path;
    build_function *build;
    const char *type;
    enum lane lane;
} ROUTES[] = {
    {"/", view_applications, "text/html; charset=utf-8", LANE_PAGES},
    {"/app", view_application, "text/html; charset=utf-8", LANE_PAGES},
    {"/metrics", view_metrics, PROMETHEUS_TYPE, LANE_METRICS},
};

struct live {
    struct live_options options;
    struct evhttp *server;
    struct builder *builders[LANE_COUNT];
    size_t connection_count;
    struct bufferevent **arrivals; /* accepted in this turn of the loop; each holds a reference */
    size_t arrival_count;
    struct event *arrived;
};

static void answer_reader(struct live *live, struct evhttp_request *request, const char *path)
{
    for (size_t i = 0; i < COUNT_OF(ROUTES); i++) {
        if (strcmp(path, ROUTES[i].path) == 0) {
            builder_answer(live->builders[ROUTES[i].lane], request, ROUTES[i].build,
                           ROUTES[i].type);
            return;
        }
    }
    reply_line(request, HTTP_NOTFOUND, "This collector serves /, /app, /metrics and /healthz.");
}

static void on_request(struct evhttp_request *request, void *argument)
{
    struct live *live = argument;
    const struct evkeyvalq *headers = evhttp_request_get_input_headers(request);
    const char *path = evhttp_uri_get_path(evhttp_request_get_evhttp_uri(request));
    if (!guard_knows_host(&live->options, evhttp_find_header(headers, "Host"))) {
        reply_line(request, STATUS_FORBIDDEN,
                   "This collector does not go by that name. Use its address, or start it with "
                   "--http-host NAME.");
    } else if (path && strcmp(path, "/healthz") == 0) {
        bool well = live->options.health->store_writable;
        reply_line(request, well ? HTTP_OK : HTTP_SERVUNAVAIL,
                   well ? "ok" : "The store cannot be written to.");
    } else if (!guard_admits(live->options.token, evhttp_find_header(headers, "Authorization"))) {
        evhttp_add_header(evhttp_request_get_output_headers(request), "WWW-Authenticate",
                          "Basic realm=\"edenscope\", charset=\"UTF-8\"");
        reply_line(request, STATUS_UNAUTHORIZED,
                   "Give the collector's HTTP token, as the password or as a bearer token.");
    } else {
        answer_reader(live, request, path ? path : "");
    }
}

static void on_closed(struct evhttp_connection *connection, void *argument)
{
    (void)connection;
    ((struct live *)argument)->connection_count--;
}

/* libevent 2.1 neither limits connections nor shows one before its first request. But once it has
 * set one up, that is the argument of its bufferevent's callbacks. */
static void admit_arrivals(evutil_socket_t fd, short events, void *argument)
{
    (void)fd, (void)events;
    struct live *live = argument;
    for (size_t i = 0; i < live->arrival_count; i++) {
        void *connection = NULL;
        bufferevent_getcb(live->arrivals[i], NULL, NULL, NULL, &connection);
        bufferevent_decref(live->arrivals[i]);
        if (connection && live->connection_count == LIVE_CONNECTIONS_MAX) {
            evhttp_connection_free(connection);
        } else if (connection) {
            live->connection_count++;
            evhttp_connection_set_closecb(connection, on_closed, live);
        }
    }
    live->arrival_count = 0;
}

static struct bufferevent *on_accepted(struct event_base *base, void *argument)
{
    struct live *live = argument;
    struct bufferevent *socket =
        memory_check(bufferevent_socket_new(base, -1, BEV_OPT_CLOSE_ON_FREE));
    bufferevent_setwatermark(socket, EV_READ, 0, 2 * (size_t)HEADERS_MAX_BYTES);
    bufferevent_incref(socket);
    *ARRAY_ADD(live->arrivals, live->arrival_count) = socket;
    event_active(live->arrived, 0, 0);
    return socket;
}

struct live *live_start(struct event_base *base, const struct live_options *options)
{
    struct live *live = memory_new(1, sizeof *live);
    live->options = *options;
    live->server = memory_check(evhttp_new(base));
    live->arrived = memory_check(event_new(base, -1, 0, admit_arrivals, live));
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        live->builders[lane] = builder_new(base, &live->options);
    evhttp_set_allowed_methods(live->server, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_max_headers_size(live->server, HEADERS_MAX_BYTES);
    evhttp_set_max_body_size(live->server, 0);
    evhttp_set_timeout(live->server, IDLE_TIMEOUT_S);
    evhttp_set_bevcb(live->server, on_accepted, live);
    evhttp_set_gencb(live->server, on_request, live);

    int fd = access_listen(&live->options.endpoint, options->token, "--http-token-file");
    if (fd >= 0 && evhttp_accept_socket(live->server, fd) == 0)
        return live;
    if (fd >= 0) {
        message_error("cannot serve HTTP on port %u", live_port(live));
        close(fd);
    }
    live_stop(live);
    return NULL;
}

uint16_t live_port(const struct live *live)
{
    return live->options.endpoint.port;
}

void live_stop(struct live *live)
{
    if (!live)
        return;
    admit_arrivals(-1, 0, live);
    for (enum lane lane = 0; lane < LANE_COUNT; lane++)
        builder_free(live->builders[lane]);
    evhttp_free(live->server);
    event_free(live->arrived);
    free(live->arrivals);
    free(live);
}
