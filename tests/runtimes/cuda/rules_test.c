#include "query/quality.h"
#include "support/sketch.h"
#include "view/top.h"

/* The names are those that nvcc gives, but for the last, which is clang's. */
TEST(a_launch_is_charged_to_its_line_and_not_to_the_kernels_definition) {
    static const char *const stacks[] = {
        "main@m.cu:9;spin@m.cu:2;__device_stub__Z4spiny@/tmp/tmpxft_1_m.cudafe1.stub.c:1;cudaLaunchKernel",
        "main@m.cu:9;scale@m.cu:2;__wrapper__device_stub_scale@m.cu:2;__device_stub__Z5scaleIfEvPT_@m.cu:2",
        "main@m.cu:9;ns::far@m.cu:2;__device_stub__ZN2ns3farEPi@m.cu:2",
        "main@m.cu:9;anon@m.cu:2;__device_stub__ZN33_GLOBAL__N__9aa25eb8_4_m_cu_plain4anonEv@m.cu:2",
        "main@m.cu:1;far@m.cu:9;__device_stub__ZN2ns3farEPi@m.cu:2",
        "main@m.cu:1;pin@m.cu:9;__device_stub__Z4spiny@m.cu:2",
        "main@m.cu:9;__device_stub__spin@m.cu:2;cudaLaunchKernel@/sw/cuda/12/include/cuda_runtime.h:216",
    };
    for (size_t i = 0; i < LC_COUNT_OF(stacks); i++) {
        lc_profile *profile = lc_profile_new();
        sketch(profile, stacks[i], 1);
        lc_selection selection = select_by(profile, (lc_query){0});
        lc_top_view view = lc_view_top(&selection, LC_BY_LINE, (lc_order){0}, 1);
        if (strcmp(view.rows.items[0].label.name, "m.cu:9") != 0)
            fail_msg("%s went to %s", stacks[i], view.rows.items[0].label.name);
        lc_top_view_free(&view);
        lc_selection_free(&selection);
        lc_profile_free(profile);
    }
}

static bool is_blamed(const char *name, const char *binary) {
    lc_profile *profile = lc_profile_new();
    lc_function function = {.name = lc_profile_intern(profile, name), .binary = lc_profile_intern(profile, binary)};
    lc_frame_id frame =
        lc_profile_add_frame(profile, (lc_frame){.function = lc_profile_add_function(profile, function)});
    lc_stack_id stack = lc_profile_add_stack(profile, sketch_stack(profile, 0, "main@m.cu:9"), frame);
    sketch_sample(profile, (lc_sample){.stack = stack, .count = 1});
    lc_selection selection = select_by(profile, (lc_query){0});
    bool blamed = lc_find_blind_spot(&selection).binary != 0;
    lc_selection_free(&selection);
    lc_profile_free(profile);
    return blamed;
}

TEST(nobody_is_told_to_compile_nvidias_code) {
    assert_true(is_blamed("solve", "/home/me/app"));
    assert_false(is_blamed("cudaMemcpy", "/home/me/app"));
    assert_false(is_blamed("libcudart_static_418eebf4e9b7", "/home/me/app"));
    assert_false(is_blamed("cuInit", "/usr/local/nvidia/lib64/libcuda.so.580.178.04"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_is_charged_to_its_line_and_not_to_the_kernels_definition),
        cmocka_unit_test(nobody_is_told_to_compile_nvidias_code),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
