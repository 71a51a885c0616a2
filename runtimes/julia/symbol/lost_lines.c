#include "runtimes/julia/symbol/lost_lines.h"

#include <string.h>

#include "base/hash.h"
#include "os/file.h"
#include "runtimes/julia/symbol/line_corrections.h"

/* One address, and the statements that it may still belong to. */
typedef struct {
    lc_julia_lost_lines *lost;
    lc_lost_line_question question;
    uint64_t key;
    uint64_t start, end;  /* of the code around it whose statements are not known */
    uint32_t first, last; /* the statements of the code on either side of that */
    LC_ARRAY(uint32_t) candidates;
} search;

void lc_julia_lost_lines_free(lc_julia_lost_lines *lost) {
    LC_ARRAY_FREE(lost->statements.list);
    LC_ARRAY_FREE(lost->statements.frames);
    LC_ARRAY_FREE(lost->keys);
    lc_map_free(&lost->keys_with_code);
    LC_ARRAY_FREE(lost->known);
    lc_map_free(&lost->calls);
    lc_map_free(&lost->syntax_rows);
    for (size_t i = 0; i < lost->syntaxes.count; i++) lc_julia_syntax_free(&lost->syntaxes.items[i]);
    LC_ARRAY_FREE(lost->syntaxes);
    lc_arena_free(&lost->texts);
}

/* Julia writes line -1, of which a line table keeps 31 bits. */
bool lc_julia_position_is_lost(lc_position position) {
    return position.line >= INT32_MAX;
}

static const lc_scope_line *first_lost_place(const lc_scope_lines *places) {
    for (size_t i = 0; i < places->list.count; i++)
        if (lc_julia_position_is_lost(places->list.items[i].position)) return &places->list.items[i];
    return NULL;
}

static bool is_on_header(const lc_scope_lines *places) {
    return places->list.count == 1 && places->list.items->position.line == places->declared_line;
}

bool lc_julia_line_depends_on_callee(const lc_scope_lines *places) {
    return is_on_header(places) || lc_julia_position_is_lost(LC_LAST(places->list).position);
}

static uint64_t add_to_key(uint64_t key, uint32_t line) {
    return lc_hash_word(key + line + 1);
}

/* 0 if no line is left. Code from another file than its function's is put into an inlined frame, under a frame of the
   function that has no line. */
static uint64_t key_of_places(const lc_scope_lines *places) {
    uint64_t key = 0;
    for (size_t i = 0; i < places->list.count; i++) {
        const lc_scope_line *place = &places->list.items[i];
        if (!lc_julia_position_is_lost(place->position) && (i || !place->is_guessed))
            key = add_to_key(key, place->position.line);
    }
    return key;
}

static const lc_julia_frame *frames_of(const lc_julia_lost_lines *lost, uint32_t statement, size_t *count) {
    *count = lost->statements.list.items[statement].count;
    return lost->statements.frames.items + lost->statements.list.items[statement].first;
}

static uint64_t key_of_statement(const lc_julia_lost_lines *lost, uint32_t statement) {
    size_t count;
    const lc_julia_frame *frames = frames_of(lost, statement, &count);
    uint64_t key = 0;
    for (size_t i = 0; i < count; i++)
        if (!frames[i].is_restored) key = add_to_key(key, frames[i].place.line);
    return key;
}

/* How many frames two statements share, from the outside. */
static size_t shared_frames(const lc_julia_lost_lines *lost, uint32_t one, uint32_t other) {
    size_t count, other_count, shared = 0;
    const lc_julia_frame *a = frames_of(lost, one, &count), *b = frames_of(lost, other, &other_count);
    while (shared < LC_MIN(count, other_count) && a[shared].place.line == b[shared].place.line) shared++;
    return shared;
}

static bool have_same_place(const lc_julia_lost_lines *lost, uint32_t one, uint32_t other) {
    const lc_julia_statement *list = lost->statements.list.items;
    return list[one].count == list[other].count && shared_frames(lost, one, other) == list[one].count;
}

