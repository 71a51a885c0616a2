#include "view/report.h"

#include "query/parallel/elapsed.h"
#include "query/runtimes.h"
#include "view/compilation.h"

enum {
    USUAL_HEIGHT = 24,
    MOST_HEIGHT = 200,
    /* On a screen of the usual height. */
    MOST_SIDE_ROWS = 5,
    MOST_MEMORY_ROWS = 4,
    MOST_BRIEF_ROWS = 2,
    MOST_ZONES = 6,
    MOST_TYPES = 3,
    HEAP_SLICES = 48
};

/* Of the run's duration. */
#define NOTABLE_BLOCKING 0.05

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
    LC_PUSH(narrower.filters, (lc_filter){kind, LC_COMPILATION_PATTERN});
    lc_selection *part = select_part(profile, &narrower);
    LC_ARRAY_FREE(narrower.filters);
    return part;
}

static size_t scaled(const lc_report *report, size_t rows) {
    return rows * report->height / USUAL_HEIGHT;
}

/* Where no statement stands out, functions come first. The query is for the metrics beside them, or NULL. */
static void add_answer(lc_report *report, lc_report_part part, const lc_selection *selection, const lc_query *query) {
    /* Tables of memory need the room. */
    bool shares_room = lc_causes_apply(selection) && lc_profile_measures(selection->profile, LC_MEASURE_ALLOC_BYTES);
    size_t limit = shares_room ? scaled(report, MOST_MEMORY_ROWS) : report->height;
    if (lc_is_flat(selection)) {
        part.rows = lc_view_highlights(selection, query, LC_BY_FUNCTION, limit);
        LC_PUSH(report->parts, part);
        part = (lc_report_part){0};
    }
    part.rows = lc_view_highlights(selection, query, LC_BY_STATEMENT, limit);
    LC_PUSH(report->parts, part);
}

static void add_part(lc_report *report, const char *name, lc_selection *part) {
    if (!part) return;
    const char *title =
        lc_arena_format(&report->arena, "%s: %s", name, lc_value_figure(part->cost.value, part->unit).text);
    if (!report->parts.count) {
        add_answer(report, (lc_report_part){.title = title, .narrowed = part}, part, NULL);
        return;
    }
    size_t rows = lc_profile_measures(part->profile, LC_MEASURE_ALLOC_BYTES) ? MOST_MEMORY_ROWS : MOST_SIDE_ROWS;
    LC_PUSH(
        report->parts,
        (lc_report_part){title, part, .rows = lc_view_highlights(part, NULL, LC_BY_STATEMENT, scaled(report, rows))});
}

static void add_compilation(lc_report *report, lc_selection *compiling) {
    if (!compiling) return;
    add_part(report, "Compiling", compiling);
    lc_top_view methods = lc_view_highlights(compiling, NULL, LC_BY_COMPILED, scaled(report, MOST_SIDE_ROWS));
    if (methods.rows.count && !methods.rows.items[0].label.is_rest)
        LC_PUSH(report->parts, (lc_report_part){.rows = methods});
    else
        lc_top_view_free(&methods);
}

static lc_selection *select_measure(const lc_profile *profile, lc_query *query, lc_measure measure) {
    query->metric = lc_measure_words_for(measure)->name;
    return select_part(profile, query);
}

static void add_blocking(lc_report *report, const lc_profile *profile, lc_query query) {
    lc_selection *part = select_measure(profile, &query, LC_MEASURE_BLOCKING);
    if (part && part->cost.value >= NOTABLE_BLOCKING * (double)part->duration)
        add_part(report, "Waiting for locks, by the line that their holder ran", part);
    else
        free_narrowed(part);
}

static void add_allocations(lc_report *report, const lc_profile *profile, lc_query query) {
    lc_selection *part = select_measure(profile, &query, LC_MEASURE_ALLOC_BYTES);
    if (!part) {
        LC_PUSH(report->summary.caveats, lc_measure_words_for(LC_MEASURE_ALLOC_BYTES)->nothing);
        return;
    }
    lc_top_view rows = lc_view_highlights(part, &query, LC_BY_STATEMENT, scaled(report, MOST_MEMORY_ROWS));
    const lc_side_metric *count = rows.side_metrics.items;
    bool counted = rows.side_metrics.count && lc_measure_named(count->metric) == LC_MEASURE_ALLOC_COUNT;
    const char *title = lc_arena_format(
        &report->arena, "Allocated: %s%s%s", lc_amount_figure(part->cost.value, part->unit, part->estimated).text,
        counted ? lc_arena_format(&report->arena, " in %s allocation%s",
                                  lc_amount_figure(count->whole, count->unit, count->estimated).text,
                                  count->whole == 1 ? "" : "s")
                : "",
        part->estimated ? " (~ marks an estimate)" : "");
    LC_PUSH(report->parts, (lc_report_part){title, part, .rows = rows});
    lc_summary_check_memory(&report->summary, part);
}

