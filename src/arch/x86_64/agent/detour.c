#include "arch/patching.h"

#include <string.h>
#include <sys/mman.h>

#include "agent/support/probe.h"
#include "arch/x86_64/unwind/decode.h"
#include "base/memory.h"

enum { NEAR_CALL = 0xe8, NEAR_JUMP = 0xe9, NEAR_JUMP_BYTES = 5, SEARCH_STEP = 16 << 20, SEARCH_STEPS = 120 };
enum { LONGEST_SEARCH = 64 << 10 };

static const uint8_t through_next_word[] = {0xff, 0x25, 0, 0, 0, 0};

/* The instructions that the jump will overwrite. */
typedef struct {
    uint64_t start, end;
    size_t count;
    lc_stack_instruction items[NEAR_JUMP_BYTES];
} prologue;

static bool has_target(lc_stack_instruction instruction) {
    return instruction.effect == LC_JUMPS || instruction.effect == LC_BRANCHES;
}

static uint64_t target_of(lc_stack_instruction instruction, uint64_t address) {
    return address + instruction.size + (uint64_t)(int64_t)instruction.number;
}

static bool ends_flow(lc_stack_instruction instruction) {
    lc_effect effect = instruction.effect;
    return effect == LC_RETURNS || effect == LC_JUMPS || effect == LC_JUMPS_OUT || effect == LC_JUMPS_ANYWHERE ||
           effect == LC_TRAPS;
}

/* The `nop` and `int3` that fill the room between functions. */
static bool is_padding(const uint8_t *code) {
    while (*code == 0x66 || *code == 0x2e) code++;
    return *code == 0x90 || *code == 0xcc || (code[0] == 0x0f && code[1] == 0x1f);
}

static bool read_prologue(const lc_memory_window *text, prologue *found) {
    *found = (prologue){.start = text->start, .end = text->start};
    bool has_ended = false;
    while (found->end - found->start < NEAR_JUMP_BYTES) {
        lc_stack_instruction *next = &found->items[found->count++];
        if (!lc_decode(text, found->end, next)) return false;
        /* What follows a very short function may be another. */
        if (has_ended && !is_padding(lc_pointer_to(found->end))) return false;
        has_ended |= ends_flow(*next);
        found->end += next->size;
        /* It would return into the middle of the jump. */
        if (next->effect == LC_CALLS && found->end - found->start < NEAR_JUMP_BYTES) return false;
    }
    return true;
}

/* Whether a loop begins among those instructions. The function ends at the first exit that no jump goes beyond. A jump
   to the very start of a function that has a frame is a call in a tail, and so is rightly diverted. */
static bool is_jumped_into(const lc_memory_window *text, const prologue *moved) {
    bool has_frame = false;
    for (size_t i = 0; i < moved->count; i++) has_frame |= moved->items[i].effect == LC_PUSHES;
    uint64_t first = moved->start + has_frame, furthest = moved->start, limit = moved->start + LONGEST_SEARCH;
    lc_stack_instruction next;
    for (uint64_t at = moved->start; at < limit && lc_decode(text, at, &next); at += next.size) {
        uint64_t target = has_target(next) ? target_of(next, at) : 0;
        if (first <= target && target < moved->start + NEAR_JUMP_BYTES) return true;
        if (target < limit) furthest = LC_MAX(furthest, target);
        if (ends_flow(next) && at >= furthest) break;
    }
    return false;
}

typedef struct {
    uint8_t *next;
    bool failed;
} writer;

static void write_bytes(writer *out, const void *bytes, size_t size) {
    memcpy(out->next, bytes, size);
    out->next += size;
}

/* Sets four bytes of the instruction that was last written to the distance from its end. */
static void aim(writer *out, uint8_t *field, uint64_t target) {
    int64_t distance = (int64_t)(target - (uintptr_t)out->next);
    int32_t shortened = (int32_t)distance;
    out->failed |= shortened != distance;
    memcpy(field, &shortened, sizeof shortened);
}

static void write_far_jump(writer *out, uint64_t target) {
    write_bytes(out, through_next_word, sizeof through_next_word);
    write_bytes(out, &target, sizeof target);
}

static void copy_instruction(writer *out, lc_stack_instruction instruction, uint64_t address) {
    uint8_t *copy = out->next;
    write_bytes(out, lc_pointer_to(address), instruction.size);
    if (!instruction.relative_at) return;
    int32_t distance;
    memcpy(&distance, copy + instruction.relative_at, sizeof distance);
    aim(out, copy + instruction.relative_at, address + instruction.size + (uint64_t)(int64_t)distance);
}

