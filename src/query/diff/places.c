#include "query/diff/places.h"

#include "query/diff/line_match.h"
#include "query/diff/renames.h"

#define OVERLOADED UINT32_MAX

static lc_map index_starts(const lc_profile *profile) {
    lc_map starts = {0};
    for (size_t id = 1; id < profile->functions.count; id++) {
        const lc_function *function = &profile->functions.items[id];
        if (!function->line) continue;
        uint32_t *start = lc_map_at(&starts, lc_pair(function->file, function->name));
        *start = *start && *start != function->line ? OVERLOADED : function->line;
    }
    return starts;
}

lc_place_matcher lc_place_matcher_for(const lc_profile *old, const lc_profile *new) {
    return (lc_place_matcher){.old = old,
                              .new = new,
                              .files = lc_match_renames(old, new, LC_RENAMED_FILE),
                              .modules = lc_match_renames(old, new, LC_RENAMED_MODULE),
                              .old_starts = index_starts(old),
                              .new_starts = index_starts(new)};
}

void lc_place_matcher_free(lc_place_matcher *matcher) {
    for (size_t i = 0; i < matcher->matches.count; i++) {
        LC_ARRAY_FREE(matcher->matches.items[i].lines);
        free(matcher->matches.items[i].numbers);
    }
    LC_ARRAY_FREE(matcher->matches);
    lc_map_free(&matcher->match_rows);
    lc_map_free(&matcher->old_starts);
    lc_map_free(&matcher->new_starts);
    free(matcher->files);
    free(matcher->modules);
}

static const lc_file_match *match_of(lc_place_matcher *matcher, lc_string file) {
    uint32_t *row = lc_map_at(&matcher->match_rows, file);
    if (!*row) {
        const lc_source *old = lc_profile_find_source(matcher->old, file);
        const lc_source *new = lc_profile_find_source(matcher->new, matcher->files[file]);
        lc_file_match match = {.lines = old ? lc_split_lines(old->text, old->length) : (lc_lines){0}};
        if (old && new) {
            lc_lines now = lc_split_lines(new->text, new->length);
            match.numbers = lc_match_lines(&match.lines, &now);
            LC_ARRAY_FREE(now);
        }
        LC_PUSH(matcher->matches, match);
        *row = (uint32_t)matcher->matches.count;
    }
    return &matcher->matches.items[*row - 1];
}

uint32_t lc_line_now(lc_place_matcher *matcher, const lc_function *function, lc_string file, uint32_t line) {
    if (!line || !matcher->files[file]) return line;
    const lc_file_match *match = match_of(matcher, file);
    if (match->numbers && line <= match->lines.count)
        return match->numbers[line] ? match->numbers[line] : line | LC_LINE_REMOVED;
    lc_string name = lc_same_text(matcher->old, function->name, matcher->new);
    uint32_t was = lc_map_get(&matcher->old_starts, lc_pair(file, function->name));
    uint32_t is = lc_map_get(&matcher->new_starts, lc_pair(matcher->files[file], name));
    return was && was != OVERLOADED && is && is != OVERLOADED && line >= was ? line - was + is : line;
}

lc_text lc_old_line(lc_place_matcher *matcher, lc_string file, uint32_t line) {
    const lc_lines *lines = &match_of(matcher, file)->lines;
    return line && line <= lines->count ? lines->items[line - 1] : (lc_text){0};
}
