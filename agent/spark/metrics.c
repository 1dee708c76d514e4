#include "agent/spark/metrics.h"

#include "agent/base/notes.h"
#include "agent/java/members.h"

enum part { WHOLE, INPUT, OUTPUT, SHUFFLE_READ, SHUFFLE_WRITE, PARTS };

static struct member parts[PARTS] = {
    [WHOLE] = {.name = "metrics"},
    [INPUT] = {.name = "inputMetrics"},
    [OUTPUT] = {.name = "outputMetrics"},
    [SHUFFLE_READ] = {.name = "shuffleReadMetrics"},
    [SHUFFLE_WRITE] = {.name = "shuffleWriteMetrics"},
};

#define METRIC(id, part, method)                                                                   \
    [EDS__SPARK_METRIC__SPARK_##id] = {part, {.name = (method), .signature = "()J"}}

static struct {
    enum part part;
    struct member getter;
} metrics[SPARK_METRICS] = {
    METRIC(RUN_MS, WHOLE, "executorRunTime"),
    METRIC(CPU_NS, WHOLE, "executorCpuTime"),
    METRIC(GC_MS, WHOLE, "jvmGCTime"),
    METRIC(DESERIALIZE_MS, WHOLE, "executorDeserializeTime"),
    METRIC(INPUT_BYTES, INPUT, "bytesRead"),
    METRIC(INPUT_RECORDS, INPUT, "recordsRead"),
    METRIC(OUTPUT_BYTES, OUTPUT, "bytesWritten"),
    METRIC(OUTPUT_RECORDS, OUTPUT, "recordsWritten"),
    METRIC(SHUFFLE_READ_BYTES, SHUFFLE_READ, "totalBytesRead"),
    METRIC(SHUFFLE_READ_RECORDS, SHUFFLE_READ, "recordsRead"),
    METRIC(FETCH_WAIT_MS, SHUFFLE_READ, "fetchWaitTime"),
    METRIC(SHUFFLE_WRITE_BYTES, SHUFFLE_WRITE, "bytesWritten"),
    METRIC(SHUFFLE_WRITE_RECORDS, SHUFFLE_WRITE, "recordsWritten"),
    METRIC(SHUFFLE_WRITE_NS, SHUFFLE_WRITE, "writeTime"),
    METRIC(MEMORY_SPILL_BYTES, WHOLE, "memoryBytesSpilled"),
    METRIC(DISK_SPILL_BYTES, WHOLE, "diskBytesSpilled"),
    METRIC(PEAK_EXECUTION_BYTES, WHOLE, "peakExecutionMemory"),
};

void metrics_read(JNIEnv *jni, jobject task, struct task_facts *facts)
{
    jobject objects[PARTS] = {member_object(jni, task, &parts[WHOLE])};
    if (!objects[WHOLE])
        return;
    for (int i = WHOLE + 1; i < PARTS; i++)
        objects[i] = member_object(jni, objects[WHOLE], &parts[i]);
    for (size_t i = 0; i < SPARK_METRICS; i++) {
        int64_t value = member_number(jni, objects[metrics[i].part], &metrics[i].getter);
        if (value < 0) {
            notes_add("cannot read %s from this Spark, so some task metrics are missing",
                      metrics[i].getter.name);
            return;
        }
        facts->metrics[facts->metric_count++] = (uint64_t)value;
    }
}
