/* Reads Spark's settings, from an allow-list. Any thread with a JNIEnv. */
#ifndef EDENSCOPE_AGENT_SPARK_CONF_H
#define EDENSCOPE_AGENT_SPARK_CONF_H

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>

#include "agent/base/settings.h"

/* `map` is a java.util.Map of strings. `out` is empty if the key is not in it. */
void conf_get(JNIEnv *jni, jobject map, const char *key, char *out, size_t size);

/* Adds the allowed settings that are in `map` and start with `prefix`. */
void conf_list(JNIEnv *jni, jobject map, const char *prefix, struct settings *settings);

#endif
