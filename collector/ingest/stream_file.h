/* The file of one stream, to which the collector appends frames as they came. */
#ifndef EDENSCOPE_COLLECTOR_INGEST_STREAM_FILE_H
#define EDENSCOPE_COLLECTOR_INGEST_STREAM_FILE_H

#include "proto/frame.h"

struct stream_file {
    const char *dir;
    uint8_t stream_id[STREAM_ID_BYTES];
    int fd;                 /* -1 until there is something to store */
    uint64_t size_bytes;    /* 0 until then */
    uint64_t stored_offset; /* in the stream: the end of the last frame in the file */
};

/* Each returns NULL, or what went wrong, which the agent is told too. */

/* Finds where the stream stopped, and cuts off a torn frame after that. It never touches a file
 * that holds anything but this stream. Release with stream_file_close(), also after a failure. */
const char *stream_file_open(struct stream_file *file, const char *dir,
                             const uint8_t stream_id[STREAM_ID_BYTES]);

/* Stores all of the whole `frames`, which end at `end_offset` in the stream, or none. */
const char *stream_file_append(struct stream_file *file, const uint8_t *frames, size_t size,
                               uint64_t end_offset);

void stream_file_close(struct stream_file *file);

#endif
