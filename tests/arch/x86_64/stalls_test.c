/* The diagnosis of loops in assembly, from made-up samples; and the look ahead, against the processor itself. */
#include <string.h>
#include <sys/mman.h>

#include "arch/registers.h"
#include "assembled.h"
#include "base/hash.h"
#include "machine/stalls/diagnosis.h"
#include "support/unit.h"

enum { MIB = 1 << 20, SAMPLES = 40, NO_FLAGS_SET = 2 };
#define ARRAY (UINT64_C(1) << 40)
static const lc_cache_sizes caches = {MIB, 32 * (uint64_t)MIB};

/* Every word of memory is a random multiple of 8 below the context. */
static bool read_noise(void *context, uint64_t address, void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof address) {
        uint64_t word = lc_hash_word(address + at) % *(uint64_t *)context / 8 * 8;
        memcpy((char *)bytes + at, &word, sizeof word);
    }
    return true;
}

/* A loop in which rdi goes up to rsi, through an array of `bytes`, and rdx is a stride or a table. */
typedef struct {
    uint64_t bytes, rdx, noise;
} setting;

/* The answer for the last of some samples that land just after the instruction. */
static lc_stall_kind diagnose(lc_function_evidence *function, uint64_t offset, setting of) {
    uint64_t seed = 1;
    lc_process_evidence process = {0};
    lc_machine_instruction it;
    assert_true(lc_instruction_at(function->graph, offset, &it));
    lc_stall_kind found = LC_STALL_NONE;
    for (int64_t i = 0; i < SAMPLES; i++) {
        uint64_t registers[LC_GENERAL_REGISTERS] = {
            [LC_RDI] = ARRAY + random_word(&seed) % of.bytes / 8 * 8, [LC_RSI] = ARRAY + of.bytes, [LC_RDX] = of.rdx};
        lc_sampled_state state = {0,         (uint32_t)offset + it.length, NO_FLAGS_SET,
                                  registers, LC_GENERAL_REGISTERS,         {read_noise, &of.noise}};
        lc_stall stall = {offset, .follows_jump = it.flow == LC_FLOW_BRANCH, .jump = {(uint32_t)offset, state.offset}};
        found = lc_diagnose(function, &(lc_stall_sample){stall, state, 0, 1, i, &process, caches});
    }
    lc_process_evidence_free(&process);
    return found;
}

static lc_stall_kind stall_in(lc_flow_graph *graph, uint64_t offset, setting of) {
    lc_function_evidence function = lc_function_evidence_new(graph);
    lc_stall_kind found = diagnose(&function, offset, of);
    lc_function_evidence_free(&function);
    lc_flow_graph_free(graph);
    return found;
}

/* NOLINTBEGIN(performance-no-int-to-ptr) */
#define LOOP(name, text) FUNCTION(name, "1: " text "\n cmp %rsi, %rdi\n jb 1b\n ret")
#define STALL(name, ...) stall_in(GRAPH(name), AT(name, slow), (setting){__VA_ARGS__})

LOOP(strided, "strided_slow: add (%rdi), %rax\n add %rdx, %rdi");
LOOP(unrolled, "unrolled_slow: add (%rdi), %rax\n add (%rdi,%rdx), %rax\n lea (%rdi,%rdx,2), %rdi");

TEST(a_long_stride_waits_for_memory_unless_its_array_is_cached) {
    assert_int_equal(STALL(strided, 64 * (uint64_t)MIB, 16384, 8), LC_STALL_MEMORY);
    assert_int_equal(STALL(strided, 65536, 128, 8), LC_STALL_NONE);
}

