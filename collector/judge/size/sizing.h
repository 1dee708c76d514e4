/* The memory and cores that a job needs as it is written, and what asking for those would save. */
#ifndef EDENSCOPE_COLLECTOR_JUDGE_SIZE_SIZING_H
#define EDENSCOPE_COLLECTOR_JUDGE_SIZE_SIZING_H

#include "collector/judge/diagnose/diagnosis.h"
#include "collector/model/price.h"

/* Each overhead follows its heap. In local mode the driver's heap is the one that runs tasks. */
enum size_id {
    SIZE_HEAP,
    SIZE_OVERHEAD,
    SIZE_DRIVER_HEAP,
    SIZE_DRIVER_OVERHEAD,
    SIZE_PYTHON,
    SIZE_CORES,
    SIZE_COUNT,
};

/* What decides a size. */
enum size_basis {
    BASIS_LIVE,
    BASIS_POOL,
    BASIS_YOUNG,
    BASIS_DIRECT,
    BASIS_FLAG,
    BASIS_USED,
    BASIS_LEAST,
    BASIS_OUTSIDE,
    BASIS_OUTSIDE_AND_PYTHON,
    BASIS_PYTHON,
    BASIS_TASKS,
};

/* In bytes, or in cores. It holds no pointer, so it outlives its model. */
struct size {
    double now;    /* 0 where the job has no such size */
    double fit;    /* what must fit */
    double wanted; /* that with headroom */
    double safe;   /* the least that runs have shown to be safe; above `now` only near the limit */
    double lean; /* of a heap: `safe`, were Spark's buffers to spill. Only a rerun tells the cost */
    enum size_basis basis;
    double hours; /* of the JVMs that have it */
    bool by_code; /* the job's code sets it, so no setting changes it */
};

struct sizing {
    struct size sizes[SIZE_COUNT];
    bool whole; /* the newest run ended well and was recorded in full; else nothing shrinks */
};

struct sizing sizing_of(const struct model *model, const struct diagnosis *diagnosis);

/* Makes it hold for an earlier run of the job as well. */
void sizing_include(struct sizing *sizing, const struct sizing *earlier);

/* The sizes to ask for. Those that are not worth changing stay as they are. */
struct advice {
    double sizes[SIZE_COUNT];
    struct settings settings; /* in the order of the sizes; none if nothing changes */
    struct figures saving;    /* memory_gb_hours and core_hours; negative for more */
};

/* No size shrinks below `least_part` of what it is. The texts live in `arena`. */
struct advice sizing_advise(const struct sizing *sizing, double least_part, struct arena *arena);

/* A sentence on those of its sizes that have to be changed in the job's code; or NULL. */
const char *sizing_in_code(const struct sizing *sizing, const struct advice *advice,
                           struct arena *arena);

/* NAN without a price for memory. */
double sizing_money(const struct advice *advice, struct price price);

/* Of all JVMs, the driver's too, for the run that it was made from. */
double sizing_gb_hours(const struct sizing *sizing);

/* `spark.executor.memory`; `heap`; `live objects`. */
const char *size_key(enum size_id id);
const char *size_label(enum size_id id);
const char *size_basis_name(enum size_basis basis);

#endif
