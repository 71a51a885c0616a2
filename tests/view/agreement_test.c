/* Every view against a reference that walks each sample's stack, on random profiles. */
#include "support/sketch.h"
#include "view/callers.h"
#include "view/flame/text_layout.h"
#include "view/outline.h"
#include "view/source/listing.h"
#include "view/top.h"

enum { LINES = 4, PLACES = 7 };

/* Places 1 to LINES are the lines of a.c, and place 0 is the rest. */
static const char *const frames[PLACES] = {"", "f@/a.c:1", "f@/a.c:2", "g@/a.c:3", "h@/a.c:4", "map", "sort"};

typedef struct {
    double self[PLACES], total[PLACES], whole;
} reference;

/* The reference is for --not-under sort if `filtered`. */
static lc_profile *random_profile(uint64_t *seed, bool filtered, reference *truth) {
    lc_profile *profile = lc_profile_new();
    profile->samples.totals_only = random_below(seed, 2);
    sketch_stack(profile, 0, frames[1]);
    for (uint32_t samples = random_below(seed, 60); samples > 0; samples--) {
        bool present[PLACES] = {0};
        uint32_t innermost = 0, count = 1 + random_below(seed, 9);
        lc_stack_id stack = 0;
        for (uint32_t depth = random_below(seed, 12); depth > 0; depth--) {
            uint32_t place = 1 + random_below(seed, PLACES - 1);
            stack = sketch_stack(profile, stack, frames[place]);
            present[place] = true;
            if (place <= LINES) innermost = place;
        }
        sketch_sample(profile, (lc_sample){.stack = stack, .count = count});
        if (filtered && present[PLACES - 1]) continue;
        present[0] = !innermost;
        truth->whole += MILLISECONDS(count);
        truth->self[innermost] += MILLISECONDS(count);
        for (size_t place = 0; place < PLACES; place++) truth->total[place] += present[place] * MILLISECONDS(count);
    }
    return profile;
}

static void check_top(const lc_selection *selection, const reference *truth) {
    lc_top_view view = lc_view_top(selection, LC_BY_LINE, (lc_order){0}, 0);
    double sum = 0;
    for (size_t i = 0; i < view.rows.count; i++) {
        const lc_top_row *row = &view.rows.items[i];
        assert_true(row->self.value == truth->self[row->label.line] && row->total == truth->total[row->label.line]);
        assert_true(i == 0 || row[-1].self.value >= row->self.value);
        sum += row->self.value;
    }
    assert_true(sum == truth->whole);
    lc_top_view_free(&view);
}

static void check_outline(const lc_selection *selection, lc_tree_shape shape, const reference *truth) {
    lc_outline_view view = lc_view_outline(selection, shape, (lc_order){0}, 0);
    double charged[PLACES] = {0};
    uint32_t lines[16] = {0}; /* by depth: the line that pays */
    for (size_t i = 0; i < view.rows.count; i++) {
        const lc_outline_row *row = &view.rows.items[i];
        lines[row->depth] = row->label.mine || !row->depth ? row->label.line : lines[row->depth - 1];
        charged[lines[row->depth]] += row->self;
        double parts = row->self;
        for (size_t j = i + 1; j < view.rows.count && view.rows.items[j].depth > row->depth; j++)
            parts += view.rows.items[j].self;
        assert_true(parts == row->total && row->total <= truth->whole);
    }
    for (size_t place = 0; place < PLACES; place++) assert_true(charged[place] == truth->self[place]);
    lc_outline_view_free(&view);
    view = lc_view_outline(selection, shape, (lc_order){0}, 3);
    assert_in_range(view.rows.count, truth->whole > 0, 3);
    lc_outline_view_free(&view);
}

