#include "record/build/stalls/obstacles.h"

#include <string.h>
#include <strings.h>

#include "record/build/stacks/call_targets.h"
#include "runtimes/record.h"
#include "runtimes/rules.h"

enum { LONGEST_WAY_TO_ERROR = 128, FURTHEST_SINE = 16 };

static bool has_any(const char *name, const char *const *parts) {
    for (; name && *parts; parts++)
        if (strstr(name, *parts)) return true;
    return false;
}

static bool reports_bad_index(const char *name) {
    static const char *const native[] = {"panic_bounds_check",    "_gfortran_runtime_error_at", "__throw_out_of_range",
                                         "__glibcxx_assert_fail", "__libcpp_verbose_abort",     NULL};
    return has_any(name, native);
}

/* A JIT's calls have no targets, so the functions that were inlined there must tell. */
static bool is_in_check(lc_address_space *space, uint64_t address) {
    const lc_profile *profile = space->symbols->profile;
    lc_inline_stack frames = lc_address_space_locate(space, address);
    const lc_function *function = frames.count > 1 ? lc_frame_function(profile, frames.frames[frames.count - 1]) : NULL;
    LC_FOR_RUNTIMES_WITH (id, lc_recorder_of, bounds_checks)
        if (function && function->language == lc_rules_of[id]->language &&
            has_any(lc_profile_text(profile, function->name), lc_recorder_of[id]->bounds_checks))
            return true;
    return false;
}

static void add_once(uint64_t *addresses, size_t *count, uint64_t address) {
    for (size_t i = 0; i < *count; i++)
        if (addresses[i] == address) return;
    addresses[(*count)++] = address;
}

/* Whether every way from this address leads to the report of a bad index. It may lie in another function, where
   compilers keep what seldom runs. */
static bool leads_to_bounds_error(lc_address_space *space, uint64_t start) {
    uint64_t met[LONGEST_WAY_TO_ERROR + 2] = {start};
    size_t count = 1;
    bool has_report = false;
    for (size_t next = 0; next < count; next++) {
        uint64_t address = met[next];
        lc_function_code code = lc_address_space_range_at(space, address) ? lc_address_space_code_at(space, address)
                                                                          : (lc_function_code){0};
        lc_machine_instruction it;
        uint64_t offset = address - code.start;
        if (count > LONGEST_WAY_TO_ERROR || !code.graph || offset >= code.graph->size ||
            !lc_decode_flow(code.graph->bytes + offset, code.graph->size - offset, &it))
            return false;
        if (it.flow == LC_FLOW_CALL &&
            (is_in_check(space, address) || reports_bad_index(lc_name_of_target(space, &it, address)))) {
            has_report = true;
            continue;
        }
        if (it.flow == LC_FLOW_CALL || it.flow == LC_FLOW_STOP ||
            (it.flow != LC_FLOW_NEXT && it.target_kind != LC_TARGET_DIRECT))
            return false;
        if (it.flow != LC_FLOW_JUMP) add_once(met, &count, address + it.length);
        if (it.flow != LC_FLOW_NEXT) add_once(met, &count, address + (uint64_t)it.distance);
    }
    return has_report;
}

/* gcc gives no line to the call that it makes of `sin(x)` and `cos(x)`, which then has that of the code before it. The
   right one is the first from there on that names either. `call` is the address of its last byte. */
static void mend_line_of_sincos(lc_address_space *space, uint64_t call) {
    lc_symbol_context *symbols = space->symbols;
    lc_inline_stack frames = lc_address_space_locate(space, call);
    if (!frames.count) return;
    lc_frame frame = symbols->profile->frames.items[frames.frames[frames.count - 1]];
    lc_lines lines = lc_stripped_source_of(&symbols->stripped_sources, symbols->profile, frame).lines;
    for (uint32_t first = frame.line; first && frame.line <= LC_MIN(lines.count, (size_t)first + FURTHEST_SINE);
         frame.line++) {
        lc_text code = lines.items[frame.line - 1];
        for (size_t at = 0; at + strlen("sin") <= code.length; at++) {
            if ((at && lc_is_in_word(code.text[at - 1])) ||
                (strncasecmp(code.text + at, "sin", 3) != 0 && strncasecmp(code.text + at, "cos", 3) != 0))
                continue;
            if (frame.line > first) lc_address_space_move_call(space, call, frame);
            return;
        }
    }
}

void lc_find_obstacles(lc_address_space *space, lc_hot_function *function, uint64_t start, lc_loop_number loop) {
    lc_hot_loop *of = &function->loops[loop];
    const lc_loop_body *body = lc_body_of(&function->evidence, loop);
    of->has_obstacles = true;
    if (!body->is_straight || body->lanes > 1) return;
    for (uint32_t i = 0; i < body->exit_count; i++) {
        bool is_check = leads_to_bounds_error(space, start + (uint64_t)(int64_t)(int32_t)body->exits[i].to);
        of->bounds_checks += is_check;
        of->other_exits += !is_check;
    }
    for (uint32_t i = 0; i < body->call_count; i++) {
        lc_machine_instruction call;
        if (!lc_instruction_at(function->evidence.graph, body->calls[i].offset, &call)) continue;
        const char *name = lc_name_of_target(space, &call, start + body->calls[i].offset);
        if (name) of->callees[i] = name;
        if (name && lc_starts_with(name, "sincos"))
            mend_line_of_sincos(space, start + body->calls[i].offset + call.length - 1);
    }
}
