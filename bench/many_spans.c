/* Times a timeline of that many zones, nested four deep on four threads. Usage: many_spans COUNT
   It prints the seconds of CPU time that making it took, and then those of the slowest of many windows. */
#include <stdio.h>
#include <time.h>

#include "base/hash.h"
#include "view/timeline/timeline.h"

enum { THREADS = 4, DEPTH = 4, CHILDREN = 10, CELLS = 960, WINDOWS = 100 };

/* As a recorder writes them: each when it ends. */
static void add_thread(lc_profile *profile, size_t count) {
    lc_context context = {.thread = lc_profile_add_thread(profile, (lc_thread){0})};
    context.zones = lc_profile_zone_named(profile, lc_profile_intern(profile, "zone"));
    lc_context_id id = lc_profile_add_context(profile, context);
    int64_t starts[DEPTH] = {0}, now = 0;
    for (size_t leaf = 1, end = profile->samples.spans.count + count; profile->samples.spans.count < end; leaf++) {
        now += 50 + (int64_t)(lc_hash_word(leaf) % 1000);
        for (size_t level = 0, rest = leaf; level < DEPTH; level++, rest /= CHILDREN) {
            LC_PUSH(profile->samples.spans, (lc_span){starts[level], now - starts[level], .context = id});
            starts[level] = now;
            if (rest % CHILDREN) break;
        }
    }
}

static double seconds_since(clock_t start) {
    return (double)(clock() - start) / CLOCKS_PER_SEC;
}

int main(int argc, char **argv) {
    lc_profile *profile = lc_profile_new();
    for (int i = 0; i < THREADS; i++) add_thread(profile, argc > 1 ? strtoul(argv[1], NULL, 10) / THREADS : 0);
    lc_span_filter filter = lc_every_span(profile);
    clock_t start = clock();
    lc_timeline timeline = lc_timeline_for(&filter);
    double making = seconds_since(start), slowest = 0, width = (double)timeline.whole.to;
    lc_pieces pieces = {0};
    for (int i = 0; i < WINDOWS; i++) {
        start = clock();
        lc_window window = lc_timeline_window(&timeline, (double)timeline.whole.to * i / WINDOWS, width);
        for (size_t row = 0; row < timeline.rows.count; row++)
            lc_row_cut(&timeline.rows.items[row], window, CELLS, &pieces);
        double taken = seconds_since(start);
        slowest = LC_MAX(slowest, taken);
        width *= 0.85;
    }
    printf("%f %f\n", making, slowest);
    LC_ARRAY_FREE(pieces);
    lc_timeline_free(&timeline);
    lc_profile_free(profile);
}
