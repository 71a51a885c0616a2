#include "format/folded/folded.h"

#include "base/hash.h"
#include "base/map.h"
#include "format/common/text.h"
#include "query/source_files.h"

enum { LONGEST_LEAD = 3, STACKS_BEYOND_CHANCE = 5 };

typedef struct {
    size_t end; /* of its name, in the line */
    lc_stack_id stack;
    lc_frame_id frame;
} step;

typedef struct {
    lc_text name;
    lc_frame_id frame;
    uint32_t lead; /* over the caller's other callees, lately */
} callee;

typedef struct {
    lc_profile *profile;
    LC_ARRAY(lc_frame_id) frames; /* by the string that names them */
    /* Most functions have a usual callee, and to compare a name takes less than to look it up. By the caller's frame.
     */
    LC_ARRAY(callee) usual_callees;
    lc_map other_children;
    /* Files are often sorted, and a line then starts as the one before it did. */
    lc_text previous;
    LC_ARRAY(step) steps;
} folded_reader;

/* Julia's closures have names that start with `#`. */
static bool is_comment(lc_text line) {
    if (lc_take_prefix(&line, "// ")) return true;
    return lc_take_prefix(&line, "#") && (!memchr(line.text, ';', line.length) || lc_is_space(*line.text));
}

static bool split_line(lc_text line, lc_text *stack, double *value) {
    size_t start = line.length;
    while (start && !lc_is_space(line.text[start - 1])) start--;
    *stack = lc_trim((lc_text){line.text, start});
    return start && lc_parse_real(lc_text_from(line, start), value);
}

/* Frames are joined by a bare `;`. Prose has a space after it, and a colour code has one inside. */
static bool has_several_frames(lc_text stack) {
    const char *joint = memchr(stack.text, ';', stack.length);
    return joint && lc_text_after(stack, joint).length && !lc_is_space(joint[1]) &&
           !memchr(stack.text, '\033', stack.length);
}

/* Whether a stack of one frame could be a function's name, and not the rest of a table's row or of a log's message:
   those have aligned columns, labels and more numbers. One number may end it, as in `epoch 1`. */
static bool could_be_function(lc_text name) {
    if (lc_text_find(name, "  ") || memchr(name.text, '\t', name.length)) return false;
    if (name.length && lc_is_digit(*name.text) && !lc_take_prefix(&name, "0x")) return false;
    if (name.length && strchr(":=", name.text[name.length - 1]) && !lc_text_find(name, "operator")) return false;
    for (size_t words = 0; name.length; words++) {
        lc_text word = lc_take_word(&name);
        double number;
        (void)(lc_drop_suffix(&word, ":") || lc_drop_suffix(&word, "%"));
        if (words && name.length && lc_parse_real(word, &number)) return false;
    }
    return true;
}

bool lc_is_folded(const void *bytes, size_t length) {
    if (memchr(bytes, '\0', LC_MIN(length, LC_TEXT_TO_RECOGNISE))) return false;
    lc_line_reader lines = lc_lines_in(bytes, length);
    size_t deep = 0, shallow = 0, others = 0;
    for (lc_text line, stack; length - lines.rest.length < LC_TEXT_TO_RECOGNISE && lc_next_line(&lines, &line);) {
        double value;
        if (is_comment(line)) continue;
        bool has_count = split_line(line, &stack, &value);
        if (has_count && has_several_frames(stack))
            deep++;
        else if (has_count && could_be_function(stack))
            shallow++;
        else
            others++;
    }
    /* A profiler's own messages may surround its stacks. Without any `;` there is less to go by. */
    return deep ? others <= 2 * (deep + LC_MIN(shallow, deep)) + shallow / 4 : shallow && others <= shallow / 10;
}

/* difffolded.pl gives each stack once, with two counts. Names may end in a number too, as in `epoch 1`, but then stacks
   repeat without it, or are few; and a lone count is not 0. */
static bool has_two_counts(const void *bytes, size_t length) {
    lc_line_reader lines = lc_lines_in(bytes, length);
    lc_map seen = {0};
    bool fits = true, any_vanished = false;
    for (lc_text line, stack; fits && lc_next_line(&lines, &line);) {
        double value;
        if (is_comment(line) || !split_line(line, &stack, &value)) continue;
        any_vanished |= value == 0;
        fits = split_line(stack, &stack, &value) && !(*lc_map_at(&seen, lc_hash_bytes(stack.text, stack.length)))++;
    }
    fits = fits && (any_vanished || seen.count >= STACKS_BEYOND_CHANCE);
    lc_map_free(&seen);
    return fits;
}

/* The file in a name that has lost its line number. */
static lc_text file_in(lc_text name, bool bracketed) {
    const char *open = bracketed ? memrchr(name.text, '(', name.length) : NULL;
    if (open) return lc_text_after(name, open);
    static const char *const links[] = {" - ", " at ", " @ "};
    for (size_t i = 0; i < LC_COUNT_OF(links); i++) {
        const char *link = lc_text_find(name, links[i]);
        if (link) return lc_text_after(name, link + strlen(links[i]) - 1);
    }
    size_t start = name.length;
    while (start && name.text[start - 1] != ' ' && name.text[start - 1] != '@') start--;
    if (lc_is_source_name(name)) return lc_text_from(name, start);
    /* Austin writes file:function:line. */
    const char *colon = memrchr(name.text, ':', name.length);
    return colon && lc_is_source_name(lc_text_before(name, colon)) ? lc_text_before(name, colon) : lc_text_of("");
}