static void add_known_code(lc_julia_lost_lines *lost, uint64_t start, uint64_t end, const lc_scope_lines *places) {
    uint64_t key = key_of_places(places);
    if (!key || is_on_header(places) || LC_LAST(places->list).is_guessed) return;
    *lc_map_at(&lost->keys_with_code, key) = 1;
    lc_known_code code = {start, end, .first = UINT32_MAX};
    for (uint32_t i = 0; i < lost->keys.count; i++) {
        if (lost->keys.items[i] != key) continue;
        if (code.first == UINT32_MAX) code.first = i;
        if (!have_same_place(lost, code.first, i)) return;
        code.last = i;
    }
    if (code.first != UINT32_MAX) LC_PUSH(lost->known, code);
}

static void read_function(lc_julia_lost_lines *lost, lc_lost_line_question question) {
    uint64_t entry = question.places->entry;
    if (lost->binary == question.binary && lost->process == question.process && lost->entry == entry) return;
    lost->binary = question.binary;
    lost->process = question.process;
    lost->entry = entry;
    lost->keys.count = lost->known.count = 0;
    lc_map_clear(&lost->keys_with_code);
    lc_julia_read_statements(question.process, entry + question.load_bias, &lost->statements);
    if (!lost->statements.list.count) return;
    for (uint32_t i = 0; i < lost->statements.list.count; i++) LC_PUSH(lost->keys, key_of_statement(lost, i));

    lc_units *units = &question.binary->contents->units;
    lc_addresses rows = lc_rows_of_function(units, entry);
    lc_scope_lines places = {0};
    for (size_t i = 0; i < rows.count; i++) {
        lc_find_scope_lines(units, rows.items[i], &places);
        if (places.list.count)
            add_known_code(lost, rows.items[i], i + 1 < rows.count ? rows.items[i + 1] : UINT64_MAX, &places);
    }
    LC_ARRAY_FREE(places.list);
    LC_ARRAY_FREE(rows);
}

static lc_string path_of(lc_lost_line_question question, const char *file) {
    return lc_julia_find_file(question.installation, question.profile, file).path;
}

/* Empty if the source is not at hand. It holds until the next call. */
static const lc_julia_syntax *syntax_of(const search *in, const char *file) {
    lc_julia_lost_lines *lost = in->lost;
    lc_string path = path_of(in->question, file);
    uint32_t *row = lc_map_at(&lost->syntax_rows, path);
    const lc_source *kept = lc_profile_find_source(in->question.profile, path);
    /* What was typed at a REPL has no file, and comes into the profile later. */
    if (!*row || (kept && !lost->syntaxes.items[*row - 1].lines.count)) {
        lc_buffer text = {0};
        if (kept)
            lc_buffer_add(&text, kept->text, kept->length);
        else
            lc_read_source_file(lc_profile_text(in->question.profile, path), &text);
        LC_PUSH(lost->syntaxes, lc_julia_scan(lc_arena_text(&lost->texts, lc_buffer_text(&text), text.count)));
        LC_ARRAY_FREE(text);
        *row = (uint32_t)lost->syntaxes.count;
    }
    return &lost->syntaxes.items[*row - 1];
}

static lc_julia_place innermost_place(const search *in, uint32_t statement) {
    size_t count;
    const lc_julia_frame *frames = frames_of(in->lost, statement, &count);
    return frames[count - 1].place;
}

static bool fits_key(const search *in, uint32_t statement) {
    return in->lost->keys.items[statement] == in->key;
}

static bool names_callee(const search *in, uint32_t statement) {
    const char *callee = in->question.callee;
    lc_julia_place place = innermost_place(in, statement);
    const lc_julia_syntax *syntax = syntax_of(in, place.file);
    lc_text line = lc_julia_line(syntax, place.line);
    /* The body of `f(x) =` is on the next line, and Julia gives it this one. */
    if (line.length && line.text[line.length - 1] == '=') line = lc_julia_line(syntax, place.line + 1);
    return lc_julia_line_calls(line, (lc_text){callee, strlen(callee)});
}

static bool has_no_code(const search *in, uint32_t statement) {
    return !lc_map_get(&in->lost->keys_with_code, in->lost->keys.items[statement]);
}

static bool lies_between_neighbours(const search *in, uint32_t statement) {
    return in->first <= statement && statement <= in->last;
}

static bool precedes_next_code(const search *in, uint32_t statement) {
    return statement <= in->last;
}

static bool may_call_callee(const search *in, uint32_t statement) {
    if (names_callee(in, statement)) return true;
    lc_julia_place place = innermost_place(in, statement);
    const lc_julia_syntax *syntax = syntax_of(in, place.file);
    return lies_between_neighbours(in, statement) &&
           (!syntax->lines.count || lc_julia_line_calls_variable(syntax, place.line));
}

