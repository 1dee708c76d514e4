/* What an executor takes from its cluster, by Spark's rules. NAN where the recording cannot tell.
 */
#ifndef EDENSCOPE_COLLECTOR_MODEL_SHAPE_H
#define EDENSCOPE_COLLECTOR_MODEL_SHAPE_H

#include "collector/model/executor.h"

double shape_cores(const struct executor *executor);
double shape_memory_bytes(const struct executor *executor);

#endif
