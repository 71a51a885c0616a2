/* What surrounds every screen: the recording, the choices that it offers, and what to know before trusting it. */
#include <math.h>

#include "request.h"
#include "view/diff.h"
#include "view/wording/causes.h"

enum { MOST_THREADS = 500 };

static void put_metrics(lc_reply *reply, const lc_profile *profile, const lc_diff *diff) {
    lc_reply_open(reply, "metrics", '[');
    for (size_t i = 0; i < profile->metrics.count; i++) {
        const char *name = lc_profile_text(profile, profile->metrics.items[i].name);
        if (!diff || lc_share_metric(diff->join, name)) lc_reply_text(reply, NULL, name);
    }
    lc_reply_close(reply, ']');
}

static void put_parts(lc_reply *reply, const lc_request *request) {
    if (!request->both) {
        lc_reply_text(reply, "parts", NULL);
        return;
    }
    double compiling = request->both->causes.of[LC_CAUSE_COMPILE];
    lc_reply_open(reply, "parts", '{');
    lc_reply_text(reply, "shown", lc_part_name(request->part));
    lc_reply_number(reply, lc_part_name(LC_PART_RUNNING), request->both->cost.value - compiling);
    lc_reply_number(reply, lc_part_name(LC_PART_COMPILING), compiling);
    lc_reply_close(reply, '}');
}

static void put_threads(lc_reply *reply, const lc_profile *profile) {
    lc_reply_open(reply, "threads", '[');
    for (size_t id = 1; id < LC_MIN(profile->threads.count, (size_t)MOST_THREADS); id++) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_text(reply, "name", lc_profile_text(profile, profile->threads.items[id].name));
        lc_reply_number(reply, "tid", profile->threads.items[id].tid);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
}

/* Those that would have more than one row to show. */
static void put_groupings(lc_reply *reply, const lc_selection *selection) {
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
    lc_reply_open(reply, "groupings", '[');
    for (lc_grouping by = 0; by < LC_GROUPING_COUNT; by++)
        if (has[by]) lc_reply_text(reply, NULL, lc_grouping_name(by));
    lc_reply_close(reply, ']');
}

static void put_cause_words(lc_reply *reply, const lc_selection *selection) {
    lc_reply_open(reply, "cause_words", '{');
    for (lc_cause cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++) {
        const lc_cause_words *words = (selection->counts_waits ? lc_words_on_waits : lc_words_for)(cause);
        lc_reply_open(reply, lc_words_for(cause)->name, '{');
        lc_reply_text(reply, "name", words->name);
        lc_reply_text(reply, "label", words->label);
        lc_reply_sentence(reply, "advice", words->advice);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, '}');
}

static void put_words(lc_reply *reply, const lc_selection *selection, const lc_diff *diff) {
    lc_summary summary = diff ? lc_summarise_diff(diff) : lc_summarise(selection);
    lc_reply_text(reply, "headline", summary.headline);
    lc_reply_sentences(reply, "caveats", summary.caveats.items, summary.caveats.count);
    lc_reply_sentences(reply, "warnings", (const char *const *)selection->warnings.items,
                       diff ? 0 : selection->warnings.count);
    lc_summary_free(&summary);
}

bool lc_answer_summary(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    const lc_selection *selection = request->selection;
    const lc_profile *profile = selection->profile;
    lc_reply_text(reply, "command", lc_profile_text(profile, profile->info.command));
    lc_reply_text(reply, "directory", lc_profile_text(profile, profile->info.directory));
    lc_reply_text(reply, "host", lc_profile_text(profile, profile->info.host));
    lc_reply_number(reply, "started_at", (double)profile->info.started_at);
    lc_reply_text(reply, "metric", selection->metric);
    lc_reply_text(reply, "unit", selection->unit);
    lc_reply_flag(reply, "estimated", selection->estimated);
    lc_reply_number(reply, "total", selection->cost.value);
    lc_reply_open(reply, "sampling", '{');
    lc_reply_number(reply, "weight", lc_typical_weight(&selection->sampling));
    lc_reply_number(reply, "whole", selection->sampling.whole_is_known ? selection->sampling.whole.value : NAN);
    lc_reply_close(reply, '}');
    lc_reply_number(reply, "old_total", request->diff ? request->diff->total.cost[LC_OLD] : NAN);
    lc_reply_number(reply, "samples", (double)selection->cost.samples);
    lc_reply_number(reply, "spans", (double)profile->samples.spans.count);
    lc_reply_flag(reply, "nothing_mine", selection->nothing_mine);
    lc_reply_flag(reply, "only_mine", selection->only_mine);
    lc_reply_causes(reply, &selection->causes);
    put_cause_words(reply, selection);
    put_metrics(reply, profile, request->diff);
    put_parts(reply, request);
    put_threads(reply, profile);
    put_groupings(reply, selection);
    put_words(reply, request->both ? request->both : selection, request->diff);
    return true;
}

bool lc_answer_advice(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    lc_advice advice = lc_advise(request->selection);
    lc_reply_sentences(reply, "tips", advice.tips.items, advice.tips.count);
    lc_advice_free(&advice);
    return true;
}
