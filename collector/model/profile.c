#include "collector/model/profile.h"

#include <math.h>

#include "collector/model/metric.h"

/* Nearer than this to 0 or 1, a share's variance tells nothing of the number of samples. */
static const double EDGE = 1e-9;

/* HotSpot's sampler is not quite random, and what the agent cannot correct does not average out.
 * This is its standard deviation, relative to a site's odds. */
static const double SAMPLER_ERROR = 0.025;

static struct estimate share_within(const struct site *site, const struct profile *profile,
                                    double bytes_variance)
{
    double total = profile->total.bytes;
    double share = figure_ratio(site->tally.bytes, total);
    double variance = bytes_variance / (total * total);
    variance += pow(SAMPLER_ERROR * share * (1 - share), 2);
    double effective = profile->total.samples;
    if (variance > 0 && share > EDGE && share < 1 - EDGE)
        effective = share * (1 - share) / variance;
    else if (variance > 0)
        effective = fmin(effective, 2 / sqrt(variance)); /* reaches two standard deviations */
    return estimate_share(share, effective, round(site->tally.samples));
}

struct estimate site_share(const struct site *site, const struct profile *profile)
{
    struct estimate share = share_within(site, profile, site->bytes_variance);
    share.low = share_within(site, profile, site->bytes_variance + site->unseen_variance).low;
    return share;
}
