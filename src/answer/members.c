#include "answer/members.h"

#include <math.h>

void lc_json_measure(lc_json_writer *json, const lc_selection *selection) {
    lc_json_text(json, "metric", selection->metric);
    lc_json_text(json, "unit", selection->unit);
    lc_json_flag(json, "estimated", selection->estimated);
    lc_json_number(json, "total", selection->cost.value);
}

void lc_json_causes(lc_json_writer *json, const lc_causes *causes) {
    lc_cause ranked[LC_CAUSE_COUNT];
    int count = lc_rank_causes(causes, 0, ranked);
    for (lc_cause cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        if (causes->of[cause] < 0) ranked[count++] = cause;
    lc_json_open(json, "causes", '{');
    for (int i = 0; i < count; i++) lc_json_number(json, lc_words_for(ranked[i])->name, causes->of[ranked[i]]);
    lc_json_close(json, '}');
}

void lc_json_finding(lc_json_writer *json, const lc_finding_row *finding) {
    lc_json_text(json, "kind", finding->kind);
    lc_json_text(json, "message", finding->message);
    if (finding->stake) lc_json_number(json, "stake", finding->stake * 1e6);
}

void lc_json_findings(lc_json_writer *json, lc_line_findings findings) {
    lc_json_open(json, "findings", '[');
    for (size_t i = 0; i < findings.count; i++) {
        lc_json_open(json, NULL, '{');
        lc_json_finding(json, &findings.items[i]);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
}

void lc_json_label(lc_json_writer *json, const lc_label *label) {
    lc_json_text(json, "name", label->name);
    lc_json_text(json, "function", label->function);
    lc_json_text(json, "signature", label->signature);
    lc_json_text(json, "file", label->file);
    lc_json_known(json, "line", label->line);
    lc_json_text(json, "module", label->module);
}

void lc_json_loop(lc_json_writer *json, const lc_loop_total *loop) {
    lc_json_number(json, "last_line", loop->last_line);
    lc_json_known(json, "lanes", loop->lanes);
    lc_json_number(json, "total", loop->total);
}

void lc_json_rank_stats(lc_json_writer *json, uint32_t rank_count, const lc_rank_stats *rank_stats) {
    lc_json_open(json, "ranks", '{');
    lc_json_number(json, "count", rank_count);
    lc_json_number(json, "min", rank_stats->min);
    lc_json_number(json, "mean", rank_stats->mean);
    lc_json_number(json, "max", rank_stats->max);
    lc_json_number(json, "slowest", rank_stats->slowest < 0 ? NAN : (double)rank_stats->slowest);
    lc_json_close(json, '}');
}

void lc_json_change(lc_json_writer *json, const lc_change *change) {
    lc_json_number(json, "old", change->cost[LC_OLD]);
    lc_json_number(json, "new", change->cost[LC_NEW]);
    lc_json_flag(json, "significant", change->significant);
}

void lc_json_call_figures(lc_json_writer *json, const lc_call_figures *figures) {
    lc_json_number(json, "count", (double)figures->count);
    lc_json_number(json, "total", figures->total);
    lc_json_number(json, "median", figures->median);
    lc_json_number(json, "p99", figures->p99);
    lc_json_number(json, "longest", figures->longest);
    lc_json_number(json, "growth", figures->growth.verdict == LC_GROWTH_FITTED ? figures->growth.exponent : NAN);
}

void lc_json_invocation(lc_json_writer *json, const lc_profile *profile, const lc_invocation *call) {
    const lc_span *span = call->span;
    const lc_context *context = &profile->contexts.items[span->context];
    lc_json_string(json, "name", profile, lc_context_kind(profile, span->context)->name);
    lc_json_number(json, "start", (double)span->start);
    lc_json_number(json, "size", span->flags & LC_SPAN_HAS_SIZE ? span->size : NAN);
    lc_json_number(json, "cpu", call->cpu);
    lc_json_number(json, "gpu", call->gpu);
    lc_json_string(json, "text", profile, span->text);
    lc_json_number(json, "color", span->flags & LC_SPAN_HAS_COLOR ? (double)(span->flags % LC_SPAN_HAS_COLOR) : NAN);
    lc_json_string(json, "thread", profile, profile->threads.items[context->thread].name);
    lc_json_known(json, "task", context->task);
    lc_json_flag(json, "left_open", (span->flags & LC_SPAN_LEFT_OPEN) != 0);
}
