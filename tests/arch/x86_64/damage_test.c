/* Garbage stacks and damaged tables, between guard pages, and a cache that threads fight over. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "self.h"
#include "support/unit.h"
#include "unwind/cache.h"
#include "unwind/expression.h"
#include "unwind/index.h"

enum { PAGE = 4096, WORDS = PAGE / 8, CAPACITY = 1 << 15 };

static lc_unwind_code code;

static bool find_code(lc_unwind_target *target UNUSED, uint64_t address, lc_unwind_code *found) {
    *found = code;
    return address >= code.start && address < code.end;
}

static bool reach_nothing(lc_unwind_target *target UNUSED, uint64_t address UNUSED) {
    return false;
}

static lc_unwind_target target_on(const uint64_t *stack) {
    return (lc_unwind_target){
        .cache = self_target().cache, .stack = window_on(stack, PAGE), .reach = reach_nothing, .find_code = find_code};
}

/* The bytes end at a guard page. */
static uint8_t *move_to_guarded_memory(lc_memory_window *window) {
    size_t size = window->end - window->start;
    size_t whole = (size + PAGE - 1) / PAGE * PAGE;
    uint8_t *copy = memcpy(guarded_memory(whole) + whole - size, window->bytes, size);
    window->bytes = copy;
    return copy;
}

static uint8_t *copy_libc(void) {
    self_survey();
    assert_true(self_find_code(NULL, (uintptr_t)ldiv, &code));
    move_to_guarded_memory(&code.text);
    return move_to_guarded_memory(&code.tables);
}

static uint64_t tempting_word(uint64_t *seed, const uint64_t *stack) {
    uint64_t address = code.start + random_below(seed, code.end - code.start);
    const uint8_t *bytes = lc_window_at(&code.text, address);
    const uint8_t *call = memchr(bytes, 0xe8, code.end - address);
    switch (random_below(seed, 8)) {
    case 0: return random_word(seed);
    case 1: return (uint64_t)random_below(seed, 32) - 16;
    case 2:
    case 3: return (uintptr_t)stack + 8 * (uint64_t)random_below(seed, WORDS + 64) - 256;
    case 4: return address;
    default: return call ? address + (uint64_t)(call - bytes) + 5 : code.end;
    }
}

/* Gives the number of frames that the walks found. */
static unsigned walk_garbage(uint64_t *seed, uint64_t *stack) {
    static uint64_t frames[CAPACITY];
    unsigned total = 0;
    for (size_t i = 0; i < WORDS; i++) stack[i] = tempting_word(seed, stack);
    for (int walk = 0; walk < 200; walk++) {
        lc_registers registers = {.known = (uint32_t)random_word(seed) | 1 << LC_RSP | 1 << LC_RIP};
        for (size_t i = 0; i < LC_REGISTERS; i++) registers.value[i] = tempting_word(seed, stack);
        if (walk % 4) registers.value[LC_RSP] = (uintptr_t)(stack + random_below(seed, WORDS));
        lc_unwind_target target = target_on(stack);
        lc_unwind_result result = lc_unwind(&target, &registers, frames, CAPACITY);
        assert_in_range(result.count, 1, CAPACITY - 1);
        total += result.count;
    }
    return total;
}

TEST(garbage_stacks_end_without_a_fault) {
    copy_libc();
    uint64_t *stack = (uint64_t *)guarded_memory(PAGE);
    uint64_t seed = 1;
    unsigned total = 0;
    for (int round = 0; round < 100; round++) total += walk_garbage(&seed, stack);
    assert_true(total > 25000); /* many got past their first frame */
}

TEST(damaged_tables_end_without_a_fault) {
    uint8_t *tables = copy_libc();
    uint64_t *stack = (uint64_t *)guarded_memory(PAGE);
    uint64_t header = code.eh_frame_hdr;
    uint64_t seed = 2;
    for (int round = 0; round < 200; round++) {
        for (int i = 0; i < 200; i++)
            tables[header - code.tables.start + random_below(&seed, code.tables.end - header)] =
                (uint8_t)random_word(&seed);
        code.eh_frame_hdr = round % 8 ? header : header + random_below(&seed, PAGE);
        code.eh_frame = header + random_below(&seed, code.tables.end - header);
        lc_unwind_row rows[8];
        lc_unwind_index(&code, rows, 8);
        lc_rule_cache_forget(self_target().cache);
        walk_garbage(&seed, stack);
    }
}

