/* Follows the task that a thread runs. */

#include <string.h>

#include "agent/base/text.h"
#include "agent/jvm/jvm.h"
#include "agent/jvm/members.h"
#include "agent/measure/attribution.h"
#include "agent/measure/out_of_memory.h"
#include "agent/spark/application.h"
#include "agent/spark/events.h"
#include "agent/spark/failures.h"
#include "agent/spark/metrics.h"
#include "agent/spark/python.h"
#include "agent/spark/stages.h"

enum { CAUSES_MAX = 8 };

static _Thread_local struct {
    jweak runner; /* weak, so that a task that never reports its end holds no memory */
    bool undescribed;
    Eds__WorkerFate fate;
    struct owner task;    /* this thread's latest */
    uint64_t stage_tasks; /* how many of that task's stage this thread has begun */
} self;

static struct member context_task_id = {.name = "taskAttemptId", .signature = "()J"};

void spark_on_thread_end(JNIEnv *jni)
{
    if (self.runner) {
        (*jni)->DeleteWeakGlobalRef(jni, self.runner);
        python_end(self.task.app_number, self.task.id, self.fate);
    }
    self.runner = NULL;
    self.undescribed = false;
    self.fate = EDS__WORKER_FATE__WORKER_FINE;
}

void spark_on_task_begin(JNIEnv *jni, const struct spark_task *task)
{
    spark_on_thread_end(jni);
    struct task_facts facts = {.owner = {.id = task->id,
                                         .stage_id = task->stage_id,
                                         .stage_attempt = task->stage_attempt,
                                         .app_number = application_number(),
                                         .kind = OWNER_TASK},
                               .partition = task->partition,
                               .attempt = task->attempt,
                               .status = EDS__TASK_STATUS__TASK_RUNNING};
    self.runner = (*jni)->NewWeakGlobalRef(jni, task->runner);
    jvm_failed(jni);
    struct owner stage = owner_stage(facts.owner);
    struct owner previous = owner_stage(self.task);
    if (self.stage_tasks == 0 || !owner_same(&stage, &previous)) {
        self.stage_tasks = 0;
        application_announce(jni);
        self.undescribed = facts.describes_stage = stages_claim(&facts.owner);
    }
    self.stage_tasks++;
    self.task = facts.owner;
    attribution_begin_task(&facts);
}

void spark_on_task_context(JNIEnv *jni, jobject context)
{
    if (!self.runner)
        attribution_help_task((uint64_t)member_number(jni, context, &context_task_id));
}

static struct object runner(JNIEnv *jni)
{
    return object_of(jni, (*jni)->NewLocalRef(jni, self.runner));
}

void spark_on_task_rdd(JNIEnv *jni, jobject rdd)
{
    if (!self.undescribed)
        return;
    self.undescribed = false;
    jvm_reserve(jni);
    stages_describe(&self.task, object_get(runner(jni), "task"),
                    object_get(runner(jni), "taskDescription.properties"), rdd);
}

void spark_on_task_code(JNIEnv *jni, jobject code)
{
    if (!attribution_describes_stage())
        return;
    struct owner task = attribution_owner();
    stages_add_code(jni, &task, code);
}

void spark_on_task_python(JNIEnv *jni, jobject writer)
{
    jvm_reserve(jni);
    struct object object = object_of(jni, writer);
    int64_t id = member_number(jni, object_get(object, "context").reference, &context_task_id);
    if (id >= 0)
        python_begin(object, application_number(), (uint64_t)id);
}

static void judge_python(struct object error)
{
    int64_t result = object_judge(error, "detailMessage", failures_result);
    if (self.fate != EDS__WORKER_FATE__WORKER_FINE)
        return;
    if (result == EDS__RESULT__RESULT_PYTHON_DIED)
        self.fate = EDS__WORKER_FATE__WORKER_DIED;
    if (result == EDS__RESULT__RESULT_PYTHON_MEMORY) {
        self.fate = EDS__WORKER_FATE__WORKER_MEMORY_ERROR;
        out_of_memory_report("MemoryError", "", 0);
    }
}

/* Fields are read, as getters could run the job's code, or allocate with the heap exhausted. */
void spark_on_task_failure(JNIEnv *jni, jobject error)
{
    static struct member cause_field = {.name = "cause"};
    static struct member message_field = {.name = "detailMessage"};
    struct task_facts *facts = attribution_open_task();
    if (!facts || *facts->error_class)
        return;
    jvm_reserve(jni);
    for (int i = 0; error && i < CAUSES_MAX; i++) {
        char class_name[NAME_BYTES];
        jvm_class_name_of(jni, error, class_name);
        text_copy(facts->error_class, sizeof facts->error_class, class_name);
        if (strstr(class_name, "OutOf") && text_ends(class_name, "MemoryError")) {
            char message[128];
            jvm_string(jni, member_object(jni, error, &message_field), message, sizeof message);
            out_of_memory_report_thrown(jni, error, class_name, message);
            return;
        }
        judge_python(object_of(jni, error));
        jobject cause = member_object(jni, error, &cause_field);
        error = (*jni)->IsSameObject(jni, cause, error) ? NULL : cause;
    }
}

void spark_on_task_end(JNIEnv *jni, Eds__TaskStatus status)
{
    static struct member task_field = {.name = "task", .trusted = true};
    static struct member metrics_field = {.name = "metrics"};
    struct task_facts *facts = self.runner ? attribution_open_task() : NULL;
    if (!facts)
        return;
    spark_on_task_rdd(jni, NULL);
    jvm_reserve(jni);
    jobject task = member_object(jni, (*jni)->NewLocalRef(jni, self.runner), &task_field);
    jobject metrics = member_object(jni, task, &metrics_field);
    metrics_read(jni, metrics, facts);
    /* A thread's 1st, 2nd, 4th... task of a stage, as a task may carry thousands of accumulators.
     */
    if ((self.stage_tasks & (self.stage_tasks - 1)) == 0)
        stages_add_accumulators(&self.task, object_of(jni, metrics));
    if (facts->describes_stage)
        stages_release(&self.task, true);
    attribution_end_task(status);
    spark_on_thread_end(jni);
}
