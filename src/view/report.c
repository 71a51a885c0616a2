#include "view/report.h"

enum { MOST_ROWS = 12, MOST_SIDE_ROWS = 5 };
/* From this share, compilation would decide the order of the lines. */
#define DOMINANT_COMPILATION 0.2

static void free_narrowed(lc_selection *narrowed) {
    if (narrowed) lc_selection_free(narrowed);
    free(narrowed);
}

/* NULL if no sample is left. */
static lc_selection *select_part(const lc_profile *profile, const lc_query *query) {
    lc_selection *part = lc_alloc(1, sizeof *part);
    lc_error ignored; /* the query has been checked, so only the metric can be missing */
    if (lc_select(profile, query, part, &ignored) && part->cost.samples) return part;
    free_narrowed(part);
    return NULL;
}

static lc_selection *select_by_compilation(const lc_profile *profile, lc_query query, lc_filter_kind kind) {
    lc_query narrower = query;
    narrower.filters.items = NULL;
    narrower.filters.count = narrower.filters.capacity = 0;
    for (size_t i = 0; i < query.filters.count; i++) LC_PUSH(narrower.filters, query.filters.items[i]);
    LC_PUSH(narrower.filters, (lc_filter){kind, "cause:compile"});
    lc_selection *part = select_part(profile, &narrower);
    LC_ARRAY_FREE(narrower.filters);
    return part;
}

static void add_part(lc_report *report, const char *name, lc_selection *part) {
    if (!part) return;
    const char *title =
        lc_arena_format(&report->arena, "%s: %s", name, lc_value_figure(part->cost.value, part->unit).text);
    lc_top_view rows = lc_view_highlights(part, report->parts.count ? MOST_SIDE_ROWS : MOST_ROWS);
    LC_PUSH(report->parts, (lc_report_part){title, part, rows});
}

static void add_compilation(lc_report *report, lc_selection *compiling) {
    if (!compiling) return;
    add_part(report, "Compiling", compiling);
    lc_top_view methods = lc_view_compiled(compiling, MOST_SIDE_ROWS);
    if (methods.rows.count && !methods.rows.items[0].label.is_rest)
        LC_PUSH(report->parts, (lc_report_part){.rows = methods});
    else
        lc_top_view_free(&methods);
}

lc_report lc_view_report(const lc_selection *selection, const lc_query *query) {
    const lc_profile *profile = selection->profile;
    lc_report report = {.summary = lc_summarise(selection)};
    if (lc_causes_apply(selection) &&
        selection->causes.of[LC_CAUSE_COMPILE] >= DOMINANT_COMPILATION * selection->cost.value)
        add_part(&report, selection->counts_waits ? "Running or waiting" : "Running",
                 select_by_compilation(profile, *query, LC_FILTER_NOT_UNDER));
    if (report.parts.count)
        add_compilation(&report, select_by_compilation(profile, *query, LC_FILTER_UNDER));
    else
        LC_PUSH(report.parts, (lc_report_part){.rows = lc_view_highlights(selection, MOST_ROWS)});
    report.advice = lc_advise(report.parts.items[0].rows.selection);
    if (!query->metric && !selection->counts_waits) {
        lc_query waits = *query;
        waits.metric = "wall";
        waits.waits_only = true;
        add_part(&report, "Waiting, over all threads and tasks", select_part(profile, &waits));
    }
    return report;
}

void lc_report_free(lc_report *report) {
    for (size_t i = 0; i < report->parts.count; i++) {
        lc_top_view_free(&report->parts.items[i].rows);
        free_narrowed(report->parts.items[i].narrowed);
    }
    LC_ARRAY_FREE(report->parts);
    lc_advice_free(&report->advice);
    lc_summary_free(&report->summary);
    lc_arena_free(&report->arena);
}
