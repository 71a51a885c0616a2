#include "answer/query_parser.h"

#include <string.h>

#include "support/unit.h"

TEST(fields_are_read_as_the_options_of_their_names) {
    static const char *const fields[][2] = {{"by", "file"},  {"sort", "why"},    {"reverse", "1"}, {"limit", "7"},
                                            {"all", NULL},   {"metric", "wall"}, {"time", "1.5:"}, {"hide", "/^a/"},
                                            {"thread", "/"}, {"screen", "flame"}};
    lc_query query = {0};
    lc_error error;
    for (size_t i = 0; i < LC_COUNT_OF(fields); i++)
        assert_true(lc_query_read_field(&query, fields[i][0], fields[i][1], &error));
    assert_true(query.by == LC_BY_FILE && query.order.column == LC_SORT_CAUSE && query.order.reversed && query.all);
    assert_true(query.limit == 7 && query.by_time && query.from == 1500000000 && query.to == INT64_MAX);
    assert_string_equal(query.metric, "wall");
    assert_int_equal(query.filters.count, 2);
    assert_true(query.filters.items[0].kind == LC_FILTER_HIDE && query.filters.items[1].kind == LC_FILTER_THREAD);
    LC_ARRAY_FREE(query.filters);
}

TEST(a_wrong_value_is_refused_with_what_is_allowed) {
    static const char *const cases[][3] = {{"by", "statement", "--by takes line, function, file"},
                                           {"sort", "size", "total, name or why, not 'size'"},
                                           {"limit", "-1", "from 0 to"},
                                           {"limit", "2.5", "whole number"},
                                           {"time", "3:1", "FROM < TO"},
                                           {"under", "/(/", "/(/"}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_query query = {0};
        lc_error error;
        assert_false(lc_query_read_field(&query, cases[i][0], cases[i][1], &error));
        if (!strstr(error.message, cases[i][2])) fail_msg("%s", error.message);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fields_are_read_as_the_options_of_their_names),
        cmocka_unit_test(a_wrong_value_is_refused_with_what_is_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
