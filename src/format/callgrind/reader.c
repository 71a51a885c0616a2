#include "format/callgrind/callgrind.h"

#include "base/map.h"
#include "format/callgrind/events.h"
#include "format/common/text.h"

enum { MOST_POSITIONS = 3 };
typedef enum { OBJECTS, FILES, FUNCTIONS, KINDS_OF_NAME } kind_of_name;

typedef struct {
    lc_string object, file, name;
} function_names;

/* Compared as bytes. */
typedef struct {
    lc_frame_id caller;
    function_names callee;
    uint32_t callee_line;
    lc_context_id context;
    lc_metric_id metric;
} call;

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    lc_map names[KINDS_OF_NAME]; /* by the number that stands for them */

    lc_metric_id events[LC_MAX_METRICS];
    size_t event_count, position_count, line_position;
    uint64_t positions[MOST_POSITIONS];
    uint32_t pid;
    lc_context_id context;
    bool exact, ours, expects_totals;
    lc_strings event_lines;

    function_names next, current, callee; /* `next` gathers what the next fn= starts with */
    lc_string file, ignored;              /* `file` is another than the function's in inlined code */
    bool in_call;
    uint32_t callee_line;

    /* A callee may be defined after its calls, so they wait here, added up. */
    lc_strings calls, defined;
    LC_ARRAY(double) call_costs;
    lc_map last_defined; /* by name: a row of `defined` */
} callgrind_reader;

/* Takes the `key` of `key: value` or `key=value`, and gives the sign between them, or 0. */
static char take_key(lc_text *line, lc_text *key) {
    *key = (lc_text){line->text, 0};
    while (key->length < line->length && line->text[key->length] >= 'a' && line->text[key->length] <= 'z')
        key->length++;
    if (!key->length || key->length == line->length) return 0;
    char separator = line->text[key->length];
    *line = lc_trim(lc_text_from(*line, key->length + 1));
    return separator;
}

bool lc_is_callgrind(const void *bytes, size_t length) {
    lc_line_reader lines = lc_lines_in(bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE));
    for (lc_text line, key; lc_next_line(&lines, &line);) {
        if (lc_text_is(line, "# callgrind format")) return true;
        if (take_key(&line, &key) == ':' && lc_text_is(key, "events")) return true;
        /* A command may take several lines, but a profile of another kind has shown itself by now. */
        if (lines.number > LC_MAX_METRICS * 4UL) break;
    }
    return false;
}

static bool parse_number(lc_text word, uint64_t *value) {
    return lc_take_prefix(&word, "0x") ? lc_parse_digits(word, 16, value) : lc_parse_digits(word, 10, value);
}

/* `(12) name` defines a number, `(12)` uses it, and anything else is a name. False for a number that has no name. */
static bool read_name(callgrind_reader *reader, kind_of_name kind, lc_text text, lc_string *name) {
    lc_text rest = text;
    uint64_t number;
    uint32_t *known = NULL;
    if (lc_take_prefix(&rest, "(") && lc_take_digits(&rest, 10, &number) && lc_take_prefix(&rest, ")")) {
        known = lc_map_at(&reader->names[kind], number);
        text = lc_trim(rest);
    }
    if (known && !text.length) {
        *name = *known ? *known - 1 : 0;
        return *known != 0;
    }
    *name = kind != FUNCTIONS && lc_text_is(text, "???") ? 0 : lc_import_text(reader->profile, text);
    if (known) *known = *name + 1;
    return true;
}

static bool take_positions(const callgrind_reader *reader, lc_text *line, uint64_t positions[MOST_POSITIONS]) {
    for (size_t i = 0; i < reader->position_count; i++) {
        lc_text word = lc_take_word(line);
        positions[i] = reader->positions[i];
        if (lc_text_is(word, "*")) continue;
        bool up = lc_take_prefix(&word, "+"), down = !up && lc_take_prefix(&word, "-");
        uint64_t number;
        if (!parse_number(word, &number)) return false;
        positions[i] = up ? positions[i] + number : down ? positions[i] - number : number;
    }
    return true;
}

static uint32_t line_at(const callgrind_reader *reader, const uint64_t positions[MOST_POSITIONS]) {
    uint64_t line = reader->line_position < reader->position_count ? positions[reader->line_position] : 0;
    return line <= INT32_MAX ? (uint32_t)line : 0;
}

