#include "agent/threads/reporter.h"

#include "agent/base/clock.h"
#include "agent/base/event.h"
#include "agent/base/fields.h"
#include "agent/base/notes.h"
#include "agent/base/worker.h"
#include "agent/measure/inbox.h"
#include "agent/measure/pause_ring.h"
#include "agent/measure/pauses.h"
#include "agent/measure/snapshot.h"
#include "agent/spark/events.h"
#include "agent/stream/delivery.h"
#include "agent/stream/identity.h"
#include "agent/stream/publisher.h"

enum { REST_US = 20000 };
enum { LONG_PAUSE_US = 1000000, BATCH = 512 };

/* Of the last flush, this is kept for saving what a collector has not taken. */
enum { SAVE_TIME_US = 40000 };

static struct event wake = EVENT_INIT, stop = EVENT_INIT, stopped = EVENT_INIT, exited = EVENT_INIT;
static struct event flushed = EVENT_INIT;
static struct pause_ring pauses;
static atomic_bool flushing, parting;
static atomic_uint_least64_t goodbye_by_us, exit_by_us; /* 0 until each is asked for */
static int exit_code;                                   /* written before exit_by_us */

/* The reporter thread alone. */
static struct attribution_report threads;
static uint64_t refused_tasks, refused_pauses;
static size_t notes_published;
static bool families_lost;

static void publish_notes(void)
{
    const char *texts[NOTES_MAX];
    for (size_t count = notes_list(texts); notes_published < count; notes_published++) {
        Eds__Note note = EDS__NOTE__INIT;
        note.text = (char *)texts[notes_published];
        Eds__Record record = EDS__RECORD__INIT;
        record.n_notes = 1;
        record.notes = (Eds__Note *[]){&note};
        publisher_put(&record, PRIORITY_LAST_WORDS);
    }
}

static void publish_tasks(struct task *next)
{
    while (next) {
        Eds__Task *list[BATCH];
        Eds__Record record = EDS__RECORD__INIT;
        record.tasks = list;
        uint64_t ended = 0;
        for (; next && record.n_tasks < BATCH; next = next->next) {
            spark_report_task(&next->facts.owner, next->end_us - next->start_us);
            list[record.n_tasks++] = task_describe(next);
            ended += next->facts.status != EDS__TASK_STATUS__TASK_RUNNING;
        }
        if (!publisher_put(&record, PRIORITY_NORMAL))
            refused_tasks += ended;
    }
}

static void publish_pauses(void)
{
    static struct pause taken[BATCH];
    static Eds__Pause messages[BATCH];
    Eds__Pause *list[BATCH];
    size_t count;
    do {
        for (count = 0; count < BATCH && pause_ring_take(&pauses, &taken[count]); count++) {
            list[count] = &messages[count];
            pause_describe(&taken[count], list[count]);
        }
        Eds__Record record = EDS__RECORD__INIT;
        record.n_pauses = count;
        record.pauses = list;
        if (count > 0 && !publisher_put(&record, PRIORITY_NORMAL))
            refused_pauses += count;
    } while (count == BATCH);
}

/* Returns `loss`, or NULL if nothing was lost. */
static Eds__Loss *describe_loss(Eds__Loss *loss)
{
    eds__loss__init(loss);
    FIELD_SET_NONZERO(loss, tasks, threads.lost_tasks + refused_tasks);
    FIELD_SET_NONZERO(loss, pauses, pauses.lost + refused_pauses);
    FIELD_SET_NONZERO(loss, samples, inbox_lost());
    publisher_describe_loss(loss);
    return eds__loss__get_packed_size(loss) > 0 ? loss : NULL;
}

static void publish_loss_alone(bool goodbye)
{
    Eds__Loss loss;
    Eds__Record record = EDS__RECORD__INIT;
    record.loss = describe_loss(&loss);
    FIELD_SET_NONZERO(&record, goodbye, goodbye);
    publisher_put(&record, PRIORITY_LAST_WORDS);
}

