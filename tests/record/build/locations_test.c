/* What `linecost run` saves of each sample's instruction, held against the program's own file. */
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "machine/instruction.h"
#include "os/file.h"
#include "store/store.h"
#include "support/profiles.h"

static lc_profile *record_divisions(const char *tests) {
    char folder[] = "/tmp/linecost-test-XXXXXX";
    assert_non_null(mkdtemp(folder));
    char *linecost = lc_format("%s/../linecost", tests), *stalls = lc_format("%s/workloads/stalls", tests);
    char *path = lc_format("%s/divide.lcp", folder);
    char *const command[] = {linecost, "run", "-q", "-o", path, stalls, "divide", "400", NULL};
    pid_t pid;
    int status;
    assert_int_equal(posix_spawn(&pid, linecost, NULL, NULL, command, environ), 0);
    assert_true(waitpid(pid, &status, 0) == pid && status == 0);
    lc_buffer bytes = {0};
    lc_error error;
    lc_profile *profile = lc_profile_new();
    assert_true(lc_read_file(path, INT_MAX, &bytes, &error) &&
                lc_store_read(profile, bytes.items, bytes.count, &error));
    assert_true(unlink(path) == 0 && rmdir(folder) == 0);
    LC_ARRAY_FREE(bytes);
    free(linecost);
    free(stalls);
    free(path);
    return profile;
}

static lc_location commonest_location(const lc_profile *profile) {
    uint32_t *counts = lc_alloc(profile->locations.count, sizeof *counts);
    lc_location_id best = 0;
    for (size_t row = 0; row < profile->samples.count; row++) {
        lc_location_id each = profile->samples.locations[row];
        if (++counts[each] > counts[best]) best = each;
    }
    free(counts);
    return profile->locations.items[best];
}

TEST(most_samples_of_a_loop_that_divides_are_located_at_the_division) {
    char *own_path = realpath("/proc/self/exe", NULL);
    lc_profile *profile = record_divisions(dirname(own_path));
    assert_valid_profile(profile);
    lc_location location = commonest_location(profile);
    lc_frame_id frame = profile->stacks.items[location.frames].frame;
    assert_string_equal(lc_profile_text(profile, lc_frame_function(profile, frame)->name), "divide");

    /* In a position-independent program, the address of code is also its offset in the file. */
    lc_buffer program = {0};
    lc_error error;
    assert_true(lc_read_file(lc_profile_text(profile, profile->binaries.items[location.binary].path), INT_MAX, &program,
                             &error));
    assert_true(location.address < program.count);
    lc_machine_instruction instruction;
    assert_true(lc_decode_instruction((uint8_t *)program.items + location.address, program.count - location.address,
                                      &instruction));
    assert_int_equal(instruction.latency, LC_LATENCY_LONG);
    LC_ARRAY_FREE(program);
    lc_profile_free(profile);
    free(own_path);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(most_samples_of_a_loop_that_divides_are_located_at_the_division)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
