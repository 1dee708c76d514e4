#include "collector/store/stream.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    /* Pages that have been read are given back in steps of this, to bound the resident size. */
    RELEASE_BYTES = 16 << 20,
    /* A file of false markers would cost a long checksum at each. */
    BAD_CHECKSUM_BUDGET_BYTES = 256 << 20,
};

struct cursor {
    uint8_t *bytes;
    size_t size, at, released;
    size_t wasted_bytes;
    struct frame frame;
    bool has_frame;
    uint64_t end_offset; /* of the last intact frame */
    bool cut;            /* something else follows that frame */
};

static void cursor_open(struct cursor *cursor, const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    struct stat status;
    if (fd < 0)
        return;
    if (fstat(fd, &status) == 0 && status.st_size > PREAMBLE_BYTES) {
        void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
        if (bytes == MAP_FAILED)
            cursor->cut = true;
        else
            *cursor = (struct cursor){.bytes = bytes, .size = (size_t)status.st_size};
    }
    close(fd);
    struct preamble preamble;
    if (preamble_read(cursor->bytes, cursor->size, &preamble) == FRAME_OK)
        cursor->at = PREAMBLE_BYTES;
}

/* Steps over a frame by its length alone, which is trusted if a frame or the end comes next. */
static bool cursor_hop(struct cursor *cursor, stream_filter *wanted)
{
    const uint8_t *start = cursor->bytes + cursor->at;
    size_t left = cursor->size - cursor->at;
    struct frame head;
    struct frame next;
    if (left < FRAME_HEAD_BYTES || frame_read(start, FRAME_HEAD_BYTES, &head) != FRAME_SHORT ||
        head.size_bytes > left || wanted(&head))
        return false;
    left -= head.size_bytes;
    if (frame_read(start + head.size_bytes, left < FRAME_HEAD_BYTES ? left : FRAME_HEAD_BYTES,
                   &next) == FRAME_BAD)
        return false;
    cursor->at += head.size_bytes;
    return true;
}

static void cursor_skip_damage(struct cursor *cursor, enum frame_status status)
{
    const uint8_t *start = cursor->bytes + cursor->at;
    size_t left = cursor->size - cursor->at;
    size_t skipped = frame_skip(start, left);
    if (status == FRAME_BAD)
        cursor->wasted_bytes += cursor->frame.size_bytes;
    /* In recordings joined with `cat`, what follows a second preamble is another JVM's. */
    struct preamble preamble;
    bool joined =
        cursor->at > 0 && skipped >= PREAMBLE_BYTES &&
        preamble_read(start + skipped - PREAMBLE_BYTES, PREAMBLE_BYTES, &preamble) == FRAME_OK;
    bool hopeless = cursor->wasted_bytes > BAD_CHECKSUM_BUDGET_BYTES + cursor->size;
    cursor->at += joined || hopeless ? left : skipped;
    cursor->cut = true;
}

static void cursor_advance(struct cursor *cursor, stream_filter *wanted)
{
    cursor->has_frame = false;
    while (!cursor->has_frame && cursor->at < cursor->size) {
        if (cursor->at - cursor->released >= RELEASE_BYTES) {
            madvise(cursor->bytes + cursor->released, RELEASE_BYTES, MADV_DONTNEED);
            cursor->released += RELEASE_BYTES;
        }
        if (wanted && cursor_hop(cursor, wanted))
            continue;
        enum frame_status status =
            frame_read(cursor->bytes + cursor->at, cursor->size - cursor->at, &cursor->frame);
        if (status == FRAME_OK) {
            cursor->at += cursor->frame.size_bytes;
            cursor->end_offset = cursor->frame.offset + cursor->frame.size_bytes;
            cursor->has_frame = true;
            cursor->cut = false;
        } else {
            cursor_skip_damage(cursor, status);
        }
    }
}

static struct cursor *earliest(struct cursor *cursors, size_t count)
{
    struct cursor *first = NULL;
    for (struct cursor *cursor = cursors; cursor < cursors + count; cursor++)
        if (cursor->has_frame && (!first || cursor->frame.offset < first->frame.offset))
            first = cursor;
    return first;
}

static struct stream_damage merge(const struct stream *stream, stream_filter *wanted,
                                  stream_visitor *visit, void *context)
{
    struct cursor *cursors = memory_new(stream->file_count, sizeof *cursors);
    for (size_t i = 0; i < stream->file_count; i++) {
        cursor_open(&cursors[i], stream->files[i].path);
        cursor_advance(&cursors[i], wanted);
    }
    struct stream_damage damage = {0};
    uint64_t next_offset = 0;
    for (struct cursor *cursor; (cursor = earliest(cursors, stream->file_count));
         cursor_advance(cursor, wanted)) {
        if (cursor->frame.offset < next_offset)
            continue;
        damage.missing_bytes += cursor->frame.offset - next_offset;
        next_offset = cursor->end_offset;
        if (!visit(&cursor->frame, context))
            break;
    }
    for (struct cursor *cursor = cursors; cursor < cursors + stream->file_count; cursor++) {
        damage.cut |= cursor->cut && cursor->end_offset >= next_offset;
        if (cursor->bytes)
            munmap(cursor->bytes, cursor->size);
    }
    free(cursors);
    return damage;
}

struct stream_damage stream_read(const struct stream *stream, stream_visitor *visit, void *context)
{
    return merge(stream, NULL, visit, context);
}

void stream_skim(const struct stream *stream, stream_filter *wanted, stream_visitor *visit,
                 void *context)
{
    merge(stream, wanted, visit, context);
}

static bool stop_at_first(const struct frame *frame, void *found)
{
    (void)frame;
    *(bool *)found = true;
    return false;
}

bool stream_has_frames(const struct stream *stream)
{
    bool found = false;
    stream_read(stream, stop_at_first, &found);
    return found;
}

struct stream stream_copy(struct arena *arena, const struct stream *stream)
{
    struct listed_file *files =
        arena_copy(arena, stream->files, stream->file_count * sizeof *files);
    for (size_t i = 0; i < stream->file_count; i++)
        files[i].path = arena_strdup(arena, files[i].path);
    return (struct stream){files, stream->file_count};
}
