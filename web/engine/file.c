/* The file in the field `file`: its text, the cost of its lines, loops and functions, and its findings. */
#include "calls.h"
#include "columns.h"
#include "view/source/listing.h"

static void put_text(lc_json_writer *json, const lc_source *source) {
    lc_lines lines = source ? lc_split_lines(source->text, source->length) : (lc_lines){0};
    lc_arena texts = {0};
    lc_json_open(json, "text", '[');
    for (size_t i = 0; i < lines.count; i++)
        lc_json_text(json, NULL, lc_arena_text(&texts, lines.items[i].text, lines.items[i].length));
    lc_json_close(json, ']');
    bool stale = source && source->flags & LC_SOURCE_NEWER_THAN_CODE;
    lc_json_text(json, "warning", stale ? lc_text_origin_warning(LC_TEXT_AFTER_CODE) : NULL);
    lc_arena_free(&texts);
    LC_ARRAY_FREE(lines);
}

/* By stake, and then by line. */
static void put_findings(lc_json_writer *json, const lc_profile *profile, lc_string file) {
    lc_finding_table findings = lc_sort_findings(profile);
    lc_sort_by_stake(findings.items, findings.count);
    lc_json_open(json, "findings", '[');
    for (size_t i = 0; i < findings.count; i++) {
        if (findings.items[i].place >> 32 != file) continue;
        lc_json_open(json, NULL, '{');
        lc_json_number(json, "line", (uint32_t)findings.items[i].place);
        lc_json_finding(json, &findings.items[i]);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    LC_ARRAY_FREE(findings);
}

static void put_loops(lc_json_writer *json, const lc_selection *selection, lc_string file) {
    lc_loop_totals loops = lc_total_loops(selection);
    lc_json_open(json, "loops", '[');
    for (size_t i = 0; i < loops.count; i++) {
        const lc_frame *header = &selection->profile->frames.items[loops.items[i].header];
        if (header->file != file) continue;
        lc_json_open(json, NULL, '{');
        lc_json_number(json, "line", header->line);
        lc_json_loop(json, &loops.items[i]);
        lc_json_text(json, "words", lc_loop_figure(&loops.items[i]).text);
        lc_json_close(json, '}');
    }
    lc_json_close(json, ']');
    LC_ARRAY_FREE(loops);
}

/* Costliest first, and then those that cost only in another column. */
static void put_table(lc_json_writer *json, const char *name, const lc_page_request *request, lc_labeller *labeller,
                      lc_grouping by) {
    const lc_profile *profile = request->selection->profile;
    lc_string file = lc_request_string(request, "file");
    lc_map seen = {0};
    lc_json_open(json, name, '{');
    lc_columns columns = lc_page_columns(json, request, by);
    lc_json_open(json, "rows", '[');
    for (const lc_side_metric *column = columns.items; column < columns.items + columns.count; column++) {
        for (size_t i = 0; i < column->groups.count; i++) {
            lc_frame_id id = column->groups.items[i].frame;
            const lc_frame *frame = &profile->frames.items[id];
            bool defined = by == LC_BY_FUNCTION && lc_frame_function(profile, id)->file == file;
            if ((frame->file != file && !defined) || (by == LC_BY_LINE && !frame->line)) continue;
            if (!(*lc_map_at(&seen, lc_frame_key(profile, id, by)))++)
                lc_page_frame_row(json, NULL, &columns, labeller, id, by);
        }
    }
    lc_json_close(json, ']');
    lc_json_close(json, '}');
    lc_columns_free(&columns);
    lc_map_free(&seen);
}

bool lc_answer_file(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    const lc_profile *profile = request->selection->profile;
    lc_string file = lc_request_string(request, "file");
    if (!file) return lc_fail(error, "this profile has no such file");
    lc_labeller labeller = lc_labeller_for(request->selection);
    put_text(json, lc_profile_find_source(profile, file));
    put_findings(json, profile, file);
    put_loops(json, request->selection, file);
    put_table(json, "lines", request, &labeller, LC_BY_LINE);
    put_table(json, "functions", request, &labeller, LC_BY_FUNCTION);
    put_table(json, "whole", request, &labeller, LC_BY_FILE);
    lc_labeller_free(&labeller);
    return true;
}

/* Only the text, as it was profiled, or null. */
bool lc_answer_text(const lc_page_request *request, lc_json_writer *json, lc_error *error __attribute__((unused))) {
    const lc_source *source = lc_profile_find_source(request->selection->profile, lc_request_string(request, "file"));
    json->for_display = false; /* an editor matches its lines against the file */
    lc_json_text(json, "text", source ? source->text : NULL);
    return true;
}
