#include "collector/cli/destination.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "collector/base/message.h"
#include "collector/render/page/page.h"
#include "collector/store/listing.h"

/* The unfinished file, or empty. It is global so that a signal or exit() can remove it. */
static char draft[PATH_MAX + sizeof "/.draft-XXXXXX"];

static void remove_draft(void)
{
    if (draft[0])
        unlink(draft);
    draft[0] = '\0';
}

static void on_fatal_signal(int number)
{
    remove_draft();
    signal(number, SIG_DFL);
    raise(number);
}

static void guard_draft(void)
{
    static const int SIGNALS[] = {SIGHUP, SIGINT, SIGTERM, SIGXFSZ};
    atexit(remove_draft);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++)
        if (signal(SIGNALS[i], on_fatal_signal) == SIG_IGN)
            signal(SIGNALS[i], SIG_IGN);
}

static bool same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_input(const char *path, const struct stat *status, char *const *inputs)
{
    struct stat input;
    for (; inputs && *inputs; inputs++)
        if (stat(*inputs, &input) == 0 && same_file(&input, status))
            return true;

    struct preamble preamble;
    return listing_read_preamble(&(struct listed_file){.path = path}, &preamble) == FRAME_OK;
}

static FILE *open_draft(const char *path, mode_t mode)
{
    const char *slash = strrchr(path, '/');
    snprintf(draft, sizeof draft, "%.*s.draft-XXXXXX", slash ? (int)(slash - path + 1) : 0, path);
    guard_draft();
    int fd = mkostemp(draft, O_CLOEXEC);
    if (fd < 0) {
        draft[0] = '\0';
        return NULL;
    }
    fchmod(fd, mode);
    return fdopen(fd, "w");
}

static mode_t new_file_mode(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

bool destination_open(struct destination *destination, const char *path, char *const *inputs)
{
    struct stat status;
    struct stat standard_output;
    bool exists = stat(path, &status) == 0;
    destination->file = NULL;
    snprintf(destination->path, sizeof destination->path, "%s", path);
    if (!exists) {
        if (errno == ENOENT)
            destination->file = open_draft(path, new_file_mode());
    } else if (!S_ISREG(status.st_mode)) {
        destination->file = fopen(path, "we");
    } else if (is_input(path, &status, inputs)) {
        message_error("will not overwrite %s, which is a recording or an input; give -o another "
                      "name",
                      path);
        return false;
    } else if (fstat(STDOUT_FILENO, &standard_output) == 0 &&
               same_file(&status, &standard_output)) {
        destination->file = fopen(path, "ae");
    } else if (access(path, W_OK) == 0 && realpath(path, destination->path)) {
        destination->file = open_draft(destination->path, status.st_mode & 0777);
    }
    if (!destination->file)
        message_error("cannot write %s: %s", path, strerror(errno));
    return destination->file != NULL;
}

bool destination_flush(FILE *file, const char *name)
{
    bool flushed = fflush(file) == 0;
    if (flushed && !ferror(file))
        return true;
    message_error("cannot write %s: %s", name, flushed ? "is its disk full?" : strerror(errno));
    return false;
}

bool destination_commit(struct destination *destination)
{
    if (!destination_flush(destination->file, destination->path)) {
        destination_discard(destination);
        return false;
    }
    if (fclose(destination->file) != 0 || (draft[0] && rename(draft, destination->path) != 0)) {
        message_error("cannot write %s: %s", destination->path, strerror(errno));
        remove_draft();
        return false;
    }
    draft[0] = '\0';
    return true;
}

void destination_discard(struct destination *destination)
{
    fclose(destination->file);
    remove_draft();
}

bool destination_save_page(const char *path, const struct report *report)
{
    struct destination page;
    if (!destination_open(&page, path, NULL))
        return false;
    page_write_report(page.file, report);
    return destination_commit(&page);
}
