#include "runtimes/julia/julia.h"
#include "support/formats.h"
#include "support/sketch.h"
#include "ui/lsp/document.h"
#include "ui/lsp/rpc_reader.h"
#include "ui/lsp/workspace.h"
#include "view/labels/function_starts.h"

enum { LINES = 40, EDITS = 12, ROUNDS = 200, MOST_LINES = LINES + EDITS };

/* The editor's side, which knows the truth. */
typedef struct {
    char text[128];
    size_t columns;
    uint32_t origin; /* or 0, for a new line */
    bool is_edited;
} true_line;

typedef struct {
    true_line lines[MOST_LINES];
    size_t count;
    const char *line_end;
    lc_document document;
} editor;

static void append(true_line *line, const char *text, size_t columns) {
    size_t used = strlen(line->text);
    (void)snprintf(line->text + used, sizeof line->text - used, "%s", text);
    line->columns += columns;
}

static true_line random_line(uint64_t *seed, uint32_t origin) {
    true_line line = {.origin = origin};
    append(&line, "  ", 2);
    for (int i = 0; i < 24; i++) append(&line, (char[]){(char)('a' + random_below(seed, 26)), '\0'}, 1);
    if (random_below(seed, 2)) append(&line, "é重𝐱", 4);
    return line;
}

static void send_change(editor *self, size_t line, size_t column, size_t end_line, const char *text, bool ends_line) {
    char *json = lc_format("{\"range\": {\"start\": {\"line\": %zu, \"character\": %zu}, \"end\": {\"line\": %zu, "
                           "\"character\": %zu}}, \"text\": \"%s%s\"}",
                           line, column, end_line, column, text,
                           !ends_line          ? ""
                           : self->line_end[1] ? "\\r\\n"
                                               : "\\n");
    yajl_val change = yajl_tree_parse(json, NULL, 0);
    assert_true(lc_document_change(&self->document, change));
    yajl_tree_free(change);
    free(json);
}

static true_line remove_line(editor *self, size_t at) {
    true_line line = self->lines[at];
    memmove(&self->lines[at], &self->lines[at + 1], (--self->count - at) * sizeof line);
    send_change(self, at, 0, at + 1, "", false);
    return line;
}

static void insert_line(editor *self, size_t at, true_line line) {
    memmove(&self->lines[at + 1], &self->lines[at], (self->count++ - at) * sizeof line);
    self->lines[at] = line;
    send_change(self, at, 0, at, line.text, true);
}

/* An edited line is known by its neighbours, so rounds that move lines edit none. */
static void edit_at_random(editor *self, uint64_t *seed, bool moves) {
    size_t at = random_below(seed, self->count);
    uint32_t kind = random_below(seed, 3);
    if (kind == 0) {
        remove_line(self, at);
    } else if (kind == 1) {
        insert_line(self, at, random_line(seed, 0));
    } else if (moves) {
        true_line line = remove_line(self, at);
        insert_line(self, random_below(seed, self->count + 1), line);
    } else {
        send_change(self, at, self->lines[at].columns, at, "🐌", false);
        append(&self->lines[at], "🐌", 2);
        self->lines[at].is_edited = true;
    }
}

static lc_buffer text_of(const editor *self) {
    lc_buffer text = {0};
    for (size_t i = 0; i < self->count; i++) lc_buffer_format(&text, "%s%s", self->lines[i].text, self->line_end);
    return text;
}

static void assert_in_place(editor *self) {
    lc_buffer text = text_of(self);
    assert_string_equal(lc_buffer_text(&self->document.text), lc_buffer_text(&text));
    LC_ARRAY_FREE(text);
    for (uint32_t origin = 1; origin <= LINES; origin++) {
        size_t at = 0;
        while (at < self->count && self->lines[at].origin != origin) at++;
        lc_line_position position = {0};
        bool found = lc_document_find(&self->document, origin, &position);
        if (at == self->count) {
            /* A new line in the very place of a deleted one is that line, rewritten. */
            assert_true(!found || (position.is_stale && !self->lines[position.line].origin));
            continue;
        }
        assert_true(found);
        assert_int_equal(position.line, at);
        assert_int_equal(position.end, self->lines[at].columns);
        assert_int_equal(position.is_stale, self->lines[at].is_edited);
    }
}