/* The branch keeps its condition and its form, and goes to a far jump that the other way steps over. */
static void move_branch(writer *out, lc_stack_instruction instruction, uint64_t address) {
    static const uint8_t over_far_jump[] = {0xeb, sizeof through_next_word + sizeof(uint64_t)};
    const uint8_t *code = lc_pointer_to(address);
    bool is_long = instruction.size > sizeof(int32_t) + 1 && code[instruction.size - sizeof(int32_t) - 2] == 0x0f;
    size_t width = is_long ? sizeof(int32_t) : 1;
    write_bytes(out, code, instruction.size - width);
    write_bytes(out, &(int32_t){sizeof over_far_jump}, width);
    write_bytes(out, over_far_jump, sizeof over_far_jump);
    write_far_jump(out, target_of(instruction, address));
}

/* The callee returns to the function's own code, which unwinders know, and not to the copy. */
static void move_call(writer *out, lc_stack_instruction instruction, uint64_t address) {
    static const uint8_t push_global[] = {0xff, 0x35, 0, 0, 0, 0};
    enum { CALL_EXTENSION = 2 << 3, JUMP_EXTENSION = 4 << 3 };
    uint64_t back = address + instruction.size;
    write_bytes(out, push_global, sizeof push_global);
    writer push = *out;
    const uint8_t *code = lc_pointer_to(address), *opcode = code;
    while (*opcode != NEAR_CALL && *opcode != 0xff) opcode++;
    if (*opcode == NEAR_CALL) {
        int32_t distance;
        memcpy(&distance, opcode + 1, sizeof distance);
        write_far_jump(out, back + (uint64_t)(int64_t)distance);
    } else {
        copy_instruction(out, instruction, address);
        push.next[opcode + 1 - code] ^= CALL_EXTENSION ^ JUMP_EXTENSION;
        out->failed |= instruction.from == LC_RSP; /* which the push has moved */
    }
    aim(&push, push.next - sizeof(int32_t), (uintptr_t)out->next);
    write_bytes(out, &back, sizeof back);
}

static void move_prologue(writer *out, const prologue *moved) {
    uint64_t address = moved->start;
    for (size_t i = 0; i < moved->count; address += moved->items[i++].size) {
        lc_stack_instruction instruction = moved->items[i];
        switch (instruction.effect) {
        case LC_JUMPS: write_far_jump(out, target_of(instruction, address)); break;
        case LC_BRANCHES: move_branch(out, instruction, address); break;
        case LC_CALLS: move_call(out, instruction, address); break;
        default: copy_instruction(out, instruction, address);
        }
    }
    write_far_jump(out, moved->end);
}

static uint8_t *map_near(uint64_t address) {
    for (int64_t step = 1; step <= 2 * SEARCH_STEPS; step++) {
        uint64_t hint = lc_page_of(address) + (uint64_t)((step % 2 ? -1 : 1) * ((step + 1) / 2) * SEARCH_STEP);
        uint8_t *page = mmap(lc_pointer_to(hint), LC_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED) return NULL;
        if ((uintptr_t)page - address + INT32_MAX / 2 < INT32_MAX) return page;
        munmap(page, LC_PAGE);
    }
    return NULL;
}

void *lc_detour_prepare(uint64_t entry, uint64_t code_end, uint64_t replacement, uint64_t *first_word) {
    lc_memory_window text = {entry, code_end, lc_pointer_to(entry)};
    prologue moved;
    bool can_move = code_end - entry >= sizeof *first_word && read_prologue(&text, &moved);
    uint8_t *page = can_move && !is_jumped_into(&text, &moved) ? map_near(entry) : NULL;
    if (!page) return NULL;
    writer out = {.next = page};
    write_far_jump(&out, replacement);
    uint8_t *rest = out.next;
    move_prologue(&out, &moved);
    if (out.failed || mprotect(page, LC_PAGE, PROT_READ | PROT_EXEC) != 0) {
        munmap(page, LC_PAGE);
        return NULL;
    }
    uint32_t distance = (uint32_t)((uintptr_t)page - entry - NEAR_JUMP_BYTES);
    memcpy(first_word, text.bytes, sizeof *first_word);
    *first_word = (*first_word & UINT64_MAX << 8 * NEAR_JUMP_BYTES) | (uint64_t)distance << 8 | NEAR_JUMP;
    return rest;
}

/* A function may begin with a jump of its own. */
bool lc_detour_is_at(uint64_t entry) {
    const uint8_t *code = lc_pointer_to(entry);
    if (*code != NEAR_JUMP) return false;
    int32_t distance;
    memcpy(&distance, code + 1, sizeof distance);
    uint64_t target = entry + NEAR_JUMP_BYTES + (uint64_t)(int64_t)distance;
    return target == lc_page_of(target) && !memcmp(lc_pointer_to(target), through_next_word, sizeof through_next_word);
}
