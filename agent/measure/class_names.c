#include "agent/measure/class_names.h"

#include <stdatomic.h>

#include "agent/jvm/jvm.h"
#include "agent/stream/symbols.h"

/* Every pause visits their weak references. */
enum { SLOTS = 256 };

static struct slot {
    atomic_bool taken;
    jweak class;               /* taken */
    uint32_t name, generation; /* taken */
} slots[SLOTS];

static uint32_t ask(jclass class)
{
    char name[NAME_BYTES];
    jvm_class_name(class, name);
    return symbols_name(name);
}

uint32_t class_name_symbol(JNIEnv *jni, jclass class)
{
    struct slot *slot = &slots[jvm_place_hash(class) % SLOTS];
    if (atomic_exchange_explicit(&slot->taken, true, memory_order_acquire))
        return ask(class);
    uint32_t generation = symbols_generation();
    if (!slot->name || slot->generation != generation ||
        !(*jni)->IsSameObject(jni, slot->class, class)) {
        if (slot->class)
            (*jni)->DeleteWeakGlobalRef(jni, slot->class);
        slot->class = (*jni)->NewWeakGlobalRef(jni, class);
        slot->name = ask(class);
        slot->generation = generation;
    }
    uint32_t name = slot->name;
    atomic_store_explicit(&slot->taken, false, memory_order_release);
    return name;
}
