#include "view/source/annotations.h"

#include <math.h>
#include <string.h>

#include "query/groups/group.h"
#include "view/wording/causes.h"
#include "view/wording/precision.h"

/* Shares of the whole. */
#define COSTLY 0.001
#define HOT 0.01
/* The share of a line from which its causes colour it. */
#define EXPLAINED 0.25
enum { BAR_CELLS = 10, EIGHTHS = 8 };

static lc_annotated_file *file_of(lc_annotations *annotations, lc_frame_id id) {
    lc_string path = annotations->selection->profile->frames.items[id].file;
    uint32_t *row = lc_map_at(&annotations->file_rows, path);
    if (!*row || !annotations->files.count) {
        LC_PUSH(annotations->files, (lc_annotated_file){.path = path});
        *row = (uint32_t)annotations->files.count;
    }
    annotations->files.items[*row - 1].mine |= annotations->selection->marks[id].mine;
    return &annotations->files.items[*row - 1];
}

/* A header may have no cost of its own, and so no line yet. */
static void add_loops(lc_annotations *annotations, const lc_map *functions) {
    lc_loop_totals loops = lc_total_loops(annotations->selection);
    lc_map rows = {0};
    for (uint32_t i = 0; loops.count && i < annotations->lines.count; i++)
        *lc_map_at(&rows, lc_pair(annotations->lines.items[i].file, annotations->lines.items[i].number)) = i + 1;
    for (size_t i = 0; i < loops.count; i++) {
        lc_frame header = annotations->selection->profile->frames.items[loops.items[i].header];
        uint64_t place = lc_pair(header.file, header.line);
        uint32_t row = lc_map_get(&rows, place), function = lc_map_get(functions, place);
        if (!function) continue;
        if (!row || !annotations->lines.count) {
            LC_PUSH(annotations->lines, (lc_annotated_line){header.file, header.line, .function = function - 1});
            row = (uint32_t)annotations->lines.count;
            lc_annotated_file *file = file_of(annotations, loops.items[i].header);
            LC_PUSH(file->lines, row - 1);
        }
        annotations->lines.items[row - 1].loop = loops.items[i];
        annotations->lines.items[row - 1].total = loops.items[i].total;
    }
    lc_map_free(&rows);
    LC_ARRAY_FREE(loops);
}

static void add_lines(lc_annotations *annotations, const uint32_t *function_rows) {
    const lc_profile *profile = annotations->selection->profile;
    const lc_definition *functions = annotations->functions.items;
    lc_map widest = {0};
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        if (!function_rows[id]) continue;
        uint32_t *row = lc_map_at(&widest, lc_frame_key(profile, id, LC_BY_LINE));
        if (!*row || lc_encloses_rather(profile, &functions[function_rows[id] - 1], &functions[*row - 1],
                                        profile->frames.items[id].line))
            *row = function_rows[id];
    }
    lc_groups groups = lc_group_by(annotations->selection, LC_BY_LINE);
    for (size_t i = 0; i < groups.count; i++) {
        const lc_group *group = &groups.items[i];
        const lc_frame *frame = &profile->frames.items[group->frame];
        uint32_t function = lc_map_get(&widest, lc_pair(frame->file, frame->line));
        if (!frame->file || !frame->line || !function || group->total == 0) continue;
        if (lc_frame_function(profile, group->frame)->flags & LC_FUNCTION_COMPILED) continue;
        LC_PUSH(
            annotations->lines,
            (lc_annotated_line){frame->file, frame->line, function - 1, group->self, group->total, group->causes, {0}});
        lc_annotated_file *file = file_of(annotations, group->frame);
        LC_PUSH(file->lines, (uint32_t)annotations->lines.count - 1);
    }
    add_loops(annotations, &widest);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        if (function_rows[id] && profile->frames.items[id].file && profile->frames.items[id].line)
            file_of(annotations, id);
    LC_ARRAY_FREE(groups);
    lc_map_free(&widest);
}

