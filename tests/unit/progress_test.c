#include <stdlib.h>

#include "collector/launch/progress.h"
#include "proto/edenscope.pb-c.h"
#include "tests/unit/suite.h"

static void deliver(struct progress *progress, const Eds__Record *record)
{
    uint8_t payload[128];
    progress_observe(
        progress,
        &(struct frame){.payload = payload, .payload_bytes = eds__record__pack(record, payload)});
}

static void observe(struct progress *progress, uint64_t id, Eds__TaskStatus status, uint64_t amount)
{
    Eds__Task task = EDS__TASK__INIT;
    task.has_id = task.has_status = task.has_allocated_bytes = true;
    task.has_duration_us = task.has_gc_suffered_us = true;
    task.id = id;
    task.status = status;
    task.allocated_bytes = amount << 20;
    task.duration_us = 4 * amount;
    task.gc_suffered_us = amount;
    Eds__Record record = EDS__RECORD__INIT;
    record.n_tasks = 1;
    record.tasks = (Eds__Task *[]){&task};
    deliver(progress, &record);
}

static void announce(struct progress *progress, char *executor_id)
{
    Eds__Setting setting = EDS__SETTING__INIT;
    setting.key = "spark.default.parallelism";
    setting.value = "3";
    Eds__Application application = EDS__APPLICATION__INIT;
    application.executor_id = executor_id;
    application.n_settings = 1;
    application.settings = (Eds__Setting *[]){&setting};
    Eds__Record record = EDS__RECORD__INIT;
    record.n_applications = 1;
    record.applications = &(Eds__Application *){&application};
    deliver(progress, &record);
}

static void checks_the_drivers_settings_though_an_executor_reports_first(void)
{
    struct property given = {.key = "spark.default.parallelism", .value = "3"};
    struct progress progress = {.expected = &given};
    observe(&progress, 1, EDS__TASK_STATUS__TASK_RUNNING, 1);
    announce(&progress, "0");
    CU_ASSERT_PTR_NOT_NULL(progress.expected);
    announce(&progress, "driver");
    CU_ASSERT_PTR_NULL(progress.expected);
    progress_destroy(&progress);
}

static void counts_a_task_once_however_often_it_is_reported(void)
{
    struct progress progress = {.counts_tasks = true};
    observe(&progress, 1, EDS__TASK_STATUS__TASK_RUNNING, 100);
    observe(&progress, 2, EDS__TASK_STATUS__TASK_RUNNING, 50);
    observe(&progress, 1, EDS__TASK_STATUS__TASK_RUNNING, 200);
    observe(&progress, 1, EDS__TASK_STATUS__TASK_SUCCEEDED, 300);
    observe(&progress, 3, EDS__TASK_STATUS__TASK_FAILED, 10);
    char *line = progress_describe(&progress, 65, 3);
    CU_ASSERT_STRING_EQUAL(line,
                           "edenscope 1:05 | GC 25% | 360 MiB allocated | tasks done: 2 | 3 JVMs");
    free(line);
    progress_destroy(&progress);
}

SUITE(TEST(counts_a_task_once_however_often_it_is_reported),
      TEST(checks_the_drivers_settings_though_an_executor_reports_first));
