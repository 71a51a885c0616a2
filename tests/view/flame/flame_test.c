#include "base/buffer.h"
#include "support/sketch.h"
#include "view/flame/scene.h"

#define A "a@/home/me/x.c:1"
#define B "b@/home/me/x.c:2"
#define C "c@/home/me/x.c:3"

static lc_flame_window whole(const lc_flame_graph *graph, double narrowest) {
    return (lc_flame_window){0, graph->strip.starts[graph->strip.count], narrowest, 0, UINT32_MAX};
}

/* Each box as `name start+width` in ms, with `|` between rows. */
static void expect_boxes(lc_flame_graph *graph, lc_flame_window window, const char *expected) {
    lc_flame_scene scene = lc_flame_scene_in(graph, &window);
    lc_buffer text = {0};
    for (size_t i = 0; i < scene.boxes.count; i++) {
        lc_flame_run run = scene.boxes.items[i].run;
        lc_label label = lc_flame_label(graph, run);
        const char *gap = scene.boxes.items[i ? i - 1 : 0].run.row == run.row ? ", " : " | ";
        lc_buffer_format(&text, "%s%s %g+%g", i ? gap : "", label.function ? label.function : label.name,
                         graph->strip.starts[run.first] / 1e6, lc_run_width(&graph->strip, run) / 1e6);
    }
    assert_string_equal(lc_buffer_text(&text), expected);
    LC_ARRAY_FREE(text);
    lc_flame_scene_free(&scene);
}

static lc_profile *two_threads(void) {
    lc_profile *profile = lc_profile_new();
    lc_context_id on[2];
    for (int i = 0; i < 2; i++) {
        lc_thread thread = {.name = lc_profile_intern(profile, i ? "worker" : "main")};
        on[i] = lc_profile_add_context(profile, (lc_context){.thread = lc_profile_add_thread(profile, thread)});
    }
    sketch_sample(profile, (lc_sample){1, sketch_stack(profile, 0, A ";" B), on[0], 1, 0});
    sketch_sample(profile, (lc_sample){2, sketch_stack(profile, 0, A ";" B), on[1], 2, 0});
    sketch_sample(profile, (lc_sample){4, sketch_stack(profile, 0, A ";" B), on[0], 4, 0});
    sketch_sample(profile, (lc_sample){3, sketch_stack(profile, 0, A ";" C ";" B), on[0], 8, 0});
    return profile;
}