static lc_frame_id frame_in(lc_profile *profile, function_names function, lc_string file, uint32_t line) {
    const lc_strings *strings = &profile->strings;
    lc_import_place place = {.name = lc_strings_get(strings, function.name), .line = file ? line : 0};
    place.file = lc_strings_get(strings, function.file);
    place.binary = lc_strings_get(strings, function.object);
    lc_frame frame = {lc_import_function(profile, place), file, place.line, 0};
    return lc_profile_add_frame(profile, frame);
}

static void add_call(callgrind_reader *reader, lc_frame_id caller, lc_weight weight) {
    call key = {caller, reader->callee, reader->callee_line, reader->context, weight.metric};
    if (!key.callee.object) key.callee.object = reader->current.object;
    size_t row = lc_intern_bytes(&reader->calls, (const char *)&key, sizeof key);
    LC_EXTEND(reader->call_costs, row + 1);
    reader->call_costs.items[row] += weight.value;
}

static bool read_costs(callgrind_reader *reader, lc_text line) {
    uint64_t positions[MOST_POSITIONS] = {0}, whole;
    if (!reader->event_count || !take_positions(reader, &line, positions)) return false;
    memcpy(reader->positions, positions, sizeof positions);
    lc_weight weights[LC_MAX_METRICS];
    size_t count = 0;
    for (size_t i = 0; i < reader->event_count && line.length; i++) {
        lc_text word = lc_take_word(&line);
        double value = 0;
        if (parse_number(word, &whole))
            value = (double)whole;
        else if (!lc_text_is(word, ".") && !lc_parse_real(word, &value))
            return false;
        if (value != 0) weights[count++] = (lc_weight){reader->events[i], value};
    }
    if (!count) return true;
    lc_frame_id frame = frame_in(reader->profile, reader->current, reader->file, line_at(reader, positions));
    for (size_t i = 0; reader->in_call && i < count; i++) add_call(reader, frame, weights[i]);
    if (reader->in_call) return true;
    lc_sample sample = {.stack = lc_profile_add_stack(reader->profile, 0, frame), .context = reader->context};
    lc_samples_add(&reader->profile->samples, sample, weights, count);
    return true;
}

static void start_function(callgrind_reader *reader) {
    reader->current = reader->next;
    reader->callee = (function_names){.file = reader->file = reader->current.file};
    *lc_map_at(&reader->last_defined, reader->current.name) =
        lc_intern_bytes(&reader->defined, (const char *)&reader->current, sizeof reader->current);
}

static bool read_specification(callgrind_reader *reader, lc_text key, lc_text value) {
    const struct {
        const char *key;
        kind_of_name kind;
        lc_string *name;
    } specifications[] = {
        {"fn", FUNCTIONS, &reader->next.name},
        {"cfn", FUNCTIONS, &reader->callee.name},
        {"fl", FILES, &reader->next.file},
        {"fi", FILES, &reader->file},
        {"fe", FILES, &reader->file},
        {"cfi", FILES, &reader->callee.file},
        {"cfl", FILES, &reader->callee.file},
        {"ob", OBJECTS, &reader->next.object},
        {"cob", OBJECTS, &reader->callee.object},
        {"jfi", FILES, &reader->ignored},
        {"jfn", FUNCTIONS, &reader->ignored},
        {"frfn", FUNCTIONS, &reader->ignored},
    };
    for (size_t i = 0; i < LC_COUNT_OF(specifications); i++) {
        if (!lc_text_is(key, specifications[i].key)) continue;
        lc_string *name = specifications[i].name;
        bool known = read_name(reader, specifications[i].kind, value, name);
        if (name == &reader->next.name) start_function(reader);
        if (name == &reader->next.file || name == &reader->file) reader->callee.file = reader->file = *name;
        return known;
    }
    if (!lc_text_is(key, "calls")) return lc_text_is(key, "jump") || lc_text_is(key, "jcnd") || lc_text_is(key, "rec");
    uint64_t target[MOST_POSITIONS] = {0};
    (void)lc_take_word(&value);
    reader->callee_line = take_positions(reader, &value, target) ? line_at(reader, target) : 0;
    return reader->in_call = true;
}

static bool read_events(callgrind_reader *reader, lc_text names, lc_error *error) {
    uint64_t seen = 0;
    reader->event_count = 0;
    for (lc_text word; (word = lc_take_word(&names)).length;) {
        const char *name = lc_profile_text(reader->profile, lc_import_text(reader->profile, word));
        lc_metric_id metric;
        if (!lc_import_metric(reader->profile, name, name, &metric, error)) return false;
        if (seen >> metric & 1) return lc_fail(error, "the event %s is named twice", name);
        /* Valgrind simulates, and its first event is always this one. */
        if (lc_text_is(word, "Ir")) reader->exact = true;
        if (reader->exact) reader->profile->metrics.items[metric].flags |= LC_METRIC_EXACT;
        seen |= (uint64_t)1 << metric;
        reader->events[reader->event_count++] = metric;
    }
    return true;
}

