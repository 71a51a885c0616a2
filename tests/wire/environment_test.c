#include "support/unit.h"

#include <stdlib.h>

#include "base/memory.h"
#include "wire/environment.h"

static const lc_injection injection = {"/lib/agent.so", "LINECOST_SESSION=1:2", false};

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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_environment_gets_the_agent_and_the_session),
        cmocka_unit_test(the_users_own_settings_stay_and_come_first),
        cmocka_unit_test(injecting_twice_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
