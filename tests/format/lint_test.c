#include "format/lint.h"

#include "base/buffer.h"
#include "format/common/importer.h"
#include "support/formats.h"
#include "support/sketch.h"

static lc_profile *project(void) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "main@/home/me/app/src/main.c:3;step@/home/me/app/my lib/step.c:7", 1);
    sketch(profile, "a@/home/me/app/a/util.c:1;b@/home/me/app/b/util.c:1;c@gen/table.c:1", 1);
    return profile;
}

/* `expected` has a line for each finding, and then one for each note. */
static void expect(const char *document, const char *expected) {
    keep_as_seed("lint", lc_text_of(document));
    lc_profile *profile = project();
    lc_lint lint = {0};
    lc_error error;
    if (!lc_lint_read(&lint, lc_text_of(document), &error)) fail_msg("%s", error.message);
    lc_lint_attach(&lint, profile);
    lc_lint_free(&lint);
    lc_buffer got = {0};
    for (size_t i = 0; i < profile->findings.count; i++) {
        lc_finding each = profile->findings.items[i];
        lc_buffer_format(&got, "%s|%u|%s|%s\n", lc_profile_text(profile, each.file), each.line,
                         lc_profile_text(profile, each.kind), lc_profile_text(profile, each.message));
    }
    for (size_t i = 0; i < profile->notes.count; i++)
        lc_buffer_format(&got, "%s\n", lc_profile_text(profile, profile->notes.items[i]));
    assert_string_equal(lc_buffer_text(&got), expected);
    LC_ARRAY_FREE(got);
    lc_profile_free(profile);
}

static void expect_refusal(lc_text document, const char *words) {
    lc_lint lint = {0};
    lc_error error;
    assert_false(lc_lint_read(&lint, document, &error));
    if (!strstr(error.message, words)) fail_msg("%s", error.message);
    lc_lint_free(&lint);
}

#define MAIN "/home/me/app/src/main.c|"
#define STEP "/home/me/app/my lib/step.c|"

TEST(a_build_log_gives_its_warnings_and_nothing_else) {
    expect("[ 50%] Building C object main.c.o\n"
           "In file included from src/main.c:1:\n"
           "src/main.c: In function 'main':\n"
           "src/main.c:9:5:   required from here\n"
           "\033[01m\033[Ksrc/main.c:2:27:\033[m\033[K \033[01;35mwarning: \033[munused 'x' "
           "[\033]8;;help\a-Wunused-variable\033]8;;\033\\]\r\n"
           "    2 | puts(\"src/main.c:8:1: no\");\n"
           "src/main.c:1:4: note: declared here\n"
           "src/main.c:3:15: missed: couldn't vectorize loop\n"
           "src/main.c:3:15: missed: couldn't vectorize loop\n"
           "my lib/step.c:7: reads past a [i]\n"
           "my lib/step.c:8:1: error: copied [performance-copy,-warnings-as-errors]\n"
           "my lib/step.c:9:1: error: shadows [-Werror,-Wshadow]\n"
           "my lib/step.c:10:0: style: The scope can be reduced. [variableScope]",
           MAIN "2|-Wunused-variable|unused 'x'\n" MAIN "3|missed|couldn't vectorize loop\n" STEP
                "7|lint|reads past a [i]\n" STEP "8|performance-copy|copied\n" STEP "9|-Wshadow|shadows\n" STEP
                "10|variableScope|The scope can be reduced.\n");
    expect("", "");
}

TEST(a_place_and_its_message_may_be_on_separate_lines) {
    expect("main.c:2:12:\n\n    2 | integer :: x\n      |            1\nWarning: Unused x at (1) [-Wunused]\n"
           "error[E0308]: mismatched types\n  --> src/main.c:4:9\n   |\nnote: defined here\n --> src/main.c:1:1\n"
           "warning: 1 warning emitted\n",
           MAIN "2|-Wunused|Unused x at (1)\n" MAIN "4|error|mismatched types\n");
}

