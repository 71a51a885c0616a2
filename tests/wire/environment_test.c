#include "support/unit.h"

#include <stdlib.h>

#include "base/memory.h"
#include "wire/environment.h"

static const lc_injection injection = {"/lib/agent.so", "LINECOST_SESSION=1:2", false, "/lib/agent.so", 12};

static char **inject(char *const *environment) {
    size_t pointers = lc_injection_room(injection, environment);
    char **room = lc_alloc(pointers + 1, sizeof *room);
    room[pointers] = "the end";
    lc_inject(injection, environment, room);
    assert_string_equal(room[pointers], "the end");
    return room;
}

TEST(an_empty_environment_gets_the_agent_and_the_session) {
    char **result = inject(NULL);
    assert_string_equal(lc_environment_get(result, "LD_PRELOAD"), "/lib/agent.so");
    assert_string_equal(lc_environment_get(result, "LINECOST_SESSION"), "1:2");
    free(result);
}

TEST(the_users_own_settings_stay_and_come_first) {
    char **result = inject((char *[]){"LD_PRELOAD=libjemalloc.so", "LD_PRELOADED=x", "ENABLE_GDBLISTENER=0", NULL});
    assert_string_equal(result[0], "LD_PRELOAD=libjemalloc.so:/lib/agent.so");
    assert_string_equal(result[1], "LD_PRELOADED=x");
    assert_string_equal(lc_environment_get(result, "ENABLE_GDBLISTENER"), "0");
    free(result);
}

TEST(injecting_twice_changes_nothing) {
    char **once = inject((char *[]){"A=b", "LINECOST_SESSION=7:8", NULL}), **twice = inject(once);
    size_t count = 0;
    for (; once[count]; count++) assert_string_equal(twice[count], once[count]);
    assert_null(twice[count]);
    assert_string_equal(lc_environment_get(twice, "LINECOST_SESSION"), "7:8");
    free(once);
    free(twice);
}

TEST(the_count_of_harmless_filters_only_grows) {
    char **raised = inject((char *[]){"LINECOST_SECCOMP_FILTERS=3", NULL});
    char **kept = inject((char *[]){"LINECOST_SECCOMP_FILTERS=40", NULL});
    assert_int_equal(lc_harmless_filters_in(raised), 12);
    assert_int_equal(lc_harmless_filters_in(kept), 40);
    free(raised);
    free(kept);
}

TEST(withholding_takes_out_every_agent_and_nothing_else) {
    static char *const cases[][2] = {
        {"LD_PRELOAD=/a/liblinecost-agent.so", NULL},
        {"LD_PRELOAD=x.so:/a/${PLATFORM}/liblinecost-agent.so", "x.so"},
        {"LD_PRELOAD=/a/liblinecost-agent.so x.so:/b/liblinecost-agent.so:y.so", "x.so:y.so"},
        {"LD_PRELOAD=", ""},
    };
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        char *environment[] = {"A=b", cases[i][0], "C=d", NULL};
        char **room = lc_alloc(lc_injection_room((lc_injection){0}, environment), sizeof *room);
        const char *list = lc_environment_get(lc_withhold(environment, room), "LD_PRELOAD");
        assert_string_equal(list ? list : "none", cases[i][1] ? cases[i][1] : "none");
        assert_string_equal(lc_environment_get(room, "C"), "d");
        free(room);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_environment_gets_the_agent_and_the_session),
        cmocka_unit_test(the_users_own_settings_stay_and_come_first),
        cmocka_unit_test(injecting_twice_changes_nothing),
        cmocka_unit_test(the_count_of_harmless_filters_only_grows),
        cmocka_unit_test(withholding_takes_out_every_agent_and_nothing_else),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
