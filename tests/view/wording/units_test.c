#include "support/unit.h"
#include "view/wording/units.h"

TEST(figures_have_three_digits_and_never_round_to_a_falsehood) {
    assert_string_equal(lc_value_figure(1.384e9, "ns").text, "1.38 s");
    assert_string_equal(lc_value_figure(999.6e6, "ns").text, "1.00 s");
    assert_string_equal(lc_value_figure(-12340, "us").text, "-12.3 ms");
    assert_string_equal(lc_value_figure(7200e9, "ns").text, "7,200 s");
    assert_string_equal(lc_value_figure(48, "bytes").text, "48 B");
    assert_string_equal(lc_value_figure(1234567, "samples").text, "1,234,567");
    assert_string_equal(lc_share_figure(1, 1e6).text, "<0.1%");
    assert_string_equal(lc_share_figure(999, 1000).text, ">99%");
    assert_string_equal(lc_share_figure(42, 1000).text, "4.2%");
    assert_string_equal(lc_share_figure(3, 3).text, "100%");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(figures_have_three_digits_and_never_round_to_a_falsehood)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