TEST(a_path_goes_to_the_file_with_the_longest_ending) {
    expect("../src/./main.c:1: up\n/ci/job/src/main.c:2: elsewhere\n/ci/tests/main.c:3: another\nain.c:4: no\n"
           "C:\\app\\b\\util.c:5: windows\n/build/gen/table.c:6: relative frame\ntests/main.c:7: no\n",
           MAIN "1|lint|up\n" MAIN "2|lint|elsewhere\n/home/me/app/b/util.c|5|lint|windows\n"
                "gen/table.c|6|lint|relative frame\n");
    expect("util.c:1: which\n",
           "The lint on util.c is left out: that could be /home/me/app/a/util.c or /home/me/app/b/util.c. Run linecost "
           "where the lint was made.\nNone of the lint is on a file of this profile. It starts with util.c.\n");
}

#define AT(artifact, line)                                                                                             \
    "'locations':[{'physicalLocation':{'artifactLocation':{" artifact "},'region':{'startLine':" #line "}}}]"

/* With the quotes of JSON. The caller frees it. */
static char *sarif_sample(void) {
    // clang-format off
    char *text = lc_format("%s", "\xef\xbb\xbf {'runs':[{'results':null},{'results':["
        "{'ruleId':'R1','message':{'text':'two\\nlines {0}'}," AT("'uri':'file:///home/me/app/my%20lib/step.c'", 7) "},"
        "{'ruleIndex':0,'message':{'id':'m','arguments':['x','y']}," AT("'uri':'util.c','uriBaseId':'A'", 1) "},"
        "{'level':'note','message':{'text':'see [this](1) a[i](j)'}," AT("'index':0", 2.0) "},"
        "{'ruleId':'R0','message':{}," AT("'uri':'src/main.c','uriBaseId':'%SRCROOT%'", 3) "},"
        "{'message':{'text':'no'},'suppressions':[{'kind':'inSource'}]," AT("'index':0", 4) "},"
        "{'message':{'text':'no'},'kind':'pass'," AT("'index':0", 5) "},"
        "{'message':{'text':'no'}," AT("'uri':'main.c','uriBaseId':'LOOP'", 6) "},"
        "{'message':{'text':'nowhere'}}],"
        "'artifacts':[{'location':{'uri':'file://localhost/home/me/app/src/main.c'}}],"
        "'originalUriBaseIds':{'A':{'uri':'a/','uriBaseId':'ROOT'},'ROOT':{'uri':'file:///home/me/app/'},"
        "'LOOP':{'uri':'x/','uriBaseId':'LOOP'}},"
        "'tool':{'driver':{'rules':[{'id':'R0','shortDescription':{'text':'Slow.'},"
        "'messageStrings':{'m':{'text':'{1} {{hides}} {0}'}}}]}}}],'version':'2.1.0'}");
    // clang-format on
    for (char *at = text; (at = strchr(at, '\''));) *at = '"';
    return text;
}

TEST(sarif_references_are_followed) {
    char *text = sarif_sample();
    expect(text, STEP "7|R1|two lines {0}\n/home/me/app/a/util.c|1|R0|y {hides} x\n" MAIN
                      "2|note|see this a[i](j)\n" MAIN "3|R0|Slow.\n");
    free(text);
}

TEST(what_is_no_lint_is_refused_with_its_cause) {
    expect_refusal(lc_text_of("{\"runs\":[{"), "cut short");
    expect_refusal(lc_text_of("{\"runs\":[,]}"), "not valid JSON");
    expect_refusal(lc_text_of("{\"nodes\":[]}"), "no list of runs");
    expect_refusal(lc_text_of("{\"version\":\"1.0.0\",\"runs\":[]}"), "SARIF 1.0.0");
    expect_refusal(lc_text_of("1 warning\n{\"runs\":[{\"physicalLocation\":{}}]}"), "other text before");
    expect_refusal((lc_text){"a\0.\0c\0", 6}, "not text");
    char deep[1000] = "{\"a\":";
    memset(deep + strlen(deep), '[', 900);
    expect_refusal(lc_text_of(deep), "nested");
}

