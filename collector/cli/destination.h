/* An output file that is replaced only once its new content is whole. One may be open at a time. */
#ifndef EDENSCOPE_COLLECTOR_CLI_DESTINATION_H
#define EDENSCOPE_COLLECTOR_CLI_DESTINATION_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>

struct report;

struct destination {
    FILE *file;
    char path[PATH_MAX];
};

/* Refuses to replace a recording or one of `inputs`, which ends in NULL or is NULL. Devices and
 * pipes are written in place. Release with destination_commit() or destination_discard(). */
bool destination_open(struct destination *destination, const char *path, char *const *inputs);

bool destination_commit(struct destination *destination);

void destination_discard(struct destination *destination);

/* Writes the report's page to that path. */
bool destination_save_page(const char *path, const struct report *report);

/* Whether all that was written to `file` has reached it. `name` is for the error message. */
bool destination_flush(FILE *file, const char *name);

#endif