TEST(the_stride_is_that_of_the_loop_as_it_was_written) {
    lc_flow_graph *graph = GRAPH(unrolled);
    lc_function_evidence function = lc_function_evidence_new(graph);
    diagnose(&function, 0, (setting){64 * (uint64_t)MIB, 16000, 8});
    lc_instruction_evidence *load = lc_evidence_at(&function, 0);
    assert_int_equal(lc_access_of(load), LC_ACCESS_STRIDED);
    assert_int_equal(load->stride, 16000);
    assert_int_equal(load->bytes_used, 8);
    assert_in_range(lc_footprint_of(&load->addresses).bytes, 50 * MIB, 80 * MIB);
    lc_function_evidence_free(&function);
    lc_flow_graph_free(graph);
}

LOOP(gathering, "mov (%rdi), %rcx\n gathering_slow: mov (%rdx,%rcx), %rcx\n add $8, %rdi");

TEST(a_load_that_overwrites_its_own_index_is_followed_into_the_next_rounds) {
    assert_int_equal(STALL(gathering, 65536, 2 * ARRAY, 128 * (uint64_t)MIB), LC_STALL_MEMORY);
    assert_int_equal(STALL(gathering, 65536, 2 * ARRAY, 8192), LC_STALL_NONE);
}

LOOP(vector_gathering,
     "vector_gathering_slow: vgatherqpd %ymm2, (%rdx,%ymm1,8), %ymm0\n vpaddq %ymm3, %ymm1, %ymm1\n inc %rdi");

TEST(a_gather_with_unknown_indices_waits_for_memory) {
    assert_int_equal(STALL(vector_gathering, 65536, 2 * ARRAY, 8), LC_STALL_MEMORY);
}

LOOP(summing, "summing_slow: addsd (%rdi), %xmm0\n add $8, %rdi");
LOOP(scaling, "movsd (%rdi), %xmm1\n scaling_slow: mulsd %xmm0, %xmm1\n movsd %xmm1, (%rdi)\n add $8, %rdi");

TEST(one_instruction_waits_for_its_last_result_or_for_memory_by_the_size_of_its_array) {
    assert_int_equal(STALL(summing, 32768, 0, 8), LC_STALL_CHAIN);
    assert_int_equal(STALL(summing, 640 * (uint64_t)MIB, 0, 8), LC_STALL_MEMORY);
    assert_int_equal(STALL(scaling, 32768, 0, 8), LC_STALL_NONE);
}

LOOP(choosing, "cmp (%rdi), %rdx\n choosing_slow: jb 2f\n inc %rax\n 2: add $8, %rdi");

TEST(a_branch_is_to_blame_only_if_it_has_no_pattern) {
    assert_int_equal(STALL(choosing, 32768, 512, 1024), LC_STALL_BRANCH);
    assert_int_equal(STALL(choosing, 32768, 2048, 1024), LC_STALL_NONE);
}

TEST(false_sharing_needs_two_threads_at_one_time_on_different_bytes_of_one_line) {
    const int64_t millisecond = 1000000;
    const struct {
        uint64_t apart;
        int64_t pause;
        bool is_shared;
    } cases[] = {
        {8, millisecond, true}, {0, millisecond, false}, {64, millisecond, false}, {8, 1000 * millisecond, false}};
    for (size_t i = 0; i < LC_COUNT_OF(cases); i++) {
        lc_written_lines written = {0};
        bool is_shared = false;
        for (uint32_t turn = 0; turn < SAMPLES; turn++)
            is_shared = lc_note_write(&written, ARRAY + turn % 2 * cases[i].apart, 1 + turn % 2, turn * cases[i].pause);
        assert_int_equal(is_shared, cases[i].is_shared);
        free(written.lines);
    }
}

TEST(a_footprint_leaves_out_the_space_between_arrays_and_between_a_few_lines) {
    lc_address_sample two_arrays = {0}, few_lines = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 200; i++) {
        lc_address_sample_add(&two_arrays, i % 2 * ARRAY + random_below(&seed, 10 * MIB));
        lc_address_sample_add(&few_lines, lc_hash_word(random_below(&seed, 50)) % ARRAY);
    }
    assert_in_range(lc_footprint_of(&two_arrays).bytes, 18 * MIB, 22 * MIB);
    assert_in_range(lc_footprint_of(&few_lines).bytes, 40 * LC_CACHE_LINE, 60 * LC_CACHE_LINE);
    LC_ARRAY_FREE(two_arrays.addresses);
    LC_ARRAY_FREE(few_lines.addresses);
}

