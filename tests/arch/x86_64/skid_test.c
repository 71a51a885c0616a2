/* Each case is a function in assembly, with labels where a sample lands and where it must be charged. None is run. */
#include "assembled.h"
#include "machine/skid.h"
#include "support/unit.h"

enum { NO_FLAGS_SET = 2, ZERO = NO_FLAGS_SET | 0x40, RESUME = NO_FLAGS_SET | 0x10000 };

static uint64_t charged(lc_flow_graph *graph, uint64_t offset, uint32_t flags) {
    return lc_undo_skid(graph, (lc_interruption){offset, flags, false}).offset;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
FUNCTION(chase, "xor %eax, %eax\n chase_before: mov (%rsi), %rsi\n"
                "chase_load: mov (%rdi), %rdi\n chase_add: add $1, %rax\n cmp %rax, %rsi\n"
                "chase_again: jne chase_load\n chase_return: ret");

TEST(a_sample_goes_to_the_instruction_before_it) {
    lc_flow_graph *graph = GRAPH(chase);
    assert_int_equal(charged(graph, AT(chase, add), NO_FLAGS_SET), AT(chase, load));
    assert_int_equal(charged(graph, AT(chase, return ), ZERO), AT(chase, again));
    lc_flow_graph_free(graph);
}

TEST(the_flags_tell_whether_a_loop_came_round) {
    lc_flow_graph *graph = GRAPH(chase);
    assert_int_equal(charged(graph, AT(chase, load), NO_FLAGS_SET), AT(chase, again));
    assert_int_equal(charged(graph, AT(chase, load), ZERO), AT(chase, before));
    lc_flow_graph_free(graph);
}

FUNCTION(join, "test %edi, %edi\n jne join_rare\n nop\n join_divide: div %rsi\n join_both: add $1, %rax\n ret\n"
               "join_rare: xor %eax, %eax\n jmp join_both");

TEST(a_jump_back_from_a_rare_path_is_no_loop) {
    lc_flow_graph *graph = GRAPH(join);
    assert_int_equal(charged(graph, AT(join, both), NO_FLAGS_SET), AT(join, divide));
    lc_flow_graph_free(graph);
}

FUNCTION(padded, "mov (%rdi), %rdi\n padded_jump: jmp padded_target\n nop\n nop\n padded_target: ret");

TEST(code_that_only_lies_before_a_target_did_not_run) {
    lc_flow_graph *graph = GRAPH(padded);
    assert_int_equal(charged(graph, AT(padded, target), NO_FLAGS_SET), AT(padded, jump));
    lc_flow_graph_free(graph);
}

FUNCTION(fork_in, "cmpb $0, (%rdi)\n fork_in_branch: js 1f\n"
                  "fork_in_add: add %rax, %rcx\n fork_in_after_add: ret\n"
                  "1: fork_in_load: mov (%rsi), %rcx\n fork_in_after_load: ret");

TEST(a_quick_instruction_after_a_branch_waited_for_the_branch) {
    lc_flow_graph *graph = GRAPH(fork_in);
    assert_int_equal(charged(graph, AT(fork_in, after_add), NO_FLAGS_SET), AT(fork_in, branch));
    lc_flow_graph_free(graph);
}

TEST(a_load_after_a_branch_gives_up_only_as_much_as_the_other_path_shows) {
    enum { NEGATIVE = NO_FLAGS_SET | 0x80 };
    lc_flow_graph *graph = GRAPH(fork_in);
    assert_int_equal(charged(graph, AT(fork_in, after_load), NEGATIVE), AT(fork_in, load));
    for (int i = 0; i < 10; i++) charged(graph, AT(fork_in, after_add), NO_FLAGS_SET);
    int to_branch = 0;
    for (int i = 0; i < 100; i++) to_branch += charged(graph, AT(fork_in, after_load), NEGATIVE) == AT(fork_in, branch);
    assert_int_equal(to_branch, 10);
    lc_flow_graph_free(graph);
}

FUNCTION(tree, "cmp %esi, (%rdi)\n tree_branch: jl 1f\n mov 8(%rdi), %rdi\n tree_after_left: ret\n 1: ret");

TEST(a_load_of_what_the_condition_just_read_is_quick) {
    lc_flow_graph *graph = GRAPH(tree);
    assert_int_equal(charged(graph, AT(tree, after_left), NO_FLAGS_SET), AT(tree, branch));
    lc_flow_graph_free(graph);
}

#define TWO_LOADS(name, index)                                                                                         \
    FUNCTION(name, index "\n cmp %eax, (%rdi,%rcx,4)\n jl 1f\n add (%rsi,%rcx,4), %eax\n" #name "_left: ret\n"         \
                         "1:" #name "_load: add (%rdx,%rcx,4), %eax\n" #name "_right: ret")
TWO_LOADS(in_step, "inc %rcx");
TWO_LOADS(scattered, "mov (%r8), %rcx");

TEST(loads_on_both_paths_are_evidence_only_if_they_keep_step_with_the_condition) {
    lc_flow_graph *graph = GRAPH(in_step);
    charged(graph, AT(in_step, left), NO_FLAGS_SET);
    assert_true(charged(graph, AT(in_step, right), NO_FLAGS_SET) < AT(in_step, left));
    lc_flow_graph_free(graph);
    graph = GRAPH(scattered);
    charged(graph, AT(scattered, left), NO_FLAGS_SET);
    assert_int_equal(charged(graph, AT(scattered, right), NO_FLAGS_SET), AT(scattered, load));
    lc_flow_graph_free(graph);
}

FUNCTION(count, "nop\n count_first: add %rax, %rcx\n count_second: sub $1, %rax\n jne count_first\n ret");

TEST(the_first_instruction_of_a_loop_keeps_its_samples) {
    lc_flow_graph *graph = GRAPH(count);
    assert_int_equal(charged(graph, AT(count, second), NO_FLAGS_SET), AT(count, first));
    lc_flow_graph_free(graph);
}

FUNCTION(cases, "nop\n cases_jump: jmp *%rax\n ret\n cases_case: inc %eax\n cases_after: ret");

TEST(a_case_of_a_switch_waited_for_its_jump) {
    lc_flow_graph *graph = GRAPH(cases);
    assert_int_equal(charged(graph, AT(cases, case), NO_FLAGS_SET), AT(cases, jump));
    assert_int_equal(charged(graph, AT(cases, after), NO_FLAGS_SET), AT(cases, jump));
    lc_flow_graph_free(graph);
}

FUNCTION(calls, "push %rbx\n calls_call: call *%rax\n calls_system: syscall\n calls_store: mov %rax, (%rdi)\n"
                "calls_copy: rep movsb\n ret");

TEST(a_fault_and_a_copy_stay_and_a_system_call_gets_its_time) {
    lc_flow_graph *graph = GRAPH(calls);
    assert_int_equal(charged(graph, AT(calls, store), RESUME), AT(calls, store));
    assert_int_equal(charged(graph, AT(calls, copy), NO_FLAGS_SET), AT(calls, copy));
    assert_int_equal(lc_undo_skid(graph, (lc_interruption){AT(calls, store), ZERO, true}).offset, AT(calls, system));
    assert_int_equal(lc_undo_skid(graph, (lc_interruption){AT(calls, system), ZERO, true}).offset, AT(calls, system));
    lc_flow_graph_free(graph);
}

TEST(calls_get_the_samples_at_both_ends_of_their_callee) {
    lc_flow_graph *graph = GRAPH(calls);
    assert_int_equal(charged(graph, AT(calls, system), ZERO), AT(calls, call));
    assert_int_equal(lc_undo_skid(graph, (lc_interruption){0, ZERO, false}).call, LC_BLAME_ANY_CALL);
    assert_int_equal(lc_undo_skid(graph, (lc_interruption){AT(calls, call), ZERO, false}).call, LC_BLAME_COMPUTED_CALL);
    lc_flow_graph_free(graph);
}

FUNCTION(wide, "vpternlogq $0x96, (%rdi){1to8}, %zmm1, %zmm2{%k1}\n kmovq %k1, %rax\n vpdpbusd %zmm1, %zmm2, %zmm3\n"
               "wide_gather: vgatherqpd (%rdi,%zmm1,8), %zmm0{%k1}\n wide_after: ret");

TEST(avx_512_is_decoded) {
    lc_flow_graph *graph = GRAPH(wide);
    assert_int_equal(charged(graph, AT(wide, after), NO_FLAGS_SET), AT(wide, gather));
    lc_flow_graph_free(graph);
}

FUNCTION(data, "mov (%rdi), %rdi\n data_bytes: .byte 0x06\n mov (%rdi), %rdi\n data_after: ret");

TEST(bytes_that_do_not_decode_leave_a_sample_where_it_landed) {
    lc_flow_graph *graph = GRAPH(data);
    const uint64_t offsets[] = {1, AT(data, bytes), AT(data, after), 1000, UINT64_MAX};
    for (size_t i = 0; i < LC_COUNT_OF(offsets); i++) assert_int_equal(charged(graph, offsets[i], ZERO), offsets[i]);
    lc_flow_graph_free(graph);
}
/* NOLINTEND(performance-no-int-to-ptr) */

TEST(any_bytes_give_an_instruction_or_the_sampled_offset) {
    static const uint8_t common[] = {0x90, 0x74, 0x75, 0xeb, 0xc3, 0x48, 0x8b, 0xff, 0xe0, 0x02, 0xfa, 0xf4};
    unsigned moved = 0;
    for (uint64_t seed = 1, round = 0; round < 2000; round++) {
        uint8_t bytes[48];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = round % 2 ? (uint8_t)random_word(&seed) : common[random_below(&seed, sizeof common)];
        lc_flow_graph *graph = lc_flow_graph_new(bytes, 1 + random_below(&seed, sizeof bytes));
        for (uint64_t offset = 0; offset <= sizeof bytes; offset++) {
            uint64_t found = charged(graph, offset, NO_FLAGS_SET | random_below(&seed, 0x1000));
            assert_true(found == offset || lc_instruction_at(graph, found, &(lc_machine_instruction){0}));
            moved += found != offset;
        }
        lc_flow_graph_free(graph);
    }
    assert_true(moved > 2000);
}

/* The processor itself says whether the condition holds after comparing the two. */
#define CHECK_CONDITION(name, opcode)                                                                                  \
    do {                                                                                                               \
        uint64_t flags;                                                                                                \
        uint8_t holds;                                                                                                 \
        __asm__("lea -128(%%rsp), %%rsp\n cmp %2, %3\n set" name " %1\n pushf\n pop %0\n lea 128(%%rsp), %%rsp"        \
                : "=r"(flags), "=&r"(holds)                                                                            \
                : "r"(a), "r"(b));                                                                                     \
        assert_outcome(opcode, flags, holds);                                                                          \
    } while (0)

static void assert_outcome(uint8_t opcode, uint64_t flags, bool holds) {
    const uint8_t near[] = {opcode, 0}, far[] = {0x0f, opcode + 0x10, 0, 0, 0, 0}, opposite[] = {opcode + 1, 0};
    const uint8_t *forms[] = {near, far, opposite};
    for (size_t i = 0; i < LC_COUNT_OF(forms); i++) {
        lc_machine_instruction branch;
        assert_true(lc_decode_instruction(forms[i], forms[i] == far ? sizeof far : sizeof near, &branch));
        assert_int_equal(lc_outcome_of_branch(&branch, (uint32_t)flags),
                         holds != (forms[i] == opposite) ? LC_BRANCH_TAKEN : LC_BRANCH_NOT_TAKEN);
    }
}

TEST(conditions_agree_with_the_processor) {
    for (uint64_t seed = 1, round = 0; round < 2000; round++) {
        uint8_t a = (uint8_t)random_word(&seed), b = round % 8 ? (uint8_t)random_word(&seed) : a;
        CHECK_CONDITION("o", 0x70);
        CHECK_CONDITION("b", 0x72);
        CHECK_CONDITION("e", 0x74);
        CHECK_CONDITION("be", 0x76);
        CHECK_CONDITION("s", 0x78);
        CHECK_CONDITION("p", 0x7a);
        CHECK_CONDITION("l", 0x7c);
        CHECK_CONDITION("le", 0x7e);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_sample_goes_to_the_instruction_before_it),
        cmocka_unit_test(the_flags_tell_whether_a_loop_came_round),
        cmocka_unit_test(a_jump_back_from_a_rare_path_is_no_loop),
        cmocka_unit_test(code_that_only_lies_before_a_target_did_not_run),
        cmocka_unit_test(a_quick_instruction_after_a_branch_waited_for_the_branch),
        cmocka_unit_test(a_load_after_a_branch_gives_up_only_as_much_as_the_other_path_shows),
        cmocka_unit_test(a_load_of_what_the_condition_just_read_is_quick),
        cmocka_unit_test(loads_on_both_paths_are_evidence_only_if_they_keep_step_with_the_condition),
        cmocka_unit_test(the_first_instruction_of_a_loop_keeps_its_samples),
        cmocka_unit_test(a_case_of_a_switch_waited_for_its_jump),
        cmocka_unit_test(a_fault_and_a_copy_stay_and_a_system_call_gets_its_time),
        cmocka_unit_test(calls_get_the_samples_at_both_ends_of_their_callee),
        cmocka_unit_test(avx_512_is_decoded),
        cmocka_unit_test(bytes_that_do_not_decode_leave_a_sample_where_it_landed),
        cmocka_unit_test(any_bytes_give_an_instruction_or_the_sampled_offset),
        cmocka_unit_test(conditions_agree_with_the_processor),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
