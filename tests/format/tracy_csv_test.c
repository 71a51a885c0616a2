#include "format/timeline.h"

#define ZONES                                                                                                          \
    "name,src_file,src_line,ns_since_start,exec_time_ns,thread,value\n"                                                \
    "f<1,2>,a.cpp,9,2000,3000,1,8 [0x8]\n"                                                                             \
    "a text, of 1,2 lines\n"                                                                                           \
    "f<1,2>,a.cpp,9,2000,500,2,\n"                                                                                     \
    "main,a.cpp,3,1000,9000,1,\n"                                                                                      \
    "load,,,4000,,,0.500000\n"

TEST(zones_nest_by_their_times_in_each_thread) {
    check_text_format("tracy-csvexport", ZONES,
                      "<thread 1/1>main@a.cpp:3 6\n<thread 1/1>main@a.cpp:3;f<1,2>@a.cpp:9 3\n"
                      "<thread 2/2>f<1,2>@a.cpp:9 0.5\n",
                      false);
}

TEST(any_separator_serves_and_tracy_0_10_has_no_texts) {
    assert_reads_as(
        "tracy-csvexport",
        lc_text_of("name\tsrc_file\tsrc_line\tns_since_start\texec_time_ns\tthread\nf\ta,b.c\t9\t0\t2000\t1\n"),
        "<thread 1/1>f@a,b.c:9 2\n");
}

TEST(a_stray_line_is_noted) {
    lc_profile *profile = read_as_format("tracy-csvexport", lc_text_of(ZONES "what is this\n"));
    assert_noted(profile, "Line 7");
    lc_profile_free(profile);
}

TEST(zones_without_threads_are_refused) {
    assert_refused(lc_text_of("name,src_file,src_line,ns_since_start,exec_time_ns\nf,a.c,1,2,3\n"), "0.10 or later");
}

TEST(a_table_that_a_spreadsheet_saved_again_is_refused_by_name) {
    assert_refused(lc_text_of("\"name\",\"src_file\",\"src_line\",\"ns_since_start\"\n"), "tracy-csvexport");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(zones_nest_by_their_times_in_each_thread),
        cmocka_unit_test(any_separator_serves_and_tracy_0_10_has_no_texts),
        cmocka_unit_test(a_stray_line_is_noted),
        cmocka_unit_test(zones_without_threads_are_refused),
        cmocka_unit_test(a_table_that_a_spreadsheet_saved_again_is_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
