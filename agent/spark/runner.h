/* Follows a task through Spark's TaskRunner. Each function is one hook, on the thread that Spark
 * runs the hooked method on. */
#ifndef EDENSCOPE_AGENT_SPARK_RUNNER_H
#define EDENSCOPE_AGENT_SPARK_RUNNER_H

#include <jni.h>

/* TaskRunner.run */
void runner_on_run(JNIEnv *jni, jobject runner);

/* TaskContext.setTaskContext, which helper threads call too */
void runner_on_context(JNIEnv *jni, jobject context);

/* RDD.iterator */
void runner_on_rdd(JNIEnv *jni, jobject rdd);

/* CodeGenerator.compile */
void runner_on_code(JNIEnv *jni, jobject code);

/* TaskContextImpl.markTaskFailed */
void runner_on_failure(JNIEnv *jni, jobject error);

/* ExecutorBackend.statusUpdate. Spark's metrics are final by the terminal one, and the driver has
 * not been told yet. */
void runner_on_status(JNIEnv *jni, jobject state);

/* ThreadEnd callback. */
void runner_on_thread_end(JNIEnv *jni);

#endif
