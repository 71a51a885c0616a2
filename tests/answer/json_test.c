#include <math.h>
#include <string.h>
#include <yajl/yajl_tree.h>

#include "answer/members.h"
#include "support/unit.h"

static void expect(lc_json_writer *json, const char *expected) {
    assert_string_equal(lc_buffer_text(&json->text), expected);
    LC_ARRAY_FREE(json->text);
}

TEST(control_characters_are_escaped_for_programs_and_disarmed_for_display) {
    static const char text[] = "\"é\\\t\n\033\xc2\x9b\xff";
    lc_json_writer exact = {0}, shown = {.for_display = true};
    lc_json_text(&exact, NULL, text);
    lc_json_text(&shown, NULL, text);
    expect(&exact, "\"\\\"é\\\\\\t\\n\\u001B\ufffd\ufffd\"");
    expect(&shown, "\"\\\"é\\\\\\t \ufffd\ufffd\ufffd\"");
}

TEST(numbers_keep_their_value) {
    const double numbers[] = {0, -0.0, -12, 8e18, 0.25, 0x1p70, NAN, INFINITY};
    lc_json_writer json = {0};
    for (size_t i = 0; i < LC_COUNT_OF(numbers); i++) lc_json_number(&json, NULL, numbers[i]);
    expect(&json, "0,0,-12,8000000000000000000,0.25,1.1805916207174113e+21,null,null");
}

TEST(causes_come_largest_first) {
    lc_causes causes = {{[LC_CAUSE_NONE] = 50, [LC_CAUSE_DISPATCH] = -1, [LC_CAUSE_ALLOC] = 2, [LC_CAUSE_LOCK] = 9}};
    lc_json_writer json = {0};
    lc_json_causes(&json, &causes);
    expect(&json, "\"causes\":{\"lock\":9,\"alloc\":2,\"dispatch\":-1}");
}

TEST(a_long_document_reaches_its_stream_whole) {
    enum { ROWS = 30000 };
    char *text;
    size_t length;
    lc_json_writer json = lc_json_begin(open_memstream(&text, &length));
    lc_json_open(&json, "rows", '[');
    for (int i = 0; i < ROWS; i++) {
        lc_json_open(&json, NULL, '{');
        lc_json_number(&json, "row", i);
        lc_json_close(&json, '}');
    }
    lc_json_close(&json, ']');
    lc_json_end(&json);
    assert_int_equal(fclose(json.stream), 0);
    yajl_val document = yajl_tree_parse(text, NULL, 0);
    assert_non_null(document);
    assert_int_equal(yajl_tree_get(document, (const char *[]){"rows", NULL}, yajl_t_array)->u.array.len, ROWS);
    yajl_tree_free(document);
    free(text);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(control_characters_are_escaped_for_programs_and_disarmed_for_display),
        cmocka_unit_test(numbers_keep_their_value),
        cmocka_unit_test(causes_come_largest_first),
        cmocka_unit_test(a_long_document_reaches_its_stream_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
