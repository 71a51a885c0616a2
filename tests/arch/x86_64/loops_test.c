/* Loops in machine code, and what their instructions show. None of the code is run. */
#include "assembled.h"
#include "machine/loop_body.h"
#include "support/unit.h"

/* NOLINTBEGIN(performance-no-int-to-ptr) */
FUNCTION(nest, "xor %eax, %eax\n nest_outer: xor %ecx, %ecx\n jmp nest_test\n nest_body: add %rcx, %rax\n inc %rcx\n"
               "nest_test: cmp %rsi, %rcx\n jne nest_body\n nest_latch: dec %rdi\n jne nest_outer\n nest_return: ret");

TEST(loops_nest_and_the_header_is_where_they_are_entered) {
    lc_flow_graph *graph = GRAPH(nest);
    const lc_loop_forest *forest = lc_find_loops(graph);
    lc_loop_number inner = lc_loop_at(forest, AT(nest, body)), outer = lc_loop_at(forest, AT(nest, latch));
    assert_int_equal(forest->loops.count, 1 + 2);
    assert_int_equal(forest->loops.items[inner].header, AT(nest, test));
    assert_int_equal(forest->loops.items[outer].header, AT(nest, outer));
    assert_int_equal(forest->loops.items[inner].parent, outer);
    assert_true(forest->loops.items[inner].is_innermost && !forest->loops.items[outer].is_innermost);
    assert_true(lc_loop_holds(forest, outer, AT(nest, body)) && !lc_loop_holds(forest, inner, AT(nest, latch)));
    assert_int_equal(lc_loop_at(forest, 0) + lc_loop_at(forest, AT(nest, return )), 0);
    lc_flow_graph_free(graph);
}

FUNCTION(two_entries, "test %edi, %edi\n je 2f\n 1: inc %rax\n 2: dec %rsi\n jne 1b\n ret");
FUNCTION(cases, "1: jmp *(%rdx,%rdi,8)\n cases_first: inc %rax\n jmp 1b\n cases_last: ret");

TEST(a_cycle_with_two_entries_is_no_loop_but_one_through_a_switch_is) {
    lc_flow_graph *graph = GRAPH(two_entries), *with_switch = GRAPH(cases);
    const lc_loop_forest *none = lc_find_loops(graph), *one = lc_find_loops(with_switch);
    assert_int_equal(none->loops.count, 1);
    assert_int_equal(lc_loop_at(one, AT(cases, first)), 1);
    assert_int_equal(lc_loop_at(one, AT(cases, last)), 0);
    lc_flow_graph_free(graph);
    lc_flow_graph_free(with_switch);
}

#define LOOP(name, text) FUNCTION(name, "1: " text "\n add $8, %rdi\n cmp %rdi, %rsi\n jne 1b\n ret")

static lc_loop_body body_of(lc_flow_graph *graph) {
    const lc_loop_forest *forest = lc_find_loops(graph);
    lc_loop_body body = lc_examine_loop(graph, forest, 1);
    lc_flow_graph_free(graph);
    return body;
}

LOOP(scaling, "movsd (%rdi), %xmm1\n xorpd %xmm2, %xmm1\n mulsd %xmm0, %xmm1\n movsd %xmm1, (%rdi)");
LOOP(wide_floats, "vmovups (%rdi), %ymm1\n vmulps %ymm0, %ymm1, %ymm1\n vmovups %ymm1, (%rdi)");
LOOP(widest_doubles, "vaddpd (%rdi), %zmm20, %zmm20");
LOOP(narrow_integers, "movdqu (%rdi), %xmm1\n paddd %xmm1, %xmm0");
LOOP(sum_in_order,
     "movupd (%rdi), %xmm1\n mulpd %xmm1, %xmm1\n addsd %xmm1, %xmm0\n unpckhpd %xmm1, %xmm1\n addsd %xmm1, %xmm0");

