/* HotSpot's own record of a thread. Reading it runs no Java code and takes no lock, so it works
 * in any callback and with the heap exhausted. */
#ifndef EDENSCOPE_AGENT_HOTSPOT_JAVA_THREAD_H
#define EDENSCOPE_AGENT_HOTSPOT_JAVA_THREAD_H

#include <jni.h>
#include <stdbool.h>
#include <stdint.h>

struct java_thread;

/* Whether this JVM describes what the other functions need. Call once, in Agent_OnLoad. */
bool java_thread_init(void);

/* NULL if the thread is not running. Valid until its ThreadEnd callback returns. */
const struct java_thread *java_thread_of(JNIEnv *jni, jobject thread);

/* Exact on the thread itself. From another it may be off by one allocation buffer, for one read. */
int64_t java_thread_allocated_bytes(const struct java_thread *thread);

/* Whether it waits inside the JVM. */
bool java_thread_blocked(const struct java_thread *thread);

#endif
