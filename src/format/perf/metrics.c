#include "format/perf/metrics.h"

#include "format/common/text.h"

#define NO_METRIC UINT32_MAX
#define OTHER_EVENTS "other-events"

typedef struct {
    bool sampled, has_periods;
    lc_string all_cores; /* the event that adds this one up with its like on other kinds of core */
    size_t core_kinds;   /* how many events this one adds up */
    lc_metric_id count, period;
} event;

void lc_perf_metrics_declare(lc_perf_metrics *events, lc_text name) {
    (void)lc_intern_bytes(&events->declared, name.text, name.length);
}

void lc_perf_metrics_add(lc_perf_metrics *events, lc_text name, lc_sample sample, uint64_t period) {
    if (!name.length) name = lc_text_of("samples");
    LC_PUSH(events->samples, (lc_perf_sample){sample, lc_intern_bytes(&events->names, name.text, name.length), period});
}

/* `cycles:u` for `cpu_core/cycles/u` or `cpu_atom/cycles:u/`, and 0 for an event that belongs to no kind of core. */
static lc_string name_on_all_cores(lc_strings *names, lc_text name) {
    if (!lc_take_prefix(&name, "cpu_") && !lc_take_prefix(&name, "armv") && !lc_take_prefix(&name, "apple_")) return 0;
    const char *first = memchr(name.text, '/', name.length), *last = memrchr(name.text, '/', name.length);
    if (first == last) return 0;
    lc_text term = lc_text_after(lc_text_before(name, last), first), modifiers = lc_text_after(name, last);
    (void)lc_take_prefix(&modifiers, ":");
    char *joined = lc_format("%.*s%s%.*s", (int)term.length, term.text, modifiers.length ? ":" : "",
                             (int)modifiers.length, modifiers.text);
    lc_string id = lc_intern(names, joined);
    free(joined);
    return id;
}

/* By name. The caller frees them. */
static event *describe_events(lc_perf_metrics *from) {
    size_t sampled = lc_strings_count(&from->names);
    event *events = lc_alloc(2 * sampled + 1, sizeof *events);
    for (size_t id = 0; id <= 2 * sampled; id++) events[id].count = events[id].period = NO_METRIC;
    for (size_t i = 0; i < from->samples.count; i++) {
        event *of = &events[from->samples.items[i].event];
        of->sampled = true;
        /* A period that is always 1, as a tracepoint's is, says no more than the count. */
        of->has_periods |= from->samples.items[i].period > 1;
    }
    for (lc_string id = 1; id < sampled; id++) {
        events[id].all_cores = name_on_all_cores(&from->names, lc_strings_get(&from->names, id));
        events[events[id].all_cores].core_kinds++;
    }
    for (lc_string id = 1; id < sampled; id++) {
        event *sum = &events[events[id].all_cores];
        if (sum->core_kinds < 2 || sum->sampled) events[id].all_cores = 0;
        if (events[id].all_cores) sum->has_periods |= events[id].has_periods;
    }
    return events;
}

/* `perf report` opens on the event that was asked for first. Only the header tells which that was, since a frequent
   event such as a page fault is sampled first. Without it, an event that stands for time is the best answer. */
static lc_string default_event(const lc_perf_metrics *from, const event *events) {
    for (lc_string id = 1; id < lc_strings_count(&from->declared); id++) {
        lc_text name = lc_strings_get(&from->declared, id);
        lc_string found = lc_strings_find(&from->names, name.text, name.length);
        if (events[found].sampled) return found;
    }
    for (lc_string id = 1; events[id].sampled; id++) {
        const char *name = lc_strings_get(&from->names, id).text;
        if (strstr(name, "-clock") || (strstr(name, "cycles") && !strstr(name, "stall"))) return id;
    }
    return 1;
}

/* The last metric is kept for the events that find no room. */
static void add_metrics(lc_profile *profile, const char *name, event *of) {
    if (of->count != NO_METRIC || profile->metrics.count + of->has_periods + 1 >= LC_MAX_METRICS) return;
    if (of->has_periods) {
        char *weighted = lc_format("%s-period", name);
        lc_profile_add_metric(profile, weighted, strstr(name, "-clock") ? "ns" : "count", &of->period);
        free(weighted);
    }
    lc_profile_add_metric(profile, name, "samples", &of->count);
}

static void add_event(lc_profile *profile, const lc_strings *names, event *events, lc_string id) {
    lc_string sum = events[id].all_cores;
    if (sum) add_metrics(profile, lc_strings_get(names, sum).text, &events[sum]);
    add_metrics(profile, lc_strings_get(names, id).text, &events[id]);
}

static size_t weigh(const event *of, uint64_t period, lc_weight *weights) {
    size_t count = 0;
    if (of->count != NO_METRIC) weights[count++] = (lc_weight){of->count, 1};
    if (of->period != NO_METRIC && period) weights[count++] = (lc_weight){of->period, (double)period};
    return count;
}

static void add_samples(lc_profile *profile, lc_perf_metrics *from) {
    event *events = describe_events(from);
    add_event(profile, &from->names, events, default_event(from, events));
    size_t without_room = 0;
    for (lc_string id = 1; events[id].sampled; id++) add_event(profile, &from->names, events, id);
    for (lc_string id = 1; events[id].sampled; id++)
        if (events[id].count == NO_METRIC)
            without_room += lc_profile_add_metric(profile, OTHER_EVENTS, "samples", &events[id].count);
    if (without_room)
        lc_profile_add_note(profile,
                            "A profile holds %d metrics, so %zu events are counted together as " OTHER_EVENTS
                            ". To see one of them, use: perf script --per-event-dump",
                            LC_MAX_METRICS, without_room);
    for (size_t i = 0; i < from->samples.count; i++) {
        const lc_perf_sample *each = &from->samples.items[i];
        lc_weight weights[4];
        size_t count = weigh(&events[each->event], each->period, weights);
        count += weigh(&events[events[each->event].all_cores], each->period, weights + count);
        lc_samples_add(&profile->samples, each->sample, weights, count);
    }
    free(events);
}

void lc_perf_metrics_finish(lc_perf_metrics *events, lc_profile *profile) {
    if (events->samples.count) add_samples(profile, events);
    lc_strings_free(&events->names);
    lc_strings_free(&events->declared);
    LC_ARRAY_FREE(events->samples);
}