TEST(a_frame_pointer_that_points_at_itself_ends_the_walk) {
    code = (lc_unwind_code){0};
    uint64_t *stack = (uint64_t *)guarded_memory(PAGE);
    stack[8] = (uintptr_t)&stack[8];
    stack[9] = 0x500000;
    lc_registers registers = {{[LC_RSP] = (uintptr_t)stack, [LC_RBP] = stack[8], [LC_RIP] = 0x600000},
                              .known = UINT32_MAX};
    lc_unwind_target target = target_on(stack);
    uint64_t frames[8];
    lc_unwind_result result = lc_unwind(&target, &registers, frames, 8);
    assert_int_equal(result.count, 2);
    assert_false(result.complete);
}

static bool evaluate(const uint8_t *block, size_t size, uint64_t *value) {
    static const uint64_t stack[WORDS];
    lc_unwind_target target = target_on(stack);
    lc_memory_window window = window_on(block, size);
    return lc_expression_evaluate(lc_byte_cursor_at(&window, window.start), &target, &(lc_registers){.known = 0xff},
                                  value);
}

TEST(expressions_compute_or_fail) {
    uint64_t value = 0;
    /* 7 2 3 rot minus mul: 3 * (7 - 2) */
    assert_true(evaluate((const uint8_t[]){6, 0x37, 0x32, 0x33, 0x17, 0x1c, 0x1e}, 7, &value));
    assert_int_equal(value, 15);
    assert_false(evaluate((const uint8_t[]){3, 0x2f, 0xfd, 0xff}, 4, &value)); /* a jump to itself */
    assert_false(evaluate((const uint8_t[]){3, 0x31, 0x30, 0x1b}, 4, &value)); /* 1 / 0 */
    uint8_t *block = guarded_memory(PAGE) + PAGE - 8;
    uint64_t seed = 3;
    for (int round = 0; round < 200000; round++) {
        for (int i = 0; i < 8; i++) block[i] = (uint8_t)random_below(&seed, i ? 0x98 : 9);
        evaluate(block, 8, &value);
    }
}

static lc_rule rule_of(uint64_t pc) {
    return pc << 8 | LC_RULE_TABLE;
}

static void *fight_over_cache(void *cache) {
    lc_cache_view view = lc_cache_open(cache);
    uint64_t seed = (uintptr_t)&view;
    for (int i = 0; i < 2000000; i++) {
        uint64_t pc = 0x400000 + random_below(&seed, 8);
        uint64_t key = lc_cache_key(&view, pc, false);
        lc_rule rule = lc_cache_find(&view, key);
        if (rule && rule != rule_of(pc)) return cache;
        if (!rule) lc_cache_keep(&view, key, rule_of(pc));
    }
    return NULL;
}

TEST(racing_threads_never_read_a_torn_rule) {
    lc_rule_cache cache = {(lc_rule_slot[2]){{0}}, 2, 0};
    pthread_t other;
    assert_int_equal(pthread_create(&other, NULL, fight_over_cache, &cache), 0);
    void *mine = fight_over_cache(&cache);
    void *theirs;
    pthread_join(other, &theirs);
    assert_null(mine);
    assert_null(theirs);
}

TEST(a_rule_from_before_forgetting_is_never_found) {
    lc_rule_cache cache = {(lc_rule_slot[1]){{0}}, 1, 0};
    lc_cache_view before = lc_cache_open(&cache);
    lc_rule_cache_forget(&cache);
    lc_cache_keep(&before, lc_cache_key(&before, 0x400000, false), rule_of(1));
    lc_cache_view after = lc_cache_open(&cache);
    assert_int_equal(lc_cache_find(&before, lc_cache_key(&before, 0x400000, false)), rule_of(1));
    assert_int_equal(lc_cache_find(&after, lc_cache_key(&after, 0x400000, false)), LC_RULE_NONE);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(garbage_stacks_end_without_a_fault),
        cmocka_unit_test(damaged_tables_end_without_a_fault),
        cmocka_unit_test(a_frame_pointer_that_points_at_itself_ends_the_walk),
        cmocka_unit_test(expressions_compute_or_fail),
        cmocka_unit_test(racing_threads_never_read_a_torn_rule),
        cmocka_unit_test(a_rule_from_before_forgetting_is_never_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
