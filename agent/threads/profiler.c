#include "agent/threads/profiler.h"

#include <time.h>

#include "agent/aggregate/census.h"
#include "agent/aggregate/cycle_sentinels.h"
#include "agent/aggregate/survival.h"
#include "agent/base/clock.h"
#include "agent/base/event.h"
#include "agent/base/notes.h"
#include "agent/base/worker.h"
#include "agent/jvm/jvm.h"
#include "agent/measure/attribution.h"
#include "agent/measure/humongous.h"
#include "agent/measure/inbox.h"
#include "agent/measure/pause_ring.h"
#include "agent/measure/pauses.h"
#include "agent/measure/sampler.h"
#include "agent/stream/publisher.h"
#include "agent/stream/symbols.h"
#include "agent/threads/reporter.h"

/* Every pause visits every weak reference, so their number is bounded. */
enum { YOUNG_CAPACITY = 8192, OLD_CAPACITY = 4096 };
enum { TICK_US = 250000, WRITE_US = 900000 };
enum { CENSUS_US = 5000000, SETTLED_CENSUS_US = 20000000, MARKED_CENSUS_US = 200000 };

/* A census takes a few milliseconds. The thread that waits for one has just sat through a full
 * collection, and is about to fail. */
enum { CENSUS_WAIT_US = 100000, CENSUS_POLL_NS = 500000 };

static struct event wake = EVENT_INIT, flushed = EVENT_INIT, stopped = EVENT_INIT;
static struct pause_ring pauses;
static atomic_bool started, hurried, flushing, stopping;
static atomic_uint censuses_asked, censuses_given; /* at OutOfMemoryErrors */
static bool concurrent, following;

/* The profiler thread alone, once it has started. */
static JNIEnv *jni;
static struct profile_table *table;
static struct survival *survival;
static bool swept, marked; /* since the last census */
static bool latest_sweep_marked;
static _Thread_local bool is_profiler;
static uint64_t written_us, census_us;

static bool is_alive(void *reference)
{
    return !(*jni)->IsSameObject(jni, reference, NULL);
}

static void release(void *reference)
{
    if (!jvm_is_closed())
        (*jni)->DeleteWeakGlobalRef(jni, reference);
}

static void publish(Eds__Record *record)
{
    bool at_out_of_memory = record->census && record->census->at_out_of_memory;
    publisher_put(record, at_out_of_memory ? PRIORITY_NORMAL : PRIORITY_DETAIL);
}

static void notice_application(void)
{
    static uint32_t known;
    uint32_t app_number = attribution_application();
    if (app_number == known)
        return;
    known = app_number;
    survival_hand_over(survival, &(struct owner){.id = symbols_name("earlier applications"),
                                                 .app_number = app_number});
}

/* Pauses are taken first, so that every sample born before them is in when they are swept. */
static void catch_up(void)
{
    bool paused = false;
    struct pause pause;
    while (pause_ring_take(&pauses, &pause)) {
        survival_add_pause(survival, &pause);
        paused = true;
    }
    if (pauses.lost > 0)
        notes_add("the profiler thread fell behind, so some pause time is unattributed");
    const struct sample *samples;
    size_t count = inbox_take(&samples);
    for (size_t i = 0; i < count; i++)
        survival_add(survival, &samples[i]);
    notice_application();

    uint32_t epoch = pauses_epoch();
    if (!concurrent) {
        bool old_too = survival_sweep(survival);
        latest_sweep_marked = paused ? old_too : latest_sweep_marked;
        marked |= old_too;
        swept |= paused;
    } else if (following ? !jvm_is_closed() && cycle_sentinels_check(jni, &epoch) : paused) {
        survival_sweep_cycle(survival, epoch);
        latest_sweep_marked = marked = swept = true;
    }
}

