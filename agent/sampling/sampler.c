#include "agent/sampling/sampler.h"

#include <math.h>

#include "agent/base/chance.h"
#include "agent/base/clock.h"
#include "agent/gc/pauses.h"
#include "agent/java/jvm.h"
#include "agent/output/publisher.h"
#include "agent/sampling/budget.h"
#include "agent/sampling/inbox.h"
#include "agent/sampling/stacks.h"
#include "agent/sampling/symbols.h"
#include "agent/tasks/threads.h"

/* Reading a thread's CPU clock is a system call, so it is done for few samples. */
enum { EARN_EVERY = 16 };

/* How much likelier a stack is for a task's first samples, a large object, and a sure survivor. */
enum { FIRST_SAMPLES = 8, FIRST_WORTH = 4, LARGE_WORTH = 4, SURVIVOR_WORTH = 8 };
enum { CLASS_SLOTS = 4096, SURVIVAL_ONE = 1 << 15, SURVIVAL_MEMORY = 32 };

static struct budget budget;
static atomic_uint interval_in_force;
static bool follow;
static int64_t humongous_from_bytes;
static atomic_ushort class_survival[CLASS_SLOTS];

static _Thread_local struct sampled_thread {
    unsigned interval_bytes; /* the one from which the JVM drew this thread's next gap */
    uint64_t random;
    struct owner owner;
    uint64_t owner_samples;
    uint64_t earned_cpu_ns, unearned_samples;
    double unearned_bytes;
} thread_state;

const char *sampler_claim(double budget_share)
{
    jint version = 0;
    (*jvmti)->GetVersionNumber(jvmti, &version);
    if ((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR < 11)
        return "allocation sampling needs JDK 11 or later";
    jvmtiCapabilities wanted = {.can_generate_sampled_object_alloc_events = 1};
    if ((*jvmti)->AddCapabilities(jvmti, &wanted) != JVMTI_ERROR_NONE)
        return "another profiler holds the JVM's one sampling slot";
    budget_init(&budget, budget_share);
    sampler_adapt();
    return NULL;
}

bool sampler_start(bool follow_objects, int64_t humongous_bytes)
{
    follow = follow_objects;
    humongous_from_bytes = humongous_bytes;
    sampler_on_thread_start();
    return jvm_enable(JVMTI_EVENT_SAMPLED_OBJECT_ALLOC);
}

void sampler_on_thread_start(void)
{
    thread_state.interval_bytes = interval_in_force;
}

static void earn(struct sampled_thread *self, uint64_t cpu_ns)
{
    budget_earn(&budget, cpu_ns - self->earned_cpu_ns, (uint64_t)self->unearned_bytes,
                self->unearned_samples);
    self->earned_cpu_ns = cpu_ns;
    self->unearned_bytes = 0;
    self->unearned_samples = 0;
}

static double worth_of(const struct sampled_thread *self, const struct sample *sample)
{
    double survival = class_survival[sample->origin.class_name % CLASS_SLOTS];
    double worth = 1 + (SURVIVOR_WORTH - 1) * sqrt(survival / SURVIVAL_ONE);
    if (sample->owner.kind == OWNER_TASK && self->owner_samples <= FIRST_SAMPLES)
        worth *= FIRST_WORTH;
    if (sample->origin.humongous_log2 || sample->size_bytes > sample->weight / 4)
        worth *= LARGE_WORTH;
    return worth;
}

static void consider_stack(JNIEnv *jni, struct sampled_thread *self, struct sample *sample)
{
    double odds = budget_stack_odds(&budget, worth_of(self, sample));
    if (chance_next(&self->random) * odds < 1 && !publisher_is_tight()) {
        uint64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        sample->origin.stack = stacks_take(jni);
        sample->stack_odds = (float)odds;
        uint64_t after_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
        budget_spend(&budget, after_ns - before_ns);
        earn(self, after_ns);
    } else if (self->unearned_samples >= EARN_EVERY) {
        earn(self, clock_read_ns(CLOCK_THREAD_CPUTIME_ID));
    }
}

static void weigh(struct sampled_thread *self, struct sample *sample)
{
    /* The JVM drew the next gap just before this callback. */
    unsigned now_in_force = interval_in_force;
    unsigned interval = self->interval_bytes ? self->interval_bytes : now_in_force;
    self->interval_bytes = now_in_force;
    sample->weight = (float)budget_weight(sample->size_bytes, interval);
    self->unearned_bytes += sample->weight;
    self->unearned_samples++;
}

void sampler_on_allocation(JNIEnv *jni, jobject object, jclass class, jlong size_bytes)
{
    struct sampled_thread *self = &thread_state;
    if (!self->random)
        self->random = chance_mix((uintptr_t)self, clock_read_ns(CLOCK_REALTIME));
    struct sample sample = {.owner = threads_owner(), .size_bytes = (float)size_bytes};
    self->owner_samples = owner_same(&self->owner, &sample.owner) ? self->owner_samples + 1 : 1;
    self->owner = sample.owner;
    weigh(self, &sample);

    char class_name[NAME_BYTES];
    jvm_class_name(class, class_name);
    sample.origin.class_name = symbols_name(class_name);
    if (humongous_from_bytes > 0 && size_bytes >= humongous_from_bytes)
        sample.origin.humongous_log2 = (uint8_t)(64 - __builtin_clzll((uint64_t)size_bytes));
    consider_stack(jni, self, &sample);

    /* A weak reference would keep G1 from reclaiming a humongous object early. */
    if (follow && !sample.origin.humongous_log2)
        sample.reference = (*jni)->NewWeakGlobalRef(jni, object);
    /* Last, as this callback keeps the object alive through any collection that it meets. */
    sample.epoch = pauses_epoch();
    if (!inbox_put(&sample) && sample.reference)
        (*jni)->DeleteWeakGlobalRef(jni, sample.reference);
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
