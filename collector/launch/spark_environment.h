/* The environment that spark-submit will have once it has found its home and read spark-env.sh. */
#ifndef EDENSCOPE_COLLECTOR_LAUNCH_SPARK_ENVIRONMENT_H
#define EDENSCOPE_COLLECTOR_LAUNCH_SPARK_ENVIRONMENT_H

#include "collector/launch/properties.h"

/* Adds SPARK_CONF_DIR, MASTER, DEPLOY_MODE, SPARK_REMOTE, SPARK_LOCAL_IP and SPARK_LOCAL_HOSTNAME
 * to `variables`, each empty if unknown. Fails if there is no such program as `program`. */
bool spark_environment_load(struct arena *arena, const char *program,
                            const struct property **variables);

#endif
