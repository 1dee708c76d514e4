#include "agent/spark/layouts.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "agent/base/fields.h"
#include "agent/base/text.h"
#include "agent/jvm/jvm.h"
#include "proto/common/prefix.h"

enum { CLASSES_MAX = 8192, PROBES_MAX = 64, RECENT_MAX = 1024 };
enum { ACC_STATIC = 8, ACC_FINAL = 0x10 };

static _Atomic(struct layout *) classes[CLASSES_MAX], recent[RECENT_MAX];

static enum form form_of(const char *signature, const char *name)
{
    if (*signature == '[')
        return signature[1] == 'L' || signature[1] == '[' ? FORM_ARRAY : FORM_PLAIN;
    if (strcmp(name, "java.lang.String") == 0)
        return FORM_STRING;
    if (strcmp(name, "scala.Some") == 0 || strcmp(name, "scala.None$") == 0)
        return FORM_OPTION;
    if (starts_with(name, "scala.collection.immutable.Vector"))
        return FORM_VECTOR;
    return starts_with(name, "scala.collection.") || starts_with(name, "scala.Tuple") ? FORM_HOLDER
                                                                                      : FORM_PLAIN;
}

static void learn_field(struct layout *known, jclass class, jfieldID id)
{
    static const char *const REPEATS[] = {"kv",    "kvOrNull",   "last0",     "earlier",
                                          "later", "firstEntry", "lastEntry", "$outer"};
    char *name;
    char *type;
    jint modifiers;
    if ((*jvmti)->GetFieldModifiers(jvmti, class, id, &modifiers) || modifiers & ACC_STATIC ||
        (*jvmti)->GetFieldName(jvmti, class, id, &name, &type, NULL))
        return;
    const char *prefix_end = strstr(name, "$$");
    struct field field = {.name = strdup(prefix_end ? prefix_end + 2 : name),
                          .id = id,
                          .type = *type == '[' ? 'L' : *type,
                          .is_final = modifiers & ACC_FINAL};
    field.is_link = field.type == 'L' && !starts_with(type, "Lscala/Function");
    field.may_hold = field.is_link && !starts_with(type, "Ljava/");
    for (size_t i = 0; field.name && i < COUNT_OF(REPEATS); i++)
        field.is_link &= strcmp(field.name, REPEATS[i]) != 0;
    if (field.name)
        known->fields[known->field_count++] = field;
    jvm_free(name);
    jvm_free(type);
}

/* Lambdas are not learnt: a notebook makes new ones without end. */
static struct layout *learn(JNIEnv *jni, jclass class)
{
    char *signature;
    if ((*jvmti)->GetClassSignature(jvmti, class, &signature, NULL))
        return NULL;
    char name[NAME_BYTES];
    text_class_name(name, sizeof name, signature);
    enum form form = form_of(signature, name);
    jvm_free(signature);
    jint count;
    jfieldID *ids;
    if (strstr(name, "$$Lambda") || (*jvmti)->GetClassFields(jvmti, class, &count, &ids))
        return NULL;
    size_t fields_bytes = (size_t)count * sizeof(struct field);
    size_t name_bytes = strlen(name) + 1;
    struct layout *known = calloc(1, sizeof *known + fields_bytes + 2 * name_bytes);
    for (jint i = 0; known && i < count; i++)
        learn_field(known, class, ids[i]);
    jvm_free(ids);
    if (!known)
        return NULL;
    known->name = memcpy((char *)known->fields + fields_bytes, name, name_bytes);
    if (text_ends(name, "$"))
        name[name_bytes - 2] = '\0';
    const char *kind = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    known->kind = memcpy(known->name + name_bytes, kind, strlen(kind) + 1);
    known->form = form;
    known->class = (*jni)->NewWeakGlobalRef(jni, class);
    jvm_failed(jni);
    jclass super = (*jni)->GetSuperclass(jni, class);
    known->super = super ? layout_of(jni, super) : NULL;
    (*jni)->DeleteLocalRef(jni, super);
    return known;
}

/* Two threads may learn one class at once. It is then in the table twice, which does no harm. */
static struct layout *look_up(JNIEnv *jni, jclass class)
{
    jint hash = 0;
    (*jvmti)->GetObjectHashCode(jvmti, class, &hash);
    struct layout *learnt = NULL;
    for (size_t probe = 0; probe < PROBES_MAX; probe++) {
        _Atomic(struct layout *) *slot = &classes[((uint32_t)hash + probe) % CLASSES_MAX];
        struct layout *known = *slot;
        if (known && (*jni)->IsSameObject(jni, known->class, class))
            return known;
        if (known)
            continue;
        learnt = learnt ? learnt : learn(jni, class);
        if (!learnt || atomic_compare_exchange_strong(slot, &known, learnt))
            break;
    }
    return learnt;
}

struct layout *layout_of(JNIEnv *jni, jclass class)
{
    _Atomic(struct layout *) *slot = &recent[jvm_place_hash(class) % RECENT_MAX];
    struct layout *known = *slot;
    if (!known || !(*jni)->IsSameObject(jni, known->class, class))
        *slot = known = look_up(jni, class);
    return known;
}
