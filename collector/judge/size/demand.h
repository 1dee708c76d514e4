/* The most that a run's tasks had to keep in one JVM at a time. Peak heap does not tell this: a
 * large heap fills with garbage, and Spark's pages grow with it. */
#ifndef EDENSCOPE_COLLECTOR_JUDGE_SIZE_DEMAND_H
#define EDENSCOPE_COLLECTOR_JUDGE_SIZE_DEMAND_H

#include "collector/model/model.h"

/* Each is an upper estimate, over the JVMs that demand_covers(). */
struct demand {
    double live_bytes;    /* all objects, those in Spark's pools too */
    double storage_bytes; /* cached blocks and broadcasts */
    double execution_bytes;
    double unspillable_bytes; /* the same, of the stages that cannot spill */
};

struct demand demand_of(const struct model *model);

/* What is left if sorts and aggregations keep a quarter of their rows, and spill the rest. */
struct demand demand_with_spill(struct demand demand);

/* Whether it ran tasks, and takes its size from settings and not from a resource profile. */
bool demand_covers(const struct executor *executor);

/* The heap in which the pool that execution and storage share has that size. */
double heap_for_pool(const struct executor *executor, double pool_bytes);

#endif
