/* What surrounds every screen: the recording, the choices that it offers, and what to know before trusting it. */
#include <math.h>

#include "request.h"
#include "view/diff.h"
#include "view/wording/advice.h"
#include "view/wording/causes.h"

enum { MOST_THREADS = 500 };

static void put_sentences(lc_json_writer *json, const char *name, const char *const *texts, size_t count,
                          lc_hint_style hints) {
    lc_json_open(json, name, '[');
    for (size_t i = 0; i < count; i++) lc_page_sentence(json, NULL, texts[i], hints);
    lc_json_close(json, ']');
}

static void put_metrics(lc_json_writer *json, const lc_profile *profile, const lc_diff *diff) {
    lc_json_open(json, "metrics", '[');
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const char *name = lc_profile_text(profile, profile->metrics.items[i].name);
        if (!diff || lc_share_metric(diff->join, name)) lc_json_text(json, NULL, name);
    }
    lc_json_close(json, ']');
}

static void put_parts(lc_json_writer *json, const lc_page_request *request) {
    if (!request->both) {
        lc_json_text(json, "parts", NULL);
        return;
    }
    double compiling = request->both->causes.of[LC_CAUSE_COMPILE];
    lc_json_open(json, "parts", '{');
    lc_json_text(json, "shown", lc_part_name(request->part));
    lc_json_number(json, lc_part_name(LC_PART_RUNNING), request->both->cost.value - compiling);
    lc_json_number(json, lc_part_name(LC_PART_COMPILING), compiling);
    lc_json_close(json, '}');
}

static void put_threads(lc_json_writer *json, const lc_profile *profile) {
    lc_json_open(json, "threads", '[');
    for (size_t id = 1; id < LC_MIN(profile->threads.count, (size_t)MOST_THREADS); id++) {
        lc_json_open(json, NULL, '{');
        lc_json_text(json, "name", lc_profile_text(profile, profile->threads.items[id].name));
        lc_json_number(json, "tid", profile->threads.items[id].tid);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

/* Those that would have more than one row to show. */
static void put_groupings(lc_json_writer *json, const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    bool has[LC_GROUPING_COUNT] = {[LC_BY_MODULE] = true,
                                   [LC_BY_THREAD] = profile->threads.count > 2,
                                   [LC_BY_PROCESS] = profile->processes.count > 2,
                                   [LC_BY_KERNEL] = selection->measure == LC_MEASURE_GPU,
                                   [LC_BY_COMPILED] = selection->causes.of[LC_CAUSE_COMPILE] != 0};
    for (size_t id = 0; id < profile->contexts.count; id++) {
        has[LC_BY_TYPE] |= profile->contexts.items[id].type && selection->context_costs[id].samples;
        has[LC_BY_ZONE] |= profile->contexts.items[id].zones && selection->context_costs[id].samples;
    }
    lc_json_open(json, "groupings", '[');
    for (lc_grouping by = 0; by < LC_GROUPING_COUNT; by++)
        if (has[by]) lc_json_text(json, NULL, lc_grouping_name(by));
    lc_json_close(json, ']');
}

static void put_cause_words(lc_json_writer *json, const lc_selection *selection, lc_hint_style hints) {
    lc_json_open(json, "cause_words", '{');
    for (lc_cause cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++) {
        const lc_cause_words *words = (selection->counts_waits ? lc_words_on_waits : lc_words_for)(cause);
        lc_json_open(json, lc_words_for(cause)->name, '{');
        lc_json_text(json, "name", words->name);
        lc_json_text(json, "label", words->label);
        lc_page_sentence(json, "advice", words->advice, hints);
        lc_json_close(json, '}');
    }
    lc_json_close(json, '}');
}

static void put_words(lc_json_writer *json, const lc_selection *selection, const lc_diff *diff, lc_hint_style hints) {
    lc_summary summary = diff ? lc_summarise_diff(diff) : lc_summarise(selection);
    lc_json_text(json, "headline", summary.headline);
    put_sentences(json, "caveats", summary.caveats.items, summary.caveats.count, hints);
    put_sentences(json, "warnings", (const char *const *)selection->warnings.items,
                  diff ? 0 : selection->warnings.count, hints);
    lc_summary_free(&summary);
}

bool lc_answer_summary(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_selection *selection = request->selection;
    const lc_profile *profile = selection->profile;
    lc_json_text(json, "command", lc_profile_text(profile, profile->info.command));
    lc_json_text(json, "directory", lc_profile_text(profile, profile->info.directory));
    lc_json_text(json, "host", lc_profile_text(profile, profile->info.host));
    lc_json_number(json, "started_at", (double)profile->info.started_at);
    lc_json_measure(json, selection);
    lc_json_open(json, "sampling", '{');
    lc_json_number(json, "weight", lc_typical_weight(&selection->sampling));
    lc_json_number(json, "whole", selection->sampling.whole_is_known ? selection->sampling.whole.value : NAN);
    lc_json_close(json, '}');
    lc_json_number(json, "old_total", request->diff ? request->diff->total.cost[LC_OLD] : NAN);
    lc_json_number(json, "samples", (double)selection->cost.samples);
    lc_json_number(json, "spans", (double)profile->samples.spans.count);
    lc_json_flag(json, "nothing_mine", selection->nothing_mine);
    lc_json_flag(json, "has_loops", profile->loops.count > 0);
    lc_json_flag(json, "only_mine", selection->only_mine);
    lc_json_causes(json, &selection->causes);
    put_cause_words(json, selection, request->hints);
    put_metrics(json, profile, request->diff);
    put_parts(json, request);
    put_threads(json, profile);
    put_groupings(json, selection);
    put_words(json, request->both ? request->both : selection, request->diff, request->hints);
    return true;
}

bool lc_answer_advice(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    lc_advice advice = lc_advise(request->selection, true);
    put_sentences(json, "tips", advice.tips.items, advice.tips.count, request->hints);
    lc_advice_free(&advice);
    return true;
}