TEST(each_order_has_its_own_boxes) {
    static const char *const expected[] = {
        [LC_FLAME_BY_COST] = "all 0+15 | a 0+15 | c 0+8, b 8+7 | b 0+8",
        [LC_FLAME_BY_TIME] = "main 0+13, worker 13+2 | a 0+13, a 13+2 | b 0+1, c 1+8, b 9+4, b 13+2 | b 1+8",
        [LC_FLAME_INVERTED] = "all 0+15 | b 0+15 | c 0+8, a 8+7 | a 0+8"};
    lc_profile *profile = two_threads();
    lc_selection selection = select_by(profile, (lc_query){.keeps_moments = true});
    assert_true(lc_has_time_order(&selection));
    for (lc_flame_order order = 0; order < LC_COUNT_OF(expected); order++) {
        lc_flame_graph *graph = lc_flame_graph_of(&selection, order);
        expect_boxes(graph, whole(graph, 1), expected[order]);
        lc_error error;
        assert_true(lc_flame_search(graph, "/^[bc]$/", &error));
        assert_true(graph->matched == MILLISECONDS(15));
        assert_true(lc_flame_search(graph, "X.C:3", &error));
        assert_true(graph->matched == MILLISECONDS(8));
        assert_false(lc_flame_search(graph, "/(/", &error));
        assert_null(graph->matches);
        lc_flame_graph_free(graph);
    }
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(a_name_finds_its_box_after_a_filter_has_moved_it) {
    lc_profile *profile = two_threads();
    lc_selection all = select_by(profile, (lc_query){0});
    lc_selection fewer = select_by(profile, (lc_query){WITH_FILTERS({LC_FILTER_THREAD, "worker"})});
    lc_flame_graph *before = lc_flame_graph_of(&all, LC_FLAME_BY_COST);
    lc_flame_graph *after = lc_flame_graph_of(&fewer, LC_FLAME_BY_COST);
    uint32_t c = lc_flame_name(before, lc_run_branch(&before->strip, lc_run_around(&before->strip, 0, 2)));
    uint32_t b = lc_flame_name(before, lc_run_branch(&before->strip, lc_run_around(&before->strip, 1, 2)));
    assert_string_equal(lc_flame_label(after, lc_flame_find(after, 2, 1, b)).name, "x.c:2");
    assert_string_equal(lc_flame_label(after, lc_flame_find(after, 2, 0, c)).name, "all");
    lc_flame_graph_free(before);
    lc_flame_graph_free(after);
    lc_selection_free(&all);
    lc_selection_free(&fewer);
    lc_profile_free(profile);
}

TEST(a_chain_of_library_calls_is_one_box_that_a_search_sees_into) {
    lc_profile *profile = lc_profile_new();
    sketch_sample(profile, (lc_sample){1, sketch_stack(profile, 0, A ";sort;inner;merge;copy"), 0, 3, 0});
    sketch_sample(profile, (lc_sample){2, sketch_stack(profile, 0, A ";sort;inner;merge"), 0, 2, 0});
    lc_selection selection = select_by(profile, (lc_query){.keeps_moments = true});
    for (lc_flame_order order = LC_FLAME_BY_COST; order <= LC_FLAME_BY_TIME; order++) {
        lc_flame_graph *graph = lc_flame_graph_of(&selection, order);
        expect_boxes(graph, whole(graph, 1), "all 0+5 | a 0+5 | sort 0+5 | copy 0+3");
        lc_error error;
        assert_true(lc_flame_search(graph, "inner", &error));
        assert_true(graph->matched == MILLISECONDS(5));
        lc_flame_graph_free(graph);
    }
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(a_diff_shows_what_vanished_beside_what_appeared) {
    lc_profile *old = lc_profile_new(), *new = lc_profile_new();
    sketch(old, A ";gone", 100);
    sketch(new, A ";fresh", 300);
    lc_join *join = lc_join_runs(old, new);
    lc_diff diff;
    lc_error error;
    assert_true(lc_select_diff(join, &(lc_query){0}, &diff, &error));
    lc_flame_graph *graph = lc_flame_graph_of_diff(&diff);
    expect_boxes(graph, whole(graph, 1), "all 0+400 | a 0+400 | fresh 0+300, gone 300+100");
    lc_flame_graph_free(graph);
    lc_diff_free(&diff);
    lc_join_free(join);
    lc_profile_free(old);
    lc_profile_free(new);
}

enum { SAMPLES = 300, DEEPEST = 12 };

/* No frame recurs, so no recursion is folded. */
static lc_profile *random_walk(uint64_t *seed, int paths[SAMPLES][DEEPEST + 1]) {
    lc_profile *profile = lc_profile_new();
    for (int i = 0; i < SAMPLES; i++) {
        int depth = 1 + (int)random_below(seed, DEEPEST);
        lc_stack_id stack = 0;
        for (int row = 1; row <= DEEPEST; row++) {
            bool stays = i && paths[i - 1][row] && random_below(seed, 8);
            paths[i][row] = row > depth ? 0 : stays ? paths[i - 1][row] : 1 + (int)random_below(seed, 3);
            char *frame = lc_format("f%d_%d@/home/me/x.c:%d", row, paths[i][row], 10 * row + paths[i][row]);
            if (row <= depth) stack = sketch_stack(profile, stack, frame);
            free(frame);
        }
        sketch_sample(profile, (lc_sample){i, stack, 0, 1, 0});
    }
    return profile;
}

static bool same_path(const int *a, const int *b, uint32_t row) {
    return memcmp(a + 1, b + 1, row * sizeof *a) == 0;
}

static size_t boxes_at(const lc_flame_scene *scene, uint32_t row, uint32_t first, uint32_t end) {
    size_t found = 0;
    for (size_t i = 0; i < scene->boxes.count; i++)
        found += memcmp(&scene->boxes.items[i].run, &(lc_flame_run){row, first, end}, sizeof(lc_flame_run)) == 0;
    return found;
}

TEST(a_window_holds_just_the_runs_that_are_wide_enough) {
    static int paths[SAMPLES][DEEPEST + 1];
    for (uint64_t round = 0, seed = 3; round < 40; round++) {
        lc_profile *profile = random_walk(&seed, paths);
        lc_selection selection = select_by(profile, (lc_query){.keeps_moments = true});
        lc_flame_graph *graph = lc_flame_graph_of(&selection, LC_FLAME_BY_TIME);
        uint32_t from = random_below(&seed, SAMPLES / 2), to = from + 1 + random_below(&seed, SAMPLES / 2);
        uint32_t least = 1 + random_below(&seed, 5), top = random_below(&seed, 4),
                 bottom = top + random_below(&seed, 9);
        lc_flame_window window = {MILLISECONDS(from), MILLISECONDS(to), MILLISECONDS(least), top, bottom};
        lc_flame_scene scene = lc_flame_scene_in(graph, &window);
        size_t expected = 0;
        for (uint32_t row = top; row <= bottom; row++)
            for (uint32_t first = 0, end = 0; first < SAMPLES; first = end) {
                while (end < SAMPLES && same_path(paths[first], paths[end], row)) end++;
                if ((row && !paths[first][row]) || end - first < least || end <= from || first >= to) continue;
                expected++;
                assert_int_equal(boxes_at(&scene, row, first, end), 1);
                lc_flame_run run = {row, first, end};
                double self;
                assert_int_equal(lc_run_cost(&graph->strip, run, &self).samples, end - first);
                assert_true(lc_run_causes(&graph->strip, run).of[LC_CAUSE_NONE] == MILLISECONDS(end - first));
            }
        assert_int_equal(scene.boxes.count, expected);
        lc_flame_scene_free(&scene);
        lc_flame_graph_free(graph);

        graph = lc_flame_graph_of(&selection, round % 2 ? LC_FLAME_BY_COST : LC_FLAME_INVERTED);
        window = whole(graph, 1);
        scene = lc_flame_scene_in(graph, &window);
        for (size_t i = 0; i < scene.boxes.count; i++) {
            lc_scene_box box = scene.boxes.items[i];
            assert_true(lc_run_width(&graph->strip, box.run) == graph->calls.tree.items[box.branch].total.value);
            assert_int_equal(lc_flame_find(graph, box.run.row, box.run.first, box.name).end, box.run.end);
        }
        lc_flame_scene_free(&scene);
        lc_flame_graph_free(graph);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

TEST(a_crowd_of_small_calls_is_a_few_slivers_that_show_a_match) {
    lc_profile *profile = lc_profile_new();
    for (int i = 0; i < 5000; i++) {
        char *stack = lc_format(A ";small@/home/me/y.c:%d;%s", i + 1, i == 1234 ? "needle" : "hay");
        sketch(profile, stack, 1);
        free(stack);
    }
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_flame_graph *graph = lc_flame_graph_of(&selection, LC_FLAME_BY_COST);
    lc_error error;
    assert_true(lc_flame_search(graph, "needle", &error));
    lc_flame_window window = whole(graph, MILLISECONDS(100));
    lc_flame_scene scene = lc_flame_scene_in(graph, &window);
    assert_int_equal(scene.boxes.count, 2);
    assert_in_range(scene.slivers.count, 25, 50);
    uint32_t covered = 0, match_rows = 0;
    for (size_t i = 0; i < scene.slivers.count; i++) {
        covered += scene.slivers.items[i].run.end - scene.slivers.items[i].run.first;
        match_rows += scene.slivers.items[i].match_row;
    }
    assert_int_equal(covered, 5000);
    assert_int_equal(match_rows, 3);
    lc_flame_scene_free(&scene);
    lc_flame_graph_free(graph);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_order_has_its_own_boxes),
        cmocka_unit_test(a_name_finds_its_box_after_a_filter_has_moved_it),
        cmocka_unit_test(a_chain_of_library_calls_is_one_box_that_a_search_sees_into),
        cmocka_unit_test(a_diff_shows_what_vanished_beside_what_appeared),
        cmocka_unit_test(a_window_holds_just_the_runs_that_are_wide_enough),
        cmocka_unit_test(a_crowd_of_small_calls_is_a_few_slivers_that_show_a_match),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
