/* Ends an HTTP request, with the headers that every answer has. */
#ifndef EDENSCOPE_COLLECTOR_LIVE_REPLY_H
#define EDENSCOPE_COLLECTOR_LIVE_REPLY_H

#include <event2/http.h>

enum { STATUS_UNAUTHORIZED = 401, STATUS_FORBIDDEN = 403 };

/* `line` is plain text without its newline. */
void reply_line(struct evhttp_request *request, int status, const char *line);

/* Sends the whole of the file that `fd` is open on. The caller keeps `fd`. */
void reply_file(struct evhttp_request *request, const char *type, int fd);

#endif
