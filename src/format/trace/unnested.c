#include "format/trace/unnested.h"

#include "base/hash.h"

bool lc_is_unnested(char phase, const lc_trace_args *details) {
    return phase == 'X' ? details->kind_flags != 0 : phase && strchr("bSeFCiInR", phase);
}

static void keep(lc_unnested_spans *unnested, lc_profile *profile, const lc_strings *words,
                 const lc_unnested_event *event, const char *name, uint32_t flags, lc_span span) {
    lc_function kind = {.line = event->line, .flags = flags | LC_FUNCTION_ZONE};
    kind.name = lc_profile_intern(profile, *name ? name : "(unnamed)");
    kind.module = lc_import_text(profile, lc_strings_get(words, event->category));
    kind.file = lc_import_text(profile, lc_strings_get(words, event->file));
    lc_frame frame = {lc_profile_add_function(profile, kind), kind.file, kind.line, 0};
    span.start = event->time;
    LC_PUSH(unnested->spans, (lc_unnested_span){span, lc_profile_add_frame(profile, frame), event->track, 0, false});
}

/* A counter has a series for each of its arguments. */
static void keep_counts(lc_unnested_spans *unnested, lc_profile *profile, const lc_strings *words,
                        const lc_unnested_event *event, const lc_trace_args *details) {
    const char *name = lc_strings_get(words, event->name).text, *id = lc_strings_get(words, event->id).text;
    for (size_t i = 0; i < details->counts.count; i++) {
        const char *series = lc_strings_get(words, details->counts.items[i].series).text;
        if (strcmp(series, "value") == 0 || strcmp(series, name) == 0) series = "";
        char *title = lc_format("%s%s%s%s%s", name, *id ? " " : "", id, *series ? " " : "", series);
        keep(unnested, profile, words, event, title, LC_FUNCTION_PLOT,
             (lc_span){.size = details->counts.items[i].value, .flags = LC_SPAN_HAS_SIZE});
        free(title);
    }
}

/* An end belongs to the last open beginning that has its category, id and name, on any thread. */
static uint32_t *open_range(lc_unnested_spans *unnested, const lc_unnested_event *event) {
    return lc_map_at(&unnested->open, lc_hash_word(lc_pair(event->category, event->id)) + event->name);
}

static void end_range(lc_unnested_spans *unnested, const lc_unnested_event *event) {
    uint32_t *open = open_range(unnested, event);
    if (!*open) return;
    lc_unnested_span *range = &unnested->spans.items[*open - 1];
    range->span.duration = LC_MAX(event->time - range->span.start, 0);
    range->is_open = false;
    *open = range->outer;
}

void lc_unnested_spans_take(lc_unnested_spans *unnested, lc_profile *profile, const lc_strings *words,
                            const lc_unnested_event *event, const lc_trace_args *details) {
    const char *name = lc_strings_get(words, event->name).text;
    if (event->phase == 'C') {
        keep_counts(unnested, profile, words, event, details);
    } else if (event->phase == 'e' || event->phase == 'F') {
        end_range(unnested, event);
    } else if (event->phase == 'X') {
        keep(unnested, profile, words, event, name, details->kind_flags, details->span);
        LC_LAST(unnested->spans).span.duration = event->duration;
    } else if (event->phase == 'b' || event->phase == 'S') {
        keep(unnested, profile, words, event, name, details->kind_flags, details->span);
        uint32_t *open = open_range(unnested, event);
        LC_LAST(unnested->spans).outer = *open;
        LC_LAST(unnested->spans).is_open = true;
        *open = (uint32_t)unnested->spans.count;
        unnested->asynchronous += !details->kind_flags;
    } else {
        keep(unnested, profile, words, event, name, LC_FUNCTION_MARK, details->span);
    }
}

void lc_trace_add_span(lc_profile *profile, lc_context_id thread, lc_stack_id zones, lc_span span) {
    lc_context context = {.thread = profile->contexts.items[thread].thread, .zones = zones};
    if (!profile->samples.totals_only) span.context = lc_profile_add_context(profile, context);
    span.start = LC_MIN(LC_MAX(span.start, -LC_LATEST_SPAN), LC_LATEST_SPAN - 1);
    span.duration = LC_MIN(span.duration, LC_LATEST_SPAN - 1);
    lc_samples_add_span(&profile->samples, span);
}

void lc_unnested_spans_add(const lc_unnested_spans *unnested, lc_profile *profile, const lc_context_id *threads,
                           int64_t origin) {
    int64_t first = INT64_MAX, last = INT64_MIN;
    for (size_t i = 0; i < unnested->spans.count; i++) {
        const lc_span *span = &unnested->spans.items[i].span;
        first = LC_MIN(first, span->start);
        last = LC_MAX(last, span->start + span->duration);
    }
    if (origin == INT64_MAX) origin = first;
    for (size_t i = 0; i < unnested->spans.count; i++) {
        lc_unnested_span each = unnested->spans.items[i];
        each.span.start -= origin;
        if (each.is_open) {
            each.span.duration = LC_MAX(last - origin, profile->info.duration) - each.span.start;
            each.span.flags |= LC_SPAN_LEFT_OPEN;
        }
        lc_trace_add_span(profile, threads[each.track], lc_profile_add_stack(profile, 0, each.kind), each.span);
    }
}

void lc_unnested_spans_free(lc_unnested_spans *unnested) {
    LC_ARRAY_FREE(unnested->spans);
    lc_map_free(&unnested->open);
}
