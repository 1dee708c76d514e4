#include "collector/render/export/gzip.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "collector/base/memory.h"
#include "collector/base/message.h"

/* The pipe holds what is written while one executor's tasks are read. */
enum { CHUNK_BYTES = 64 << 10, PIPE_BYTES = 1 << 20 };

struct compressor {
    int from;
    gzFile to;
    int error;
};

/* It reads to the end even after an error, so that the writer is never stuck. */
static void *compress_all(void *context)
{
    struct compressor *compressor = context;
    char chunk[CHUNK_BYTES];
    for (ssize_t size; (size = read(compressor->from, chunk, sizeof chunk)) > 0;)
        if (!compressor->error && gzwrite(compressor->to, chunk, (unsigned)size) == 0)
            compressor->error = errno;
    if (gzclose(compressor->to) != Z_OK && !compressor->error)
        compressor->error = errno;
    return NULL;
}

bool gzip_write(FILE *out, void (*write)(FILE *plain, void *context), void *context)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        message_error("cannot compress the output: %m");
        return false;
    }
    fcntl(ends[1], F_SETPIPE_SZ, PIPE_BYTES);
    FILE *plain = memory_check(fdopen(ends[1], "w"));
    struct compressor compressor = {ends[0], memory_check(gzdopen(dup(fileno(out)), "wb1")), 0};
    pthread_t thread;
    /* A thread fails to start only for lack of memory. */
    memory_check(pthread_create(&thread, NULL, compress_all, &compressor) == 0 ? &thread : NULL);
    char buffer[CHUNK_BYTES];
    setvbuf(plain, buffer, _IOFBF, sizeof buffer);
    write(plain, context);
    fclose(plain);
    pthread_join(thread, NULL);
    close(ends[0]);
    if (compressor.error)
        message_error("cannot write the output: %s", strerror(compressor.error));
    return !compressor.error;
}
