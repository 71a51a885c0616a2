#include "view/source/assembly.h"

#include <math.h>

#include "query/filter/pattern.h"
#include "query/instructions.h"
#include "view/source/jumps.h"
#include "view/wording/precision.h"

/* Of the matched frames' total, the share from which a cost outside the rows is worth a sentence. */
#define NOTABLE_REST 0.02

typedef struct {
    size_t index, distance; /* in rows, from the nearest instruction that has a cost */
    double cost;
} claim;

static int strongest_first(const void *left, const void *right) {
    const claim *a = left, *b = right;
    if (a->distance != b->distance) return a->distance < b->distance ? -1 : 1;
    if (a->cost != b->cost) return a->cost > b->cost ? -1 : 1;
    return (a->index > b->index) - (a->index < b->index);
}

/* By row, whether it is within the limit. The caller frees the array. */
static bool *choose(const lc_instruction_cost *rows, size_t count, size_t limit) {
    claim *claims = lc_alloc(count, sizeof *claims);
    for (size_t i = 0, distance = count; i < count; i++) {
        distance = rows[i].self.samples ? 0 : distance + 1;
        claims[i] = (claim){i, distance, fabs(rows[i].self.value)};
    }
    for (size_t i = count; i-- > 1;) claims[i - 1].distance = LC_MIN(claims[i - 1].distance, claims[i].distance + 1);
    qsort(claims, count, sizeof *claims, strongest_first);
    bool *chosen = lc_alloc(count, sizeof *chosen);
    for (size_t i = 0; i < count && (!limit || i < limit); i++) chosen[claims[i].index] = true;
    free(claims);
    return chosen;
}

/* `last` is the instruction that was added before, or NULL. */
static void add_instruction(lc_assembly_view *view, const lc_instruction_cost *each, const lc_instruction_cost *last) {
    const lc_profile *profile = view->selection->profile;
    const lc_function *function = lc_frame_function(profile, each->function);
    lc_string path = profile->binaries.items[each->location.binary].path;
    lc_assembly_row row = {.kind = LC_ROW_FUNCTION,
                           .function = function->name ? lc_profile_text(profile, function->name) : NULL,
                           .binary = path ? lc_profile_text(profile, path) : NULL};
    if (!last || last->location.binary != each->location.binary ||
        lc_frame_function(profile, last->function)->name != function->name)
        LC_PUSH(view->rows, row);
    else if (last->location.address + last->stored->length != each->location.address)
        LC_PUSH(view->rows, (lc_assembly_row){.kind = LC_ROW_GAP});
    row.kind = LC_ROW_INSTRUCTION;
    row.text = lc_profile_text(profile, each->stored->text);
    row.address = each->location.address;
    row.length = each->stored->length;
    row.jump = each->stored->jump;
    row.label = lc_label_frame(&view->labeller, each->frame, LC_BY_LINE);
    row.self = each->self;
    row.causes = each->causes;
    LC_PUSH(view->rows, row);
    view->costliest = LC_MAX(view->costliest, row.self.value);
}

static const char *why_none_are_stored(const lc_profile *profile) {
    if (profile->info.origin)
        return "This file is another tool's, and holds no instructions. To get them, record with linecost run COMMAND.";
    if (profile->locations.count > 1 && !profile->sources.count)
        return "This profile holds no instructions and no source, as after --no-source. Record again without that.";
    return "This profile holds no instructions: it was saved before linecost stored them, or no code was hot enough. "
           "Record again, for long enough.";
}

static bool has_locations(const lc_selection *selection) {
    return selection->measure == LC_MEASURE_CPU ||
           (selection->counts_waits && selection->measure != LC_MEASURE_ELAPSED);
}

static const char *describe_lack(lc_assembly_view *view, double listed) {
    const lc_selection *selection = view->selection;
    if (!has_locations(selection)) return "This metric is not recorded by instruction. For that, use --metric cpu.";
    double total = listed + view->not_stored + view->in_calls, notable = NOTABLE_REST * total;
    if (total == 0) return view->rows.count ? NULL : "It has no cost here, and none of its instructions are stored.";
    lc_buffer text = {0};
    if (view->not_stored > notable)
        lc_buffer_format(&text, "%s of its cost is in code that %s.", lc_share_figure(view->not_stored, total).text,
                         selection->counts_waits ? "waited, or was too cold to be stored"
                                                 : "was too cold to be stored");
    if (view->in_calls > notable)
        lc_buffer_format(&text, "%s%s of its cost is in the functions that it calls.", text.count ? " " : "",
                         lc_share_figure(view->in_calls, total).text);
    const char *lack = text.count ? lc_arena_text(&view->labeller.arena, text.items, text.count) : NULL;
    LC_ARRAY_FREE(text);
    return lack || view->rows.count ? lack : "None of its instructions are stored.";
}

static lc_assembly_view view_of(const lc_selection *selection, const bool *matches, size_t limit) {
    lc_assembly_view view = {.selection = selection};
    if (!selection->profile->instructions.count) {
        view.lack = why_none_are_stored(selection->profile);
        return view;
    }
    view.labeller = lc_labeller_for(selection);
    lc_instruction_costs costs = lc_cost_instructions(selection, matches);
    bool *chosen = choose(costs.rows.items, costs.rows.count, limit);
    const lc_instruction_cost *last = NULL;
    double listed = 0;
    for (size_t i = 0; i < costs.rows.count; i++) {
        listed += costs.rows.items[i].self.value;
        view.left_out += !chosen[i];
        if (!chosen[i]) continue;
        add_instruction(&view, &costs.rows.items[i], last);
        last = &costs.rows.items[i];
    }
    view.not_stored = costs.not_stored;
    view.in_calls = costs.in_calls;
    view.lack = describe_lack(&view, listed);
    lc_lay_out_jumps(&view);
    free(chosen);
    LC_ARRAY_FREE(costs.rows);
    return view;
}

bool lc_view_assembly(const lc_selection *selection, const char *pattern, size_t limit, lc_assembly_view *view,
                      lc_error *error) {
    if (lc_pattern_cause(pattern) || lc_pattern_is_zone(pattern))
        return lc_fail(error, "--of %s names samples, and not code. Name a function or a line, and add --under %s",
                       pattern, pattern);
    bool *matches = lc_match_subject(selection->profile, pattern, error);
    if (!matches) return false;
    *view = view_of(selection, matches, limit);
    free(matches);
    return true;
}

lc_assembly_view lc_view_assembly_of_line(const lc_selection *selection, lc_string file, uint32_t line, size_t limit) {
    const lc_profile *profile = selection->profile;
    lc_loop_nest nest = lc_nest_loops(profile);
    const lc_nested_loop *loop = lc_loop_starting_at(&nest, file, line);
    uint32_t last = loop ? loop->last : line;
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; file && id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        matches[id] = frame->file == file && frame->line >= line && frame->line <= last;
    }
    lc_assembly_view view = view_of(selection, matches, limit);
    free(matches);
    LC_ARRAY_FREE(nest);
    return view;
}

void lc_assembly_view_free(lc_assembly_view *view) {
    LC_ARRAY_FREE(view->rows);
    lc_labeller_free(&view->labeller);
}