LOOP(squares_in_order, "movupd (%rdi), %xmm1\n subpd %xmm2, %xmm1\n mulpd %xmm1, %xmm1\n addsd %xmm1, %xmm0\n"
                       "unpckhpd %xmm1, %xmm1\n addsd %xmm1, %xmm0");

TEST(the_width_is_that_of_most_arithmetic) {
    assert_int_equal(body_of(GRAPH(scaling)).lanes, 1);
    assert_int_equal(body_of(GRAPH(wide_floats)).lanes, 8);
    assert_int_equal(body_of(GRAPH(widest_doubles)).lanes, 8);
    assert_int_equal(body_of(GRAPH(narrow_integers)).lanes, 4);
    assert_int_equal(body_of(GRAPH(sum_in_order)).lanes, 1);
    assert_int_equal(body_of(GRAPH(squares_in_order)).lanes, 1);
}

LOOP(integer_sum, "add (%rdi), %rax");
LOOP(fused_sum, "vmovsd (%rdi), %xmm1\n vfmadd231sd %xmm1, %xmm1, %xmm0");
LOOP(horner, "vfmadd213sd (%rdi), %xmm1, %xmm0");
LOOP(running_total, "addsd (%rdi), %xmm0\n movsd %xmm0, (%rdi)");
LOOP(mixing, "add (%rdi), %rax\n xor %rdi, %rax");
LOOP(cleared, "pxor %xmm0, %xmm0\n cvtsi2sdq (%rdi), %xmm0\n movsd %xmm0, (%rdi)");

LOOP(product, "mulsd (%rdi), %xmm0");
LOOP(largest, "maxsd (%rdi), %xmm0");
LOOP(stored_sum, "addsd (%rdi), %xmm0\n movsd %xmm0, (%rdx)");

TEST(a_reduction_has_its_operation_and_may_be_stored_in_each_round) {
    assert_int_equal(body_of(GRAPH(fused_sum)).reduction, LC_REDUCES_TO_SUM);
    assert_int_equal(body_of(GRAPH(product)).reduction, LC_REDUCES_TO_PRODUCT);
    assert_int_equal(body_of(GRAPH(largest)).reduction, LC_REDUCES_TO_EXTREME);
    assert_true(body_of(GRAPH(stored_sum)).stores_sum);
    assert_false(body_of(GRAPH(fused_sum)).stores_sum);
}

TEST(a_sum_is_told_from_a_recurrence) {
    assert_int_equal(body_of(GRAPH(scaling)).carries, LC_CARRIES_COUNTERS);
    assert_int_equal(body_of(GRAPH(cleared)).carries, LC_CARRIES_COUNTERS);
    assert_int_equal(body_of(GRAPH(integer_sum)).carries, LC_CARRIES_INTEGER_SUM);
    assert_int_equal(body_of(GRAPH(sum_in_order)).carries, LC_CARRIES_FLOAT_SUM);
    assert_int_equal(body_of(GRAPH(fused_sum)).carries, LC_CARRIES_FLOAT_SUM);
    assert_int_equal(body_of(GRAPH(horner)).carries, LC_CARRIES_RECURRENCE);
    assert_int_equal(body_of(GRAPH(running_total)).carries, LC_CARRIES_RECURRENCE);
    assert_int_equal(body_of(GRAPH(mixing)).carries, LC_CARRIES_RECURRENCE);
}

/* rbx and rbp outlast a call. */
#define CALLING(name, text) FUNCTION(name, "1: " text "\n add $8, %rbx\n cmp %rbx, %rbp\n jne 1b\n ret")
CALLING(spilled_sum,
        "pxor %xmm0, %xmm0\n cvtsi2sd %rbx, %xmm0\n call *%r12\n addsd 8(%rsp), %xmm0\n movsd %xmm0, 8(%rsp)");
CALLING(spilled_state, "movsd 8(%rsp), %xmm0\n call *%r12\n addsd 8(%rsp), %xmm0\n movsd %xmm0, 8(%rsp)");
CALLING(fixed_point, "call *%r12");
CALLING(mapping, "movsd (%rbx), %xmm0\n call *%r12\n movsd %xmm0, (%rbx)");
CALLING(feeding_on, "movsd -8(%rbx), %xmm0\n call *%r12\n movsd %xmm0, (%rbx)");
CALLING(looking_up, "mov (%rbx), %rax\n movsd (%rax), %xmm0\n call *%r12\n movsd %xmm0, (%r13,%rbx)");

