#include "agent/measure/sampler.h"

#include <math.h>

#include "agent/base/clock.h"
#include "agent/base/hash.h"
#include "agent/base/random.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/regions.h"
#include "agent/measure/attribution.h"
#include "agent/measure/budget.h"
#include "agent/measure/class_names.h"
#include "agent/measure/deep_stack.h"
#include "agent/measure/humongous.h"
#include "agent/measure/inbox.h"
#include "agent/measure/pauses.h"
#include "agent/measure/stacks.h"
#include "agent/measure/tlab_bias.h"
#include "agent/stream/publisher.h"

/* Reading a thread's CPU clock is a system call, so it is done for few samples. */
enum { EARN_EVERY = 16 };

/* A stack that seems to take longer than this for each STACK_DEPTH_MAX frames was interrupted. */
enum { STACK_MAX_NS = 200000 };

/* How much likelier a stack is for a task's first samples, each interval of an object's size, a
 * humongous object and a sure survivor. */
enum {
    FIRST_SAMPLES = 8,
    FIRST_WORTH = 4,
    LARGE_WORTH = 4,
    HUMONGOUS_WORTH = 8,
    SURVIVOR_WORTH = 8
};
enum { CLASS_SLOTS = 4096, SURVIVAL_ONE = 1 << 15, SURVIVAL_MEMORY = 32 };

static struct budget budget;
static atomic_uint interval_in_force;
static bool biased, follow;
static int64_t region_bytes;
static atomic_ushort class_survival[CLASS_SLOTS];

/* What has become of one class's samples in one stage. Slots are taken over, and updates may be
 * lost: either changes only the odds of later stacks, which are weighted by them. */
struct coverage {
    uint16_t tag;
    uint8_t stacks, passed_over; /* the latter since the last stack */
};
enum { COVERED_STACKS = 3 };
static _Atomic struct coverage coverages[CLASS_SLOTS];

static _Thread_local struct sampled_thread {
    unsigned interval_bytes; /* the one from which the JVM drew this thread's next gap */
    uint64_t random;
    struct tlab_bias bias;
    struct owner owner;
    uint64_t owner_samples;
    uint64_t earned_cpu_ns, unearned_samples;
    double unearned_bytes;
} thread_state;

const char *sampler_acquire(double budget_share)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    jint major = (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
    biased = major < 25;
    if (major < 11)
        return "allocation sampling needs JDK 11 or later";
    jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE)
        return "another profiler holds the JVM's one sampling slot";
    budget_init(&budget, budget_share);
    sampler_adapt();
    return NULL;
}

