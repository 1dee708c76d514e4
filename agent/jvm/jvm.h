/* The JVM that loaded the agent, and the JVMTI calls that several parts need. */
#ifndef EDENSCOPE_AGENT_JVM_JVM_H
#define EDENSCOPE_AGENT_JVM_JVM_H

#include <jvmti.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { NAME_BYTES = 512 };

/* Set by jvm_connect, and constant from then on. */
extern jvmtiEnv *jvmti;

/* At load. */
bool jvm_connect(JavaVM *java_vm);

/* Makes the calling thread a Java daemon thread. NULL if the JVM refuses. */
JNIEnv *jvm_attach(const char *name);

/* The calling thread, as a local reference, and its JNIEnv. NULL if it is no Java thread, or not
 * yet a whole one. */
jthread jvm_current_thread(JNIEnv **jni);

/* An attached thread must call this at VMDeath, or the JVM waits 300 ms for it at exit. If the JVM
 * is closed, it has to wait: the thread then stays here for good. */
void jvm_detach(void);

/* VMDeath, under ZGC. HotSpot has aborted the collector by then. If that left a full heap half
 * moved, a thread that enters the JVM with GC logging on recurses in the log of its relocation
 * stall until its stack is gone (seen on JDK 17 and 21). So no JNI or JVMTI call may follow. */
void jvm_close(void);

/* Any thread. */
bool jvm_is_closed(void);

bool jvm_enable(jvmtiEvent event);

/* Frees what a successful JVMTI call returned. */
void jvm_free(void *memory);

/* A system property as the JVM was started with it; `out` is empty if there is none. */
void jvm_property(const char *name, char *out, size_t size);

/* The same at any length, for jvm_free; NULL if there is none. */
char *jvm_property_copy(const char *name);

/* As Java code sees it now. */
void jvm_java_property(JNIEnv *jni, const char *name, char *out, size_t size);

/* As text_class_name gives it; empty on failure, and for NULL. */
void jvm_class_name(jclass class, char out[NAME_BYTES]);
void jvm_class_name_of(JNIEnv *jni, jobject object, char out[NAME_BYTES]);

/* A String as UTF-8, cut to fit; empty for NULL. */
void jvm_string(JNIEnv *jni, jstring string, char *out, size_t size);

/* A hash of where the object is now, which takes no call. It changes when the object moves. */
uint64_t jvm_place_hash(jobject local);

/* Makes room for more local references than the 16 that a native method starts with. A callback
 * needs it too, as -Xcheck:jni counts those of the native method that it interrupts. */
void jvm_reserve(JNIEnv *jni);

/* Clears a pending exception, so that the job never sees it, and returns whether there was one. */
bool jvm_failed(JNIEnv *jni);

#endif