static int ascending(const void *left, const void *right) {
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

static void sort_rows(const lc_annotations *annotations, lc_annotations_rows *rows, bool of_functions) {
    uint64_t *keys = lc_alloc(rows->count + 1, sizeof *keys);
    for (size_t i = 0; i < rows->count; i++) {
        uint32_t row = rows->items[i];
        keys[i] =
            lc_pair(of_functions ? annotations->functions.items[row].line : annotations->lines.items[row].number, row);
    }
    qsort(keys, rows->count, sizeof *keys, ascending);
    for (size_t i = 0; i < rows->count; i++) rows->items[i] = (uint32_t)keys[i];
    free(keys);
}

lc_annotations lc_view_annotations(const lc_selection *selection) {
    lc_annotations annotations = {.selection = selection, .findings = lc_sort_findings(selection->profile)};
    uint32_t *function_rows;
    annotations.functions = lc_find_definitions(selection, &function_rows);
    add_lines(&annotations, function_rows);
    free(function_rows);
    for (uint32_t i = 0; i < annotations.functions.count && annotations.files.count; i++) {
        const lc_definition *function = &annotations.functions.items[i];
        uint32_t row = lc_map_get(&annotations.file_rows, function->file);
        if (row && function->total != 0 && lc_has_head(selection->profile, function))
            LC_PUSH(annotations.files.items[row - 1].functions, i);
    }
    for (size_t i = 0; i < annotations.files.count; i++) {
        sort_rows(&annotations, &annotations.files.items[i].lines, false);
        sort_rows(&annotations, &annotations.files.items[i].functions, true);
    }
    return annotations;
}

void lc_annotations_free(lc_annotations *annotations) {
    for (size_t i = 0; i < annotations->files.count; i++) {
        LC_ARRAY_FREE(annotations->files.items[i].lines);
        LC_ARRAY_FREE(annotations->files.items[i].functions);
    }
    LC_ARRAY_FREE(annotations->files);
    LC_ARRAY_FREE(annotations->lines);
    LC_ARRAY_FREE(annotations->functions);
    LC_ARRAY_FREE(annotations->findings);
    lc_map_free(&annotations->file_rows);
    *annotations = (lc_annotations){0};
}

const lc_annotated_file *lc_annotations_file_named(const lc_annotations *annotations, lc_string path) {
    uint32_t row = lc_map_get(&annotations->file_rows, path);
    return row ? &annotations->files.items[row - 1] : NULL;
}

double lc_annotations_enclosing_total(const lc_annotations *annotations, const char *path, uint32_t number) {
    const lc_annotated_file *file = lc_annotations_file_named(
        annotations, lc_strings_find(&annotations->selection->profile->strings, path, strlen(path)));
    for (size_t i = 0; file && i < file->lines.count; i++) {
        const lc_annotated_line *line = &annotations->lines.items[file->lines.items[i]];
        if (line->number == number) return annotations->functions.items[line->function].total;
    }
    return 0;
}

bool lc_annotations_is_costly(const lc_annotations *annotations, double cost) {
    return fabs(cost) >= COSTLY * fabs(annotations->selection->cost.value);
}

lc_line_findings lc_annotations_findings(const lc_annotations *annotations, const lc_annotated_line *line) {
    if (fabs(line->total) < HOT * fabs(annotations->selection->cost.value)) return (lc_line_findings){0};
    return lc_findings_at(&annotations->findings, line->file, line->number);
}

static double fraction(double part, double whole) {
    return isfinite(part / whole) ? part / whole : 0;
}

/* What other shown functions took has its causes on their lines. */
static lc_causes causes_of_total(const lc_annotated_line *line) {
    lc_causes causes = line->causes;
    causes.of[LC_CAUSE_NONE] += line->total - line->self.value;
    return causes;
}

lc_line_shares lc_annotations_shares(const lc_annotations *annotations, const lc_annotated_line *line) {
    double whole = annotations->selection->cost.value;
    lc_line_shares shares = {.of_all = fraction(line->total, whole),
                             .own_of_all = fraction(line->self.value, whole),
                             .of_function =
                                 LC_MIN(fraction(line->total, annotations->functions.items[line->function].total), 1)};
    if (!lc_causes_apply(annotations->selection)) return shares;
    lc_causes causes = causes_of_total(line);
    shares.cause_count = lc_rank_causes(&causes, COSTLY, shares.ranked);
    for (int i = 0; i < shares.cause_count; i++)
        shares.causes.of[shares.ranked[i]] = fraction(causes.of[shares.ranked[i]], line->total);
    if (lc_causes_sum(&shares.causes) >= EXPLAINED) shares.dominant = shares.ranked[0];
    return shares;
}

void lc_annotations_write_label(const lc_annotations *annotations, const lc_annotated_line *line, lc_buffer *text) {
    lc_buffer_add_text(text, lc_cost_share_figure(annotations->selection, line->total).text);
    lc_causes causes = causes_of_total(line);
    lc_figure why = lc_causes_figure(annotations->selection, &causes, true);
    if (line->loop.last_line > line->number)
        lc_buffer_format(text, " in %s%s", lc_loop_figure(&line->loop).text, *why.text ? "," : "");
    else if (fabs(line->self.value) < fabs(line->total) / 2)
        lc_buffer_add_text(text, *why.text ? " in calls," : " in calls");
    if (*why.text) lc_buffer_format(text, " %s", why.text);
}

static int eighths_for(double share) {
    return (int)lround(LC_MIN(fabs(share), 1) * BAR_CELLS * EIGHTHS);
}

void lc_annotations_write_bar(const lc_annotations *annotations, const lc_annotated_line *line, lc_buffer *text) {
    static const char *const cells[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█"};
    double whole = annotations->selection->cost.value;
    int own = LC_MAX(eighths_for(fraction(line->self.value, whole)), line->self.value != 0);
    int rest = eighths_for(fraction(line->total, whole));
    for (int left = own; left > 0; left -= EIGHTHS, rest -= EIGHTHS)
        lc_buffer_add_text(text, cells[LC_MIN(left, EIGHTHS)]);
    for (rest = own ? rest : LC_MAX(rest, EIGHTHS); rest >= EIGHTHS / 2; rest -= EIGHTHS) lc_buffer_add_text(text, "░");
}

lc_neighbours lc_annotations_callees(const lc_annotations *annotations, const lc_annotated_line *line, lc_cost *total) {
    const lc_profile *profile = annotations->selection->profile;
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++)
        matches[id] = profile->frames.items[id].file == line->file && profile->frames.items[id].line == line->number &&
                      annotations->selection->marks[id].role == LC_ROLE_SHOWN;
    lc_neighbourhood found = lc_find_neighbours_as_written(annotations->selection, matches);
    lc_neighbours callees = lc_merge_neighbours(profile, &found.callees, LC_BY_FUNCTION);
    *total = found.total;
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
    free(matches);
    return callees;
}
