#include "agent/jvm/jvm.h"

#include <stdatomic.h>
#include <unistd.h>

#include "agent/base/hash.h"
#include "agent/base/text.h"
#include "agent/jvm/structs.h"

enum { LOCAL_REFERENCES = 192 };

jvmtiEnv *jvmti;
static JavaVM *vm;
static atomic_bool closed;

bool jvm_connect(JavaVM *java_vm)
{
    vm = java_vm;
    return (*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) == JNI_OK;
}

JNIEnv *jvm_attach(const char *name)
{
    JNIEnv *jni = NULL;
    JavaVMAttachArgs arguments = {.version = JNI_VERSION_1_8, .name = (char *)name};
    return (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&jni, &arguments) == JNI_OK ? jni : NULL;
}

jthread jvm_current_thread(JNIEnv **jni)
{
    jthread thread = NULL;
    jint state = 0;
    if (closed || (*vm)->GetEnv(vm, (void **)jni, JNI_VERSION_1_8) != JNI_OK ||
        (*jvmti)->GetCurrentThread(jvmti, &thread) != JVMTI_ERROR_NONE || !thread)
        return NULL;
    (*jvmti)->GetThreadState(jvmti, thread, &state);
    if (state & JVMTI_THREAD_STATE_ALIVE)
        return thread;
    (**jni)->DeleteLocalRef(*jni, thread);
    return NULL;
}

void jvm_detach(void)
{
    while (closed)
        pause();
    (*vm)->DetachCurrentThread(vm);
}

void jvm_close(void)
{
    closed = true;
}

bool jvm_is_closed(void)
{
    return closed;
}

bool jvm_enable(jvmtiEvent event)
{
    return (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, event, NULL) == JVMTI_ERROR_NONE;
}

void jvm_free(void *memory)
{
    (*jvmti)->Deallocate(jvmti, memory);
}

char *jvm_property_copy(const char *name)
{
    char *value;
    return (*jvmti)->GetSystemProperty(jvmti, name, &value) == JVMTI_ERROR_NONE ? value : NULL;
}

void jvm_property(const char *name, char *out, size_t size)
{
    char *value = jvm_property_copy(name);
    text_copy(out, size, value ? value : "");
    jvm_free(value);
}

void jvm_java_property(JNIEnv *jni, const char *name, char *out, size_t size)
{
    jclass system = (*jni)->FindClass(jni, "java/lang/System");
    jmethodID get = jvm_failed(jni)
                        ? NULL
                        : (*jni)->GetStaticMethodID(jni, system, "getProperty",
                                                    "(Ljava/lang/String;)Ljava/lang/String;");
    jstring key = jvm_failed(jni) || !get ? NULL : (*jni)->NewStringUTF(jni, name);
    jstring value =
        jvm_failed(jni) || !key ? NULL : (*jni)->CallStaticObjectMethod(jni, system, get, key);
    jvm_string(jni, jvm_failed(jni) ? NULL : value, out, size);
}

void jvm_class_name(jclass class, char out[NAME_BYTES])
{
    char *signature;
    *out = '\0';
    if (!class || (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) != JVMTI_ERROR_NONE)
        return;
    text_class_name(out, NAME_BYTES, signature);
    jvm_free(signature);
}

void jvm_class_name_of(JNIEnv *jni, jobject object, char out[NAME_BYTES])
{
    jclass class = object ? (*jni)->GetObjectClass(jni, object) : NULL;
    jvm_class_name(class, out);
    (*jni)->DeleteLocalRef(jni, class);
}

void jvm_string(JNIEnv *jni, jstring string, char *out, size_t size)
{
    const char *text = string ? (*jni)->GetStringUTFChars(jni, string, NULL) : NULL;
    text_copy(out, size, text ? text : "");
    if (text)
        (*jni)->ReleaseStringUTFChars(jni, string, text);
    else
        jvm_failed(jni);
}

/* A local reference points at the object's address, which is never followed here. */
uint64_t jvm_place_hash(jobject local)
{
    return hash_mix(0, (uint64_t)structs_int64((const char *)local, 0));
}

void jvm_reserve(JNIEnv *jni)
{
    if ((*jni)->EnsureLocalCapacity(jni, LOCAL_REFERENCES) != JNI_OK)
        jvm_failed(jni);
}

bool jvm_failed(JNIEnv *jni)
{
    if (!(*jni)->ExceptionCheck(jni))
        return false;
    (*jni)->ExceptionClear(jni);
    return true;
}