static void add_types(lc_report *report, const lc_selection *allocated, lc_query query) {
    lc_top_view types = lc_view_highlights(allocated, &query, LC_BY_TYPE, scaled(report, MOST_TYPES));
    if (types.rows.count && !types.rows.items[0].label.is_rest)
        LC_PUSH(report->parts, (lc_report_part){.rows = types});
    else
        lc_top_view_free(&types);
}

static void add_balance(lc_report *report, const lc_profile *profile, lc_query query, lc_measure measure) {
    lc_selection *part = select_measure(profile, &query, measure);
    if (!part) return;
    const char *title =
        lc_arena_format(&report->arena, "%s: %s", measure == LC_MEASURE_PEAK ? "Live at the peak" : "Never freed",
                        lc_amount_figure(part->cost.value, part->unit, part->estimated).text);
    lc_top_view rows = lc_view_highlights(part, NULL, LC_BY_STATEMENT, scaled(report, MOST_BRIEF_ROWS));
    LC_PUSH(report->parts, (lc_report_part){title, part, rows, .brief = true});
}

/* The native heap of a Julia process is mostly the runtime's own, and would pass for that of its objects. */
static void add_memory(lc_report *report, const lc_selection *selection, const lc_query *query) {
    const lc_profile *profile = selection->profile;
    if (!query->metric && lc_causes_apply(selection) && lc_profile_measures(profile, LC_MEASURE_ALLOC_BYTES))
        add_allocations(report, profile, *query);
    const lc_selection *last = LC_LAST(report->parts).rows.selection;
    bool allocated = last->measure == LC_MEASURE_ALLOC_BYTES || last->measure == LC_MEASURE_ALLOC_COUNT;
    if (allocated) add_types(report, last, *query);
    bool native = allocated && !lc_collected_runtime_in(profile);
    if (native && !query->by_time) {
        add_balance(report, profile, *query, LC_MEASURE_PEAK);
        add_balance(report, profile, *query, LC_MEASURE_LEAKED);
    }
    if (native || lc_is_balance(selection->measure)) report->heap = lc_measure_heap(profile, *query, HEAP_SLICES);
}

static void add_zones(lc_report *report, const lc_profile *profile, lc_query query) {
    lc_selection *part = select_measure(profile, &query, LC_MEASURE_ZONE);
    if (!part) return;
    const char *title = lc_arena_format(&report->arena, "In zones, over all threads and tasks: %s",
                                        lc_value_figure(part->cost.value, part->unit).text);
    lc_top_view rows = lc_view_highlights(part, &query, LC_BY_ZONE, scaled(report, MOST_ZONES));
    LC_PUSH(report->parts, (lc_report_part){title, part, .rows = rows});
}

static void add_gpu(lc_report *report, const lc_profile *profile, lc_query query) {
    const lc_selection *timed = report->parts.items[0].rows.selection;
    if (timed->measure != LC_MEASURE_GPU) {
        lc_selection *part = query.metric ? NULL : select_measure(profile, &query, LC_MEASURE_GPU);
        if (!part) return;
        size_t limit = scaled(report, MOST_ZONES);
        const char *title = lc_arena_format(&report->arena, "On the GPU%s: %s",
                                            part->nothing_mine ? "" : ", by the line that launched it",
                                            lc_value_figure(part->cost.value, part->unit).text);
        lc_top_view rows = part->nothing_mine ? lc_view_highlights(part, NULL, LC_BY_KERNEL, limit)
                                              : lc_view_highlights(part, &query, LC_BY_STATEMENT, limit);
        LC_PUSH(report->parts, (lc_report_part){title, part, .rows = rows});
        timed = part;
    }
    /* With no line to charge, the table above is already one of kernels. */
    if (timed->cost.samples && !timed->nothing_mine)
        LC_PUSH(report->parts, (lc_report_part){.rows = lc_view_highlights(timed, NULL, LC_BY_KERNEL,
                                                                           scaled(report, MOST_SIDE_ROWS))});
}

static void add_findings(lc_report *report, const lc_selection *selection) {
    lc_finding_table ranked = lc_rank_findings(selection);
    for (size_t i = 0; i < ranked.count; i++) {
        const lc_finding_row *finding = &ranked.items[i];
        if (!lc_is_about_build(finding))
            LC_PUSH(report->findings, *finding);
        else if (!report->build)
            report->build = lc_arena_format(&report->arena, "%s: %s", lc_file_name_of(selection->profile, finding),
                                            finding->message);
    }
    LC_ARRAY_FREE(ranked);
}

/* The part that is the answer, and that of compilation if that would drown it. */
static void add_time(lc_report *report, const lc_selection *selection, const lc_query *query, lc_report_part whole) {
    const lc_profile *profile = selection->profile;
    const char *running = whole.title ? "Elapsed, running" : selection->counts_waits ? "Running or waiting" : "Running";
    if (lc_causes_apply(selection) && selection->cost.samples &&
        selection->causes.of[LC_CAUSE_COMPILE] >= LC_DOMINANT_COMPILATION * selection->cost.value)
        add_part(report, running, select_by_compilation(profile, *query, LC_FILTER_NOT_UNDER));
    if (!report->parts.count) {
        add_answer(report, whole, selection, lc_causes_apply(selection) ? NULL : query);
        return;
    }
    add_compilation(report, select_by_compilation(profile, *query, LC_FILTER_UNDER));
    free_narrowed(whole.narrowed);
}

