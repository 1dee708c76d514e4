/* Compresses on a thread of its own, as that takes a third of the time of a large export. */
#ifndef EDENSCOPE_COLLECTOR_RENDER_EXPORT_GZIP_H
#define EDENSCOPE_COLLECTOR_RENDER_EXPORT_GZIP_H

#include <stdbool.h>
#include <stdio.h>

/* Sends to `out`, as gzip, what `write` writes to its file. Reports a failure. */
bool gzip_write(FILE *out, void (*write)(FILE *plain, void *context), void *context);

#endif
