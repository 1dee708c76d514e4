/* Which HTTP requests may be answered, judged by their headers. Either header may be NULL. */
#ifndef EDENSCOPE_COLLECTOR_LIVE_GUARD_H
#define EDENSCOPE_COLLECTOR_LIVE_GUARD_H

#include <stdbool.h>

#include "collector/live/live.h"

/* A web site can point a name of its own at this machine, and then read answers through a
 * visitor's browser. So only addresses pass, and `localhost`, the machine's name and the names in
 * `options`. Any port does, since tunnels change it. */
bool guard_knows_host(const struct live_options *options, const char *host_header);

/* The token comes as `Bearer TOKEN`, or as the password of `Basic` with any user name. An empty
 * `token` admits anyone. */
bool guard_admits(const char *token, const char *authorization_header);

#endif
