/* The profiles that an export is made of, and what their stacks can be weighted by. */
#ifndef EDENSCOPE_COLLECTOR_EXPORT_PARTS_H
#define EDENSCOPE_COLLECTOR_EXPORT_PARTS_H

#include "collector/output/report.h"

/* A profile and whose it is. What does not apply is NULL. */
struct part {
    const struct profile *profile;
    const struct stage *stage;
    const struct task *task;
    const char *family;
};

struct parts {
    struct part *items; /* release with free() */
    size_t count;
};

/* They add up to the subject's bytes: a part for each stage, or with `with_tasks` for each task,
 * and for a whole application one for each thread family. It can add stacks to the model. */
struct parts parts_of(const struct report *subject);

enum weight { WEIGHT_ALLOCATED, WEIGHT_SURVIVING, WEIGHT_OBJECTS, WEIGHT_GC_CAUSED, WEIGHT_COUNT };

/* Why the model lacks it, or NULL if it was measured. */
const char *weight_lack(enum weight weight, const struct model *model);

/* In bytes, objects or nanoseconds, as a whole number. `carry`, 0 at first, passes what rounding
 * took on to the next call, so that the numbers add up to the true total. */
int64_t weight_of(enum weight weight, const struct tally *tally, double *carry);

/* The frames that stand in for what no sample showed. */
#define NO_STACK_FRAME "(stack not sampled)"
#define NO_CLASS_FRAME "(class not sampled)"

#endif