TEST(any_spelling_of_a_finding_reads_alike) {
    static const char *const paths[] = {"main.c", "./src//main.c", "../../app/src/main.c",
                                        "/home/me/app/a/../src/main.c"},
                             *const columns[] = {"", ":0", ":12", ":3-9"}, *const ends[] = {"", "\n", "\r\n", " \r"},
                             *const words[] = {"x", "a:1:2:", "<b>", "重み", "%s", "note:", "[0]", "-->", "|"};
    uint64_t seed = 7;
    for (int round = 0; round < 500; round++) {
#define ANY(list) (list)[random_below(&seed, LC_COUNT_OF(list))]
        uint32_t line = 1 + random_below(&seed, 100000);
        char *message = lc_format("%s %s %s", ANY(words), ANY(words), ANY(words));
        char *log = lc_format("%s:%u%s: warning: %s%s", ANY(paths), line, ANY(columns), message, ANY(ends));
        char *expected = lc_format(MAIN "%u|warning|%s\n", line, message);
        expect(log, expected);
        free(message);
        free(log);
        free(expected);
    }
}

TEST(damaged_sarif_gives_whole_findings_or_an_error) {
    uint64_t seed = 11;
    for (int round = 0; round < 2000; round++) {
        char *text = sarif_sample();
        text[random_below(&seed, strlen(text))] = "{}[]\":,0-9x%\\"[random_below(&seed, 14)];
        lc_lint lint = {0};
        lc_error error = {""};
        assert_true(lc_lint_read(&lint, lc_text_of(text), &error) || *error.message);
        for (size_t i = 0; i < lint.items.count; i++)
            assert_null(strchr(lc_strings_get(&lint.strings, lint.items.items[i].message).text, '\n'));
        lc_lint_free(&lint);
        free(text);
    }
}

TEST(what_a_ci_service_puts_before_each_line_changes_nothing) {
    static const char *const prefixes[] = {
        "2026-01-01T10:00:00.1234567Z ",
        "2026-01-01T10:00:00.1234567Z ##[warning]",
        "build (linux, gcc)\tRun make\t2026-01-01T10:00:00.1234567Z ",
        "2026-01-01T10:00:00.123456Z 01E \033[0K",
        "section_start:1767261600:build\r\033[0K",
        "[2026-01-01T10:00:00.123Z] [linux] ",
        "10:00:00  ",
        "\033[8mha:////4Kx+AAAA==\033[0m[10:00:00] ",
        "[10:00:00]W:\t [Step 1/2] ",
        "#12 3.456 \033[91m",
        "3.456 ",
        "\033_bk;t=1767261600000\a",
        "Jan  1 10:00:00 ",
        "2026-01-01 10:00:00,123 ",
        "builder-1  | ^[[01m^[[K",
    };
    static const char *const lines[] = {
        "Started at 10:42:07: building",
        "src/main.c:2:27: warning: unused [-Wunused]",
        "    2 | f(\"src/main.c:8:1: no\");",
        "main.c:3:12:",
        "    3 | integer :: x",
        "Warning: Unused x",
        "error[E0308]: mismatched",
        "  --> src/main.c:4:9",
    };
    for (size_t i = 0; i < LC_COUNT_OF(prefixes); i++) {
        lc_buffer log = {0};
        for (size_t j = 0; j < LC_COUNT_OF(lines); j++) lc_buffer_format(&log, "%s%s\r\n", prefixes[i], lines[j]);
        expect(lc_buffer_text(&log),
               MAIN "2|-Wunused|unused\n" MAIN "3|warning|Unused x\n" MAIN "4|error|mismatched\n");
        LC_ARRAY_FREE(log);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_build_log_gives_its_warnings_and_nothing_else),
        cmocka_unit_test(a_place_and_its_message_may_be_on_separate_lines),
        cmocka_unit_test(a_path_goes_to_the_file_with_the_longest_ending),
        cmocka_unit_test(sarif_references_are_followed),
        cmocka_unit_test(what_is_no_lint_is_refused_with_its_cause),
        cmocka_unit_test(any_spelling_of_a_finding_reads_alike),
        cmocka_unit_test(damaged_sarif_gives_whole_findings_or_an_error),
        cmocka_unit_test(what_a_ci_service_puts_before_each_line_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
