#include "agent/threads/observer.h"

#include <stdatomic.h>

#include "agent/base/clock.h"
#include "agent/base/event.h"
#include "agent/base/worker.h"
#include "agent/jvm/jvm.h"
#include "agent/measure/cycles.h"
#include "agent/measure/pools.h"
#include "agent/spark/application.h"
#include "agent/spark/events.h"

enum { STALL_POLL_US = 25000, LOCAL_REFERENCES = 64 };

static struct event wakeup = EVENT_INIT;
static atomic_bool stopping;
static bool concurrent;
static double budget;
static uint64_t look_due_us; /* the observer thread alone */

/* A look costs more with every thread, so it rests long enough to stay within the budget of one
 * core. Each look stands for the time since the last, so fewer make the sum rougher, not smaller.
 */
static void look_for_stalls(JNIEnv *jni)
{
    uint64_t now_us = clock_us();
    if (now_us < look_due_us)
        return;
    uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    cycles_poll_stalls(jni);
    double cost_us = (double)(clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns) / NS_PER_US;
    look_due_us = now_us + (uint64_t)(cost_us / budget);
}

/* Cycles are read at every turn, since nothing can be read as the JVM ends. */
static void observe(JNIEnv *jni, bool all, bool woken)
{
    if ((*jni)->PushLocalFrame(jni, LOCAL_REFERENCES) != JNI_OK) {
        jvm_failed(jni);
        return;
    }
    if (concurrent) {
        look_for_stalls(jni);
        if (all)
            cycles_find(jni);
        cycles_poll(jni);
    }
    if (all || woken)
        spark_poll(jni);
    if (all)
        pools_poll(jni, application_environment(jni));
    (*jni)->PopLocalFrame(jni, NULL);
}

/* It waits first, so that the job, not the agent, is the first to use the JDK's classes. */
static void *run(void *unused)
{
    JNIEnv *jni = jvm_attach("edenscope-observer");
    if (!jni)
        return unused;
    uint64_t poll_us = clock_us() + clock_tick_us();
    for (;;) {
        uint64_t look_us = clock_us() + STALL_POLL_US;
        look_us = look_due_us > look_us ? look_due_us : look_us;
        bool woken = event_wait(&wakeup, concurrent && look_us < poll_us ? look_us : poll_us);
        if (stopping)
            break;
        bool all = clock_us() >= poll_us;
        observe(jni, all, woken);
        if (all)
            poll_us = clock_us() + clock_tick_us();
    }
    jvm_detach();
    return unused;
}

static void wake(void)
{
    event_signal(&wakeup);
}

bool observer_start(bool concurrent_collector, double cpu_share)
{
    budget = cpu_share;
    concurrent = concurrent_collector;
    spark_init(wake);
    return event_init(&wakeup) && worker_start("edenscope-watch", run);
}

void observer_stop(void)
{
    stopping = true;
    wake();
}
