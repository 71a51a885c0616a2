#include "view/wrappers.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "query/calls/callers.h"
#include "view/labels/function_starts.h"
#include "view/wording/causes.h"
#include "view/wording/units.h"

/* A wrapper has room for a check of the result, and for braces on lines of their own. */
enum { LONGEST_WRAPPER = 10, MOST_NAMED_CALLERS = 3 };
/* Of all cost, the share from which a row's callers matter; of the row's, that from which a caller is named; and of its
   total, the least that is its own. */
#define NOTABLE_ROW 0.02
#define NOTABLE_CALLER 0.05
#define OWN_SHARE 0.8

static size_t indentation(lc_text line) {
    return line.length ? strspn(line.text, " \t") : 0;
}

static bool has_loop(lc_text line) {
    static const char *const loops[] = {"for ", "for(", "while ", "while(", "do ", "loop "};
    for (size_t at = 0; at < line.length; at++)
        for (size_t i = 0; i < LC_COUNT_OF(loops) && (!at || strchr(" \t{;", line.text[at - 1])); i++)
            if (lc_starts_with(line.text + at, loops[i])) return true;
    return false;
}

/* The body ends at the first line after the row's that stands no further right than the function's first. */
static bool is_short(const lc_lines *lines, uint32_t start_line, uint32_t row) {
    if (!start_line || row < start_line || row > lines->count) return false;
    for (uint32_t number = start_line; number < start_line + LONGEST_WRAPPER; number++) {
        if (number > lines->count) return true;
        lc_text line = lines->items[number - 1];
        bool is_outside =
            indentation(line) < line.length && indentation(line) <= indentation(lines->items[start_line - 1]);
        if (number > row && is_outside && line.text[indentation(line)] != '#') return true;
        if (has_loop(line)) return false;
    }
    return false;
}

static bool is_wrapper(lc_top_view *view, const lc_top_row *row, const uint32_t *function_starts) {
    const lc_selection *selection = view->selection;
    const lc_frame *frame = &selection->profile->frames.items[row->frame];
    return row->label.mine && fabs(row->self.value) >= NOTABLE_ROW * fabs(selection->cost.value) &&
           fabs(row->self.value) >= OWN_SHARE * fabs(row->total) &&
           is_short(lc_source_lines(&view->labeller, frame->file), function_starts[row->frame], frame->line);
}

/* The caller frees the array, which has the costliest first. */
static lc_neighbours find_callers(const lc_top_view *view, const lc_top_row *row, double *total) {
    const lc_profile *profile = view->selection->profile;
    uint64_t key = lc_frame_key(profile, row->frame, LC_BY_FUNCTION);
    lc_line_range lines = {row->label.line, LC_MAX(row->label.line, row->label.last_line)};
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        uint32_t line = profile->frames.items[id].line;
        matches[id] = (!row->label.is_line || (line >= lines.first && line <= lines.last)) &&
                      lc_frame_key(profile, id, LC_BY_FUNCTION) == key;
    }
    lc_neighbourhood found = lc_find_neighbours(view->selection, matches);
    lc_neighbours callers = lc_merge_neighbours(profile, &found.callers, LC_BY_LINE);
    *total = found.total.value;
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
    free(matches);
    return callers;
}

static void name_callers(lc_top_view *view, lc_top_row *row) {
    double total;
    lc_neighbours callers = find_callers(view, row, &total);
    /* A small function that does its own work for one caller is no wrapper, but the place to look. */
    bool passes_on = row->mostly_in || !lc_causes_apply(view->selection) || callers.count > 1;
    lc_caller_row *named = lc_arena_alloc(&view->labeller.arena, MOST_NAMED_CALLERS, sizeof *named);
    size_t count = 0;
    for (; passes_on && count < LC_MIN(callers.count, (size_t)MOST_NAMED_CALLERS); count++) {
        const lc_neighbour *caller = &callers.items[count];
        if (!caller->frame || total == 0 || (count && caller->cost.value < NOTABLE_CALLER * total)) break;
        named[count] =
            (lc_caller_row){lc_label_frame(&view->labeller, caller->frame, LC_BY_LINE), caller->cost.value / total};
    }
    if (count) row->called_from = (lc_called_from){named, count, callers.count - count};
    LC_ARRAY_FREE(callers);
}

void lc_name_callers_of_wrappers(lc_top_view *view) {
    if (view->of_compilation || (view->by != LC_BY_LINE && view->by != LC_BY_FUNCTION)) return;
    uint32_t *function_starts = lc_find_function_starts(view->selection->profile);
    for (size_t i = 0; i < view->rows.count; i++)
        if (is_wrapper(view, &view->rows.items[i], function_starts)) name_callers(view, &view->rows.items[i]);
    free(function_starts);
}