/* In a parallel program, the line with the most CPU time is seldom the one that holds up the clock. */
static bool add_elapsed_time(lc_report *report, const lc_selection *cpu, lc_query query) {
    if (query.metric || cpu->measure != LC_MEASURE_CPU || !cpu->cost.samples) return false;
    lc_selection *elapsed = select_measure(cpu->profile, &query, LC_MEASURE_ELAPSED);
    if (!elapsed) return false;
    double useful = (cpu->cost.value - cpu->causes.of[LC_CAUSE_SPIN]) / (double)LC_MAX(cpu->duration, 1);
    uint32_t cores = cpu->profile->info.cores;
    report->cores = lc_arena_format(&report->arena, "On average %.1f%s cores were busy with useful work.", useful,
                                    cores ? lc_arena_format(&report->arena, " of %u", cores) : "");
    const char *title =
        lc_arena_format(&report->arena, "Elapsed: %s", lc_value_figure(elapsed->cost.value, elapsed->unit).text);
    add_time(report, elapsed, &query, (lc_report_part){.title = title, .narrowed = elapsed});
    return true;
}

lc_report lc_view_report(const lc_selection *selection, const lc_query *query, size_t height) {
    const lc_profile *profile = selection->profile;
    lc_report report = {.summary = lc_summarise(selection),
                        .height = LC_MIN(LC_MAX(height, (size_t)USUAL_HEIGHT), (size_t)MOST_HEIGHT)};
    if (!add_elapsed_time(&report, selection, *query)) add_time(&report, selection, query, (lc_report_part){0});
    report.advice = lc_advise(report.parts.items[0].rows.selection, true);
    add_findings(&report, report.parts.items[0].rows.selection);
    if (!query->metric && !selection->counts_waits) {
        lc_query waits = *query;
        waits.metric = "wall";
        waits.waits_only = true;
        add_part(&report, "Waiting, over all threads and tasks", select_part(profile, &waits));
        add_blocking(&report, profile, *query);
    }
    add_memory(&report, selection, query);
    if (!query->metric && selection->measure != LC_MEASURE_ZONE) add_zones(&report, profile, *query);
    add_gpu(&report, profile, *query);
    return report;
}

static bool drop_row_beyond(lc_report_part *first, const lc_report_part *end, size_t kept) {
    lc_report_part *longest = first;
    for (lc_report_part *part = first; part < end; part++)
        if (lc_top_named_rows(&part->rows) >= lc_top_named_rows(&longest->rows)) longest = part;
    if (first == end || lc_top_named_rows(&longest->rows) <= kept) return false;
    lc_top_drop_row(&longest->rows);
    return true;
}

/* Figures beside the main one need their headings. */
static bool make_one_brief(const lc_report_part *first, lc_report_part *end) {
    while (end-- > first) {
        if (end->brief || end->rows.side_metrics.count) continue;
        if (end->rows.by == LC_BY_COMPILED) end->title = "What was compiled";
        if (end->rows.by == LC_BY_LINE && !end->title) end->title = "By line";
        if (end->rows.by == LC_BY_KERNEL && !end->title) end->title = "Kernels and copies";
        return end->brief = true;
    }
    return false;
}

static bool drop_tip_beyond(lc_advice *advice, size_t kept) {
    return advice->tips.count > kept && advice->tips.count--;
}

bool lc_report_shorten(lc_report *report) {
    lc_report_part *answer = report->parts.items, *sides = answer + 1, *end = answer + report->parts.count;
    /* The answer keeps twice the rows of any other table. */
    size_t fair = 8;
    for (const lc_report_part *side = sides; side < end; side++)
        fair = LC_MAX(fair, 2 * lc_top_named_rows(&side->rows));
    if (drop_row_beyond(answer, sides, fair) || drop_row_beyond(sides, end, 3) || drop_tip_beyond(&report->advice, 1) ||
        make_one_brief(sides, end))
        return true;
    /* Someone who recorded allocations came for those, and their table has the time too. */
    const lc_selection *first = answer->rows.selection;
    if (lc_causes_apply(first) && lc_profile_measures(first->profile, LC_MEASURE_ALLOC_BYTES) &&
        (drop_row_beyond(answer, sides, 2) || drop_tip_beyond(&report->advice, 0)))
        return true;
    return drop_row_beyond(sides, end, 2) || drop_row_beyond(answer, sides, 4);
}

void lc_report_free(lc_report *report) {
    for (size_t i = 0; i < report->parts.count; i++) {
        lc_top_view_free(&report->parts.items[i].rows);
        free_narrowed(report->parts.items[i].narrowed);
    }
    LC_ARRAY_FREE(report->parts);
    LC_ARRAY_FREE(report->heap.slices);
    LC_ARRAY_FREE(report->findings);
    lc_advice_free(&report->advice);
    lc_summary_free(&report->summary);
    lc_arena_free(&report->arena);
}
