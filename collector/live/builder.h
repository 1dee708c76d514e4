/* Builds answers in child processes, so that neither the time nor the memory that a large
 * application takes can hold up the event loop. A builder runs one child at a time, and requests
 * for the same thing share it. */
#ifndef EDENSCOPE_COLLECTOR_LIVE_BUILDER_H
#define EDENSCOPE_COLLECTOR_LIVE_BUILDER_H

#include <event2/http.h>
#include <stdio.h>

enum { BUILDER_WAITING_MAX = 32, BUILDER_TIMEOUT_S = 120 };

enum build_result { BUILD_DONE, BUILD_FAILED, BUILD_NOT_FOUND };

/* Runs in the child, which has a copy of the parent's memory but none of its sockets. */
typedef enum build_result build_function(FILE *out, const struct evkeyvalq *query,
                                         const void *context);

struct builder;

/* Release with builder_free(), before the server. */
struct builder *builder_new(struct event_base *base, const void *context);

/* Takes NULL. Requests that still wait are refused. */
void builder_free(struct builder *builder);

/* Answers now or later with what `build` writes, as `type`, or with an error. */
void builder_answer(struct builder *builder, struct evhttp_request *request, build_function *build,
                    const char *type);

#endif
