#include "collector/model/profile.h"

#include <math.h>

#include "collector/model/metric.h"

/* Nearer than this to 0 or 1, a share's variance tells nothing of the number of samples. */
static const double EDGE = 1e-9;

struct estimate site_share(const struct site *site, const struct profile *profile)
{
    double total = profile->total.bytes;
    double share = figure_ratio(site->tally.bytes, total);
    double variance = site->bytes_variance / (total * total);
    double effective = profile->total.samples;
    if (variance > 0 && share > EDGE && share < 1 - EDGE)
        effective = share * (1 - share) / variance;
    else if (variance > 0)
        effective = fmin(effective, 2 / sqrt(variance)); /* reaches two standard deviations */
    return estimate_share(share, effective, round(site->tally.samples));
}
