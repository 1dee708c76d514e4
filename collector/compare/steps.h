/* What a run's stages do, in the user's words. Executors see no source, so this is how a change of
 * code shows. */
#ifndef EDENSCOPE_COMPARE_STEPS_H
#define EDENSCOPE_COMPARE_STEPS_H

#include "collector/model/model.h"

/* RDD operations such as `groupByKey`, SQL operators, and the methods that hold the user's
 * closures. */
struct steps {
    const char **names; /* distinct, in the order in which they first ran */
    size_t count;
};

/* Release `names` with free(); the texts live in `arena` or the model. */
struct steps steps_of(const struct model *model, struct arena *arena);

bool steps_hold(const struct steps *steps, const char *name);

#endif