bool sampler_start(bool follow_objects, int64_t g1_region_bytes)
{
    follow = follow_objects;
    region_bytes = g1_region_bytes;
    sampler_on_thread_start();
    return jvm_enable(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
}

void sampler_on_thread_start(void)
{
    thread_state.interval_bytes = interval_in_force;
}

static void earn(struct sampled_thread *self)
{
    uint64_t cpu_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
    budget_earn(&budget, cpu_ns - self->earned_cpu_ns, (uint64_t)self->unearned_bytes,
                self->unearned_samples);
    self->earned_cpu_ns = cpu_ns;
    self->unearned_bytes = 0;
    self->unearned_samples = 0;
}

void sampler_on_thread_end(void)
{
    if (thread_state.unearned_samples > 0)
        earn(&thread_state);
}

static double worth_of(const struct sampled_thread *self, const struct sample *sample)
{
    double survival = class_survival[sample->site.class_name % CLASS_SLOTS];
    double worth = 1 + (SURVIVOR_WORTH - 1) * sqrt(survival / SURVIVAL_ONE);
    if (sample->owner.kind == OWNER_TASK && self->owner_samples <= FIRST_SAMPLES)
        worth *= FIRST_WORTH;
    if (sample->site.humongous_log2)
        worth *= HUMONGOUS_WORTH;
    return worth * (1 + LARGE_WORTH * sample->size_bytes / (float)self->interval_bytes);
}

/* A class's bytes in a stage have no place until some of its samples have a stack, so until then
 * each sample that is passed over makes the next one's likelier. Returns the odds, or 0 for none.
 */
static double draw_stack(struct sampled_thread *self, const struct sample *sample)
{
    uint64_t key = hash_mix(sample->owner.stage_id, sample->site.class_name);
    _Atomic struct coverage *slot = &coverages[key % CLASS_SLOTS];
    struct coverage seen = atomic_load_explicit(slot, memory_order_relaxed);
    if (seen.tag != (uint16_t)(key >> 48))
        seen = (struct coverage){.tag = (uint16_t)(key >> 48)};
    bool wanting = sample->owner.kind == OWNER_TASK && seen.stacks < COVERED_STACKS;
    double lack = wanting ? seen.passed_over / (1.0 + seen.stacks) : 0;
    double odds = budget_stack_odds(&budget, worth_of(self, sample) * (1 + lack * lack));
    bool large = sample->site.humongous_log2 || sample->size_bytes >= (float)self->interval_bytes;
    if (large && odds > 1 && budget_take_sure_stack(&budget))
        odds = 1;
    bool taken = random_uniform(&self->random) * odds < 1;
    seen.stacks += taken;
    seen.passed_over = taken ? 0 : seen.passed_over + (seen.passed_over < UINT8_MAX);
    if (wanting)
        atomic_store_explicit(slot, seen, memory_order_relaxed);
    return taken ? odds : 0;
}

/* Returns the time that it took. */
static uint64_t consider_stack(JNIEnv *jni, struct sampled_thread *self, struct sample *sample)
{
    double odds = draw_stack(self, sample);
    if (odds == 0 || publisher_is_tight())
        return 0;
    uint64_t start_ns = clock_read_ns(CLOCK_MONOTONIC);
    uint32_t epoch = pauses_epoch();
    size_t depth;
    sample->site.stack = stacks_take(jni, &depth);
    sample->stack_odds = (float)odds;
    uint64_t took_ns = clock_read_ns(CLOCK_MONOTONIC) - start_ns;
    uint64_t most_ns = STACK_MAX_NS * (1 + depth / STACK_DEPTH_MAX);
    if (epoch == pauses_epoch())
        budget_spend(&budget, took_ns < most_ns ? took_ns : most_ns);
    return took_ns;
}

static void weigh(struct sampled_thread *self, jobject object, struct sample *sample)
{
    /* The JVM drew the next gap just before this callback. */
    unsigned now_in_force = interval_in_force;
    unsigned interval = self->interval_bytes ? self->interval_bytes : now_in_force;
    self->interval_bytes = now_in_force;
    struct buffer_state buffer;
    if (biased && java_thread_buffer(attribution_java_thread(), object, &buffer))
        sample->weight = (float)tlab_bias_weight(&self->bias, &buffer, pauses_total_us(),
                                                 sample->size_bytes, interval);
    else
        sample->weight = (float)budget_weight(sample->size_bytes, interval);
    self->unearned_bytes += sample->weight;
    self->unearned_samples++;
}

void sampler_on_allocation(JNIEnv *jni, jobject object, jclass class, jlong size_bytes)
{
    struct sampled_thread *self = &thread_state;
    bool accounting = self->unearned_samples + 1 >= EARN_EVERY;
    uint64_t start_ns = accounting ? clock_read_ns(CLOCK_MONOTONIC) : 0;
    if (!self->random)
        self->random = hash_mix((uintptr_t)self, clock_read_ns(CLOCK_REALTIME));
    struct sample sample = {.owner = attribution_owner(), .size_bytes = (float)size_bytes};
    self->owner_samples = owner_same(&self->owner, &sample.owner) ? self->owner_samples + 1 : 1;
    self->owner = sample.owner;
    weigh(self, object, &sample);
    if (sample.weight == 0)
        return;

    jvm_reserve(jni);
    sample.site.class_name = class_name_symbol(jni, class);
    bool humongous = region_bytes > 0 && size_bytes > region_bytes / 2;
    if (humongous) {
        sample.site.humongous_log2 = (uint8_t)(64 - __builtin_clzll((uint64_t)size_bytes));
        int64_t regions = (size_bytes + region_bytes - 1) / region_bytes;
        sample.regions_bytes = (float)(regions * region_bytes);
    }
    uint64_t stack_ns = consider_stack(jni, self, &sample);

    if (humongous)
        sample.reference = humongous_watch(regions_index_of(object));
    else if (follow)
        sample.reference = (*jni)->NewWeakGlobalRef(jni, object);
    /* Last, as this callback keeps the object alive through any collection that it meets. */
    sample.epoch = pauses_epoch();
    if (!inbox_put(&sample) && sample.reference) {
        if (humongous)
            humongous_release(sample.reference);
        else
            (*jni)->DeleteWeakGlobalRef(jni, sample.reference);
    }
    if (accounting) {
        budget_time_callback(&budget, clock_read_ns(CLOCK_MONOTONIC) - start_ns - stack_ns);
        earn(self);
    }
}

void sampler_adapt(void)
{
    budget_adapt(&budget);
    unsigned wanted = budget.interval_bytes;
    if (wanted != interval_in_force &&
        (*jvmti)->SetHeapSamplingInterval(jvmti, (jint)wanted) == JVMTI_ERROR_NONE)
        interval_in_force = wanted;
}

void sampler_learn(uint32_t class_name, bool survived)
{
    atomic_ushort *slot = &class_survival[class_name % CLASS_SLOTS];
    unsigned known = atomic_load_explicit(slot, memory_order_relaxed);
    known = (known * (SURVIVAL_MEMORY - 1) + (survived ? SURVIVAL_ONE : 0)) / SURVIVAL_MEMORY;
    atomic_store_explicit(slot, (unsigned short)known, memory_order_relaxed);
}
