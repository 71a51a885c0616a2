/* A function that is diverted still does what it did, however it begins. */
#include <string.h>
#include <sys/mman.h>

#include "arch/patching.h"
#include "support/unit.h"

/* Each takes one integer, and gives one. They lie in a section of their own, which can be written to. */
#define FUNCTION(name, text)                                                                                           \
    __asm__(".pushsection detoured, \"ax\"\n.balign 32, 0xcc\n" #name ":\n" text "\n.balign 32, 0xcc\n.popsection");   \
    extern int name(int)

__asm__(".pushsection detoured, \"ax\"\n.balign 4096\nfirst_page:\n"
        "seven: .long 7\n"
        "add_seven: lea 7(%rdi), %eax; ret\n"
        "return_address: mov (%rsp), %rax; ret\n"
        ".popsection\n"
        ".pushsection .data\npointer: .quad add_seven\n.popsection");

FUNCTION(frame, "push %rbp; mov %rsp, %rbp; lea 7(%rdi), %eax; pop %rbp; ret");
FUNCTION(global, "mov seven(%rip), %eax; add %edi, %eax; ret");
FUNCTION(global_and_immediate, "imul $1, seven(%rip), %eax; add %edi, %eax; ret");
FUNCTION(thread_pointer, "mov %fs:0, %rax; jmp add_seven");
FUNCTION(short_branch, "test %edi, %edi; jz 1f; lea 7(%rdi), %eax; ret; 1: mov $7, %eax; ret");
FUNCTION(long_branch, "test %edi, %edi; jnz 1f; mov $7, %eax; ret; .skip 200, 0xcc; 1: lea 7(%rdi), %eax; ret");
FUNCTION(tail_call, ".byte 0xe9; .long add_seven - . - 4");
FUNCTION(tail_call_by_pointer, "jmp *pointer(%rip)");
FUNCTION(early_call, "push %rbx; call add_seven; pop %rbx; ret");
FUNCTION(early_call_by_pointer, "push %rbx; call *pointer(%rip); pop %rbx; ret");
FUNCTION(shorter_than_a_jump, "lea 7(%rdi), %eax; ret");
FUNCTION(calls_itself_in_its_tail,
         "push %rbx; pop %rbx; test %edi, %edi; jns 1f; neg %edi; jmp calls_itself_in_its_tail; 1: jmp add_seven");
FUNCTION(is_returned_to, "push %rbx; call return_address; 1: lea 1b(%rip), %rbx; sub %rbx, %rax; pop %rbx;"
                         "lea 7(%rax, %rdi), %eax; ret");
FUNCTION(before_unaligned, "ret; unaligned: lea 3(%rdi), %eax; add $4, %eax; ret");
FUNCTION(early_loop, "xor %eax, %eax; 1: inc %eax; cmp %edi, %eax; jl 1b; ret");
FUNCTION(loop_at_entry, "1: sub $1000, %edi; jns 1b; ret");
FUNCTION(crowded, "ret; lea 7(%rdi), %eax; add $0, %eax; ret");
FUNCTION(returns_too_early, "call *%rdi; nop; nop; nop; ret");
FUNCTION(last, "ret");

extern int unaligned(int);
extern char first_page[];

typedef int function(int);
static function *rest;

static int doubled(int number) {
    return 2 * rest(number);
}

static bool divert(function *entry) {
    uint64_t first_word, end = (uintptr_t)last + 32;
    assert_int_equal(mprotect(first_page, end - (uintptr_t)first_page, PROT_READ | PROT_WRITE | PROT_EXEC), 0);
    assert_false(lc_detour_is_at((uintptr_t)entry));
    void *moved = lc_detour_prepare((uintptr_t)entry, end, (uintptr_t)doubled, &first_word);
    if (!moved) return false;
    memcpy(&rest, &moved, sizeof rest);
    memcpy(first_page + ((uintptr_t)entry - (uintptr_t)first_page), &first_word, sizeof first_word);
    assert_true(lc_detour_is_at((uintptr_t)entry));
    return true;
}

TEST(any_first_instructions_are_moved) {
    function *const add_seven[] = {frame,
                                   global,
                                   global_and_immediate,
                                   thread_pointer,
                                   short_branch,
                                   long_branch,
                                   tail_call,
                                   tail_call_by_pointer,
                                   early_call,
                                   early_call_by_pointer,
                                   shorter_than_a_jump,
                                   calls_itself_in_its_tail,
                                   is_returned_to,
                                   unaligned};
    for (size_t i = 0; i < sizeof add_seven / sizeof *add_seven; i++) {
        if (!divert(add_seven[i])) fail_msg("function %zu was refused", i);
        assert_int_equal(add_seven[i](0), 14);
        assert_int_equal(add_seven[i](3), 20);
    }
}

TEST(a_function_that_the_jump_would_break_is_refused) {
    assert_false(divert(early_loop));
    assert_false(divert(loop_at_entry));
    assert_false(divert(crowded));
    assert_false(divert(returns_too_early));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_first_instructions_are_moved),
        cmocka_unit_test(a_function_that_the_jump_would_break_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
