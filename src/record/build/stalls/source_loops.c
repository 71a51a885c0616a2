#include "record/build/stalls/source_loops.h"

#include "query/causes/classifier.h"
#include "record/build/stacks/call_targets.h"
#include "record/build/stalls/loop_syntax.h"

enum { MOST_JUMPS = 32, INSTRUCTIONS_ASKED = 24 };

typedef struct {
    lc_hot_code *hot;
    lc_address_space *space;
    const lc_hot_function *function;
    uint64_t start;
    lc_loop_number loop;
    /* The frames of the jumps that close the loop or leave it, down to the user's innermost. */
    lc_inline_stack jumps[MOST_JUMPS];
    size_t count;
} search;

static lc_inline_stack own_frames(const search *in, uint32_t offset) {
    lc_inline_stack frames = lc_address_space_locate(in->space, in->start + offset);
    if (frames.is_guessed) frames.count = 0;
    while (frames.count && !lc_is_own_line(in->hot, frames.frames[frames.count - 1])) frames.count--;
    return frames;
}

static lc_frame frame_at(const search *in, lc_inline_stack frames, uint32_t depth) {
    return depth < frames.count ? in->hot->profile->frames.items[frames.frames[depth]] : (lc_frame){0};
}

static void find_jumps(search *in) {
    const lc_loop_forest *forest = in->function->evidence.forest;
    const lc_machine_loop *loop = &forest->loops.items[in->loop];
    for (size_t i = 0; i < loop->blocks.count && in->count < MOST_JUMPS; i++) {
        const lc_basic_block *block = &forest->blocks.items[loop->blocks.items[i]];
        bool counts = block->next[1] == loop->header;
        for (size_t way = 0; way < LC_COUNT_OF(block->next); way++)
            counts |= block->next[way] != LC_NO_OFFSET && !lc_loop_holds(forest, in->loop, block->next[way]);
        if (!counts) continue;
        in->jumps[in->count] = own_frames(in, block->last);
        in->count += in->jumps[in->count].count > 0;
    }
}

/* clang may give those jumps no line. The first instructions then stand in for them. */
static void find_stand_ins(search *in) {
    const lc_function_evidence *code = &in->function->evidence;
    const lc_basic_block *header = lc_block_at(code->forest, code->forest->loops.items[in->loop].header);
    lc_machine_instruction each;
    for (uint32_t at = header->start;
         at <= header->last && in->count < MOST_JUMPS && lc_instruction_at(code->graph, at, &each); at += each.length) {
        in->jumps[in->count] = own_frames(in, at);
        in->count += in->jumps[in->count].count > 0;
    }
}

/* The depth of the innermost function that all of the jumps lie in. */
static uint32_t common_depth(const search *in) {
    uint32_t depth = 0;
    for (;; depth++)
        for (size_t i = 0; i < in->count; i++)
            if (depth + 1 >= in->jumps[i].count || in->jumps[i].frames[depth] != in->jumps[0].frames[depth] ||
                frame_at(in, in->jumps[i], depth + 1).function != frame_at(in, in->jumps[0], depth + 1).function)
                return depth;
}

/* Where a loop's first instructions lie, in the function at one depth of inlining. */
typedef struct {
    size_t asked, on_line; /* those that have a line there, and those that have the line of the first jump */
    bool is_within;        /* none lies outside that call of the function */
    uint32_t first, last;
} spread;

static void add_to_spread(const search *in, uint32_t depth, lc_inline_stack frames, spread *found) {
    lc_frame frame = frame_at(in, frames, depth), jump = frame_at(in, in->jumps[0], depth);
    if (frames.count)
        found->is_within &= frame.function == jump.function &&
                            memcmp(frames.frames, in->jumps[0].frames, depth * sizeof *frames.frames) == 0;
    if (!frame.line) return;
    found->asked++;
    if (frame.file != jump.file || frame.function != jump.function) return;
    found->on_line += frame.line == jump.line;
    found->first = LC_MIN(found->first, frame.line);
    found->last = LC_MAX(found->last, frame.line);
}

