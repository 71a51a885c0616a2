/* The diagnosis of loops in assembly, from made-up samples; and the look ahead, against the processor itself. */
#include <string.h>
#include <sys/mman.h>

#include "arch/registers.h"
#include "assembled.h"
#include "base/hash.h"
#include "machine/stalls/diagnosis.h"
#include "record/build/stalls/messages.h"
#include "support/unit.h"

enum { MIB = 1 << 20, SAMPLES = 40, NO_FLAGS_SET = 2 };
#define MILLISECOND INT64_C(1000000)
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
        lc_sampled_state state = {
            0, (uint32_t)offset + it.length, NO_FLAGS_SET, registers, LC_GENERAL_REGISTERS, {read_noise, &of.noise}, 0};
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

/* `number` counts the samples. */
typedef void register_setter(uint64_t *registers, uint32_t number);

/* Samples that land just after one instruction, a millisecond apart, from threads that take turns. */
static lc_stall_kind feed(lc_function_evidence *function, uint64_t offset, register_setter *set, uint32_t threads) {
    uint64_t noise = 1024;
    lc_process_evidence process = {0};
    lc_machine_instruction it;
    assert_true(lc_instruction_at(function->graph, offset, &it));
    lc_stall_kind found = LC_STALL_NONE;
    for (uint32_t i = 1; i <= 2 * SAMPLES; i++) {
        uint64_t registers[LC_GENERAL_REGISTERS + LC_SAMPLED_VECTORS] = {[LC_RSI] = UINT64_MAX};
        set(registers, i);
        lc_sampled_state state = {0,
                                  (uint32_t)offset + it.length,
                                  NO_FLAGS_SET,
                                  registers,
                                  LC_GENERAL_REGISTERS,
                                  {read_noise, &noise},
                                  LC_SAMPLED_VECTORS};
        found = lc_diagnose(
            function, &(lc_stall_sample){
                          {.offset = offset}, state, UINT32_MAX, 1 + i % threads, i * MILLISECOND, &process, caches});
    }
    lc_process_evidence_free(&process);
    return found;
}

/* What a finding of this kind says of the instruction after such samples, or "". The caller frees it. */
static char *finding_at(const lc_finding_rule *kind, lc_flow_graph *graph, uint64_t offset, register_setter *set,
                        uint32_t threads, bool subnormals_are_slow) {
    lc_function_evidence function = lc_function_evidence_new(graph);
    feed(&function, offset, set, threads);
    lc_instruction_evidence *it = lc_evidence_at(&function, (uint32_t)offset);
    lc_finding_subject subject = {&function,
                                  it,
                                  &function.loops[it->loop],
                                  .cures = lc_cures_for(LC_LANGUAGE_C),
                                  .caches = caches,
                                  .subnormals_are_slow = subnormals_are_slow};
    char *message = kind->applies(&subject) ? kind->message(&subject) : lc_format("%s", "");
    lc_function_evidence_free(&function);
    lc_flow_graph_free(graph);
    return message;
}

static void assert_starts(char *message, const char *start) {
    if (*start ? !lc_starts_with(message, start) : *message) fail_msg("\"%s\" is not \"%s...\"", message, start);
    free(message);
}

#define FINDING(kind, name, set) finding_at(&lc_##kind##_finding, GRAPH(name), AT(name, slow), set, 1, true)

static void anywhere(uint64_t *registers, uint32_t number) {
    registers[LC_RDI] = ARRAY + lc_hash_word(number) % (128 * (uint64_t)MIB);
}

/* It comes round so often that it is behind its last address at half of the samples. */
static void in_order(uint64_t *registers, uint32_t number) {
    registers[LC_RDI] = ARRAY + number * (61 * (uint64_t)MIB + 64) % (128 * (uint64_t)MIB);
}

FUNCTION(accessor, "accessor_slow: addsd (%rdi), %xmm0\n ret");

