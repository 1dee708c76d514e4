#include "agent/hotspot/java_thread.h"

#include "agent/hotspot/structs.h"
#include "agent/java/members.h"

enum { STATE_BLOCKED = 10, READ_TRIES = 3 };

static ptrdiff_t retired_at, start_at, top_at, state_at;

bool java_thread_init(void)
{
    ptrdiff_t buffer_at = structs_offset("Thread::_tlab");
    ptrdiff_t start_in_buffer = structs_offset("ThreadLocalAllocBuffer::_start");
    ptrdiff_t top_in_buffer = structs_offset("ThreadLocalAllocBuffer::_top");
    retired_at = structs_offset("Thread::_allocated_bytes");
    state_at = structs_offset("JavaThread::_thread_state");
    start_at = buffer_at + start_in_buffer;
    top_at = buffer_at + top_in_buffer;
    return buffer_at >= 0 && start_in_buffer >= 0 && top_in_buffer >= 0 && retired_at >= 0;
}

const struct java_thread *java_thread_of(JNIEnv *jni, jobject thread)
{
    static struct member address = {.name = "eetop"};
    int64_t value = member_number(jni, thread, &address);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Java keeps the pointer in a long.
    return value > 0 ? (const struct java_thread *)(intptr_t)value : NULL;
}

/* The sum that ThreadMXBean gives: retired buffers, and the used part of the current one. */
int64_t java_thread_allocated_bytes(const struct java_thread *thread)
{
    const char *base = (const char *)thread;
    for (int i = 0; i < READ_TRIES; i++) {
        int64_t retired = structs_int64(base, retired_at);
        int64_t start = structs_int64(base, start_at);
        int64_t top = structs_int64(base, top_at);
        if (start == structs_int64(base, start_at) && retired == structs_int64(base, retired_at))
            return retired + (start && top > start ? top - start : 0);
    }
    return structs_int64(base, retired_at);
}

bool java_thread_blocked(const struct java_thread *thread)
{
    return state_at >= 0 && structs_int32((const char *)thread, state_at) == STATE_BLOCKED;
}
