#include <sys/mman.h>
#include <unistd.h>

#include "os/file.h"
#include "query/calls/callers.h"
#include "query/filter/pattern.h"
#include "query/merge.h"
#include "store/store.h"
#include "support/round_trip.h"

/* main calls f and g, and f calls g. */
static const char calls[] = "# callgrind format\ncreator: callgrind-3.19\npositions: instr line\nevents: Ir Dr\n"
                            "fl=(1) /a.c\nfn=(1) main\n0x10 0x10 20 1\n"
                            "cfn=(2) f\ncalls=1 +40 50\n* * 400\n"
                            "cfi=(2) /b.c\ncfn=(3) g\ncalls=3 0x90 20\n+2 +1 400 6\n"
                            "fn=(2)\n0x40 51 60\njcnd=1/2 +4 +9\n* *\nfi=(3) /c.h\n+1 -48 40\nfe=(1)\n"
                            "cfi=(2)\ncfn=(3)\ncalls=2 0x90 20\n+1 52 300\n"
                            "fl=(2)\nfn=(3)\n0x90 20 700 6\ntotals: 820 7\n";
static const char functions[] = "g 700 700\nf 100 400\nmain 20 820\n";

TEST(own_costs_become_samples_of_one_frame) {
    check_text_format("callgrind", calls, "f@/a.c:51 60\nf@/c.h:3 40\ng@/b.c:20 700\nmain@/a.c:16 20\n", false);
    lc_profile *profile = read_as_format("callgrind", lc_text_of(calls));
    assert_outline(profile, 1, "g@/b.c:20 6\nmain@/a.c:16 1\n");
    assert_noted(profile, "no full stacks");
    lc_profile_free(profile);
}

TEST(totals_and_callers_follow_from_the_calls) {
    lc_profile *profile = read_as_format("callgrind", lc_text_of(calls));
    assert_top(profile, LC_BY_FUNCTION, functions);
    assert_top(profile, LC_BY_LINE,
               "b.c:20 700 700\na.c:51 60 60\nc.h:3 40 40\na.c:16 20 420\na.c:17 0 400\na.c:52 0 300\n");
    lc_selection selection;
    lc_error error;
    assert_true(lc_select(profile, &(lc_query){0}, &selection, &error));
    bool *matches = lc_pattern_match(profile, "f", &error);
    lc_neighbourhood found = lc_find_neighbours(&selection, matches);
    assert_true(found.total.value == 400 && found.callers.count == 1 && found.callees.count == 2);
    assert_int_equal(profile->frames.items[found.callers.items[0].frame].line, 16);
    assert_true(found.callees.items[0].cost.value == 300 && found.callees.items[1].cost.value == 100);
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
    free(matches);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

static lc_metric_id metric_of(const lc_profile *profile, const char *name, const char *unit) {
    lc_metric_id id = 0;
    assert_true(lc_profile_find_metric(profile, name, &id));
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[id].unit), unit);
    return id;
}

TEST(events_are_derived_and_get_their_units_in_any_order) {
    lc_profile *profile = read_as_format(
        "callgrind", lc_text_of("event: All = Sum + 0x10 Ir : a = b (of all)\nevent: Ir : Instruction Fetches\n"
                                "events: Ir Dr sysTime\nevent: Sum=Ir+10 * Dr\nevent: Loop = Loop + Ir\n"
                                "event: sysTime : sysTime (elapsed ns)\n"
                                "fl=/a.c\nfn=main\n1 2 3 4\ncfn=f\ncalls=1 5\n1 5 1\nfn=f\n5 5 1\n"));
    assert_outline(profile, metric_of(profile, "Ir", "Ir"), "f@/a.c:5 5\nmain@/a.c:1 2\n");
    assert_outline(profile, metric_of(profile, "sysTime", "ns"), "main@/a.c:1 4\n");
    assert_outline(profile, metric_of(profile, "Sum", "Sum"), "f@/a.c:5 15\nmain@/a.c:1 32\n");
    lc_metric_id all = metric_of(profile, "All", "All");
    assert_outline(profile, all, "f@/a.c:5 95\nmain@/a.c:1 64\n");
    int64_t called = 0;
    for (size_t i = 0; i < profile->edges.count; i++)
        if (profile->edges.items[i].metric == all) called += profile->edges.items[i].cost;
    assert_int_equal(called, 95);
    assert_noted(profile, "The event Loop is left out");
    lc_profile_free(profile);
}

TEST(our_own_export_gets_its_names_back_and_shows_a_cut) {
    lc_profile *profile = read_as_format(
        "callgrind", lc_text_of("creator: linecost 1\nevent: alloc_count : alloc-count (count)\nevents: alloc_count\n"
                                "fn=main\n1 2\n"));
    assert_outline(profile, metric_of(profile, "alloc-count", "count"), "main 2\n");
    assert_noted(profile, "cut short at line 5");
    lc_profile_free(profile);
}

/* ping and pong call each other, and their edges count each turn. Xdebug names no file for a callee. */
TEST(recursion_costs_no_more_than_its_cycle) {
    lc_profile *profile = read_as_format(
        "callgrind", lc_text_of("events: Time\nfl=/a.c\nfn=main\n1 1000\ncfn=ping\ncalls=1 0\n1 35\n"
                                "fl=/b.c\nfn=ping\n2 20\ncfn=pong\ncalls=5 0\n2 90\n"
                                "fl=/c.c\nfn=pong\n3 10\ncfn=ping\ncalls=4 0\n3 70\ncfn=leaf\ncalls=1 0\n3 5\n"
                                "fn=leaf\n4 5\ncfn=leaf\ncalls=9 0\n4 22\n"));
    assert_top(profile, LC_BY_FUNCTION, "main 1000 1035\nping 20 35\npong 10 35\nleaf 5 5\n");
    assert_top(profile, LC_BY_LINE, "a.c:1 1000 1035\nb.c:2 20 35\nc.c:3 10 35\nc.c:4 5 5\n");
    lc_profile_free(profile);
}

