#include "collector/compare/pairing.h"

#include "collector/base/memory.h"

#include <math.h>
#include <stdlib.h>

/* How alike changed code must be to be a partner, by what else speaks for it. */
static const double LIKENESS_ALONE = 0.85;
static const double LIKENESS_WITHOUT_RECORDS = 0.7;
static const double LIKENESS_WITH_SAME_RECORDS = 0.6;
static const double LIKENESS_IN_SAME_JOB = 0.5;
static const double SAME_RECORDS_LOG = 0.01;

/* The weights of a pair's cost. Each kind of evidence mostly decides ties of the one above. */
static const double CODE_WEIGHT = 1e4;
static const double READ_WEIGHT = 4;
static const double JOB_WEIGHT = 1;
static const double WRITTEN_WEIGHT = 1;
static const double ALLOCATED_WEIGHT = 0.1;
static const double CONTEXT_WEIGHT = 2;
static const double PLACE_WEIGHT = 0.05;
static const double ORDER_WEIGHT = 0.02;

enum { SWAP_PASSES = 8 };

struct candidate {
    const struct stage_traits *traits;
    double log_job;
    double log_read;
    double log_written;
    double log_allocated;
    double position; /* from 0 to 1 */
    size_t partner;
    size_t job_link; /* equal in two jobs that have stages which are partners */
};

struct candidates {
    struct candidate *items;
    size_t count;
};

/* INFINITY for two that cannot be partners. */
typedef double cost_function(const struct candidate *a, const struct candidate *b);

static struct candidates candidates_of(const struct stage_traits *traits, size_t count)
{
    struct candidates list = {memory_new(count, sizeof *list.items), count};
    for (size_t i = 0; i < count; i++) {
        list.items[i] = (struct candidate){
            .traits = &traits[i],
            .log_job = log1p(traits[i].job_records),
            .log_read = log1p(traits[i].records_read),
            .log_written = log1p(traits[i].records_written),
            .log_allocated = log1p(traits[i].allocated_bytes),
            .position = (double)(i + 1) / (double)count,
            .partner = NO_PARTNER,
            .job_link = NO_PARTNER,
        };
    }
    return list;
}

static double squared_gap(double a, double b)
{
    return isnan(a - b) ? 0 : (a - b) * (a - b);
}

/* With squares of logarithms, the cheapest pairing stays the cheapest when the input grows. */
static double tie_cost(const struct candidate *a, const struct candidate *b)
{
    return READ_WEIGHT * squared_gap(a->log_read, b->log_read) +
           JOB_WEIGHT * squared_gap(a->log_job, b->log_job) +
           WRITTEN_WEIGHT * squared_gap(a->log_written, b->log_written) +
           ALLOCATED_WEIGHT * squared_gap(a->log_allocated, b->log_allocated) +
           CONTEXT_WEIGHT * (a->traits->context != b->traits->context) +
           PLACE_WEIGHT * (a->traits->ordinal != b->traits->ordinal) +
           ORDER_WEIGHT * squared_gap(a->position, b->position);
}

static double same_code_cost(const struct candidate *a, const struct candidate *b)
{
    return a->traits->fingerprint.shape == b->traits->fingerprint.shape ? tie_cost(a, b) : INFINITY;
}

static double cost_if_alike(const struct candidate *a, const struct candidate *b, double least)
{
    double likeness = fingerprint_likeness(&a->traits->fingerprint, &b->traits->fingerprint);
    return likeness < least ? INFINITY : CODE_WEIGHT * (1 - likeness) + tie_cost(a, b);
}

static double similar_code_cost(const struct candidate *a, const struct candidate *b)
{
    if (fabs(a->log_read - b->log_read) > SAME_RECORDS_LOG)
        return cost_if_alike(a, b, LIKENESS_ALONE);
    if (a->log_read > 0)
        return cost_if_alike(a, b, LIKENESS_WITH_SAME_RECORDS);
    return cost_if_alike(
        a, b,
        fingerprint_shares_user_code(&a->traits->fingerprint, &b->traits->fingerprint)
            ? LIKENESS_WITHOUT_RECORDS
            : LIKENESS_ALONE);
}