static lc_import_place place_named(lc_text name) {
    lc_import_place place = {.name = name};
    /* The marks of flamegraph.pl: inlined, compiled just in time, and kernel. */
    if (lc_drop_suffix(&name, "_[i]")) place.flags = LC_FRAME_INLINED;
    (void)(lc_drop_suffix(&name, "_[j]") || lc_drop_suffix(&name, "_[k]"));
    bool bracketed = lc_drop_suffix(&name, ")");
    uint32_t line;
    if (!lc_drop_line_number(&name, &line)) return place;
    (void)lc_drop_line_number(&name, &line); /* the first was a column */
    place.file = file_in(name, bracketed);
    (void)lc_take_prefix(&place.file, "file://");
    place.line = place.file.length ? line : 0;
    return place;
}

static callee callee_named(folded_reader *reader, lc_text name) {
    lc_string id = lc_intern_bytes(&reader->profile->strings, name.text, name.length);
    if (id >= reader->frames.count) LC_EXTEND(reader->frames, (size_t)id + 1);
    if (!reader->frames.items[id]) reader->frames.items[id] = lc_import_frame(reader->profile, place_named(name));
    return (callee){lc_strings_get(&reader->profile->strings, id), reader->frames.items[id], 0};
}

/* The frame at the start of the text. */
static callee next_callee(folded_reader *reader, lc_frame_id caller, lc_text text) {
    if (caller >= reader->usual_callees.count) LC_EXTEND(reader->usual_callees, (size_t)caller + 1);
    callee *usual = &reader->usual_callees.items[caller];
    size_t length = usual->name.length;
    if (usual->frame && (length < text.length ? text.text[length] == ';' : length == text.length) &&
        memcmp(text.text, usual->name.text, length) == 0) {
        usual->lead += usual->lead < LONGEST_LEAD;
        return *usual;
    }
    const char *separator = memchr(text.text, ';', text.length);
    callee other = callee_named(reader, separator ? lc_text_before(text, separator) : text);
    if (!usual->lead--) *usual = other;
    return other;
}

/* A stack's first child mostly comes from the same line, and so is the next row. Only the others need hashing. */
static lc_stack_id child_of(folded_reader *reader, lc_stack_id parent, lc_frame_id frame) {
    lc_profile *profile = reader->profile;
    lc_stack_id next = parent + 1, added = (lc_stack_id)profile->stacks.count;
    if (next < added) {
        if (profile->stacks.items[next].parent == parent && profile->stacks.items[next].frame == frame) return next;
        lc_stack_id *child = lc_map_at(&reader->other_children, lc_pair(parent, frame));
        if (*child) return *child;
        *child = added;
    }
    LC_PUSH(profile->stacks, (lc_stack){parent, frame});
    return added;
}

static size_t shared_length(lc_text a, lc_text b) {
    size_t limit = LC_MIN(a.length, b.length), length = 0;
    while (length + sizeof(uint64_t) <= limit && memcmp(a.text + length, b.text + length, sizeof(uint64_t)) == 0)
        length += sizeof(uint64_t);
    while (length < limit && a.text[length] == b.text[length]) length++;
    return length;
}

/* False if it is too deep. */
static bool find_stack(folded_reader *reader, lc_text text, lc_stack_id *stack) {
    size_t shared = shared_length(text, reader->previous);
    reader->previous = text;
    while (reader->steps.count && LC_LAST(reader->steps).end >= shared) reader->steps.count--;
    step last = reader->steps.count ? LC_LAST(reader->steps) : (step){0};
    for (size_t at = last.end + (reader->steps.count > 0); at < text.length; at = last.end + 1) {
        if (reader->steps.count == LC_DEEPEST_IMPORT) return false;
        callee next = next_callee(reader, last.frame, lc_text_from(text, at));
        last = (step){at + next.name.length, child_of(reader, last.stack, next.frame), next.frame};
        LC_PUSH(reader->steps, last);
    }
    *stack = last.stack;
    return true;
}

static void add_count(lc_profile *profile, lc_stack_id stack, const lc_weight *weight) {
    lc_sample sample = {.stack = stack, .count = (uint32_t)LC_MIN(LC_MAX(weight->value, 1), UINT32_MAX)};
    if (weight->value != 0) lc_samples_add(&profile->samples, sample, weight, 1);
}

bool lc_read_folded(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    lc_weight weights[2] = {0}, *now = &weights[0], *before = &weights[1];
    bool compares = has_two_counts(bytes, length);
    bool good = lc_import_metric(profile, "samples", "samples", &now->metric, error) &&
                (!compares || lc_import_metric(profile, "before", "samples", &before->metric, error));
    if (compares)
        lc_profile_add_note(profile,
                            "Each line has two counts. The second is the default; --metric before shows the first.");
    folded_reader reader = {.profile = profile};
    lc_line_reader lines = lc_lines_in(bytes, length);
    for (lc_text line, stack; good && lc_next_line(&lines, &line);) {
        if (is_comment(line)) continue;
        if (!split_line(line, &stack, &now->value)) {
            lc_skip_line(&lines);
            continue;
        }
        if (compares) split_line(stack, &stack, &before->value);
        lc_stack_id leaf = 0;
        good = find_stack(&reader, stack, &leaf) || lc_too_deep(&lines, error);
        add_count(profile, leaf, now);
        add_count(profile, leaf, before);
    }
    lc_report_skipped_lines(profile, &lines, "folded", "a stack and a count");
    LC_ARRAY_FREE(reader.frames);
    LC_ARRAY_FREE(reader.usual_callees);
    LC_ARRAY_FREE(reader.steps);
    lc_map_free(&reader.other_children);
    return good;
}