/* `Dict(pairs)` is inlined down to a line of Base that calls `Dict` under another name. */
static bool lies_inside_callees_name(const search *in, uint32_t statement) {
    if (!lies_between_neighbours(in, statement)) return false;
    size_t count;
    const lc_julia_frame *frames = frames_of(in->lost, statement, &count);
    for (size_t i = 1; i < count; i++)
        if (!strcmp(frames[i].place.name, in->question.callee)) return true;
    return false;
}

/* Julia's list of a statement's inlined calls may end before the one that names the callee. Such a statement has no
   code of its own. Nor has a read of a field that was optimised away, but its line shows that it makes no call. */
static bool may_be_unnamed_call(const search *in, uint32_t statement) {
    static const char *const builtins[] = {"getfield", "setfield!", "memoryrefget", "memoryrefnew", "Intrinsics"};
    if (!lies_between_neighbours(in, statement) || !has_no_code(in, statement)) return false;
    lc_julia_place place = innermost_place(in, statement);
    lc_text line = lc_julia_line(syntax_of(in, place.file), place.line);
    for (size_t i = 0; i < LC_COUNT_OF(builtins); i++)
        if (lc_julia_line_has(line, (lc_text){builtins[i], strlen(builtins[i])})) return false;
    return line.length && memchr(line.text, '(', line.length);
}

static bool calls_runtime(const search *in) {
    return lc_starts_with(in->question.callee, "jl_") || lc_starts_with(in->question.callee, "ijl_");
}

/* After `const alias = solve`, any line with a call may be the one that calls `solve`. */
static bool may_call_alias(const search *in, uint32_t statement) {
    lc_julia_place place = innermost_place(in, statement);
    lc_text line = lc_julia_line(syntax_of(in, place.file), place.line);
    return !calls_runtime(in) && memchr(line.text, '(', line.length);
}

static bool may_call_callee_without_code(const search *in, uint32_t statement) {
    return has_no_code(in, statement) && may_call_callee(in, statement);
}

/* Keeps the candidates that pass, unless none does, and then gives false. */
static bool narrow(search *in, bool (*passes)(const search *, uint32_t)) {
    size_t kept = 0;
    for (size_t i = 0; i < in->candidates.count; i++)
        if (passes(in, in->candidates.items[i])) in->candidates.items[kept++] = in->candidates.items[i];
    if (kept) in->candidates.count = kept;
    return kept;
}

static void find_neighbours(search *in) {
    in->last = UINT32_MAX;
    in->start = in->question.places->entry;
    in->end = UINT64_MAX;
    for (size_t i = 0; i < in->lost->known.count; i++) {
        lc_known_code code = in->lost->known.items[i];
        if (code.start <= in->question.address) {
            in->first = code.first;
            in->start = code.end;
        } else {
            in->last = code.last;
            in->end = code.start;
            break;
        }
    }
    /* The code before the start of a block need not have run before it, whereas a call is followed by its own block. */
    if (in->first > in->last) in->first = 0;
}

static bool has_candidate(const search *in, bool (*passes)(const search *, uint32_t)) {
    for (size_t i = 0; i < in->candidates.count; i++)
        if (passes(in, in->candidates.items[i])) return true;
    return false;
}

static bool narrow_to_lost_call(search *in) {
    /* A function that is written on one line has all of its calls there. */
    if (has_candidate(in, fits_key) && !has_candidate(in, names_callee)) return false;
    /* A prologue calls the runtime, and does belong to the header. */
    bool is_found = !calls_runtime(in) && !has_candidate(in, names_callee) &&
                    (narrow(in, lies_inside_callees_name) || narrow(in, may_call_callee_without_code) ||
                     narrow(in, may_be_unnamed_call));
    if (!is_found && !narrow(in, may_call_callee)) return false;
    narrow(in, has_no_code);
    return true;
}

static void keep_one_of_each_place(search *in) {
    size_t kept = 1;
    for (size_t i = 1; i < in->candidates.count; i++)
        if (!have_same_place(in->lost, in->candidates.items[kept - 1], in->candidates.items[i]))
            in->candidates.items[kept++] = in->candidates.items[i];
    in->candidates.count = kept;
}

