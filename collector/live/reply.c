#include "collector/live/reply.h"

#include <event2/buffer.h>
#include <sys/mman.h>
#include <sys/stat.h>

static void send_reply(struct evhttp_request *request, int status, const char *type)
{
    struct evkeyvalq *headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", type);
    evhttp_add_header(headers, "Cache-Control", "no-store");
    evhttp_add_header(headers, "X-Content-Type-Options", "nosniff");
    evhttp_add_header(headers, "X-Frame-Options", "DENY");
    /* libevent would send it, and the client would take it for the next answer. */
    if (evhttp_request_get_command(request) == EVHTTP_REQ_HEAD) {
        struct evbuffer *body = evhttp_request_get_output_buffer(request);
        evbuffer_drain(body, evbuffer_get_length(body));
    }
    evhttp_send_reply(request, status, NULL, NULL);
}

void reply_line(struct evhttp_request *request, int status, const char *line)
{
    evbuffer_add_printf(evhttp_request_get_output_buffer(request), "%s\n", line);
    send_reply(request, status, "text/plain; charset=utf-8");
}

static void unmap(const void *bytes, size_t size, void *unused)
{
    (void)unused;
    munmap((void *)bytes, size);
}

void reply_file(struct evhttp_request *request, const char *type, int fd)
{
    struct stat file;
    size_t size = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, fd, 0);
    if (bytes == MAP_FAILED) {
        reply_line(request, HTTP_INTERNAL, "The collector has no memory left for this answer.");
        return;
    }
    evbuffer_add_reference(evhttp_request_get_output_buffer(request), bytes, size, unmap, NULL);
    send_reply(request, HTTP_OK, type);
}