static void publish_snapshot(bool may_be_last)
{
    Eds__Loss loss;
    Eds__Record record = EDS__RECORD__INIT;
    record.pulse = snapshot_take(&threads, families_lost || may_be_last);
    record.loss = describe_loss(&loss);
    uint64_t since_us = pauses_since_us();
    if (since_us && clock_us() >= since_us + LONG_PAUSE_US)
        FIELD_SET(&record, paused_since_us, since_us);

    bool was_full = families_lost;
    families_lost = !publisher_put(&record, PRIORITY_NORMAL);
    if (record.loss && record.loss->records + record.loss->detail_records > 0)
        notes_add("records are being dropped: they cannot be written, or come too fast");
    if (families_lost && !was_full)
        publish_loss_alone(false);
}

static void report(bool may_be_last)
{
    if (delivery_rotate()) {
        notes_published = 0;
        families_lost = true;
    }
    attribution_report(&threads);
    publish_tasks(threads.tasks);
    task_free(threads.tasks);
    publish_pauses();
    publish_snapshot(may_be_last);
    publish_notes();
}

static void say_goodbye(void)
{
    delivery_flush(goodbye_by_us - SAVE_TIME_US);
    publisher_end();
    publish_notes();
    publish_loss_alone(true);
    delivery_flush(goodbye_by_us - SAVE_TIME_US);
    event_signal(&stopped);
}

static void publish_exit(void)
{
    Eds__Exit message = EDS__EXIT__INIT;
    FIELD_SET(&message, code, exit_code);
    Eds__Record record = EDS__RECORD__INIT;
    record.exit = &message;
    publisher_end();
    publisher_put(&record, PRIORITY_LAST_WORDS);
    delivery_flush(exit_by_us - SAVE_TIME_US);
    event_signal(&exited);
}

static void *run(void *unused)
{
    while (!goodbye_by_us && !exit_by_us) {
        uint64_t now_us = clock_us();
        bool flush = atomic_exchange(&flushing, false);
        report(flush);
        if (flush && parting)
            publish_loss_alone(true);
        delivery_step();
        if (flush)
            event_signal(&flushed);
        /* However often it is hurried, it rests in between. */
        if (!event_wait(&stop, now_us + REST_US))
            event_wait(&wake, now_us + clock_tick_us());
    }
    report(true);
    if (goodbye_by_us)
        say_goodbye();
    while (!exit_by_us)
        event_wait(&stop, clock_us() + clock_tick_us());
    publish_exit();
    return unused;
}

bool reporter_start(void)
{
    identity_publish();
    return event_init(&wake) && event_init(&stop) && event_init(&stopped) && event_init(&exited) &&
           event_init(&flushed) && worker_start("edenscope-tell", run);
}

void reporter_on_pause(const struct pause *pause)
{
    pause_ring_put(&pauses, pause);
    /* A full collection may be the JVM's last. */
    if (pause->kind == EDS__PAUSE_KIND__PAUSE_FULL || pauses.written - pauses.read == BATCH)
        event_signal(&wake);
}

void reporter_hurry(void)
{
    event_signal(&wake);
}

void reporter_flush(bool goodbye, uint64_t deadline_us)
{
    event_wait(&flushed, 0); /* the late answer to an earlier call */
    parting = goodbye;
    flushing = true;
    event_signal(&wake);
    event_wait(&flushed, deadline_us);
}

void reporter_stop(uint64_t deadline_us)
{
    goodbye_by_us = deadline_us;
    event_signal(&stop);
    event_signal(&wake);
    event_wait(&stopped, deadline_us);
}

void reporter_exit(int code, uint64_t deadline_us)
{
    exit_code = code;
    exit_by_us = deadline_us;
    event_signal(&stop);
    event_signal(&wake);
    event_wait(&exited, deadline_us);
}