TEST(lines_are_found_after_random_edits) {
    uint64_t seed = 9;
    for (int round = 0; round < ROUNDS; round++) {
        editor self = {.count = LINES, .line_end = round % 2 ? "\r\n" : "\n"};
        for (uint32_t i = 0; i < LINES; i++) self.lines[i] = random_line(&seed, i + 1);
        lc_buffer text = text_of(&self);
        lc_document_set_text(&self.document, (lc_text){text.items, text.count});
        lc_document_set_profiled(&self.document, 1, (lc_text){text.items, text.count}, false);
        for (int edit = 0; edit < EDITS; edit++) {
            edit_at_random(&self, &seed, round % 3 == 0);
            assert_in_place(&self);
        }
        LC_ARRAY_FREE(text);
        lc_document_free(&self.document);
    }
}

TEST(a_line_in_latin_1_is_not_stale_because_the_editor_decoded_it) {
    static const char stored[] = "heat(); /* \xb0K, caf\xe9 */\ncool(); /* \xb0K */\n";
    static const char opened[] = "heat(); /* °K, caf\xef\xbf\xbd */\ncool(); /* K */\n";
    lc_document document = {0};
    lc_document_set_text(&document, (lc_text){opened, sizeof opened - 1});
    lc_document_set_profiled(&document, 1, (lc_text){stored, sizeof stored - 1}, false);
    lc_line_position position;
    assert_true(lc_document_find(&document, 1, &position) && !position.is_stale && position.end == 22);
    assert_true(lc_document_find(&document, 2, &position) && position.is_stale);
    lc_document_free(&document);
}

static void add_message(lc_buffer *stream, const char *header, const char *body) {
    lc_buffer_format(stream, "%s: %zu\r\nContent-Type: text/json\r\n\r\n%s", header, strlen(body), body);
}

TEST(messages_survive_any_cuts_and_the_faults_between_them) {
    lc_buffer stream = {0};
    add_message(&stream, "Content-Length", "{\"text\": \"é\\u0000\\\\u0000 [[[\"}");
    add_message(&stream, "content-length", "{\"text\": ");
    lc_buffer_add_text(&stream, "Content-Length: 12\r\n\r\n{\"short\"}");
    add_message(&stream, "Content-Length",
                "{\"text\": \"caf\xe9\", \"contentChanges\": [{\"text\": \"a\\nb\", \"range\": "
                "{\"start\": {\"line\": 0, \"character\": 1}, \"end\": {\"line\": 1, \"character\": 2}}}]}");
    keep_as_seed("lsp", (lc_text){stream.items, stream.count});
    for (uint64_t round = 0; round < ROUNDS; round++) {
        lc_rpc_reader reader = {0};
        lc_buffer taken = {0};
        uint64_t seed = round;
        for (size_t at = 0, length; at < stream.count; at += length) {
            length = 1 + random_below(&seed, LC_MIN(stream.count - at, round + 1));
            lc_rpc_reader_add(&reader, stream.items + at, length);
            lc_error error;
            yajl_val message = NULL;
            for (lc_rpc_reader_result result; (result = lc_rpc_reader_take(&reader, &message, &error));) {
                lc_buffer_format(&taken, "%s|",
                                 result == LC_RPC_READ_FAULT ? "fault" : lc_text_member(message, "text"));
                if (result == LC_RPC_READ_MESSAGE) yajl_tree_free(message);
            }
        }
        assert_string_equal(lc_buffer_text(&taken), "é?\\u0000 [[[|fault|fault|caf?|");
        LC_ARRAY_FREE(taken);
        LC_ARRAY_FREE(reader.bytes);
    }
    LC_ARRAY_FREE(stream);
}

TEST(any_path_survives_being_a_uri) {
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        char path[20] = "/";
        for (size_t i = 1; i + 1 < sizeof path; i++) path[i] = (char)(1 + random_below(&seed, 255));
        char *uri = lc_uri_of_path(path), *back = lc_path_of_uri(uri);
        assert_null(strpbrk(uri, " #?"));
        assert_string_equal(back, path);
        free(uri);
        free(back);
    }
    assert_null(lc_path_of_uri("untitled:1"));
}

