#include "agent/spark/lineage.h"

#include <string.h>

#include "agent/base/fields.h"
#include "agent/base/text.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/members.h"
#include "agent/spark/sources.h"
#include "proto/common/prefix.h"

enum { PARENTS_MAX = 4, CAPTURES_MAX = 8, VISITS_MAX = 24, LOCAL_REFERENCES = 128 };

static char *keep(struct lineage *lineage, const char *text)
{
    size_t size = strlen(text) + 1;
    if (size == 1 || size > LINEAGE_TEXT_BYTES - lineage->text_bytes)
        return NULL;
    lineage->text_bytes += size;
    return memcpy(lineage->text + lineage->text_bytes - size, text, size);
}

static void add_closure(struct lineage *lineage, Eds__Rdd *rdd, const char *name)
{
    char *kept = rdd->n_closures < LINEAGE_CLOSURES_MAX ? keep(lineage, name) : NULL;
    if (kept)
        rdd->closures[rdd->n_closures++] = kept;
}

/* A class that stands for work: a function written as a class, or a step of a SQL plan. */
static bool is_function(JNIEnv *jni, jobject object, const char *class_name)
{
    bool found =
        strstr(class_name, "$$anonfun") || text_ends(class_name, "EvaluatorFactory") ||
        (starts_with(class_name, "org.apache.spark.sql.") && text_ends(class_name, "Exec"));
    jint count;
    jclass *interfaces;
    jclass class = (*jni)->GetObjectClass(jni, object);
    if ((*jvmti)->GetImplementedInterfaces(jvmti, class, &count, &interfaces) != JVMTI_ERROR_NONE)
        return found;
    for (jint i = 0; i < count; i++) {
        char name[NAME_BYTES];
        jvm_class_name(interfaces[i], name);
        found |= starts_with(name, "org.apache.spark.api.java.function.");
        (*jni)->DeleteLocalRef(jni, interfaces[i]);
    }
    jvm_free(interfaces);
    return found;
}

/* A lambda's class is anonymous, but its serial form names its method. Returns its captures. */
static jobjectArray name_lambda(JNIEnv *jni, jobject lambda, char name[NAME_BYTES])
{
    static struct member replace = {.name = "writeReplace", .signature = "()Ljava/lang/Object;"};
    static struct member class = {.name = "implClass"};
    static struct member method = {.name = "implMethodName"};
    static struct member captures = {.name = "capturedArgs"};
    jobject form = member_object(jni, lambda, &replace);
    if (!form)
        return NULL;
    jvm_string(jni, member_object(jni, form, &class), name, NAME_BYTES / 2);
    for (char *slash = strchr(name, '/'); slash; slash = strchr(slash, '/'))
        *slash = '.';
    char *end = name + strlen(name);
    *end++ = '.';
    jvm_string(jni, member_object(jni, form, &method), end, NAME_BYTES / 2);
    return member_object(jni, form, &captures);
}

static bool stop(struct object item, void *context)
{
    (void)item, (void)context;
    return false;
}

static void read_window(struct object window, Eds__Rdd *rdd)
{
    struct object keys = object_get(window, "partitionSpec");
    if (keys.reference)
        FIELD_SET(rdd, keyless_window, object_each(keys, "", stop, NULL));
}

/* Spark wraps the user's function in its own, so captures are searched, breadth first. */
static void read_closures(JNIEnv *jni, jobject function, struct lineage *lineage, Eds__Rdd *rdd)
{
    jobject queue[VISITS_MAX] = {function};
    size_t queued = function ? 1 : 0;
    for (size_t i = 0; i < queued; i++) {
        char name[NAME_BYTES];
        jvm_class_name_of(jni, queue[i], name);
        if (text_ends(name, ".WindowExec") || text_ends(name, ".WindowEvaluatorFactory"))
            read_window(object_of(jni, queue[i]), rdd);
        if (!text_ends(name, "$$Lambda")) {
            if (i == 0 || is_function(jni, queue[i], name))
                add_closure(lineage, rdd, name);
            continue;
        }
        jobjectArray captures = name_lambda(jni, queue[i], name);
        add_closure(lineage, rdd, name);
        jsize count = captures ? (*jni)->GetArrayLength(jni, captures) : 0;
        for (jsize j = 0; j < count && j < CAPTURES_MAX && queued < VISITS_MAX; j++) {
            queue[queued] = (*jni)->GetObjectArrayElement(jni, captures, j);
            queued += queue[queued] != NULL;
        }
    }
}

static void read_rdd(JNIEnv *jni, jobject rdd, struct lineage *lineage)
{
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        jvm_failed(jni);
        return;
    }
    Eds__Rdd *message = lineage->list[lineage->count] = &lineage->rdds[lineage->count];
    eds__rdd__init(message);
    message->closures = lineage->closures[lineage->count++];
    struct object object = object_of(jni, rdd);
    message->class_name = keep(lineage, object_class_name(object));
    message->storage_level = (char *)sources_storage_level(object_get(object, "storageLevel"));
    int64_t fetch_size = sources_fetch_size(object);
    if (fetch_size >= 0)
        FIELD_SET(message, fetch_size, (uint32_t)fetch_size);
    int64_t id = message->storage_level ? object_number(object, "id") : UNMEASURED;
    if (id >= 0)
        FIELD_SET(message, id, (uint32_t)id);
    struct object function = object_get(object, "f|evaluatorFactory|aggregator.mergeValue");
    read_closures(jni, function.reference, lineage, message);
    (*jni)->PopLocalFrame(jni, NULL);
}

/* Fields are read, since `dependencies()` may lock and compute. A shuffle's parent is transient,
 * which ends the walk. */
void lineage_read(JNIEnv *jni, jobject rdd, struct lineage *lineage)
{
    static struct member dependencies = {.name = "dependencies_"};
    static struct member length = {.name = "length", .signature = "()I"};
    static struct member element = {.name = "apply", .signature = "(I)Ljava/lang/Object;"};
    static struct member parent = {.name = "_rdd"};
    jobject pending[LINEAGE_RDDS_MAX] = {rdd};
    size_t count = rdd ? 1 : 0;
    while (count > 0 && lineage->count < LINEAGE_RDDS_MAX) {
        jobject next = pending[--count];
        read_rdd(jni, next, lineage);
        jobject list = member_object(jni, next, &dependencies);
        int64_t parents = member_number(jni, list, &length);
        for (jint i = (jint)(parents < PARENTS_MAX ? parents : PARENTS_MAX) - 1;
             i >= 0 && count < LINEAGE_RDDS_MAX; i--) {
            jobject dependency = member_object(jni, list, &element, i);
            pending[count] = member_object(jni, dependency, &parent);
            count += pending[count] != NULL;
            (*jni)->DeleteLocalRef(jni, dependency);
        }
        (*jni)->DeleteLocalRef(jni, list);
    }
}