/* A conditional instruction comes with one that sets the flags. `nop` parts the choices. */
FUNCTION(
    choices,
    "add %rsi, %rdi; nop; add %esi, %edi; nop; sub $77, %edi; nop; sub %rdi, %rdx; nop; neg %rdi; nop; not %esi; nop;"
    "inc %edx; nop; dec %rdi; nop; imul %rdx, %rdi; nop; imul $-3, %esi, %edi; nop; and $-16, %rdi; nop; or %dl, %dil; "
    "nop;"
    "xor %rdi, %rsi; nop; xor %edx, %edx; nop; shl $5, %rdi; nop; shr $7, %esi; nop; sar $3, %edi; nop; sar %rdi; nop;"
    "mov %esi, %edi; nop; mov %dx, %di; nop; movzbl %sil, %edi; nop; movswq %di, %rsi; nop; movslq %edx, %rdi; nop;"
    "lea -8(%rdi,%rsi,4), %rdx; nop; lea (%rdx,%rdi), %edi; nop; movq %rsi, %xmm3; movq %xmm3, %rdi; nop;"
    "mov %rdx, -8(%rsp); add -8(%rsp), %rdi; nop; mov %esi, %eax; cltq; add %rax, %rdi; nop;"
    "cmp %rsi, %rdi; cmovl %rdx, %rdi; nop; cmp %edx, %esi; cmova %esi, %edi; nop; test %sil, %sil; sets %dil; nop;"
    "add %esi, %edx; cmovo %rsi, %rdi; nop; sub %si, %dx; setbe %dil; nop; cmp $-1, %edx; cmovge %rdx, %rdi; nop;");
FUNCTION(returning, "mov %rdi, %rax\n ret");
FUNCTION(using, "mov (%rdi), %r8");

typedef LC_ARRAY(uint8_t) machine_code;

static void append(machine_code *code, uintptr_t from, uintptr_t to) {
    while (from < to) LC_PUSH(*code, *(const uint8_t *)from++);
}

static void append_choice(machine_code *code, uint64_t *seed) {
    uintptr_t starts[64] = {LABEL(choices)};
    uint32_t count = 0;
    lc_machine_instruction it;
    for (uintptr_t at = starts[0]; at < LABEL(choices_end); at += it.length) {
        assert_true(lc_decode_flow((const void *)at, LABEL(choices_end) - at, &it));
        if (it.is_padding) starts[++count] = at + it.length;
    }
    uint32_t chosen = random_below(seed, LC_MAX(count, 1U));
    append(code, starts[chosen], starts[chosen + 1]);
}

/* The address that a loop with this code, and then a load through rdi, is about to use. */
static uint64_t look_ahead(machine_code *code, const uint64_t *registers) {
    size_t load = code->count;
    append(code, LABEL(using), LABEL(using_end));
    int32_t back = -(int32_t)code->count - 5;
    LC_PUSH(*code, 0xe9);
    append(code, (uintptr_t)&back, (uintptr_t)(&back + 1));
    lc_flow_graph *graph = lc_flow_graph_new(code->items, code->count);
    lc_function_evidence function = lc_function_evidence_new(graph);
    static lc_lookahead look;
    uint64_t noise = 8;
    lc_look_ahead(graph, function.forest, &function.cache, 1,
                  &(lc_sampled_state){0, 0, NO_FLAGS_SET, registers, LC_GENERAL_REGISTERS, {read_noise, &noise}},
                  &look);
    size_t step = 0;
    while (look.steps[step].offset != load) step++;
    lc_function_evidence_free(&function);
    lc_flow_graph_free(graph);
    code->count = load;
    return look.steps[step].address;
}

