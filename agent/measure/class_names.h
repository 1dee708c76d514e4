/* The symbols of sampled objects' classes. Asking the JVM for a name costs as much as the rest of a
 * sample, so recent ones are remembered. It keeps no class loaded. */
#ifndef EDENSCOPE_AGENT_MEASURE_CLASS_NAMES_H
#define EDENSCOPE_AGENT_MEASURE_CLASS_NAMES_H

#include <jni.h>
#include <stdint.h>

/* Allocation callback. Returns what symbols_name would, and never waits for another thread. */
uint32_t class_name_symbol(JNIEnv *jni, jclass class);

#endif