static spread spread_of(const search *in, uint32_t depth) {
    const lc_function_evidence *code = &in->function->evidence;
    const lc_offsets *blocks = &code->forest->loops.items[in->loop].blocks;
    spread found = {.is_within = true, .first = UINT32_MAX};
    for (size_t i = 0; i < blocks->count; i++) {
        const lc_basic_block *block = &code->forest->blocks.items[blocks->items[i]];
        lc_machine_instruction each;
        for (uint32_t at = block->start;
             at <= block->last && found.asked < INSTRUCTIONS_ASKED && lc_instruction_at(code->graph, at, &each);
             at += each.length)
            add_to_spread(in, depth, own_frames(in, at), &found);
    }
    return found;
}

static bool deals_rounds(const char *function) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, round_dealers)
        if (lc_matches_any(lc_rules_of[id]->round_dealers, function)) return true;
    return false;
}

/* Whether it is the loop in which a thread asks a runtime for its next share of the rounds. */
static bool fetches_rounds(const search *in, lc_loop_number loop) {
    const lc_function_evidence *code = &in->function->evidence;
    const lc_offsets *blocks = &code->forest->loops.items[loop].blocks;
    for (size_t i = 0; i < blocks->count; i++) {
        const lc_basic_block *block = &code->forest->blocks.items[blocks->items[i]];
        lc_machine_instruction each;
        for (uint32_t at = block->start;
             block->has_call && at <= block->last && lc_instruction_at(code->graph, at, &each); at += each.length) {
            const char *name = each.flow == LC_FLOW_CALL ? lc_name_of_target(in->space, &each, in->start + at) : NULL;
            if (name && deals_rounds(name)) return true;
        }
    }
    return false;
}

/* Whether a machine loop around this one is already known to be the source's loop on that line. */
static bool is_taken(const search *in, lc_frame header) {
    uint32_t entry = lc_map_get(&in->hot->source_loop_by_line, lc_pair(header.file, header.line));
    const lc_machine_loop *loops = in->function->evidence.forest->loops.items;
    for (lc_loop_number outer = loops[in->loop].parent; entry && outer; outer = loops[outer].parent)
        if (in->function->loops[outer].source_loop == entry && !fetches_rounds(in, outer)) return true;
    return false;
}

/* The lines of the jumps, at one depth of inlining. */
static lc_line_range lines_of_jumps(const search *in, uint32_t depth) {
    lc_frame first = frame_at(in, in->jumps[0], depth);
    lc_line_range lines = {first.line, first.line};
    for (size_t i = 1; i < in->count; i++) {
        lc_frame frame = frame_at(in, in->jumps[i], depth);
        if (frame.file == first.file)
            lines = (lc_line_range){LC_MIN(lines.first, frame.line), LC_MAX(lines.last, frame.line)};
    }
    return lines;
}

/* The loop around the jumps that the text shows, or zeros. */
static lc_line_range written_loop(const lc_stripped_source *text, lc_line_range jumps, uint32_t function_line) {
    uint32_t end = jumps.first == function_line ? 0 : lc_end_of_macro_block(text, jumps.first);
    if (end >= jumps.last) return (lc_line_range){jumps.first, end};
    /* The body of a macro, or of a parallel region, may be a function that starts below its loop's header. */
    uint32_t earliest = function_line > 1 && function_line <= jumps.first ? function_line - 1 : 0;
    uint32_t line = lc_loop_around(text, jumps.first, jumps.last, earliest);
    return (lc_line_range){line, lc_end_of_loop(text, line)};
}