static bool read_header(callgrind_reader *reader, lc_text key, lc_text value, lc_error *error) {
    uint64_t number;
    if (lc_text_is(key, "events")) return read_events(reader, value, error);
    if (lc_text_is(key, "positions")) {
        reader->position_count = 0;
        reader->line_position = MOST_POSITIONS;
        for (lc_text word; (word = lc_take_word(&value)).length; reader->position_count++)
            if (lc_text_is(word, "line")) reader->line_position = reader->position_count;
        return reader->position_count <= MOST_POSITIONS || lc_fail(error, "there are too many kinds of position");
    }
    if (lc_text_is(key, "cmd")) reader->profile->info.command = lc_import_text(reader->profile, value);
    if (lc_text_is(key, "event")) (void)lc_intern_bytes(&reader->event_lines, value.text, value.length);
    if (lc_text_is(key, "creator")) {
        reader->ours = lc_take_prefix(&value, "linecost ");
        reader->expects_totals = reader->ours || lc_take_prefix(&value, "callgrind-");
    }
    if (lc_text_is(key, "totals")) reader->expects_totals = false;
    if (lc_text_is(key, "pid") && parse_number(value, &number)) reader->pid = (uint32_t)number;
    if (lc_text_is(key, "thread") && parse_number(value, &number))
        reader->context = lc_import_thread(reader->profile, reader->pid, (uint32_t)number, lc_text_of(""));
    return true;
}

static bool read_line(callgrind_reader *reader, lc_text line, lc_error *error) {
    /* Xdebug parts its runs with a row of `=`. */
    if (*line.text == '#' || *line.text == '=') return true;
    lc_text key;
    char separator = take_key(&line, &key);
    if (separator == ':') return read_header(reader, key, line, error);
    bool understood = separator == '=' ? read_specification(reader, key, line) : !separator && read_costs(reader, line);
    if (!understood) lc_skip_line(&reader->lines);
    if (separator == '=' || !reader->in_call) return true;
    reader->in_call = false;
    reader->callee.object = 0;
    reader->callee.file = reader->file;
    return true;
}

/* Some writers leave out the callee's file. Its name then finds it. */
static function_names definition_of(const callgrind_reader *reader, function_names callee) {
    lc_string namesake = lc_map_get(&reader->last_defined, callee.name);
    if (namesake && !lc_strings_find(&reader->defined, (const char *)&callee, sizeof callee))
        memcpy(&callee, lc_strings_get(&reader->defined, namesake).text, sizeof callee);
    return callee;
}

static void add_edges(const callgrind_reader *reader) {
    for (lc_string row = 1; row < reader->call_costs.count; row++) {
        call each;
        memcpy(&each, lc_strings_get(&reader->calls, row).text, sizeof each);
        function_names callee = definition_of(reader, each.callee);
        lc_edge edge = {each.caller, frame_in(reader->profile, callee, callee.file, each.callee_line), each.context,
                        each.metric, lc_import_edge_cost(reader->call_costs.items[row])};
        LC_PUSH(reader->profile->edges, edge);
    }
}

bool lc_read_callgrind(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    callgrind_reader reader = {.profile = profile, .lines = lc_lines_in(bytes, length), .position_count = 1};
    bool good = true;
    for (lc_text line; good && lc_next_line(&reader.lines, &line);)
        good = read_line(&reader, lc_trim(line), error) ||
               lc_fail(error, "line %zu: %s", reader.lines.number, error->message);
    if (good && !profile->metrics.count)
        good = lc_fail(error, "it ends at line %zu, before `events:` has named one", reader.lines.number);
    add_edges(&reader);
    lc_apply_callgrind_events(profile, &reader.event_lines, reader.ours);
    lc_import_lacks_stacks(profile);
    lc_report_skipped_lines(profile, &reader.lines, "callgrind", "a cost, a header or a known name");
    if (reader.in_call || reader.expects_totals)
        lc_import_damage(profile, "This callgrind file is cut short at line %zu.", reader.lines.number);
    for (size_t i = 0; i < KINDS_OF_NAME; i++) lc_map_free(&reader.names[i]);
    lc_strings_free(&reader.event_lines);
    lc_strings_free(&reader.calls);
    lc_strings_free(&reader.defined);
    lc_map_free(&reader.last_defined);
    LC_ARRAY_FREE(reader.call_costs);
    return good;
}
