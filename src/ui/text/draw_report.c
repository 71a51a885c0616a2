#include <string.h>

#include "ui/text/draw.h"
#include "ui/text/draw_top.h"
#include "ui/text/table.h"

static bool has_row(const lc_top_view *view, const lc_finding_row *finding) {
    for (size_t i = 0; i < view->rows.count; i++)
        if (lc_holds_finding(view->rows.items[i].label.findings, finding)) return true;
    return false;
}

/* The findings with most at stake are spelled out while they take fewer lines than the table. The first always is. */
static size_t count_spelled_out(const lc_terminal *terminal, const lc_finding_table *ranked, const lc_top_view *view) {
    int room = (int)view->rows.count;
    size_t count = 0;
    for (; count < ranked->count; count++) {
        room -= lc_finding_height(terminal, ranked->items[count].message);
        if (count && room < (count + 1 < ranked->count)) break;
    }
    return count;
}

/* One line, which names as many of them as fit. */
static void draw_other_findings(lc_terminal *terminal, const lc_profile *profile, lc_line_findings others) {
    char *hint = lc_reword_hints("linecost source", terminal->hints);
    lc_buffer names = {0};
    size_t named = 0;
    for (; named < others.count; named++) {
        const lc_finding_row *finding = &others.items[named];
        size_t before = names.count;
        lc_buffer_format(&names, "%s%s at %s:%u", named ? ", " : "", finding->kind, lc_file_name_of(profile, finding),
                         (uint32_t)finding->place);
        int around = (int)sizeof "Also: and 99 more. See " + lc_text_width(terminal, hint);
        if (!named || around + lc_text_width(terminal, lc_buffer_text(&names)) <= terminal->width) continue;
        names.count = before;
        break;
    }
    if (named < others.count) lc_buffer_format(&names, " and %zu more", others.count - named);
    lc_buffer_format(&names, ". See %s", hint);
    lc_draw_paragraph(terminal, LC_WARNING, "Also: ", lc_buffer_text(&names));
    LC_ARRAY_FREE(names);
    free(hint);
}

static void draw_part(lc_terminal *terminal, const lc_report *report, const lc_report_part *part) {
    const lc_top_view *view = &part->rows;
    const lc_profile *profile = view->selection->profile;
    bool has_findings = view->selection == report->parts.items[0].rows.selection &&
                        (view->by == LC_BY_LINE || view->by == LC_BY_STATEMENT);
    lc_finding_table ranked = has_findings ? report->findings : (lc_finding_table){0};
    lc_line_findings spelled_out = {ranked.items, count_spelled_out(terminal, &ranked, view)};
    if (part->title) lc_put_line(terminal, LC_BOLD, "%s", part->title);
    lc_draw_rows(terminal, view, (lc_rows_layout){.brief = part->brief, .allowed = &spelled_out});
    if (part == report->parts.items) lc_draw_tie(terminal, view);
    for (size_t i = 0; has_findings && i < spelled_out.count; i++) {
        const lc_finding_row *finding = &ranked.items[i];
        if (has_row(view, finding)) continue;
        char *text =
            lc_format("%s:%u: %s", lc_file_name_of(profile, finding), (uint32_t)finding->place, finding->message);
        lc_draw_paragraph(terminal, LC_WARNING, "Also: ", text);
        free(text);
    }
    if (spelled_out.count < ranked.count)
        draw_other_findings(terminal, profile,
                            (lc_line_findings){ranked.items + spelled_out.count, ranked.count - spelled_out.count});
    if (view->rows.count && !part->brief) lc_end_line(terminal);
}

void lc_draw_report(lc_terminal *terminal, const lc_report *report) {
    const lc_summary *summary = &report->summary;
    lc_end_line(terminal);
    if (report->build) {
        lc_put_wrapped(terminal, LC_WARNING, report->build, 0);
        lc_end_line(terminal);
    }
    lc_put(terminal, LC_BOLD, summary->headline);
    lc_put_line(terminal, LC_DIM, "%s", strcmp(summary->quantity, "time") == 0 ? " (time spent, not calls)" : "");
    if (report->cores) lc_put_line(terminal, LC_PLAIN, "%s", report->cores);
    lc_end_line(terminal);
    draw_part(terminal, report, &report->parts.items[0]);
    lc_draw_advice(terminal, &report->advice);
    if (report->advice.tips.count) lc_end_line(terminal);
    for (size_t i = 1; i < report->parts.count; i++) draw_part(terminal, report, &report->parts.items[i]);
    if (report->heap.slices.count) {
        static const char title[] = "Heap: ";
        lc_put(terminal, LC_BOLD, title);
        lc_draw_heap(terminal, &report->heap, sizeof title - 1);
    }
    if (report->heap.slices.count || LC_LAST(report->parts).brief) lc_end_line(terminal);
    lc_draw_caveats(terminal, summary);
}
