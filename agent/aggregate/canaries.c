#include "agent/aggregate/canaries.h"

#include <string.h>

#include "agent/gc/pauses.h"
#include "agent/java/jvm.h"

enum { CANARIES_MAX = 16 };

static struct canary {
    jweak reference;
    uint32_t epoch;
} canaries[CANARIES_MAX]; /* oldest first */
static size_t count;

static void release_oldest(JNIEnv *jni, size_t how_many)
{
    for (size_t i = 0; i < how_many; i++)
        (*jni)->DeleteWeakGlobalRef(jni, canaries[i].reference);
    count -= how_many;
    memmove(canaries, canaries + how_many, count * sizeof *canaries);
}

static void drop_one(JNIEnv *jni)
{
    jobject object = (*jni)->NewByteArray(jni, 0);
    if (jvm_failed(jni))
        return;
    if (count == CANARIES_MAX)
        release_oldest(jni, 1);
    jweak reference = (*jni)->NewWeakGlobalRef(jni, object);
    (*jni)->DeleteLocalRef(jni, object);
    if (reference)
        canaries[count++] = (struct canary){reference, pauses_epoch()};
}

bool canaries_check(JNIEnv *jni, uint32_t *epoch)
{
    size_t dead = count;
    while (dead > 0 && !(*jni)->IsSameObject(jni, canaries[dead - 1].reference, NULL))
        dead--;
    if (dead > 0)
        *epoch = canaries[dead - 1].epoch + 1;
    release_oldest(jni, dead);
    if (count == 0 || canaries[count - 1].epoch != pauses_epoch())
        drop_one(jni);
    return dead > 0;
}