static bool find_lines(const search *in, uint32_t depth, lc_frame *header, lc_source_loop *found) {
    *header = frame_at(in, in->jumps[0], depth);
    if (!lc_is_own_line(in->hot, in->jumps[0].frames[depth])) return false;
    const lc_function *function = &in->hot->profile->functions.items[header->function];
    lc_stripped_source text = lc_stripped_source_of(&in->space->symbols->stripped_sources, in->hot->profile, *header);
    lc_line_range lines = lines_of_jumps(in, depth);
    /* clang gives the jumps of an OpenMP loop the line of its directive. */
    lines = (lc_line_range){lc_past_directive(&text, lines.first), lc_past_directive(&text, lines.last)};
    lc_line_range written = written_loop(&text, lines, function->file == header->file ? function->line : 0);
    lc_loop_directive directive = lc_directive_of_loop(&text, written.first);
    spread code = spread_of(in, depth);
    header->line = written.first;
    /* An operation on whole arrays, or an inlined library function, is a loop within one line. A parallel loop
       whose body has one line looks the same, since gcc gives that line to the code that counts its rounds. */
    bool is_implicit = lines.first == lines.last && lines.first != written.first &&
                       !lc_bounds_loop(&text, lines.first) && 5 * code.on_line >= 4 * code.asked &&
                       (!directive || is_taken(in, *header));
    *found = (lc_source_loop){.is_written_out = written.first && !is_implicit, .header = lc_text_of("")};
    if (found->is_written_out) {
        lines = written;
        found->header = text.lines.items[lines.first - 1];
        found->is_parallel = directive == LC_DIRECTIVE_PARALLEL;
        found->alternates = lc_alternates_variable(&text, lines.first, lines.last);
    } else if (!is_implicit && text.lines.count) {
        /* With no keyword, as by `goto`, it is this function's loop only if none of it is the caller's. */
        if (!code.is_within || fetches_rounds(in, in->loop)) return false;
        lines = (lc_line_range){LC_MIN(lines.first, code.first), LC_MAX(lines.last, code.last)};
    }
    header->line = lines.first;
    found->row.last_line = lines.last;
    return true;
}

/* Returns an index, plus one; or 0. */
static uint32_t place_loop(search *in) {
    find_jumps(in);
    if (!in->count) find_stand_ins(in);
    lc_frame header;
    lc_source_loop found = {0};
    uint32_t depth = in->count ? common_depth(in) + 1 : 0;
    while (depth && !find_lines(in, depth - 1, &header, &found)) depth--;
    if (!depth) return 0;
    lc_hot_code *hot = in->hot;
    uint32_t *entry = lc_map_at(&hot->source_loop_by_line, lc_pair(header.file, header.line));
    if (!*entry) {
        found.row.header = lc_profile_add_frame(hot->profile, header);
        LC_PUSH(hot->source_loops, found);
        LC_PUSH(hot->profile->loops, found.row);
        *entry = (uint32_t)hot->source_loops.count;
    }
    return *entry;
}

void lc_place_loops(lc_hot_code *hot, lc_address_space *space, lc_hot_function *function, uint64_t start,
                    lc_loop_number loop) {
    const lc_machine_loop *loops = function->evidence.forest->loops.items;
    /* The outermost comes first, so that each knows the places of those around it. */
    while (loop && !function->loops[loop].is_placed) {
        search in = {hot, space, function, start, loop, .count = 0};
        while (loops[in.loop].parent && !function->loops[loops[in.loop].parent].is_placed)
            in.loop = loops[in.loop].parent;
        function->loops[in.loop].source_loop = place_loop(&in);
        function->loops[in.loop].is_placed = true;
    }
}

void lc_update_width(lc_hot_code *hot, lc_hot_function *function, lc_loop_number loop) {
    uint32_t entry = function->loops[loop].source_loop, samples = function->evidence.loops[loop].samples;
    if (!entry || !function->evidence.forest->loops.items[loop].is_innermost) return;
    lc_source_loop *of = &hot->source_loops.items[entry - 1];
    uint32_t lanes = lc_body_of(&function->evidence, loop)->lanes;
    if (lanes > 1) of->vector_samples = LC_MAX(of->vector_samples, samples);
    /* Two loops that are about as hot must not take turns, each time with a new row. */
    if (lanes != of->row.lanes && samples > of->samples + of->samples / 4) {
        of->row.lanes = lanes;
        LC_PUSH(hot->profile->loops, of->row);
    }
    if (lanes == of->row.lanes) of->samples = LC_MAX(of->samples, samples);
}
