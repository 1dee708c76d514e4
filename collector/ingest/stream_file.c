#include "collector/ingest/stream_file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/file.h"

static const int OPEN_FLAGS = O_RDWR | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC;

static const char *path_of(const struct stream_file *file, char path[PATH_MAX])
{
    char name[RECORDING_NAME_BYTES];
    recording_name(name, file->stream_id);
    snprintf(path, PATH_MAX, "%s/%s", file->dir, name);
    return path;
}

/* Searches from the end, so that resuming costs the same for a file of any size. */
static void find_last_frame(struct stream_file *file, const uint8_t *bytes, size_t size)
{
    file->size_bytes = size < PREAMBLE_BYTES ? 0 : PREAMBLE_BYTES;
    for (size_t at = size; at-- > PREAMBLE_BYTES;) {
        struct frame frame;
        if (frame_read(bytes + at, size - at, &frame) == FRAME_OK) {
            file->size_bytes = at + frame.size_bytes;
            file->stored_offset = frame.offset + frame.size_bytes;
            return;
        }
    }
}

static const char *resume(struct stream_file *file, size_t size)
{
    uint8_t preamble[PREAMBLE_BYTES];
    preamble_write(preamble, file->stream_id);
    uint8_t *bytes = mmap(NULL, size, PROT_READ, MAP_SHARED, file->fd, 0);
    if (bytes == MAP_FAILED)
        return strerror(errno);
    bool ours = memcmp(bytes, preamble, size < PREAMBLE_BYTES ? size : PREAMBLE_BYTES) == 0;
    if (ours)
        find_last_frame(file, bytes, size);
    munmap(bytes, size);
    if (!ours)
        return "a file of its name holds something else";
    if (file->size_bytes < size && ftruncate(file->fd, (off_t)file->size_bytes) != 0)
        return strerror(errno);
    return NULL;
}

const char *stream_file_open(struct stream_file *file, const char *dir,
                             const uint8_t stream_id[STREAM_ID_BYTES])
{
    char path[PATH_MAX];
    struct stat status;
    *file = (struct stream_file){.dir = dir};
    memcpy(file->stream_id, stream_id, STREAM_ID_BYTES);
    file->fd = open(path_of(file, path), OPEN_FLAGS);
    if (file->fd < 0)
        return errno == ENOENT ? NULL : strerror(errno);
    if (fstat(file->fd, &status) != 0 || !S_ISREG(status.st_mode))
        return "its name is taken by something that is not a file";
    return status.st_size > 0 ? resume(file, (size_t)status.st_size) : NULL;
}

const char *stream_file_append(struct stream_file *file, const uint8_t *frames, size_t size,
                               uint64_t end_offset)
{
    char path[PATH_MAX];
    struct stat status;
    if (file->fd < 0)
        file->fd = open(path_of(file, path), OPEN_FLAGS | O_CREAT | O_EXCL, 0666);
    if (file->fd < 0 || fstat(file->fd, &status) != 0)
        return strerror(errno);
    /* Writes to it would succeed, and be lost. The agent's next connection starts a new one. */
    if (status.st_nlink == 0)
        return "its file was deleted";

    uint8_t preamble[PREAMBLE_BYTES];
    bool fresh = file->size_bytes == 0;
    uint64_t position = fresh ? PREAMBLE_BYTES : file->size_bytes;
    preamble_write(preamble, file->stream_id);
    if ((fresh && !file_write_at(file->fd, preamble, sizeof preamble, 0)) ||
        !file_write_at(file->fd, frames, size, position)) {
        const char *problem = strerror(errno);
        /* If even this fails, stream_file_open() cuts the torn frame off. */
        (void)!(fresh ? unlink(path_of(file, path)) : ftruncate(file->fd, (off_t)position));
        return problem;
    }
    file->size_bytes = position + size;
    file->stored_offset = end_offset;
    return NULL;
}

void stream_file_close(struct stream_file *file)
{
    if (file->fd >= 0)
        close(file->fd);
    file->fd = -1;
}
