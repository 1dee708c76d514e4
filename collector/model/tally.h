/* Sums over allocation samples, and the estimates that follow from them. */
#ifndef EDENSCOPE_COLLECTOR_MODEL_TALLY_H
#define EDENSCOPE_COLLECTOR_MODEL_TALLY_H

#include <stdbool.h>

/* Tallies add up. In a model their bytes are scaled to the exact count. All is 0 without samples.
 * proto/edenscope.proto defines the fields. */
struct tally {
    double bytes;
    double objects;
    double humongous_bytes; /* part of `bytes`; never judged */
    double judged_bytes;
    double survived_bytes;
    double died_aged_bytes;
    double grew_old_bytes;
    double old_settled_bytes;
    double outlived_bytes;
    double bytes_squared; /* the variance that sampling gives `bytes` */
    double samples;
    double judged_samples;
    double caused_ms;
};

/* A share with its 95% interval. All three are NAN if nothing was measured. */
struct estimate {
    double value, low, high;
    double samples;
};

/* What became of the judged bytes, as shares; NAN if none was judged. The first four add up to 1.
 */
struct fates {
    double died_young;
    double survived_a_few; /* died in a later collection, without growing old */
    double grew_old;
    double still_young;   /* survived, and in a survivor space when last seen */
    double outlived_task; /* young or old: proved alive after their task ended */
    double unknown;       /* still young, or old and not examined by a marking or full GC since */
};

void tally_add(struct tally *sum, const struct tally *part);

/* Scales bytes and objects. Sample counts and GC caused stay. */
void tally_scale(struct tally *tally, double factor);

/* Objects far larger than the sampling interval are all seen, so their sum has no error to correct.
 */
bool tally_is_certain(const struct tally *tally);

/* The factors that bring sampled bytes to the exact count, which is NAN if there is none. */
struct scaling {
    double certain, other;
};
struct scaling tally_scaling(double exact_bytes, double certain_bytes, double other_bytes);

struct estimate tally_survival(const struct tally *tally);
struct fates tally_fates(const struct tally *tally);

/* Wilson's interval for a share seen in `effective_samples` of equal weight. */
struct estimate estimate_share(double share, double effective_samples, double samples);

#endif
