#include "view/source/listing.h"

#include <string.h>

#include "base/lines.h"
#include "base/map.h"
#include "query/groups/group.h"
#include "query/path.h"

enum { LINES_AROUND = 3 };

static const struct {
    const char *name, *warning;
} origins[] = {
    [LC_TEXT_STORED] = {"stored", NULL},
    [LC_TEXT_CHANGED] = {"changed", "The file has changed since the recording. This is the text as it was then."},
    [LC_TEXT_AFTER_CODE] = {"newer-than-code", "The file was edited after it was compiled, so costs may be beside the "
                                               "wrong lines. Rebuild, and record again."},
    [LC_TEXT_FROM_DISK] = {"disk",
                           "The profile does not hold this file. This is the text on disk, which may have changed."},
    [LC_TEXT_MISSING] = {"missing", "The text of this file is neither in the profile nor on disk."},
};

const char *lc_text_origin_name(lc_text_origin origin) {
    return origins[origin].name;
}

const char *lc_text_origin_warning(lc_text_origin origin) {
    return origins[origin].warning;
}

typedef struct {
    uint32_t number;
    bool chosen;  /* within the limit, or notable in a side metric */
    bool sampled; /* in the selection's metric */
    double self, total;
    lc_causes causes;
    lc_rank_stats rank_stats;
    lc_loop_total loop;
} sampled_line;

typedef struct {
    lc_string path;
    bool chosen;
    double self;
    LC_ARRAY(sampled_line) lines;
} sampled_file;

typedef LC_ARRAY(sampled_file) sampled_files;

typedef struct {
    const lc_profile *profile;
    const char *wanted;
    sampled_files files;
    lc_map file_rows, line_rows; /* indices, plus one */
} gathering;

static int by_number(const void *left, const void *right) {
    const sampled_line *a = left, *b = right;
    return (a->number > b->number) - (a->number < b->number);
}

static int costliest_first(const void *left, const void *right) {
    const sampled_file *a = left, *b = right;
    if (a->self != b->self) return a->self < b->self ? 1 : -1;
    return (a->path > b->path) - (a->path < b->path);
}

/* The group's line, added if it is new. NULL if the group has no line in a wanted file. */
static sampled_line *line_of(gathering *found, const lc_group *group, bool chosen) {
    const lc_frame *frame = &found->profile->frames.items[group->frame];
    if (!frame->file || !frame->line) return NULL;
    if (found->wanted && !lc_path_ends_with(lc_profile_text(found->profile, frame->file), found->wanted)) return NULL;
    uint32_t *file_row = lc_map_at(&found->file_rows, frame->file);
    if (!*file_row || !found->files.count) {
        LC_PUSH(found->files, (sampled_file){.path = frame->file});
        *file_row = (uint32_t)found->files.count;
    }
    sampled_file *file = &found->files.items[*file_row - 1];
    uint32_t *row = lc_map_at(&found->line_rows, lc_pair(frame->file, frame->line));
    if (!*row || !file->lines.count) {
        LC_PUSH(file->lines, (sampled_line){.number = frame->line});
        *row = (uint32_t)file->lines.count;
    }
    file->chosen |= chosen;
    file->lines.items[*row - 1].chosen |= chosen;
    return &file->lines.items[*row - 1];
}

static void add_loops(gathering *found, const lc_selection *selection) {
    lc_loop_totals loops = lc_total_loops(selection);
    for (size_t i = 0; i < loops.count; i++) {
        sampled_line *line = line_of(found, &(lc_group){.frame = loops.items[i].header}, false);
        if (line) line->loop = loops.items[i];
    }
    LC_ARRAY_FREE(loops);
}

static sampled_files gather(lc_listing_view *view, const char *wanted, size_t limit) {
    gathering found = {.profile = view->selection->profile, .wanted = wanted};
    double notable = wanted ? 0 : LC_NOTABLE_SIDE_SHARE;
    lc_groups groups = lc_group_with_side_metrics(view->selection, LC_BY_LINE, &view->side_metrics, notable);
    for (size_t i = 0, seen = 0; i < groups.count; i++) {
        const lc_group *group = &groups.items[i];
        bool chosen =
            wanted || !limit || seen < limit ||
            lc_side_metrics_exceed(&view->side_metrics, lc_group_key(found.profile, group, LC_BY_LINE), notable);
        sampled_line *line = line_of(&found, group, chosen);
        if (!line || (!group->self.samples && group->total == 0)) continue;
        seen++;
        *line = (sampled_line){line->number,  line->chosen,      true, group->self.value, group->total,
                               group->causes, group->rank_stats, {0}};
        view->left_out += !line->chosen;
        view->costliest_line = LC_MAX(view->costliest_line, line->self);
    }
    add_loops(&found, view->selection);
    lc_map_free(&found.file_rows);
    lc_map_free(&found.line_rows);
    LC_ARRAY_FREE(groups);
    sampled_files files = found.files;
    for (sampled_file *file = files.items; file && file < files.items + files.count; file++)
        for (size_t i = 0; i < file->lines.count; i++) file->self += file->lines.items[i].self;
    if (files.count) qsort(files.items, files.count, sizeof *files.items, costliest_first);
    return files;
}