static void publish_census(bool all, bool at_out_of_memory)
{
    uint64_t now_us = clock_us();
    bool calm = clock_is_settled(now_us) && !pauses_heap_is_tight();
    uint64_t census_wait_us = marked ? MARKED_CENSUS_US : calm ? SETTLED_CENSUS_US : CENSUS_US;
    bool due = at_out_of_memory || (swept && (all || now_us >= census_us + census_wait_us));
    if (!following || !due)
        return;
    bool after_marking = marked || (at_out_of_memory && latest_sweep_marked);
    census_take(survival, (struct census_moment){after_marking, at_out_of_memory}, publish);
    /* -XX:OnOutOfMemoryError may kill the JVM before it tells the agent of the error. */
    if (after_marking && !concurrent)
        reporter_hurry();
    census_us = now_us;
    swept = marked = false;
}

static void publish_profiles(bool all)
{
    uint64_t now_us = clock_us();
    /* A JVM that is short of memory may be killed at any moment. */
    bool tight = pauses_heap_is_tight();
    if (all || now_us >= written_us + (tight ? TICK_US : WRITE_US)) {
        profile_table_write(table, now_us, all || tight);
        written_us = now_us;
    }
}

static void *run(void *unused)
{
    is_profiler = true;
    jni = jvm_attach("edenscope-profiler");
    bool last = !jni;
    while (!last) {
        last = stopping;
        unsigned asked = censuses_asked;
        bool flush = atomic_exchange(&flushing, false);
        bool hurry = atomic_exchange(&hurried, false) || flush || asked != censuses_given;
        catch_up();
        publish_census(hurry || last, asked != censuses_given);
        censuses_given = asked;
        if (!jvm_is_closed())
            sampler_adapt();
        publish_profiles(hurry || last);
        if (hurry)
            reporter_hurry();
        if (flush)
            event_signal(&flushed);
        bool is_watchful = concurrent || marked || pauses_heap_is_tight();
        if (!last)
            event_wait(&wake, is_watchful ? clock_us() + TICK_US : written_us + WRITE_US);
    }
    event_signal(&stopped);
    jvm_detach();
    return unused;
}

bool profiler_start(Eds__Collector collector, bool follow_objects)
{
    static const struct heap_probe PROBE = {is_alive, release, pauses_epoch};
    static const struct heap_probe HUMONGOUS_PROBE = {humongous_is_alive, humongous_release,
                                                      pauses_epoch};
    concurrent = gc_is_concurrent(collector);
    following = follow_objects;
    table = profile_table_new(publish);
    survival = survival_new(&(struct survival_setup){.table = table,
                                                     .probe = &PROBE,
                                                     .humongous_probe = &HUMONGOUS_PROBE,
                                                     .young_capacity = YOUNG_CAPACITY,
                                                     .old_capacity = OLD_CAPACITY,
                                                     .concurrent = concurrent,
                                                     .on_judged = sampler_learn,
                                                     .seed = clock_read_ns(CLOCK_REALTIME)});
    started = table && survival && event_init(&wake) && event_init(&flushed) &&
              event_init(&stopped) && worker_start("edenscope-prof", run);
    if (started)
        inbox_open(&wake);
    return started;
}

void profiler_on_pause(const struct pause *pause)
{
    if (!started)
        return;
    pause_ring_put(&pauses, pause);
    event_signal(&wake);
}

void profiler_hurry(void)
{
    hurried = true;
    event_signal(&wake);
}

void profiler_flush(uint64_t deadline_us)
{
    if (!started)
        return;
    event_wait(&flushed, 0); /* the late answer to an earlier call */
    flushing = true;
    event_signal(&wake);
    event_wait(&flushed, deadline_us);
}

void profiler_take_census(void)
{
    if (!started || stopping || is_profiler)
        return;
    unsigned asked = ++censuses_asked;
    event_signal(&wake);
    uint64_t deadline_us = clock_us() + CENSUS_WAIT_US;
    while (following && censuses_given < asked && clock_us() < deadline_us)
        nanosleep(&(struct timespec){.tv_nsec = CENSUS_POLL_NS}, NULL);
}

void profiler_stop(uint64_t deadline_us)
{
    if (!started || atomic_exchange(&stopping, true))
        return;
    event_signal(&wake);
    event_wait(&stopped, deadline_us);
}
