/* The bytes of marshal. tests/cli/formats/pstats_test.py compares whole profiles with what Python's own module says. */
#include "format/timeline.h"

#define BYTES(literal) ((lc_text){literal, sizeof(literal) - 1})

/* main took 0.5 s itself, and called len 70,000 times, for 0.25 s. The second key of main is a reference. */
#define PYTHON_3                                                                                                       \
    "\xfb"                                                                                                             \
    "\xa9\3\xda\4a.py\xe9\3\0\0\0Z\4main"                                                                              \
    ")\5i\1\0\0\0i\1\0\0\0g\0\0\0\0\0\0\xe0\x3fg\0\0\0\0\0\0\xe8\x3f{0"                                                \
    ")\3z\1~i\0\0\0\0u\3\0\0\0len"                                                                                     \
    ")\5\xe9\x70\x11\1\0r\4\0\0\0\xe7\0\0\0\0\0\0\xd0\x3fr\5\0\0\0"                                                    \
    "{r\1\0\0\0)\4r\4\0\0\0r\4\0\0\0r\5\0\0\0r\5\0\0\0"                                                                \
    "00"

/* The same from Python 2's profile, with numbers as text, a long integer, and interned texts. */
#define PYTHON_2                                                                                                       \
    "{(\3\0\0\0t\4\0\0\0a.pyi\3\0\0\0t\4\0\0\0main"                                                                    \
    "(\5\0\0\0i\1\0\0\0I\1\0\0\0\0\0\0\0f\0030.5f\0040.75{0"                                                           \
    "(\3\0\0\0s\0\0\0\0i\0\0\0\0s\3\0\0\0len"                                                                          \
    "(\5\0\0\0l\2\0\0\0\x70\x11\2\0l\2\0\0\0\x70\x11\2\0f\0040.25f\0040.25"                                            \
    "{(\3\0\0\0R\0\0\0\0i\3\0\0\0R\1\0\0\0i\x70\x11\1\0"                                                               \
    "00"

TEST(each_python_gives_the_same_figures) {
    const lc_text files[] = {BYTES(PYTHON_3), BYTES(PYTHON_2)};
    for (size_t i = 0; i < LC_COUNT_OF(files); i++) {
        check_binary_format("pstats", files[i], "len 250000000\nmain@a.py:3 500000000\n", true);
        lc_profile *profile = read_as_format("pstats", files[i]);
        assert_outline(profile, 1, "len 70000\nmain@a.py:3 1\n");
        assert_int_equal(profile->edges.count, 1);
        assert_int_equal(profile->edges.items[0].cost, 250000000);
        assert_int_equal(profile->frames.items[profile->edges.items[0].caller].line, 3);
        lc_profile_free(profile);
    }
}

#define ZERO "\0\0\0\0"
#define NO_BYTES "s" ZERO
#define NAMED_BY_CODE(zeros, fifth, tables)                                                                            \
    "{)\3z\7profilei" ZERO "c" zeros "\2\0\0\0\x40\0\0\0" NO_BYTES ")\2N.)\0)\0" fifth "z\1az\1bz\1c\1\0\0\0" tables   \
    ")\5i\1\0\0\0i\1\0\0\0i\2\0\0\0i\2\0\0\0{00"

TEST(compiled_code_is_passed_over_as_each_python_lays_it_out) {
    const lc_text files[] = {BYTES(NAMED_BY_CODE(ZERO ZERO, ")\0", NO_BYTES)),                   /* 2.7 */
                             BYTES(NAMED_BY_CODE(ZERO ZERO ZERO, ")\0", NO_BYTES)),              /* 3.7 */
                             BYTES(NAMED_BY_CODE(ZERO ZERO ZERO ZERO, ")\0", NO_BYTES)),         /* 3.10 */
                             BYTES(NAMED_BY_CODE(ZERO ZERO ZERO, NO_BYTES, NO_BYTES NO_BYTES))}; /* 3.11 */
    for (size_t i = 0; i < LC_COUNT_OF(files); i++)
        check_binary_format("pstats", files[i], "<code object>@profile 2000000000\n", true);
}

TEST(what_is_no_profile_is_refused_with_the_cause) {
    assert_refused(BYTES("\xfb"
                         "0"),
                   "lists no function");
    assert_refused(BYTES("{)\3NNNN0"), "lists no function");
    assert_refused(BYTES("{)\3r\7\0\0\0"), "byte 8: it refers to a value that it lacks");
    assert_refused(BYTES("{)\3?"), "a kind of value");
    lc_buffer deep = json_file("{");
    for (int i = 0; i < 2000; i++) lc_buffer_add_text(&deep, ")\3");
    assert_file_refused(deep, "nests too deeply");
}

TEST(damage_is_survived) {
    lc_buffer file = {0};
    lc_buffer_add(&file, PYTHON_3, sizeof PYTHON_3 - 1);
    assert_survives_damage(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_python_gives_the_same_figures),
        cmocka_unit_test(compiled_code_is_passed_over_as_each_python_lays_it_out),
        cmocka_unit_test(what_is_no_profile_is_refused_with_the_cause),
        cmocka_unit_test(damage_is_survived),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