static double same_job_cost(const struct candidate *a, const struct candidate *b)
{
    return a->job_link != NO_PARTNER && a->job_link == b->job_link
               ? cost_if_alike(a, b, LIKENESS_IN_SAME_JOB)
               : INFINITY;
}

static size_t cheapest_free(const struct candidate *of, struct candidates among,
                            cost_function *cost)
{
    size_t best = NO_PARTNER;
    double best_cost = INFINITY;
    for (size_t i = 0; i < among.count; i++) {
        double found = among.items[i].partner == NO_PARTNER ? cost(of, &among.items[i]) : INFINITY;
        if (found < best_cost) {
            best = i;
            best_cost = found;
        }
    }
    return best;
}

static void join(struct candidates from, size_t i, struct candidates to, size_t j)
{
    from.items[i].partner = j;
    to.items[j].partner = i;
}

/* Joins the cheapest pairs first, with no table of all pairs: following each one's favourite
 * leads to ever cheaper pairs, and so to two that choose each other. */
static void join_favourites(struct candidates from, struct candidates to, cost_function *cost)
{
    for (size_t start = 0; start < from.count; start++) {
        size_t i = start;
        while (from.items[start].partner == NO_PARTNER) {
            size_t j = cheapest_free(&from.items[i], to, cost);
            if (j == NO_PARTNER)
                break;
            size_t rival = cheapest_free(&to.items[j], from, cost);
            if (cost(&from.items[rival], &to.items[j]) < cost(&from.items[i], &to.items[j])) {
                i = rival;
            } else {
                join(from, i, to, j);
                i = start;
            }
        }
    }
}

/* Cheapest first can be wrong: of stages that read 1 and 2 million records, then 2 and 4, it
 * joins the two of 2 million. */
static bool swap_partners(struct candidates from, struct candidates to)
{
    bool swapped = false;
    for (size_t i = 0; i < from.count; i++) {
        for (size_t k = i + 1; k < from.count && from.items[i].partner != NO_PARTNER; k++) {
            const struct candidate *a = &from.items[i];
            const struct candidate *b = &from.items[k];
            if (b->partner == NO_PARTNER ||
                a->traits->fingerprint.shape != b->traits->fingerprint.shape)
                continue;
            size_t of_a = a->partner;
            size_t of_b = b->partner;
            if (tie_cost(a, &to.items[of_b]) + tie_cost(b, &to.items[of_a]) <
                tie_cost(a, &to.items[of_a]) + tie_cost(b, &to.items[of_b])) {
                join(from, i, to, of_b);
                join(from, k, to, of_a);
                swapped = true;
            }
        }
    }
    return swapped;
}

static void link_job(struct candidates list, uint64_t job, size_t link)
{
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].traits->job == job && list.items[i].job_link == NO_PARTNER)
            list.items[i].job_link = link;
}

static void link_jobs(struct candidates from, struct candidates to)
{
    for (size_t i = 0; i < from.count; i++) {
        if (from.items[i].partner != NO_PARTNER && from.items[i].job_link == NO_PARTNER) {
            link_job(from, from.items[i].traits->job, i);
            link_job(to, to.items[from.items[i].partner].traits->job, i);
        }
    }
}

size_t *pairing_find(const struct stage_traits *from, size_t from_count,
                     const struct stage_traits *to, size_t to_count)
{
    struct candidates left = candidates_of(from, from_count);
    struct candidates right = candidates_of(to, to_count);
    join_favourites(left, right, same_code_cost);
    for (int pass = 0; pass < SWAP_PASSES && swap_partners(left, right); pass++)
        continue;
    join_favourites(left, right, similar_code_cost);
    link_jobs(left, right);
    join_favourites(left, right, same_job_cost);

    size_t *partners = memory_new(from_count, sizeof *partners);
    for (size_t i = 0; i < from_count; i++)
        partners[i] = left.items[i].partner;
    free(left.items);
    free(right.items);
    return partners;
}
