#include "collector/launch/progress.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <uthash.h>

#include "collector/base/figure.h"
#include "collector/base/message.h"
#include "collector/store/record.h"

/* VT100. Setting the scrolling region moves the cursor, hence the saves around it. */
#define SAVE_CURSOR "\0337"
#define RESTORE_CURSOR "\0338"
#define MAKE_ROOM_BELOW "\033D\033[A"
#define SCROLL_ROWS_UP_TO "\033[1;%ur"
#define SCROLL_ALL_ROWS "\033[r"
#define CLEAR_ROW "\033[%u;1H\033[2K"
#define CLEAR_BELOW "\033[J"

enum { LEAST_ROWS = 3, KEY_BYTES = sizeof(uint64_t) + sizeof(uint32_t) };

/* What a task has added to the sums so far. */
struct running_task {
    uint8_t key[KEY_BYTES];
    uint64_t allocated_bytes, task_us, gc_suffered_us;
    UT_hash_handle hh;
};

static void count_task(struct progress *progress, const Eds__Task *task)
{
    uint8_t key[KEY_BYTES];
    memcpy(mempcpy(key, &task->id, sizeof task->id), &task->app_number, sizeof task->app_number);
    struct running_task *known;
    HASH_FIND(hh, progress->running, key, sizeof key, known);
    if (!known) {
        known = memory_new(1, sizeof *known);
        memcpy(known->key, key, sizeof key);
        HASH_ADD(hh, progress->running, key, sizeof key, known);
    }
    progress->allocated_bytes += task->allocated_bytes - known->allocated_bytes;
    progress->task_us += task->duration_us - known->task_us;
    progress->gc_suffered_us += task->gc_suffered_us - known->gc_suffered_us;
    known->allocated_bytes = task->allocated_bytes;
    known->task_us = task->duration_us;
    known->gc_suffered_us = task->gc_suffered_us;
    if (task->status != EDS__TASK_STATUS__TASK_RUNNING) {
        progress->tasks_done++;
        HASH_DEL(progress->running, known);
        free(known);
    }
}

/* JVM options are not recorded whole, nor odd values at all. */
static void check_setting(struct progress *progress, const Eds__Setting *setting)
{
    const char *expected = properties_get(progress->expected, setting->key);
    if (expected && *setting->value && !strstr(setting->key, "JavaOptions") &&
        strcmp(expected, setting->value) != 0)
        message_warning("the job's code sets %s=%s, which wins over %s from --settings",
                        setting->key, setting->value, expected);
}

/* Only the driver's are checked, as resource profiles change an executor's. */
static void note_settings(struct progress *progress, const Eds__Application *application)
{
    bool is_driver = application->executor_id && strcmp(application->executor_id, "driver") == 0;
    for (size_t i = 0; i < application->n_settings; i++) {
        const Eds__Setting *setting = application->settings[i];
        if (!setting->key || !setting->value)
            continue;
        if (strcmp(setting->key, "spark.master") == 0) {
            bool local = strcmp(setting->value, "local") == 0 || strstr(setting->value, "local[");
            progress->saw_executor |= local;
            progress->saw_cluster |= !local;
        } else if (is_driver) {
            check_setting(progress, setting);
        }
    }
    if (is_driver && application->n_settings > 0)
        progress->expected = NULL;
}

void progress_observe(void *observer, const struct frame *frame)
{
    struct progress *progress = observer;
    if (progress->saw_executor && !progress->counts_tasks && !progress->expected)
        return;
    arena_reset(&progress->scratch);
    const Eds__Record *record = record_unpack(&progress->scratch, &eds__record__descriptor,
                                              frame->payload, frame->payload_bytes);
    if (!record)
        return;
    progress->saw_executor |= record->n_tasks > 0 || (record->jvm && record->jvm->executor_id);
    for (size_t i = 0; i < record->n_applications; i++)
        note_settings(progress, record->applications[i]);
    for (size_t i = 0; i < record->n_tasks; i++)
        count_task(progress, record->tasks[i]);
}

char *progress_describe(const struct progress *progress, unsigned elapsed_s, uint64_t jvm_count)
{
    char *figures =
        progress->task_us == 0
            ? memory_strdup("no task yet")
            : memory_printf(
                  "GC %s | %s allocated | tasks done: %s",
                  format_share((double)progress->gc_suffered_us / (double)progress->task_us).text,
                  format_bytes((double)progress->allocated_bytes).text,
                  format_count((double)progress->tasks_done).text);
    char *line = memory_printf("edenscope %u:%02u | %s | %" PRIu64 " JVM%s", elapsed_s / 60,
                               elapsed_s % 60, figures, jvm_count, jvm_count == 1 ? "" : "s");
    free(figures);
    return line;
}

bool progress_can_show(void)
{
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && kind && strcmp(kind, "dumb") != 0;
}

void progress_show(struct progress *progress, unsigned elapsed_s, uint64_t jvm_count)
{
    struct winsize size;
    if (!progress->counts_tasks || tcgetpgrp(STDERR_FILENO) != getpgrp() ||
        ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0 || size.ws_row < LEAST_ROWS ||
        size.ws_col == 0)
        return;
    const char *preparation =
        progress->terminal_rows == size.ws_row
            ? ""
            : SAVE_CURSOR SCROLL_ALL_ROWS RESTORE_CURSOR CLEAR_BELOW MAKE_ROOM_BELOW;
    progress->terminal_rows = size.ws_row;
    char *text = progress_describe(progress, elapsed_s, jvm_count);
    /* In one write, so that the job's output cannot come between its parts. */
    dprintf(STDERR_FILENO, "%s" SAVE_CURSOR SCROLL_ROWS_UP_TO CLEAR_ROW "%.*s" RESTORE_CURSOR,
            preparation, progress->terminal_rows - 1, progress->terminal_rows, size.ws_col - 1,
            text);
    free(text);
}

void progress_hide(struct progress *progress)
{
    if (progress->terminal_rows > 0)
        dprintf(STDERR_FILENO, SAVE_CURSOR SCROLL_ALL_ROWS CLEAR_ROW RESTORE_CURSOR,
                progress->terminal_rows);
    progress->terminal_rows = 0;
}

void progress_destroy(struct progress *progress)
{
    arena_destroy(&progress->scratch);
    struct running_task *task = progress->running;
    HASH_CLEAR(hh, progress->running);
    while (task) {
        struct running_task *next = task->hh.next;
        free(task);
        task = next;
    }
}
