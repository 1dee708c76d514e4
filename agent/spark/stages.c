#include "agent/spark/stages.h"

#include <pthread.h>
#include <stdlib.h>

#include "agent/base/fields.h"
#include "agent/base/text.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/members.h"
#include "agent/spark/conf.h"
#include "agent/spark/events.h"
#include "agent/spark/lineage.h"
#include "agent/spark/numbers.h"
#include "agent/spark/operators.h"
#include "agent/spark/origin.h"
#include "agent/stream/publisher.h"
#include "agent/stream/shapes.h"

/* A stage that has dropped out of the table is simply described again. */
enum { RECENT_STAGES = 64 };
enum { ACCUMULATORS_MAX = 256, CODEGEN_STAGES_MAX = 64 };

/* A streaming query's stage is held back until its first task has ended or has run for this long.
 * By then its code is known, so it goes out once, with the same shape in each batch. */
enum { HOLD_US = 1000000 };

struct description {
    Eds__Stage message;
    Eds__Origin origin_message;
    struct origin origin;
    char call_site[256], scope[64];
    uint64_t accumulators[ACCUMULATORS_MAX];
    struct lineage lineage;
    struct settings settings;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct recent {
    struct owner stage;
    uint32_t operators;
    uint64_t codegen_stages; /* a bit for each */
    struct description *description;
    bool held;
    uint32_t segment;    /* in which it was last published */
} recent[RECENT_STAGES]; /* lock */
static size_t claimed;   /* lock */

static struct recent *find(const struct owner *task)
{
    struct owner stage = owner_stage(*task);
    for (size_t back = 1; back <= RECENT_STAGES && back <= claimed; back++)
        if (owner_same(&recent[(claimed - back) % RECENT_STAGES].stage, &stage))
            return &recent[(claimed - back) % RECENT_STAGES];
    return NULL;
}

bool stages_claim(const struct owner *task)
{
    pthread_mutex_lock(&lock);
    bool first = !find(task);
    if (first) {
        struct recent *entry = &recent[claimed++ % RECENT_STAGES];
        free(entry->description);
        *entry = (struct recent){.stage = owner_stage(*task)};
    }
    pthread_mutex_unlock(&lock);
    return first;
}

static void read_properties(struct object map, struct description *description)
{
    JNIEnv *jni = map.jni;
    jobject properties = map.reference;
    Eds__Stage *message = &description->message;
    struct origin *origin = &description->origin;
    origin_read(map, origin);
    origin_describe(origin, message->origin = &description->origin_message);
    message->description = message->origin->description;
    message->origin->description = NULL;
    conf_get(jni, properties, "callSite.short", redact_call_site, description->call_site,
             sizeof description->call_site);
    message->call_site = field_text(description->call_site);
    conf_get(jni, properties, "spark.rdd.scope", redact_scope, description->scope,
             sizeof description->scope);
    message->scope = field_text(description->scope);

    FIELD_SET_MEASURED(message, sql_execution_id, origin->query_id);
    if (origin->root_query_id != origin->query_id)
        FIELD_SET_MEASURED(message, root_query_id, origin->root_query_id);
    if (message->has_sql_execution_id)
        conf_list(jni, properties, "spark.sql.", &description->settings);
    message->n_settings = description->settings.count;
    message->settings = description->settings.list;
    char value[64];
    conf_get(jni, properties, "spark.streaming.internal.batchTime", redact_setting, value,
             sizeof value);
    FIELD_SET_NONZERO(message, streaming, origin->batch >= 0 || *value);
}

static void read_task(struct object task, Eds__Stage *message)
{
    int64_t job_id = object_number(task, "jobId");
    if (job_id >= 0)
        FIELD_SET(message, job_id, (uint32_t)job_id);
    int64_t partitions = object_number(task, "numPartitions");
    if (partitions >= 0)
        FIELD_SET(message, partitions, (uint32_t)partitions);
    if (task.reference)
        FIELD_SET(message, writes_shuffle, object_is(task, "ShuffleMapTask"));
}

/* A cache's id changes from batch to batch. */
static uint64_t shape_of(const Eds__Stage *stage)
{
    Eds__Stage common = EDS__STAGE__INIT;
    FIELD_SET(&common, app_number, stage->app_number);
    common.description = stage->origin->stream_id;
    common.n_operators = stage->n_operators;
    common.operators = stage->operators;
    common.n_settings = stage->n_settings;
    common.settings = stage->settings;
    common.n_codegen_stages = stage->n_codegen_stages;
    common.codegen_stages = stage->codegen_stages;
    uint64_t shape = shape_add(0, &common.base);
    for (size_t i = 0; i < stage->n_rdds; i++) {
        Eds__Rdd rdd = *stage->rdds[i];
        rdd.has_id &= !stage->origin->stream_id;
        shape = shape_add(shape, &rdd.base);
    }
    return shape;
}

static void leave_out_shape(Eds__Stage *stage, Eds__Origin *brief)
{
    stage->n_rdds = stage->n_operators = stage->n_settings = 0;
    if (!stage->origin->stream_id)
        return;
    FIELD_SET(brief, batch, stage->origin->batch);
    Eds__Stage ids = EDS__STAGE__INIT;
    FIELD_SET_NONZERO(&ids, app_number, stage->app_number);
    FIELD_SET(&ids, id, stage->id);
    FIELD_SET(&ids, attempt, stage->attempt);
    FIELD_SET(&ids, streaming, true);
    FIELD_SET(&ids, shape, stage->shape);
    ids.origin = brief;
    *stage = ids;
}

/* Under the lock, so that the last one published is the latest. */
static void publish(struct recent *entry)
{
    if (entry->held)
        return;
    char *names[OPERATORS_MAX];
    Eds__Stage message = entry->description->message;
    message.n_operators = operators_names(entry->operators, names);
    message.operators = names;
    uint32_t codegen_stages[CODEGEN_STAGES_MAX];
    for (uint32_t i = 0; i < CODEGEN_STAGES_MAX; i++)
        if (entry->codegen_stages >> i & 1)
            codegen_stages[message.n_codegen_stages++] = i;
    message.codegen_stages = codegen_stages;
    FIELD_SET(&message, shape, shape_of(&message));
    entry->segment = publisher_segment();
    Eds__Origin brief = EDS__ORIGIN__INIT;
    if (shape_was_sent(message.shape, entry->segment))
        leave_out_shape(&message, &brief);
    Eds__Record record = EDS__RECORD__INIT;
    record.n_stages = 1;
    record.stages = (Eds__Stage *[]){&message};
    if (publisher_put(&record, PRIORITY_NORMAL))
        shape_mark_sent(message.shape, entry->segment);
}

void stages_release(const struct owner *task, bool even_if_held)
{
    pthread_mutex_lock(&lock);
    struct recent *entry = find(task);
    if (entry && entry->description && entry->segment != publisher_segment()) {
        entry->held &= !even_if_held;
        publish(entry);
    }
    pthread_mutex_unlock(&lock);
}

void spark_report_task(const struct owner *task, uint64_t duration_us)
{
    stages_release(task, duration_us >= HOLD_US);
}

void stages_describe(const struct owner *owner, struct object task, struct object properties,
                     jobject rdd)
{
    struct description *description = calloc(1, sizeof *description);
    if (!description)
        return;
    Eds__Stage *message = &description->message;
    eds__stage__init(message);
    FIELD_SET_NONZERO(message, app_number, owner->app_number);
    FIELD_SET(message, id, owner->stage_id);
    FIELD_SET(message, attempt, owner->stage_attempt);
    message->accumulators = description->accumulators;
    read_task(task, message);
    read_properties(properties, description);
    lineage_read(task.jni, rdd, &description->lineage);
    message->n_rdds = description->lineage.count;
    message->rdds = description->lineage.list;

    pthread_mutex_lock(&lock);
    struct recent *entry = find(owner);
    if (entry && !entry->description) {
        entry->description = description;
        entry->held = message->origin->stream_id != NULL;
        description = NULL;
        publish(entry);
    }
    pthread_mutex_unlock(&lock);
    free(description);
}

void stages_add_code(JNIEnv *jni, const struct owner *task, jobject code)
{
    static struct member body_field = {.name = "body"};
    jstring body = member_object(jni, code, &body_field);
    const char *text = body ? (*jni)->GetStringUTFChars(jni, body, NULL) : NULL;
    if (!text)
        return;
    uint32_t operators = operators_in(text);
    int64_t number = text_number_after(text, "GeneratedIteratorForCodegenStage");
    uint64_t codegen_stage = number > 0 && number < CODEGEN_STAGES_MAX ? UINT64_C(1) << number : 0;
    (*jni)->ReleaseStringUTFChars(jni, body, text);

    pthread_mutex_lock(&lock);
    struct recent *entry = find(task);
    if (entry && (operators & ~entry->operators || codegen_stage & ~entry->codegen_stages)) {
        entry->codegen_stages |= codegen_stage;
        entry->operators |= operators;
        if (entry->description)
            publish(entry);
    }
    pthread_mutex_unlock(&lock);
}

/* A task also carries the metrics of earlier stages, which it leaves as they were. */
static bool add_if_updated(struct object accumulator, void *numbers)
{
    return !object_is(accumulator, "SQLMetric") ||
           object_number(accumulator, "_value") ==
               object_number(accumulator, "_zeroValue|initValue") ||
           numbers_add(numbers, object_number(accumulator, "metadata.id"));
}

void stages_add_accumulators(const struct owner *task, struct object metrics)
{
    uint64_t ids[ACCUMULATORS_MAX];
    struct numbers updated = {ids, 0, ACCUMULATORS_MAX};
    /* The list is Java's in some releases, such as 3.3.4, and Scala's in others. */
    object_each(metrics, "_externalAccums.array|externalAccums", add_if_updated, &updated);
    if (updated.count == 0)
        return;
    pthread_mutex_lock(&lock);
    struct recent *entry = find(task);
    if (entry && entry->description) {
        Eds__Stage *message = &entry->description->message;
        struct numbers known = {message->accumulators, message->n_accumulators, ACCUMULATORS_MAX};
        for (size_t i = 0; i < updated.count; i++)
            numbers_add(&known, (int64_t)ids[i]);
        bool grown = known.count > message->n_accumulators;
        message->n_accumulators = known.count;
        if (grown && !message->origin->stream_id)
            publish(entry);
    }
    pthread_mutex_unlock(&lock);
}
