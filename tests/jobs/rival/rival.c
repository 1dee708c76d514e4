/* Another profiler, which insists on the JVM's one sampling slot. */

#include <jvmti.h>

// NOLINTNEXTLINE(readability-non-const-parameter): jvmti.h declares it so.
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)options, (void)reserved;
    jvmtiEnv *jvmti;
    jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    if ((*vm)->GetEnv(vm, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return JNI_ERR;
    return (*jvmti)->AddCapabilities(jvmti, &wanted) == JVMTI_ERROR_NONE ? JNI_OK : JNI_ERR;
}