TEST(a_value_is_followed_through_calls_and_the_stack) {
    assert_int_equal(body_of(GRAPH(spilled_sum)).carries, LC_CARRIES_FLOAT_SUM);
    assert_int_equal(body_of(GRAPH(spilled_state)).carries, LC_CARRIES_RECURRENCE);
    assert_int_equal(body_of(GRAPH(fixed_point)).carries, LC_CARRIES_RECURRENCE);
    assert_int_equal(body_of(GRAPH(mapping)).carries, LC_CARRIES_COUNTERS);
}

TEST(the_code_alone_can_show_that_a_loop_goes_in_order) {
    assert_true(body_of(GRAPH(mapping)).goes_in_order);
    assert_true(body_of(GRAPH(spilled_sum)).goes_in_order);
    assert_false(body_of(GRAPH(feeding_on)).goes_in_order);
    assert_false(body_of(GRAPH(looking_up)).goes_in_order);
}

LOOP(float_counter, "addsd %xmm1, %xmm0\n movsd %xmm0, (%rdi)");

TEST(a_float_that_grows_by_a_constant_is_a_counter) {
    assert_true(body_of(GRAPH(float_counter)).has_float_counter);
    assert_false(body_of(GRAPH(fused_sum)).has_float_counter);
}

FUNCTION(framed, "push %rbp\n mov %rsp, %rbp\n framed_load: mov -16(%rbp), %rax");
FUNCTION(frameless, "push %rbp\n mov %rdi, %rbp\n frameless_load: mov -16(%rbp), %rax");

static bool is_on_stack(lc_flow_graph *graph, uint64_t offset) {
    lc_machine_instruction it;
    lc_flow_graph_build(graph);
    assert_true(lc_instruction_at(graph, offset, &it));
    lc_flow_graph_free(graph);
    return lc_uses_stack(&it);
}

TEST(rbp_points_to_the_stack_only_in_a_function_that_sets_it_so) {
    assert_true(is_on_stack(GRAPH(framed), AT(framed, load)));
    assert_false(is_on_stack(GRAPH(frameless), AT(frameless, load)));
}

FUNCTION(constants, "movabs $0x7f1234567890, %rax");

TEST(the_text_of_a_jit_holds_no_address_of_data) {
    char text[LC_LONGEST_ASSEMBLY];
    assert_true(lc_format_instruction((const void *)LABEL(constants), 10, 0, false, text));
    assert_string_equal(text, "mov rax, 0x7f1234567890");
    assert_true(lc_format_instruction((const void *)LABEL(constants), 10, 0, true, text));
    assert_string_equal(text, "mov rax, <constant>");
    assert_false(lc_format_instruction((const void *)LABEL(constants), 9, 0, true, text));
}
/* NOLINTEND(performance-no-int-to-ptr) */

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loops_nest_and_the_header_is_where_they_are_entered),
        cmocka_unit_test(a_cycle_with_two_entries_is_no_loop_but_one_through_a_switch_is),
        cmocka_unit_test(the_width_is_that_of_most_arithmetic),
        cmocka_unit_test(a_reduction_has_its_operation_and_may_be_stored_in_each_round),
        cmocka_unit_test(a_sum_is_told_from_a_recurrence),
        cmocka_unit_test(a_value_is_followed_through_calls_and_the_stack),
        cmocka_unit_test(the_code_alone_can_show_that_a_loop_goes_in_order),
        cmocka_unit_test(a_float_that_grows_by_a_constant_is_a_counter),
        cmocka_unit_test(rbp_points_to_the_stack_only_in_a_function_that_sets_it_so),
        cmocka_unit_test(the_text_of_a_jit_holds_no_address_of_data),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