TEST(a_line_counts_once_over_the_levels_of_a_recursion) {
    lc_profile *profile = read_as_format(
        "callgrind",
        lc_text_of("events: Ir\nfl=/a.c\nfn=other\n1 900\n"
                   "fn=fib\n6 2\ncfn=fib'2\ncalls=2 6\n6 98\nfn=fib'2\n6 98\ncfn=fib'2\ncalls=40 6\n6 400\n"));
    assert_top(profile, LC_BY_LINE, "a.c:1 900 900\na.c:6 100 100\n");
    lc_profile_free(profile);
}

TEST(calls_outlast_a_merge_and_our_own_file) {
    lc_profile *profile = read_as_format("callgrind", lc_text_of(calls));
    lc_merger merger = lc_merger_new();
    lc_error error;
    for (int i = 0; i < 2; i++) assert_true(lc_merge(&merger, profile, (lc_placement){0}, "input", &error));
    int fd = memfd_create("profile", 0);
    lc_store_writer *writer = lc_store_writer_new(fd, "profile", &error);
    assert_true(lc_store_append(writer, merger.profile, &merger.profile->samples, &error));
    lc_buffer file = {0};
    assert_true(lseek(fd, 0, SEEK_SET) == 0 && lc_read_all(fd, "profile", SIZE_MAX, &file, &error));
    lc_profile *stored = read_as_format("lcp", (lc_text){file.items, file.count});
    assert_top(stored, LC_BY_FUNCTION, "g 1400 1400\nf 200 800\nmain 40 1640\n");
    lc_profile_free(stored);
    LC_ARRAY_FREE(file);
    lc_store_writer_free(writer);
    close(fd);
    lc_merger_free(&merger);
    lc_profile_free(profile);
}

TEST(faults_are_named_with_their_line) {
    lc_profile *profile = read_as_format("callgrind", (lc_text){calls, sizeof calls - sizeof "totals: 820 7\n"});
    assert_noted(profile, "cut short at line 28");
    lc_profile_free(profile);
    profile = read_as_format("callgrind", lc_text_of("events: Ir\nfn=(9)\n1 x\n"));
    assert_noted(profile, "Line 2 of this callgrind file");
    lc_profile_free(profile);
    assert_refused(lc_text_of("\nevents: Ir Ir\n"), "as callgrind: line 2: the event Ir is named twice");
}

/* Each sample is written as its calls and its own cost. Whatever the recursion, a total is then at least the truth. */
TEST(random_stacks_keep_their_own_costs_and_bound_their_totals) {
    for (uint64_t round = 0; round < 200; round++) {
        uint64_t seed = round;
        lc_profile *profile = random_stacks(&seed, true);
        lc_buffer text = {0};
        lc_buffer_add_text(&text, "events: Ir\n");
        for (size_t row = 0; row < profile->samples.count; row++) {
            lc_import_place callee = {0};
            for (lc_stack_id id = profile->samples.stacks[row]; id; id = profile->stacks.items[id].parent) {
                lc_import_place place = place_of(profile, profile->stacks.items[id].frame);
                lc_buffer_format(&text, "fl=%s\nfn=%s\n", place.file.text, place.name.text);
                if (callee.line)
                    lc_buffer_format(&text, "cfi=%s\ncfn=%s\ncalls=1 1\n", callee.file.text, callee.name.text);
                lc_buffer_format(&text, "%u %u\n", place.line, profile->samples.counts[row]);
                callee = place;
            }
        }
        lc_profile *read = read_as_format("callgrind", (lc_text){text.items, text.count});
        lc_selection selections[2];
        lc_top_view views[2] = {top_of(profile, LC_BY_FUNCTION, &selections[0]),
                                top_of(read, LC_BY_FUNCTION, &selections[1])};
        for (size_t i = 0; i < views[0].rows.count; i++) {
            const lc_top_row *truth = &views[0].rows.items[i], *row = views[1].rows.items;
            while (row < &LC_LAST(views[1].rows) && strcmp(row->label.name, truth->label.name) != 0) row++;
            assert_string_equal(row->label.name, truth->label.name);
            assert_true(row->self.value == truth->self.value);
            assert_true(row->total >= truth->total && row->total <= selections[0].cost.value);
        }
        for (size_t i = 0; i < 2; i++) {
            lc_top_view_free(&views[i]);
            lc_selection_free(&selections[i]);
        }
        LC_ARRAY_FREE(text);
        lc_profile_free(read);
        lc_profile_free(profile);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(own_costs_become_samples_of_one_frame),
        cmocka_unit_test(totals_and_callers_follow_from_the_calls),
        cmocka_unit_test(events_are_derived_and_get_their_units_in_any_order),
        cmocka_unit_test(our_own_export_gets_its_names_back_and_shows_a_cut),
        cmocka_unit_test(recursion_costs_no_more_than_its_cycle),
        cmocka_unit_test(a_line_counts_once_over_the_levels_of_a_recursion),
        cmocka_unit_test(calls_outlast_a_merge_and_our_own_file),
        cmocka_unit_test(faults_are_named_with_their_line),
        cmocka_unit_test(random_stacks_keep_their_own_costs_and_bound_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
