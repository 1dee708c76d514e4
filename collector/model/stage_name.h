/* Names for stages, as the name in Spark's UI never reaches an executor. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_STAGE_NAME_H
#define EDENSCOPE_COLLECTOR_MODEL_STAGE_NAME_H

#include "collector/model/stage.h"

/* A name is the job's description or call site, then what the stage does if that is needed to tell
 * it from others: `load users: shuffle read > mapValues in Job.main`. `stages` are in order. */
void stage_name_all(struct arena *arena, struct stage *const *stages, size_t count);

/* `shuffle read`, `mapValues`; NULL if the RDD is one of Spark's inner workings. */
const char *rdd_step(struct arena *arena, const struct rdd *rdd);

/* Where a closure was written: `Job.main` for `com.acme.Job$.$anonfun$main$2`. */
const char *closure_place(struct arena *arena, const char *closure);

#endif