/* Calls keep their order, so of `a = A * U` and `b = B * U` the second call is the second candidate. That is sure only
   if there are as many calls between the neighbours as there are candidates. */
static void narrow_by_order_of_calls(search *in) {
    lc_binary *binary = in->question.binary;
    const lc_function_code *known = lc_known_function_code(binary, in->question.address);
    lc_function_code code = known ? *known : lc_decode_function(binary, in->question.address);
    if (!code.graph) return;
    lc_flow_graph_build(code.graph);
    size_t calls = 0, earlier = 0;
    lc_machine_instruction instruction;
    for (uint64_t at = in->start; at < in->end; at += instruction.length) {
        if (!lc_instruction_at(code.graph, at - code.start, &instruction)) break;
        calls += instruction.flow == LC_FLOW_CALL;
        earlier += instruction.flow == LC_FLOW_CALL && at + instruction.length <= in->question.address;
    }
    if (calls != in->candidates.count || earlier == calls) return;
    in->candidates.items[0] = in->candidates.items[earlier];
    in->candidates.count = 1;
}

static void add_doubt(lc_lost_line_question question, const char *file, uint32_t line, const char *message) {
    lc_julia_doubt_line(question.profile, path_of(question, file), line, message);
}

static void doubt_frame(const search *in, lc_julia_place place) {
    add_doubt(in->question, place.file, place.line,
              "Julia lost the line of some code near here. Part of this cost may belong to a line beside it.");
}

static void doubt_choice(const search *in, uint32_t chosen) {
    size_t count;
    const lc_julia_frame *frames = frames_of(in->lost, chosen, &count);
    for (size_t i = 0; i < in->candidates.count; i++) {
        size_t shared = shared_frames(in->lost, chosen, in->candidates.items[i]);
        if (shared < count) doubt_frame(in, frames[shared].place);
    }
    if (!in->question.callee) return;
    /* Of two calls that fit only one statement, one may have been made elsewhere, under another name. */
    uint64_t key[] = {(uintptr_t)in->question.binary, in->lost->entry, chosen};
    uint32_t *call = lc_map_at(&in->lost->calls, lc_hash_bytes(key, sizeof key));
    if (*call && *call != (uint32_t)in->question.address) doubt_frame(in, frames[count - 1].place);
    *call = (uint32_t)in->question.address;
}

/* False if no statement fits. */
static bool choose_statement(search *in, bool was_sent, uint32_t *chosen) {
    find_neighbours(in);
    if (!(was_sent ? narrow(in, fits_key) : narrow_to_lost_call(in))) return false;
    bool is_named = in->question.callee && (!was_sent || narrow(in, may_call_callee) || narrow(in, may_call_alias));
    bool is_between = narrow(in, lies_between_neighbours);
    if (!is_between) narrow(in, precedes_next_code);
    keep_one_of_each_place(in);
    if (is_named && in->candidates.count > 1) narrow_by_order_of_calls(in);
    if (is_named) narrow(in, names_callee);
    *chosen = was_sent && is_between ? in->candidates.items[0] : LC_LAST(in->candidates);
    /* The rest are a closure's own jumps and moves, which go with the code before them, as line 0 does. */
    if (is_named || in->key) doubt_choice(in, *chosen);
    return true;
}

const lc_julia_frame *lc_find_lost_julia_line(lc_julia_lost_lines *lost, lc_lost_line_question question,
                                              size_t *count) {
    *count = 0;
    const lc_scope_line *sent = first_lost_place(question.places), *outermost = question.places->list.items;
    if (!sent && !(question.callee && is_on_header(question.places))) return NULL;
    search in = {lost, question, .key = key_of_places(question.places)};
    if (question.process) {
        read_function(lost, question);
        for (uint32_t i = 0; i < lost->keys.count; i++) LC_PUSH(in.candidates, i);
    }
    uint32_t chosen;
    const lc_julia_frame *frames = choose_statement(&in, sent, &chosen) ? frames_of(lost, chosen, count) : NULL;
    if (!frames && sent == outermost + 1)
        add_doubt(question, outermost->position.file, outermost->position.line,
                  "This is the cost of the whole closure. Julia lost its lines when it was sent to another process.");
    LC_ARRAY_FREE(in.candidates);
    return frames;
}