TEST(looking_ahead_computes_what_the_processor_does) {
    void *page = mmap(NULL, LC_PAGE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(page, MAP_FAILED);
    for (uint64_t round = 1, seed = 1; round <= 500; round++) {
        machine_code code = {0};
        for (int i = 0; i < 8; i++) append_choice(&code, &seed);
        uint64_t registers[LC_GENERAL_REGISTERS] = {[LC_RSP] = ARRAY};
        registers[LC_RDI] = random_word(&seed), registers[LC_RSI] = random_word(&seed),
        registers[LC_RDX] = random_word(&seed);
        uint64_t predicted = look_ahead(&code, registers);
        append(&code, LABEL(returning), LABEL(returning_end));
        uint64_t (*run)(uint64_t, uint64_t, uint64_t);
        memcpy(page, code.items, code.count);
        memcpy((void *)&run, (const void *)&page, sizeof run);
        assert_int_equal(predicted, run(registers[LC_RDI], registers[LC_RSI], registers[LC_RDX]));
        LC_ARRAY_FREE(code);
    }
    munmap(page, LC_PAGE);
}

TEST(any_bytes_are_safe_to_diagnose) {
    uint64_t seed = 7, noise = UINT64_MAX, loops = 0;
    for (int round = 0; round < 3000; round++) {
        uint8_t bytes[48];
        for (size_t i = 0; i < sizeof bytes; i++) bytes[i] = (uint8_t)random_word(&seed);
        uint32_t jump = 4 + random_below(&seed, sizeof bytes - 6);
        bytes[jump] = 0x75, bytes[jump + 1] = (uint8_t)(-jump - 2);
        lc_flow_graph *graph = lc_flow_graph_new(bytes, sizeof bytes);
        lc_function_evidence function = lc_function_evidence_new(graph);
        loops += function.forest->loops.count - 1;
        lc_process_evidence process = {0};
        for (uint32_t offset = 0; offset <= sizeof bytes; offset++) {
            uint64_t registers[LC_GENERAL_REGISTERS];
            for (size_t i = 0; i < LC_GENERAL_REGISTERS; i++)
                registers[i] = random_word(&seed) >> random_below(&seed, 64);
            lc_stall_sample sample = {
                lc_undo_skid(graph, (lc_interruption){offset, NO_FLAGS_SET, false}),
                {ARRAY, offset, NO_FLAGS_SET, registers, LC_GENERAL_REGISTERS, {read_noise, &noise}},
                UINT32_MAX,
                1,
                offset,
                &process,
                caches};
            assert_in_range(lc_diagnose(&function, &sample), LC_STALL_NONE, LC_STALL_CHAIN);
        }
        lc_process_evidence_free(&process);
        lc_function_evidence_free(&function);
        lc_flow_graph_free(graph);
    }
    assert_true(loops > 100);
}
/* NOLINTEND(performance-no-int-to-ptr) */

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_long_stride_waits_for_memory_unless_its_array_is_cached),
        cmocka_unit_test(the_stride_is_that_of_the_loop_as_it_was_written),
        cmocka_unit_test(a_load_that_overwrites_its_own_index_is_followed_into_the_next_rounds),
        cmocka_unit_test(a_gather_with_unknown_indices_waits_for_memory),
        cmocka_unit_test(one_instruction_waits_for_its_last_result_or_for_memory_by_the_size_of_its_array),
        cmocka_unit_test(a_branch_is_to_blame_only_if_it_has_no_pattern),
        cmocka_unit_test(false_sharing_needs_two_threads_at_one_time_on_different_bytes_of_one_line),
        cmocka_unit_test(a_footprint_leaves_out_the_space_between_arrays_and_between_a_few_lines),
        cmocka_unit_test(looking_ahead_computes_what_the_processor_does),
        cmocka_unit_test(any_bytes_are_safe_to_diagnose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
