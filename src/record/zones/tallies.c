#include "record/zones/tallies.h"

enum { MOST_SLICES_AT_ONCE = 64 };

lc_tallies lc_tallies_for(lc_profile *profile, lc_samples *samples) {
    lc_tallies tallies = {.profile = profile, .samples = samples};
    lc_profile_add_metric(profile, "zone", "ns", &tallies.metric);
    profile->metrics.items[tallies.metric].flags |= LC_METRIC_EXACT;
    return tallies;
}

void lc_tallies_free(lc_tallies *tallies) {
    LC_ARRAY_FREE(tallies->by_context);
    LC_ARRAY_FREE(tallies->listed);
}

static void write_tally(lc_tallies *tallies, lc_context_id context) {
    lc_tally *sum = &tallies->by_context.items[context];
    lc_sample row = {sum->since, tallies->profile->contexts.items[context].zones, context, sum->count, 0};
    if (!sum->time) return;
    lc_samples_add(tallies->samples, row, &(lc_weight){tallies->metric, (double)sum->time}, 1);
    sum->time = sum->count = 0;
}

void lc_tally_time_in_slices(lc_tallies *tallies, lc_context_id context, int64_t from, int64_t to) {
    lc_tally *sum = &tallies->by_context.items[context];
    if (!sum->is_listed) LC_PUSH(tallies->listed, context);
    sum->is_listed = true;
    for (int64_t piece = LC_MAX(LC_TALLY_SLICE, (to - from) / MOST_SLICES_AT_ONCE); from < to; from += piece) {
        if (!sum->time || from < sum->since || from - sum->since >= LC_TALLY_SLICE) {
            write_tally(tallies, context);
            sum->since = from;
        }
        sum->time += LC_MIN(piece, to - from);
    }
}

void lc_tallies_settle(lc_tallies *tallies, int64_t time) {
    for (size_t i = tallies->listed.count; i-- > 0;) {
        lc_context_id context = tallies->listed.items[i];
        if (time - tallies->by_context.items[context].since < LC_TALLY_SLICE) continue;
        write_tally(tallies, context);
        tallies->by_context.items[context].is_listed = false;
        tallies->listed.items[i] = tallies->listed.items[--tallies->listed.count];
    }
}
