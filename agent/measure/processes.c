#include "agent/measure/processes.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/base/clock.h"
#include "agent/base/fields.h"
#include "agent/base/text.h"
#include "agent/measure/attribution.h"

/* It is tasks that start processes, so a JVM without any looks for new ones less often. */
enum { DESCENDANTS_MAX = 512, SEARCH_EVERY_US = 900000, TASKLESS_SEARCH_EVERY_US = 5000000 };

/* Fields of /proc/PID/stat, numbered as in proc(5). */
enum { STAT_PARENT = 4, STAT_FLAGS = 9, STAT_USER_TICKS = 14, STAT_SYSTEM_TICKS = 15, STAT_FIELDS };

/* The kernel's PF_FORKNOEXEC. */
enum { HAS_NOT_EXECUTED = 0x40 };

struct counted {
    pid_t id;
    int64_t value; /* as last read */
};

static struct counted descendants[DESCENDANTS_MAX];
static size_t descendant_count;
static pid_t *examined; /* ascending */
static size_t examined_count;

static bool read_stat(pid_t process, int64_t fields[STAT_FIELDS])
{
    char path[32];
    char text[512];
    snprintf(path, sizeof path, "/proc/%d/stat", process);
    char *at = text_read_file(path, text, sizeof text) ? strrchr(text, ')') : NULL;
    if (!at || strlen(at) < 4)
        return false;
    at += strlen(") S");
    for (int i = STAT_PARENT; i < STAT_FIELDS; i++)
        fields[i] = strtoll(at, &at, 10);
    return true;
}

static int64_t read_second_number(const char *path)
{
    char text[128];
    return text_read_file(path, text, sizeof text) ? text_number_after(text, " ") : UNMEASURED;
}

static int64_t resident_bytes(pid_t process)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/statm", process);
    int64_t pages = read_second_number(path);
    return pages < 0 ? UNMEASURED : pages * sysconf(_SC_PAGESIZE);
}

static const struct counted *find(const struct counted *list, size_t count, int64_t id)
{
    for (size_t i = 0; i < count; i++)
        if (list[i].id == id)
            return &list[i];
    return NULL;
}

static void examine(pid_t process)
{
    int64_t fields[STAT_FIELDS];
    if (descendant_count < DESCENDANTS_MAX && read_stat(process, fields) &&
        (fields[STAT_PARENT] == getpid() ||
         find(descendants, descendant_count, fields[STAT_PARENT])))
        descendants[descendant_count++] = (struct counted){.id = process};
}

/* /proc lists processes in order, so only those that are new since the last search are opened. */
static void search_descendants(void)
{
    DIR *folder = opendir("/proc");
    if (!folder)
        return;
    pid_t *listed = NULL;
    size_t count = 0;
    size_t known = 0;
    for (const struct dirent *entry = readdir(folder); entry; entry = readdir(folder)) {
        pid_t process = (pid_t)text_number_after(entry->d_name, "");
        if (process <= 0)
            continue;
        pid_t *grown = count % 256 ? listed : realloc(listed, (count + 256) * sizeof *listed);
        if (!grown)
            break;
        listed = grown;
        listed[count++] = process;
        while (known < examined_count && examined[known] < process)
            known++;
        if (known == examined_count || examined[known] != process)
            examine(process);
    }
    closedir(folder);
    free(examined);
    examined = listed;
    examined_count = count;
}

static void describe_descendants(bool runs_tasks, Eds__Pulse *snapshot)
{
    static uint64_t searched_us;
    static int64_t ticks;
    siginfo_t unused;
    uint64_t rest_us = runs_tasks ? SEARCH_EVERY_US : TASKLESS_SEARCH_EVERY_US;
    if ((!searched_us || clock_us() >= searched_us + rest_us) &&
        waitid(P_ALL, 0, &unused, WEXITED | WNOHANG | WNOWAIT) == 0) {
        search_descendants();
        searched_us = clock_us();
    }
    int64_t bytes = 0;
    size_t alive = 0;
    for (size_t i = 0; i < descendant_count; i++) {
        int64_t fields[STAT_FIELDS];
        if (!read_stat(descendants[i].id, fields))
            continue;
        /* Until it executes its program, a child shares the JVM's memory. */
        bool is_copy = fields[STAT_PARENT] == getpid() && (fields[STAT_FLAGS] & HAS_NOT_EXECUTED);
        int64_t resident = is_copy ? 0 : resident_bytes(descendants[i].id);
        if (resident < 0)
            continue;
        int64_t used = fields[STAT_USER_TICKS] + fields[STAT_SYSTEM_TICKS];
        ticks += used > descendants[i].value ? used - descendants[i].value : 0;
        bytes += resident;
        descendants[alive++] = (struct counted){descendants[i].id, used};
    }
    descendant_count = alive;
    FIELD_SET_MEASURED(snapshot, children_resident_bytes, bytes);
    FIELD_SET_MEASURED(snapshot, children_cpu_us, ticks * 1000000 / sysconf(_SC_CLK_TCK));
}

static void describe_runqueue(const pid_t *threads, size_t count, Eds__Pulse *snapshot)
{
    static struct counted previous[TASK_THREADS_MAX];
    static size_t previous_count;
    static int64_t waited_ns;
    struct counted now[TASK_THREADS_MAX];
    size_t read = 0;
    for (size_t i = 0; i < count; i++) {
        char path[64];
        snprintf(path, sizeof path, "/proc/self/task/%d/schedstat", threads[i]);
        now[read] = (struct counted){threads[i], read_second_number(path)};
        if (now[read].value < 0)
            continue;
        const struct counted *before = find(previous, previous_count, threads[i]);
        waited_ns += now[read++].value - (before ? before->value : 0);
    }
    memcpy(previous, now, read * sizeof *now);
    previous_count = read;
    if (waited_ns > 0)
        FIELD_SET_MEASURED(snapshot, task_runqueue_us, waited_ns / NS_PER_US);
}

void processes_describe(const pid_t *task_threads, size_t count, Eds__Pulse *snapshot)
{
    FIELD_SET(snapshot, process_cpu_us, clock_read_ns(CLOCK_PROCESS_CPUTIME_ID) / NS_PER_US);
    FIELD_SET_MEASURED(snapshot, resident_bytes, resident_bytes(getpid()));
    describe_descendants(count > 0, snapshot);
    describe_runqueue(task_threads, count, snapshot);
}