static void set_head(lc_profile *profile, lc_stack_id stack, uint32_t head) {
    lc_frame frame = profile->frames.items[profile->stacks.items[stack].frame];
    lc_function function = profile->functions.items[frame.function];
    function.line = head;
    frame.function = lc_profile_add_function(profile, function);
    stack = lc_profile_add_stack(profile, 0, lc_profile_add_frame(profile, frame));
    sketch_sample(profile, (lc_sample){.stack = stack, .count = 10 * head});
}

TEST(methods_of_one_name_are_apart_and_their_inlined_copies_are_not) {
    lc_profile *profile = lc_profile_new();
    set_head(profile, sketch_stack(profile, 0, "area@/home/me/shapes.jl:2"), 1);
    set_head(profile, sketch_stack(profile, 0, "area@/home/me/shapes.jl:6"), 5);
    sketch(profile, "area@/home/me/shapes.jl:7", 150);
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_annotations annotations = lc_view_annotations(&selection);
    static const double shares_of_method[] = {0.75, 0.25, 1};
    assert_int_equal(annotations.lines.count, LC_COUNT_OF(shares_of_method));
    for (size_t i = 0; i < LC_COUNT_OF(shares_of_method); i++)
        assert_true(lc_annotations_shares(&annotations, &annotations.lines.items[i]).of_function ==
                    shares_of_method[i]);
    assert_int_equal(annotations.files.items[0].functions.count, 2);
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/shapes.jl", 6) == MILLISECONDS(200));
    lc_annotations_free(&annotations);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

static void assert_heads(const char *source, const char *name, const uint32_t *expected, size_t count) {
    lc_profile *profile = lc_profile_new();
    lc_function function = {.name = lc_profile_intern(profile, name), .language = LC_LANGUAGE_JULIA};
    lc_string file = lc_profile_intern(profile, "shapes.jl");
    lc_profile_add_source(profile, (lc_source){file, 0, source, strlen(source)});
    for (uint32_t line = 1; line <= count; line++)
        lc_profile_add_frame(profile, (lc_frame){lc_profile_add_function(profile, function), file, line, 0});
    uint32_t *function_starts = lc_find_function_starts(profile);
    assert_memory_equal(function_starts + 1, expected, count * sizeof *expected);
    free(function_starts);
    lc_profile_free(profile);
}

TEST(a_julia_method_starts_where_the_source_defines_it) {
    static const char source[] = "work()\n"
                                 "function area(xs)\n"
                                 "    area(x; k = 1) == 0 && return\n"
                                 "    areas(x) = 1\n"
                                 "end\n"
                                 "@inline Shapes.area(n::T) where {T} =\n"
                                 "    area(rand(n))\n"
                                 "Base.@propagate_inbounds function area(a, b)\n";
    static const uint32_t expected[] = {0, 2, 2, 2, 2, 6, 6, 8, 0};
    assert_heads(source, "area", expected, LC_COUNT_OF(expected));
    assert_heads("function (a::Areas)(x)\nfunction (a::Area{T})(x)\n    x\n", "Area", (uint32_t[]){0, 2, 2}, 3);
}

TEST(each_julia_closure_has_its_own_head) {
    static const char source[] = "map(xs) do x\n"
                                 "    foreach(x) do y\n"
                                 "        grow(y)\n"
                                 "    end\n"
                                 "    sum(y -> y^2, x)\n"
                                 "    shrink(x)\n"
                                 "[sin(x) for x in xs]\n";
    assert_heads(source, "closure", (uint32_t[]){1, 2, 2, 1, 5, 1, 7}, 7);
}

/* Frames of this name, in stacks that are yet to be selected, become those of Julia's runtime. */
static void move_to_runtime(lc_profile *profile, const char *name) {
    for (size_t i = 1; i < profile->functions.count; i++) {
        lc_function *function = &profile->functions.items[i];
        if (strcmp(lc_profile_text(profile, function->name), name) != 0) continue;
        function->binary = lc_profile_intern(profile, "/usr/lib/libjulia-internal.so");
        function->module = lc_profile_intern(profile, "libjulia-internal.so");
    }
}

TEST(a_line_calls_the_method_that_dispatch_found) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/home/me/a.jl:2;ijl_apply_generic;g@/home/me/a.jl:5;cos", 50);
    sketch(profile, "f@/home/me/a.jl:2;ijl_gc_small_alloc", 20);
    sketch(profile, "f@/home/me/a.jl:2;sort;g@/home/me/a.jl:5", 10);
    move_to_runtime(profile, "ijl_apply_generic");
    move_to_runtime(profile, "ijl_gc_small_alloc");
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_annotations annotations = lc_view_annotations(&selection);
    lc_cost total;
    lc_neighbours callees = lc_annotations_callees(&annotations, &annotations.lines.items[1], &total);
    lc_buffer found = {0};
    for (size_t i = 0; i < callees.count; i++)
        lc_buffer_format(&found, "%s %d,",
                         lc_profile_text(profile, lc_frame_function(profile, callees.items[i].frame)->name),
                         (int)callees.items[i].cost.samples);
    assert_string_equal(lc_buffer_text(&found), "g 50, 20,sort 10,");
    LC_ARRAY_FREE(found);
    LC_ARRAY_FREE(callees);
    lc_annotations_free(&annotations);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(neither_a_macro_nor_a_script_takes_a_line_from_its_method) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "top-level scope@/home/me/a.jl:1", 1);
    sketch(profile, "top-level scope@/home/me/a.jl:9;f@/home/me/a.jl:1;macro expansion@/home/me/a.jl:2", 30);
    sketch(profile, "top-level scope@/home/me/a.jl:9;g@/home/me/a.jl:5;simd;macro expansion@/home/me/a.jl:6", 50);
    lc_selection selection = select_by(profile, (lc_query){0});
    lc_annotations annotations = lc_view_annotations(&selection);
    static const int totals[] = {[1] = 30, [2] = 30, [5] = 50, [6] = 50, [9] = 81};
    for (uint32_t line = 1; line < LC_COUNT_OF(totals); line++)
        assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/a.jl", line) == MILLISECONDS(totals[line]));
    assert_int_equal(annotations.files.items[0].functions.count, 2);
    lc_annotations_free(&annotations);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

