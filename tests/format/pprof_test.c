/* Files are written here byte by byte, from the format's field numbers, and so owe nothing to our writer. */
#include "support/formats.h"

#define BYTES(text) ((lc_text){text, sizeof(text) - 1})

// clang-format off
/* Their indexes: 1 samples, 2 count, 3 cpu, 4 nanoseconds, 5 main, 6 abs, 7 a.go, 8 /bin/app, 9 thread, 10 io. */
#define STRINGS "\x32\0" "\x32\7samples" "\x32\5count" "\x32\3cpu" "\x32\13nanoseconds" "\x32\4main" "\x32\3abs" \
                "\x32\4a.go" "\x32\10/bin/app" "\x32\6thread" "\x32\2io"
#define KINDS "\x0a\4\x08\1\x10\2" "\x0a\4\x08\3\x10\4"
/* Function 7 is main. Function 300 is abs, and has only a system name. */
#define FUNCTIONS "\x2a\6\x08\7\x10\5\x20\7" "\x2a\7\x08\xac\2\x18\6\x20\7"
/* Mapping 1 starts at 0x40, from offset 0x10 of /bin/app. */
#define MAPPING "\x1a\10\x08\1\x10\x40\x20\x10\x28\10"
/* Location 9 is abs:3, inlined into main:12. Location 2 is main:20. Location 5 is only the address 0x45. */
#define LOCATIONS "\x22\17\x08\x09\x22\5\x08\xac\2\x10\3\x22\4\x08\7\x10\14" "\x22\10\x08\2\x22\4\x08\7\x10\24" \
                  "\x22\6\x08\5\x10\1\x18\x45"
#define TABLES KINDS FUNCTIONS MAPPING LOCATIONS STRINGS
/* Locations 9 and 2 with the values 3 and 30, packed. */
#define PACKED "\x12\10\x0a\2\x09\2\x12\2\3\36"
/* Locations 5 and 2 with the values 1 and 10, not packed, and the label thread=io. */
#define UNPACKED "\x12\16\x08\5\x08\2\x10\1\x10\12\x1a\4\x08\x09\x10\12"
/* No location, and the values 1 and -2. */
#define NEGATIVE "\x12\15\x12\13\1\xfe\xff\xff\xff\xff\xff\xff\xff\xff\1"
// clang-format on

#define INLINED_STACK "main@a.go:20;main@a.go:12;abs@a.go:3[inlined]"

TEST(lines_inlining_threads_and_signs_are_kept) {
    check_binary_format("pprof", BYTES(PACKED UNPACKED NEGATIVE TABLES),
                        " -2\n<io/0>main@a.go:20;app+0x15 10\n" INLINED_STACK " 30\n", false);
}

TEST(the_last_type_is_the_default_unless_one_is_named) {
    lc_profile *profile = read_as_format("pprof", BYTES(TABLES PACKED));
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].name), "cpu");
    assert_string_equal(lc_profile_text(profile, profile->metrics.items[0].unit), "ns");
    assert_outline(profile, 1, INLINED_STACK " 3\n");
    assert_int_equal(profile->samples.counts[0], 3);
    lc_profile_free(profile);
    assert_reads_as("pprof", BYTES("\x70\1" TABLES PACKED), INLINED_STACK " 3\n");
}

TEST(fields_of_later_versions_are_passed_over) {
    assert_reads_as("pprof", BYTES(TABLES "\xa2\6\2hi" PACKED "\xa5\6\1\2\3\4"), INLINED_STACK " 30\n");
}

TEST(a_cut_after_the_tables_keeps_the_samples_before_it) {
    lc_text file = BYTES(TABLES PACKED UNPACKED);
    file.length -= 3;
    lc_profile *profile = read_as_format("pprof", file);
    assert_outline(profile, 0, INLINED_STACK " 30\n");
    assert_false(profile->info.complete);
    assert_noted(profile, "cut off");
    lc_profile_free(profile);
}

TEST(a_bad_file_is_refused_with_the_place) {
    assert_refused(BYTES(KINDS PACKED "\x2a\6\x08"), "cut off or damaged at byte 22");
    assert_refused(BYTES(KINDS PACKED STRINGS), "sample at byte 12 names location 2");
    assert_refused(BYTES(KINDS LOCATIONS STRINGS), "location 9 names function 7");
    assert_refused(BYTES(KINDS "\x32\0"), "names a string");
    assert_refused(BYTES(KINDS "\x12\2\x10\1" STRINGS), "sample at byte 12 has 1 values for 2 sample types");
    assert_refused(BYTES(KINDS "\x22\2\x22\x7f" STRINGS), "record at byte 12 is malformed");
    assert_refused(BYTES(STRINGS), "0 sample types");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_inlining_threads_and_signs_are_kept),
        cmocka_unit_test(the_last_type_is_the_default_unless_one_is_named),
        cmocka_unit_test(fields_of_later_versions_are_passed_over),
        cmocka_unit_test(a_cut_after_the_tables_keeps_the_samples_before_it),
        cmocka_unit_test(a_bad_file_is_refused_with_the_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