TEST(outside_loops_the_order_of_sampled_addresses_tells_whether_they_jump_about) {
    assert_starts(FINDING(indirect, accessor, anywhere), "The address jumps about");
    assert_starts(FINDING(indirect, accessor, in_order), "");
}

LOOP(hashed_gather,
     "vmovdqa32 %xmm5, %xmm1\n vpmulld %xmm4, %xmm1, %xmm1\n vpsrld $8, %xmm1, %xmm1\n vpmulld %xmm1, %xmm1, %xmm1\n "
     "vpsrld $8, %xmm1, %xmm1\n"
     "hashed_gather_slow: vgatherdpd %ymm2, (%rdx,%xmm1,8), %ymm0\n vpaddd %xmm3, %xmm5, %xmm5\n inc %rdi");

/* Four lanes, of which each is 2,000 numbers after the last. */
static void with_vectors(uint64_t *registers, uint32_t number) {
    uint64_t *vectors = registers + LC_GENERAL_REGISTERS;
    registers[LC_RDX] = ARRAY;
    vectors[1] = vectors[5] = lc_hash_word(number) % (16 * (uint64_t)MIB);
    vectors[3] = 4 * UINT64_C(2000);
    vectors[4] = 2654435761;
}

TEST(a_gather_is_followed_by_its_first_lane) {
    assert_starts(FINDING(indirect, hashed_gather, with_vectors), "The address jumps about");
    assert_starts(FINDING(stride, vector_gathering, with_vectors), "Each step jumps 16,000 bytes, so 8 bytes");
}

LOOP(multiplying, "multiplying_slow: mulsd %xmm1, %xmm0\n inc %rdi");
LOOP(dividing, "dividing_slow: divsd %xmm1, %xmm0\n inc %rdi");

TEST(subnormals_are_blamed_only_in_products_and_quotients_where_the_processor_is_slow_at_them) {
    assert_starts(FINDING(subnormal, multiplying, anywhere), "Its operands are subnormal");
    assert_starts(FINDING(subnormal, dividing, anywhere), "Its operands are subnormal");
    assert_starts(FINDING(subnormal, summing, anywhere), "");
    assert_starts(finding_at(&lc_subnormal_finding, GRAPH(multiplying), 0, anywhere, 1, false), "");
}

LOOP(counting, "mov (%rdx), %rax\n inc %rax\n mov %rax, (%rdx)\n counting_slow: inc %rdi");

static void neighbours(uint64_t *registers, uint32_t number) {
    registers[LC_RDX] = ARRAY + number % 2 * sizeof(uint64_t);
}

static void padded(uint64_t *registers, uint32_t number) {
    registers[LC_RDX] = ARRAY + (uint64_t)number % 2 * LC_CACHE_LINE;
}

TEST(a_plain_store_is_falsely_shared_wherever_its_loop_is_sampled_and_however_briefly_threads_live) {
    const lc_finding_rule *kind = &lc_false_sharing_finding;
    assert_starts(finding_at(kind, GRAPH(counting), AT(counting, slow), neighbours, 2, false), "Two threads");
    assert_starts(finding_at(kind, GRAPH(counting), AT(counting, slow), neighbours, SAMPLES, false), "Two threads");
    assert_starts(finding_at(kind, GRAPH(counting), AT(counting, slow), neighbours, 1, false), "");
    assert_starts(finding_at(kind, GRAPH(counting), AT(counting, slow), padded, 2, false), "");
}

LOOP(cached_path, "mov (%rdi), %rcx\n test $8, %cl\n cached_path_slow: jne 2f\n inc %r8\n mov (%rdx,%rcx), %rax\n"
                  "cached_path_after: inc %r9\n 2: add $8, %rdi");

static bool goes_to_branch(uint64_t table_size) {
    lc_flow_graph *graph = GRAPH(cached_path);
    lc_function_evidence function = lc_function_evidence_new(graph);
    diagnose(&function, AT(cached_path, slow), (setting){32768, 2 * ARRAY, table_size});
    lc_stall stall = lc_undo_skid(graph, (lc_interruption){AT(cached_path, after), NO_FLAGS_SET, false});
    lc_function_evidence_free(&function);
    lc_flow_graph_free(graph);
    return stall.offset == AT(cached_path, slow);
}

