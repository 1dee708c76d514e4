#include "agent/spark/hooks.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "agent/base/fields.h"
#include "agent/base/notes.h"
#include "agent/base/text.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/members.h"
#include "agent/jvm/patcher.h"
#include "agent/measure/attribution.h"
#include "agent/spark/events.h"
#include "proto/common/prefix.h"

#define PACKAGE "org/apache/spark/"
#define STATUS_UPDATE                                                                              \
    {                                                                                              \
        "statusUpdate", "(JLscala/Enumeration$Value;", 3                                           \
    }

enum { LOADED_CLASSES_GUESS = 16384 };

/* TaskRunner.run. The Task is not yet deserialised, but its name is there: `task 3.0 in stage 1.0`.
 */
static void on_run(JNIEnv *jni, jobject runner)
{
    static struct member description_field = {.name = "taskDescription", .trusted = true};
    static struct member id_field = {.name = "taskId", .trusted = true};
    static struct member name_field = {.name = "name", .trusted = true};
    static struct member partition_field = {.name = "partitionId", .trusted = true};
    static struct member attempt_field = {.name = "attemptNumber", .trusted = true};
    /* A second copy of Spark, from another class loader, is not followed. */
    jobject description = member_is_first(jni, runner, &description_field)
                              ? member_object(jni, runner, &description_field)
                              : NULL;
    char name[128];
    jvm_string(jni, member_object(jni, description, &name_field), name, sizeof name);
    const char *stage = strstr(name, " stage ");
    int64_t id = member_number(jni, description, &id_field);
    int64_t stage_id = text_number_after(name, " stage ");
    int64_t stage_attempt = text_number_after(stage ? stage : "", ".");
    int64_t partition = member_number(jni, description, &partition_field);
    int64_t attempt = member_number(jni, description, &attempt_field);
    if (id < 0 || stage_id < 0 || stage_attempt < 0 || partition < 0 || attempt < 0) {
        spark_on_thread_end(jni);
        notes_add("cannot tell tasks apart in this version of Spark; their allocation is shown "
                  "by thread instead");
        return;
    }
    spark_on_task_begin(jni, &(struct spark_task){(uint64_t)id, (uint32_t)stage_id,
                                                  (uint32_t)stage_attempt, (uint32_t)partition,
                                                  (uint32_t)attempt, runner});
}

/* ExecutorBackend.statusUpdate. Spark's metrics are final by the terminal one, and the driver has
 * not been told yet. */
static void on_status(JNIEnv *jni, jobject state)
{
    enum { STATE_FINISHED = 2, STATE_FAILED, STATE_KILLED }; /* TaskState */
    static struct member state_id = {.name = "i", .trusted = true};
    static const Eds__TaskStatus STATUSES[] = {
        [STATE_FINISHED] = EDS__TASK_STATUS__TASK_SUCCEEDED,
        [STATE_FAILED] = EDS__TASK_STATUS__TASK_FAILED,
        [STATE_KILLED] = EDS__TASK_STATUS__TASK_KILLED,
    };
    /* A thread that has a task is in the first copy of Spark. */
    int64_t id = attribution_open_task() ? member_number(jni, state, &state_id) : UNMEASURED;
    if (id >= STATE_FINISHED && id <= STATE_KILLED)
        spark_on_task_end(jni, STATUSES[id]);
}

/* Whatever goes wrong in a hook, Spark must not see it. */
#define NATIVE(hook)                                                                               \
    static void JNICALL native_##hook(JNIEnv *jni, jclass class, jobject argument)                 \
    {                                                                                              \
        (void)class;                                                                               \
        hook(jni, argument);                                                                       \
        jvm_failed(jni);                                                                           \
    }

NATIVE(spark_on_environment)
NATIVE(on_run)
NATIVE(spark_on_task_context)
NATIVE(spark_on_task_rdd)
NATIVE(spark_on_task_code)
NATIVE(spark_on_task_python)
NATIVE(spark_on_task_failure)
NATIVE(on_status)
NATIVE(spark_on_event)

static const struct hook {
    const char *class_name; /* within PACKAGE */
    struct patch patch;
    void(JNICALL *native)(JNIEnv *jni, jclass class, jobject argument);
    const char *purpose;
} HOOKS[] = {
    {"SparkEnv$", {"set", "(L", 1}, native_spark_on_environment, "the application's name"},
    {"executor/Executor$TaskRunner", {"run", "()", 0}, native_on_run, "tasks"},
    {"TaskContext$", {"setTaskContext", "(L", 1}, native_spark_on_task_context, "helper threads"},
    {"rdd/RDD", {"iterator", "(L", 0}, native_spark_on_task_rdd, "what stages do"},
    {"sql/catalyst/expressions/codegen/CodeGenerator$",
     {"compile", "(L", 1},
     native_spark_on_task_code,
     "SQL operators"},
    {"TaskContextImpl",
     {"markTaskFailed", "(L", 1},
     native_spark_on_task_failure,
     "why tasks fail"},
    {"executor/CoarseGrainedExecutorBackend", STATUS_UPDATE, native_on_status, "task ends"},
    {"scheduler/local/LocalSchedulerBackend", STATUS_UPDATE, native_on_status, "task ends"},
    {"scheduler/LiveListenerBus", {"post", "(L", 1}, native_spark_on_event, "queries and jobs"},
    /* Spark 3 has the first, and Spark 4 the second. */
    {"api/python/BasePythonRunner$WriterThread",
     {"run", "()", 0},
     native_spark_on_task_python,
     "Python workers"},
    {"api/python/BasePythonRunner$Writer",
     {"open", "(L", 0},
     native_spark_on_task_python,
     "Python workers"},
};

