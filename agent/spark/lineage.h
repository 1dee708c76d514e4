/* The RDDs of a stage and the functions in them, read from a task's own copy. Only the names of
 * classes and methods are read, never what a function has captured. */
#ifndef EDENSCOPE_AGENT_SPARK_LINEAGE_H
#define EDENSCOPE_AGENT_SPARK_LINEAGE_H

#include <jni.h>
#include <stddef.h>

#include "proto/edenscope.pb-c.h"

enum { LINEAGE_RDDS_MAX = 32, LINEAGE_CLOSURES_MAX = 6, LINEAGE_TEXT_BYTES = 12 << 10 };

/* Empty when zeroed. It points into itself, so it must not be copied. */
struct lineage {
    size_t count;
    Eds__Rdd *list[LINEAGE_RDDS_MAX];
    Eds__Rdd rdds[LINEAGE_RDDS_MAX];
    char *closures[LINEAGE_RDDS_MAX][LINEAGE_CLOSURES_MAX];
    size_t text_bytes;
    char text[LINEAGE_TEXT_BYTES];
};

/* Task thread. Goes back from `rdd` as far as the stage's shuffle inputs. */
void lineage_read(JNIEnv *jni, jobject rdd, struct lineage *lineage);

#endif
