#include "collector/launch/run_dir.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "collector/base/message.h"
#include "collector/ingest/store_dir.h"

char *run_dir_make(struct arena *arena, const char *parent)
{
    if (!store_dir_make(parent))
        return NULL;
    char stamp[sizeof "20250101-120000"];
    struct tm now;
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    const char *slash = parent[strlen(parent) - 1] == '/' ? "" : "/";
    char *dir = arena_printf(arena, "%s%s%s", parent, slash, stamp);
    for (unsigned number = 2; mkdir(dir, 0777) != 0; number++) {
        if (errno != EEXIST) {
            message_error("cannot make the folder %s: %s", dir, strerror(errno));
            return NULL;
        }
        dir = arena_printf(arena, "%s%s%s-%u", parent, slash, stamp, number);
    }
    return dir;
}

void run_dir_link_page(struct arena *arena, const char *parent, const char *dir)
{
    const char *link = arena_printf(arena, "%s/" RUN_PAGE_NAME, parent);
    struct stat status;
    if (lstat(link, &status) == 0 && S_ISLNK(status.st_mode))
        unlink(link);
    /* It is a convenience, which some file systems do not offer. */
    (void)!symlink(arena_printf(arena, "%s/" RUN_PAGE_NAME, basename(dir)), link);
}