/* Classes patched and not yet bound. While there are none, ClassPrepare has nothing to look for. */
static atomic_int unbound;

/* After a late start, classes call a host in Spark's loader. Each method there is named by its
 * hook's row. Constant once ClassFileLoadHook is enabled. */
static struct {
    bool started;
    jobject loader; /* NULL unless the host is there, and bound */
    char natives[COUNT_OF(HOOKS)][sizeof "hook00"];
} late;

static const struct hook *find_hook(const char *name, char terminator)
{
    if (!name || !starts_with(name, PACKAGE))
        return NULL;
    name += strlen(PACKAGE);
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++)
        if (starts_with(name, HOOKS[i].class_name) &&
            name[strlen(HOOKS[i].class_name)] == terminator)
            return &HOOKS[i];
    return NULL;
}

void hooks_on_class_file(JNIEnv *jni, jobject loader, const char *name, jint size,
                         const unsigned char *bytes, jint *new_size, unsigned char **new_bytes)
{
    const struct hook *hook = find_hook(name, '\0');
    if (!hook || (late.started && !(late.loader && (*jni)->IsSameObject(jni, loader, late.loader))))
        return;
    unsigned char *out;
    if (memmem(bytes, (size_t)size, PATCHER_NATIVE_NAME, strlen(PATCHER_NATIVE_NAME)) ||
        (*jvmti)->Allocate(jvmti, (jlong)size + PATCHER_GROWTH_BYTES, &out) != JVMTI_ERROR_NONE)
        return;
    size_t out_size = late.started ? patcher_apply_hosted(bytes, (size_t)size, &hook->patch,
                                                          late.natives[hook - HOOKS], out)
                                   : patcher_apply(bytes, (size_t)size, &hook->patch, out);
    if (out_size == 0) {
        jvm_free(out);
        notes_add("cannot see %s in this version of Spark: %s.%s is not as expected", hook->purpose,
                  hook->class_name, hook->patch.method);
        return;
    }
    unbound += !late.started;
    *new_size = (jint)out_size;
    *new_bytes = out;
}

static const struct hook *hook_of(jclass class)
{
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    const struct hook *hook = find_hook(signature + 1, ';');
    jvm_free(signature);
    return hook;
}

void hooks_on_class_prepared(JNIEnv *jni, jclass class)
{
    const struct hook *hook = unbound ? hook_of(class) : NULL;
    if (!hook)
        return;
    JNINativeMethod method = {PATCHER_NATIVE_NAME, PATCHER_NATIVE_SIGNATURE, (void *)hook->native};
    (*jni)->RegisterNatives(jni, class, &method, 1);
    if (!jvm_failed(jni))
        unbound--;
}

static bool define_host(JNIEnv *jni, jobject loader)
{
    const char *names[COUNT_OF(HOOKS)];
    JNINativeMethod methods[COUNT_OF(HOOKS)];
    for (size_t i = 0; i < COUNT_OF(HOOKS); i++) {
        snprintf(late.natives[i], sizeof late.natives[i], "hook%zu", i);
        names[i] = late.natives[i];
        methods[i] =
            (JNINativeMethod){late.natives[i], PATCHER_NATIVE_SIGNATURE, (void *)HOOKS[i].native};
    }
    uint8_t bytes[1024];
    size_t size = patcher_make_host(names, COUNT_OF(HOOKS), bytes, sizeof bytes);
    jclass host = (*jni)->DefineClass(jni, PATCHER_HOST, loader, (const jbyte *)bytes, (jsize)size);
    if (jvm_failed(jni))
        return false;
    (*jni)->RegisterNatives(jni, host, methods, COUNT_OF(HOOKS));
    return !jvm_failed(jni);
}

void hooks_prepare_late(JNIEnv *jni)
{
    late.started = true;
    /* Spark has made its SparkEnv before any plugin, so this runs no initialiser. */
    jclass spark = (*jni)->FindClass(jni, PACKAGE "SparkEnv");
    jobject loader;
    if (jvm_failed(jni) || (*jvmti)->GetClassLoader(jvmti, spark, &loader) != JVMTI_ERROR_NONE)
        return;
    jvmtiCapabilities capabilities = {.can_retransform_classes = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &capabilities) == JVMTI_ERROR_NONE &&
        define_host(jni, loader))
        late.loader = (*jni)->NewGlobalRef(jni, loader);
    else
        notes_add("cannot patch Spark in this JVM, so allocation is shown by thread, not by task");
    jmethodID get = (*jni)->GetStaticMethodID(jni, spark, "get", "()L" PACKAGE "SparkEnv;");
    jobject environment = jvm_failed(jni) ? NULL : (*jni)->CallStaticObjectMethod(jni, spark, get);
    if (!jvm_failed(jni))
        spark_on_environment(jni, environment);
}

void hooks_catch_up(JNIEnv *jni)
{
    jint count, hooked = 0;
    jclass *classes;
    if (!late.loader || (*jni)->PushLocalFrame(jni, LOADED_CLASSES_GUESS) != JNI_OK) {
        jvm_failed(jni);
        return;
    }
    jvmtiError error = (*jvmti)->GetClassLoaderClasses(jvmti, late.loader, &count, &classes);
    if (error == JVMTI_ERROR_NONE) {
        for (jint i = 0; i < count; i++)
            if (hook_of(classes[i]))
                classes[hooked++] = classes[i];
        error = (*jvmti)->RetransformClasses(jvmti, hooked, classes);
        jvm_free(classes);
    }
    if (error != JVMTI_ERROR_NONE)
        notes_add("cannot patch the classes that Spark has loaded (JVMTI error %d), so tasks or "
                  "queries are missing",
                  error);
    (*jni)->PopLocalFrame(jni, NULL);
}