LOOP(probing, "mov (%rdi), %rcx\n probing_slow: 2: cmpb $128, (%rdx,%rcx)\n lea 8(%rcx), %rcx\n ja 2b\n add $8, %rdi");

TEST(a_short_search_from_a_scattered_start_waits_for_memory) {
    assert_int_equal(STALL(probing, 65536, 2 * ARRAY, 128 * (uint64_t)MIB), LC_STALL_MEMORY);
}

TEST(a_load_after_a_mispredicted_branch_keeps_its_samples_only_if_it_misses_the_cache) {
    assert_true(goes_to_branch(4096));
    assert_false(goes_to_branch(128 * (uint64_t)MIB));
}

TEST(false_sharing_needs_two_threads_at_one_time_on_different_bytes_of_one_line) {
    const struct {
        uint64_t apart;
        int64_t pause;
        bool is_shared;
    } cases[] = {
        {8, MILLISECOND, true}, {0, MILLISECOND, false}, {64, MILLISECOND, false}, {8, 1000 * MILLISECOND, false}};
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
    "add %esi, %edx; cmovo %rsi, %rdi; nop; sub %si, %dx; setbe %dil; nop; cmp $-1, %edx; cmovge %rdx, %rdi; nop;"
    "rol $13, %rdi; nop; ror $7, %esi; nop; mov %rdi, %rax; mul %rsi; mov %rax, %rdi; nop;"
    "mov %rdi, %rax; imul %rsi; mov %rdx, %rdi; nop; mov %edi, %eax; imul %esi; xor %rdx, %rdi; nop;"
    "mov %rdi, %rax; xor %edx, %edx; mov $1000003, %ecx; div %rcx; lea (%rax,%rdx), %rdi; nop;"
    "mov %edi, %eax; cltd; mov $-77, %ecx; idiv %ecx; lea (%rax,%rdx), %rdi; nop;"
    "movq %rdi, %xmm1; movq %rsi, %xmm2; paddd %xmm2, %xmm1; psrad $3, %xmm1; movq %xmm1, %rdi; nop;"
    "movq %rdi, %xmm1; movq %rdx, %xmm2; psubq %xmm2, %xmm1; psllq $9, %xmm1; pxor %xmm2, %xmm1; movq %xmm1, %rdi; "
    "nop;");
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
                  &(lc_sampled_state){0, 0, NO_FLAGS_SET, registers, LC_GENERAL_REGISTERS, {read_noise, &noise}, 0},
                  LC_MOST_STEPS, &look);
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
                {ARRAY, offset, NO_FLAGS_SET, registers, LC_GENERAL_REGISTERS, {read_noise, &noise}, 0},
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
        cmocka_unit_test(outside_loops_the_order_of_sampled_addresses_tells_whether_they_jump_about),
        cmocka_unit_test(a_gather_is_followed_by_its_first_lane),
        cmocka_unit_test(subnormals_are_blamed_only_in_products_and_quotients_where_the_processor_is_slow_at_them),
        cmocka_unit_test(a_plain_store_is_falsely_shared_wherever_its_loop_is_sampled_and_however_briefly_threads_live),
        cmocka_unit_test(a_short_search_from_a_scattered_start_waits_for_memory),
        cmocka_unit_test(a_load_after_a_mispredicted_branch_keeps_its_samples_only_if_it_misses_the_cache),
        cmocka_unit_test(false_sharing_needs_two_threads_at_one_time_on_different_bytes_of_one_line),
        cmocka_unit_test(a_footprint_leaves_out_the_space_between_arrays_and_between_a_few_lines),
        cmocka_unit_test(looking_ahead_computes_what_the_processor_does),
        cmocka_unit_test(any_bytes_are_safe_to_diagnose),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