/* Its roots are the lines' own costs, and no line is twice on a path. */
static void check_inverted(const lc_selection *selection, const reference *truth) {
    lc_outline_view view = lc_view_outline(selection, LC_TREE_INVERTED, (lc_order){0}, 0);
    double roots = 0, ends = 0;
    uint32_t path[16] = {0};
    for (size_t i = 0; i < view.rows.count; i++) {
        const lc_outline_row *row = &view.rows.items[i];
        for (uint32_t depth = 0; depth < row->depth; depth++) assert_int_not_equal(path[depth], row->label.line);
        path[row->depth] = row->label.line;
        assert_true(row->depth ? row->total <= truth->total[row->label.line]
                               : row->total == truth->self[row->label.line]);
        roots += row->depth ? 0 : row->total;
        ends += row->self;
    }
    assert_true(roots == truth->whole && ends == truth->whole);
    lc_outline_view_free(&view);
}

static double sum_of(const lc_call_rows *rows) {
    double sum = 0;
    for (size_t i = 0; i < rows->count; i++) sum += rows->items[i].cost.value;
    return sum;
}

static void check_callers(const lc_selection *selection, const reference *truth) {
    lc_callers_view view;
    lc_error error;
    assert_true(lc_view_callers(selection, "file:a.c:1", (lc_order){0}, &view, &error));
    assert_true(view.total.value == truth->total[1]);
    assert_true(sum_of(&view.callers) == truth->total[1] && sum_of(&view.callees) == truth->total[1]);
    lc_callers_view_free(&view);
}

/* Each box lies under one of the row above, beside its neighbour, and is as wide as its cost to within a column or two.
 */
static void check_flame(const lc_selection *selection, int width) {
    lc_tree tree = lc_call_tree(selection, LC_TREE_TOP_DOWN);
    lc_flame flame = lc_lay_out_flame(selection, &tree, 0, width);
    for (const lc_flame_box *box = flame.items + 1; box < flame.items + flame.count; box++) {
        const lc_flame_box *parent = flame.items;
        while (parent->last != tree.items[box->branch].parent) assert_true(++parent < box);
        assert_true(box->width > 0 && box->depth == parent->depth + 1 && box->start >= parent->start);
        assert_true(box->start + box->width <= parent->start + parent->width);
        assert_true(box[-1].depth < box->depth || box[-1].start + box[-1].width <= box->start);
        assert_float_equal(box->width, tree.items[box->branch].total.value / selection->cost.value * width, 2.5);
    }
    LC_ARRAY_FREE(flame);
    lc_tree_free(&tree);
}

static bool four_lines(const char *path __attribute__((unused)), lc_buffer *contents) {
    lc_buffer_add_text(contents, "a\nb\nc\nd");
    return true;
}

static void check_listing(const lc_selection *selection, const reference *truth) {
    lc_listing_view view = lc_view_listing(selection, NULL, "a.c", 0, four_lines);
    assert_int_equal(view.files.count, truth->self[0] < truth->whole);
    for (size_t i = 0; view.files.count && i < LINES; i++) {
        const lc_listing_line *line = &view.files.items[0].lines.items[i];
        assert_true(line->self == truth->self[i + 1] && line->total == truth->total[i + 1]);
    }
    lc_listing_view_free(&view);
}

TEST(all_views_agree_with_a_walk_of_every_stack) {
    uint64_t seed = 2;
    for (int round = 0; round < 400; round++) {
        reference truth = {0};
        lc_profile *profile = random_profile(&seed, round % 2, &truth);
        lc_query query = {WITH_FILTERS({LC_FILTER_NOT_UNDER, round % 2 ? "sort" : "absent"})};
        lc_selection selection = select_by(profile, query);
        assert_true(selection.cost.value == truth.whole);
        check_top(&selection, &truth);
        check_outline(&selection, LC_TREE_BY_LINE, &truth);
        check_outline(&selection, LC_TREE_TOP_DOWN, &truth);
        check_inverted(&selection, &truth);
        check_callers(&selection, &truth);
        check_flame(&selection, 1 + round);
        check_listing(&selection, &truth);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(all_views_agree_with_a_walk_of_every_stack)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
