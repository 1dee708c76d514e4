/* Starts a JVM with the agent, to learn whether it loads and what it can measure there. */
#ifndef EDENSCOPE_COLLECTOR_LAUNCH_TRIAL_H
#define EDENSCOPE_COLLECTOR_LAUNCH_TRIAL_H

#include "collector/model/model.h"

/* `jvm_options` ends in NULL. Returns the model of that JVM, for model_free(); or NULL. */
struct model *trial_run(struct arena *arena, const char *java, const char *agent,
                        char *const *jvm_options);

#endif
