/* The frames of one JVM, merged from all files that hold some of them. */
#ifndef EDENSCOPE_COLLECTOR_STORE_STREAM_H
#define EDENSCOPE_COLLECTOR_STORE_STREAM_H

#include <stdbool.h>

#include "collector/store/listing.h"
#include "proto/frame.h"

struct stream {
    const struct listed_file *files; /* of one stream id */
    size_t file_count;
};

/* What no file of the stream could supply. Damage that another copy makes up for is not in it. */
struct stream_damage {
    uint64_t missing_bytes; /* between intact frames, or before the first */
    bool cut;               /* something that is not an intact frame follows the last one */
};

/* The frame's payload is valid during the call. Returns false to stop reading. */
typedef bool stream_visitor(const struct frame *frame, void *context);

/* Visits each intact frame once, in the order of offsets. A file that has gone since it was
 * listed counts as empty. */
struct stream_damage stream_read(const struct stream *stream, stream_visitor *visit, void *context);

/* May look at a frame whose checksum has not been tested. */
typedef bool stream_filter(const struct frame *frame);

/* Like stream_read(), but steps over most frames that are not `wanted` without reading them. */
void stream_skim(const struct stream *stream, stream_filter *wanted, stream_visitor *visit,
                 void *context);

bool stream_has_frames(const struct stream *stream);

struct stream stream_copy(struct arena *arena, const struct stream *stream);

#endif
