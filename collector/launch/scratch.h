/* Names and secrets that last for one command. */
#ifndef EDENSCOPE_COLLECTOR_LAUNCH_SCRATCH_H
#define EDENSCOPE_COLLECTOR_LAUNCH_SCRATCH_H

#include "collector/base/memory.h"

/* For mkstemp() or mkdtemp(), in $TMPDIR or /tmp. */
char *scratch_template(struct arena *arena);

/* 128 random bits in hex; or NULL. */
char *scratch_token(struct arena *arena);

#endif