static lc_text_origin origin_of(const lc_source *stored, bool on_disk, const lc_buffer *disk) {
    if (!stored) return on_disk ? LC_TEXT_FROM_DISK : LC_TEXT_MISSING;
    if (stored->flags & LC_SOURCE_NEWER_THAN_CODE) return LC_TEXT_AFTER_CODE;
    bool same = disk->count == stored->length && (!disk->count || memcmp(disk->items, stored->text, disk->count) == 0);
    return on_disk && !same ? LC_TEXT_CHANGED : LC_TEXT_STORED;
}

static lc_listing_line listed(const sampled_line *line) {
    return (lc_listing_line){.number = line->number,
                             .sampled = line->sampled,
                             .self = line->self,
                             .total = line->total,
                             .causes = line->causes,
                             .rank_stats = line->rank_stats,
                             .loop = line->loop};
}

static bool heads_chosen_line(const sampled_line *header, const sampled_line *end) {
    for (const sampled_line *line = header; line < end && line->number <= header->loop.last_line; line++)
        if (line->chosen) return true;
    return false;
}

static void add_lines(lc_listing_view *view, const sampled_file *file, const lc_lines *text, bool whole) {
    bool *shown = lc_alloc(text->count + 1, sizeof *shown);
    for (size_t i = 0; i < file->lines.count; i++) {
        uint64_t number = file->lines.items[i].number, first = number > LINES_AROUND ? number - LINES_AROUND : 1;
        for (uint64_t near = first; near <= LC_MIN(number + LINES_AROUND, text->count); near++)
            shown[near] |= file->lines.items[i].chosen;
    }
    lc_listing *listing = &LC_LAST(view->files);
    const sampled_line *next = file->lines.items, *end = next + file->lines.count;
    for (uint32_t number = 1; number <= text->count; number++) {
        lc_listing_line line = {.number = number};
        if (next < end && next->number == number) {
            shown[number] |= heads_chosen_line(next, end);
            line = listed(next++);
        }
        line.findings = lc_findings_at(&view->findings, file->path, number);
        if (!whole && !shown[number] && !line.findings.count) continue;
        line.text = lc_arena_text(&view->arena, text->items[number - 1].text, text->items[number - 1].length);
        LC_PUSH(listing->lines, line);
    }
    for (; next < end; next++)
        if (next->chosen || heads_chosen_line(next, end)) LC_PUSH(listing->lines, listed(next));
    for (size_t i = 0; i < listing->lines.count; i++) {
        lc_listing_line *line = &listing->lines.items[i];
        lc_side_metric_values(&view->side_metrics, lc_pair(file->path, line->number), line->side_metrics);
    }
    free(shown);
}

static void add_file(lc_listing_view *view, sampled_file *file, bool whole, lc_disk_reader *read) {
    const char *path = lc_profile_text(view->selection->profile, file->path);
    const lc_source *stored = lc_profile_find_source(view->selection->profile, file->path);
    lc_buffer disk = {0};
    bool on_disk = read(path, &disk);
    if (!on_disk) disk.count = 0;
    LC_PUSH(view->files,
            (lc_listing){
                .path = path, .file = file->path, .origin = origin_of(stored, on_disk, &disk), .self = file->self});
    lc_lines text =
        stored ? lc_split_lines(stored->text, stored->length) : lc_split_lines(lc_buffer_text(&disk), disk.count);
    qsort(file->lines.items, file->lines.count, sizeof *file->lines.items, by_number);
    add_lines(view, file, &text, whole);
    LC_ARRAY_FREE(text);
    LC_ARRAY_FREE(disk);
}

lc_listing_view lc_view_listing(const lc_selection *selection, const lc_query *query, const char *file, size_t limit,
                                lc_disk_reader *read) {
    lc_listing_view view = {.selection = selection,
                            .side_metrics = lc_find_side_metrics(selection, query, LC_BY_LINE),
                            .findings = lc_sort_findings(selection->profile)};
    sampled_files files = gather(&view, file, limit);
    for (size_t i = 0; i < files.count; i++) {
        if (files.items[i].chosen) add_file(&view, &files.items[i], file != NULL, read);
        LC_ARRAY_FREE(files.items[i].lines);
    }
    LC_ARRAY_FREE(files);
    return view;
}

void lc_listing_view_free(lc_listing_view *view) {
    lc_side_metrics_free(&view->side_metrics);
    for (size_t i = 0; i < view->files.count; i++) LC_ARRAY_FREE(view->files.items[i].lines);
    LC_ARRAY_FREE(view->files);
    LC_ARRAY_FREE(view->findings);
    lc_arena_free(&view->arena);
}
