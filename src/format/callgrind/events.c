#include "format/callgrind/events.h"

#include "format/common/text.h"
#include "format/common/time_units.h"

typedef struct {
    lc_text name, formula, long_name;
} event_line;

/* How many of each counted event make up one event. */
typedef struct {
    double of[LC_MAX_METRICS];
} factors;

/* Leaves what follows the first such sign, or nothing. */
static lc_text take_until(lc_text *text, char separator) {
    const char *found = memchr(text->text, separator, text->length);
    lc_text before = found ? lc_text_before(*text, found) : *text;
    *text = lc_trim(lc_text_from(*text, before.length + (found != NULL)));
    return lc_trim(before);
}

static event_line parse_event_line(lc_text text) {
    lc_text formula = take_until(&text, ':'), name = take_until(&formula, '=');
    return (event_line){name, formula, text};
}

static const char *terminated(lc_profile *profile, lc_text text) {
    return lc_profile_text(profile, lc_import_text(profile, text));
}

static bool find_event(lc_profile *profile, lc_text name, lc_metric_id *id) {
    return lc_profile_find_metric(profile, terminated(profile, name), id);
}

/* False if the formula is malformed, or names an event that is not known yet. */
static bool derive(lc_profile *profile, event_line line, factors *events) {
    factors sum = {0};
    uint32_t flags = LC_METRIC_EXACT;
    for (lc_text rest = line.formula; rest.length;) {
        lc_text term = take_until(&rest, '+');
        uint64_t factor = 1;
        (void)lc_take_digits(&term, lc_take_prefix(&term, "0x") ? 16 : 10, &factor);
        term = lc_trim(term);
        (void)lc_take_prefix(&term, "*");
        lc_metric_id part;
        if (!find_event(profile, lc_trim(term), &part)) return false;
        flags &= profile->metrics.items[part].flags;
        for (size_t i = 0; i < LC_MAX_METRICS; i++) {
            sum.of[i] += (double)factor * events[part].of[i];
            if (sum.of[i] > (double)UINT64_MAX) return false;
        }
    }
    const char *name = terminated(profile, line.name);
    lc_metric_id id;
    if (!*name || !lc_profile_add_metric(profile, name, name, &id)) return false;
    profile->metrics.items[id].flags = flags;
    events[id] = sum;
    return true;
}

static void add_derived_costs(lc_profile *profile, const factors *events, lc_metric_id first) {
    for (size_t row = 0, rows = profile->samples.count; row < rows; row++) {
        lc_weight counted[LC_MAX_METRICS], derived[LC_MAX_METRICS];
        size_t count = lc_samples_weights(&profile->samples, row, counted), added = 0;
        for (lc_metric_id id = first; id < profile->metrics.count; id++) {
            double value = 0;
            for (size_t i = 0; i < count; i++) value += events[id].of[counted[i].metric] * counted[i].value;
            if (value != 0) derived[added++] = (lc_weight){id, value};
        }
        if (added) lc_samples_add(&profile->samples, lc_samples_get(&profile->samples, row), derived, added);
    }
    for (size_t row = 0, rows = profile->edges.count; row < rows; row++) {
        for (lc_metric_id id = first; id < profile->metrics.count; id++) {
            lc_edge edge = profile->edges.items[row];
            edge.cost = lc_import_edge_cost(events[id].of[edge.metric] * (double)edge.cost);
            edge.metric = id;
            if (edge.cost) LC_PUSH(profile->edges, edge);
        }
    }
}

static void derive_events(lc_profile *profile, const lc_strings *lines) {
    factors *events = lc_alloc(LC_MAX_METRICS, sizeof *events);
    lc_metric_id counted = (lc_metric_id)profile->metrics.count, id;
    for (id = 0; id < counted; id++) events[id].of[id] = 1;
    lc_text failed = {0};
    /* A formula may use one that comes after it. */
    for (size_t known = 0; known < profile->metrics.count;) {
        known = profile->metrics.count;
        failed.length = 0;
        for (lc_string i = 1; i < lc_strings_count(lines); i++) {
            event_line line = parse_event_line(lc_strings_get(lines, i));
            if (line.formula.length && !find_event(profile, line.name, &id) && !derive(profile, line, events))
                failed = line.name;
        }
    }
    if (failed.length)
        lc_profile_add_note(profile, "The event %s is left out: it cannot be derived from those in the file.",
                            terminated(profile, failed));
    if (profile->metrics.count > counted) add_derived_costs(profile, events, counted);
    free(events);
}

static void apply_long_name(lc_profile *profile, event_line line, bool ours) {
    lc_metric_id id, namesake;
    lc_text text = line.long_name;
    const char *open = lc_drop_suffix(&text, ")") ? memrchr(text.text, '(', text.length) : NULL;
    if (!open || !find_event(profile, line.name, &id)) return;
    lc_text name = lc_trim(lc_text_before(text, open)), words = lc_text_after(text, open), unit = words;
    lc_metric *metric = &profile->metrics.items[id];
    if (ours) {
        metric->unit = lc_import_text(profile, unit);
        if (name.length && !find_event(profile, name, &namesake)) metric->name = lc_import_text(profile, name);
        return;
    }
    while (words.length) unit = lc_take_word(&words);
    const lc_time_unit *time = lc_find_time_unit(terminated(profile, unit));
    if (time || lc_text_is(unit, "bytes")) metric->unit = lc_profile_intern(profile, time ? time->symbol : "bytes");
}

void lc_apply_callgrind_events(lc_profile *profile, const lc_strings *lines, bool ours) {
    derive_events(profile, lines);
    for (lc_string i = 1; i < lc_strings_count(lines); i++)
        apply_long_name(profile, parse_event_line(lc_strings_get(lines, i)), ours);
}