TEST(code_given_to_a_macro_stays_with_its_method_whatever_lies_between) {
    lc_profile *profile = lc_profile_new();
    sketch(profile, "f@/home/me/a.jl:5;macro expansion@/home/me/a.jl:2;macro expansion@/home/me/a.jl:6", 10);
    sketch(profile, "g@/home/me/a.jl:8;macro expansion@/home/me/a.jl:2;macro expansion@/home/me/a.jl:9", 20);
    sketch(profile, "h@/home/me/a.jl:11;threadsfor_fun@threads.jl:3;macro expansion@/home/me/a.jl:12", 30);
    sketch(profile, "h@/home/me/a.jl:14", 40);
    lc_selection selection = select_by(profile, (lc_query){.all = true});
    lc_annotations annotations = lc_view_annotations(&selection);
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/a.jl", 6) == MILLISECONDS(10));
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/a.jl", 9) == MILLISECONDS(20));
    assert_true(lc_annotations_enclosing_total(&annotations, "/home/me/a.jl", 12) == MILLISECONDS(70));
    lc_annotations_free(&annotations);
    lc_selection_free(&selection);
    lc_profile_free(profile);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lines_are_found_after_random_edits),
        cmocka_unit_test(a_line_in_latin_1_is_not_stale_because_the_editor_decoded_it),
        cmocka_unit_test(messages_survive_any_cuts_and_the_faults_between_them),
        cmocka_unit_test(a_julia_method_starts_where_the_source_defines_it),
        cmocka_unit_test(each_julia_closure_has_its_own_head),
        cmocka_unit_test(a_line_calls_the_method_that_dispatch_found),
        cmocka_unit_test(neither_a_macro_nor_a_script_takes_a_line_from_its_method),
        cmocka_unit_test(code_given_to_a_macro_stays_with_its_method_whatever_lies_between),
        cmocka_unit_test(any_path_survives_being_a_uri),
        cmocka_unit_test(methods_of_one_name_are_apart_and_their_inlined_copies_are_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
