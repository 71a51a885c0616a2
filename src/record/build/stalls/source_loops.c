#include "record/build/stalls/source_loops.h"

#include "record/build/stalls/loop_syntax.h"

enum { MOST_JUMPS = 32, INSTRUCTIONS_ASKED = 24 };

typedef struct {
    lc_hot_code *hot;
    lc_address_space *space;
    const lc_function_evidence *code;
    uint64_t start;
    lc_loop_number loop;
    /* The frames of the jumps that close the loop or leave it, down to the user's innermost. */
    lc_inline_stack jumps[MOST_JUMPS];
    size_t count;
} search;

static const lc_lines *text_of(lc_hot_code *hot, lc_string file) {
    static const lc_lines none;
    const lc_source *source = lc_profile_find_source(hot->profile, file);
    if (!source) return &none;
    uint32_t *entry = lc_map_at(&hot->text_by_source, (uintptr_t)source->text);
    if (!*entry) {
        LC_PUSH(hot->texts, lc_split_lines(source->text, source->length));
        *entry = (uint32_t)hot->texts.count;
    }
    return &hot->texts.items[*entry - 1];
}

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
    const lc_loop_forest *forest = in->code->forest;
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

/* The depth of the innermost function that all of the jumps lie in. */
static uint32_t common_depth(const search *in) {
    uint32_t depth = 0;
    for (;; depth++)
        for (size_t i = 0; i < in->count; i++)
            if (depth + 1 >= in->jumps[i].count || in->jumps[i].frames[depth] != in->jumps[0].frames[depth] ||
                frame_at(in, in->jumps[i], depth + 1).function != frame_at(in, in->jumps[0], depth + 1).function)
                return depth;
}

/* An operation on whole arrays, or an inlined library function, is a loop within one line. */
static bool keeps_to_line(const search *in, uint32_t depth, lc_frame line) {
    const lc_machine_loop *loop = &in->code->forest->loops.items[in->loop];
    size_t asked = 0, on_line = 0;
    for (size_t i = 0; i < loop->blocks.count; i++) {
        const lc_basic_block *block = &in->code->forest->blocks.items[loop->blocks.items[i]];
        lc_machine_instruction each;
        for (uint32_t at = block->start;
             at <= block->last && asked < INSTRUCTIONS_ASKED && lc_instruction_at(in->code->graph, at, &each);
             at += each.length) {
            lc_frame frame = frame_at(in, own_frames(in, at), depth);
            asked += frame.line > 0;
            on_line += frame.line == line.line && frame.file == line.file;
        }
    }
    return 5 * on_line >= 4 * asked;
}

static bool find_lines(const search *in, uint32_t depth, lc_frame *header, lc_source_loop *found) {
    *header = frame_at(in, in->jumps[0], depth);
    if (!lc_is_own_line(in->hot, in->jumps[0].frames[depth])) return false;
    uint32_t first = header->line, last = first;
    for (size_t i = 1; i < in->count; i++) {
        lc_frame frame = frame_at(in, in->jumps[i], depth);
        if (frame.file == header->file) first = LC_MIN(first, frame.line), last = LC_MAX(last, frame.line);
    }
    const lc_function *function = &in->hot->profile->functions.items[header->function];
    lc_language language = function->language;
    /* The body of a macro, or of a parallel region, may be a function that starts below its loop's header. */
    uint32_t earliest =
        function->file == header->file && function->line > 1 && function->line <= first ? function->line - 1 : 0;
    const lc_lines *text = text_of(in->hot, header->file);
    bool is_implicit = first == last && !lc_bounds_loop(text, language, first) && keeps_to_line(in, depth, *header);
    uint32_t line = is_implicit ? 0 : lc_loop_around(text, language, first, last, earliest);
    header->line = line ? line : first;
    found->row.last_line = line ? lc_end_of_loop(text, language, line) : last;
    found->is_written_out = line;
    found->header = line ? text->items[line - 1] : (lc_text){"", 0};
    return line || is_implicit || !text->count;
}

/* Returns an index, plus one; or 0. */
static uint32_t place_loop(search *in) {
    find_jumps(in);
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
    for (; loop && !function->loops[loop].is_placed; loop = function->evidence.forest->loops.items[loop].parent) {
        search in = {hot, space, &function->evidence, start, loop, .count = 0};
        function->loops[loop].source_loop = place_loop(&in);
        function->loops[loop].is_placed = true;
    }
}

void lc_update_width(lc_hot_code *hot, lc_hot_function *function, lc_loop_number loop) {
    uint32_t entry = function->loops[loop].source_loop, samples = function->evidence.loops[loop].samples;
    if (!entry || !function->evidence.forest->loops.items[loop].is_innermost) return;
    lc_source_loop *of = &hot->source_loops.items[entry - 1];
    uint32_t lanes = lc_body_of(&function->evidence, loop)->lanes;
    /* Two loops that are about as hot must not take turns, each time with a new row. */
    if (lanes != of->row.lanes && samples > of->samples + of->samples / 4) {
        of->row.lanes = lanes;
        LC_PUSH(hot->profile->loops, of->row);
    }
    if (lanes == of->row.lanes) of->samples = LC_MAX(of->samples, samples);
}
