/* A text is one section, which ends in its total, or with `groupby` several, which each start with theirs. */
#include "format/julia_print.h"

#include "format/julia_rows.h"

typedef struct {
    lc_stack_id stack;
    uint64_t depth;
    int64_t left; /* of its count, after that of its children so far */
} open_row;

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    lc_strings paths, tasks;
    LC_ARRAY(lc_string) restored; /* by path */
    LC_ARRAY(open_row) open;
    lc_context group;
    lc_context_id context;
    int64_t total, counted; /* of the section; the total is -1 until it is known */
    bool in_table, any_rows, ended, overdrawn;
} print_reader;

static bool is_table_heading(lc_text line) {
    return lc_text_is(lc_take_word(&line), "Count") && lc_text_is(lc_take_word(&line), "Overhead") &&
           lc_text_is(lc_take_word(&line), "File");
}

static bool is_tree_heading(lc_text line) {
    return lc_text_is(lc_take_word(&line), "Overhead") && lc_text_is(lc_take_word(&line), LC_JULIA_BAR);
}

bool lc_julia_print_recognises(const void *bytes, size_t length) {
    lc_buffer plain = lc_plain_julia_text((lc_text){bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE)});
    lc_line_reader lines = lc_lines_in(plain.items, plain.count);
    lc_julia_row row;
    bool found = false;
    for (lc_text line; !found && lc_next_line(&lines, &line);)
        found = is_table_heading(line) || is_tree_heading(line) || lc_parse_julia_row(line, false, &row);
    LC_ARRAY_FREE(plain);
    return found;
}

static void gather_paths(print_reader *reader) {
    lc_line_reader lines = reader->lines;
    lc_julia_row row;
    for (lc_text line; lc_next_line(&lines, &line);)
        if ((lc_parse_julia_row(line, false, &row) || lc_parse_julia_row(line, true, &row)) && row.place.file.length)
            (void)lc_intern_bytes(&reader->paths, row.place.file.text, row.place.file.length);
    for (lc_string path = 0; path < lc_strings_count(&reader->paths); path++) {
        LC_PUSH(reader->restored, lc_restore_julia_path(&reader->paths, path));
        lc_text text = lc_strings_get(&reader->paths, path);
        if (LC_LAST(reader->restored) == path && lc_is_shortened_julia_library(text))
            lc_profile_add_library_root(reader->profile, text.text);
    }
}

static lc_frame_id frame_of(print_reader *reader, lc_import_place place) {
    lc_string path = place.file.length ? lc_strings_find(&reader->paths, place.file.text, place.file.length) : 0;
    place.file = lc_strings_get(&reader->paths, reader->restored.items[path]);
    return lc_import_frame(reader->profile, place);
}

static void add_samples(print_reader *reader, lc_stack_id stack, int64_t count) {
    reader->overdrawn |= count < 0 && stack;
    if (count <= 0) return;
    reader->counted += count;
    lc_sample sample = {.stack = stack, .context = reader->context, .count = (uint32_t)count};
    lc_samples_add(&reader->profile->samples, sample, &(lc_weight){0, (double)count}, 1);
}

/* A row keeps what its children do not account for. Its printed overhead would leave out the rows that `mincount`
   and `maxdepth` hide. */
static void close_rows(print_reader *reader, uint64_t depth) {
    for (; reader->open.count && LC_LAST(reader->open).depth >= depth; reader->open.count--)
        add_samples(reader, LC_LAST(reader->open).stack, LC_LAST(reader->open).left);
}

static void add_tree_row(print_reader *reader, const lc_julia_row *row) {
    close_rows(reader, row->depth);
    lc_stack_id parent = 0;
    if (reader->open.count) {
        parent = LC_LAST(reader->open).stack;
        LC_LAST(reader->open).left -= (int64_t)row->count;
    } else if (row->depth) {
        parent = lc_profile_truncated_root(reader->profile);
    }
    lc_stack_id stack = lc_profile_add_stack(reader->profile, parent, frame_of(reader, row->place));
    LC_PUSH(reader->open, (open_row){stack, row->depth, (int64_t)row->count});
}

static void add_table_row(print_reader *reader, const lc_julia_row *row) {
    lc_profile *profile = reader->profile;
    lc_frame_id frame = frame_of(reader, row->place);
    if (row->own) add_samples(reader, lc_profile_add_stack(profile, 0, frame), (int64_t)row->own);
    if (row->count <= row->own) return;
    lc_text unknown = lc_text_of("[unknown callees]");
    lc_frame_id callee = lc_import_frame(profile, (lc_import_place){.name = unknown, .module = unknown});
    LC_PUSH(profile->edges, (lc_edge){frame, callee, reader->context, 0, (int64_t)(row->count - row->own)});
}

/* Snapshots with no frame to print count in the total alone. */
static void end_section(print_reader *reader) {
    close_rows(reader, 0);
    add_samples(reader, 0, reader->total - reader->counted);
    reader->counted = 0;
    reader->total = -1;
}

/* Takes `Thread 2 (default)` or `Task 0x7f44`. */
static bool take_group(print_reader *reader, lc_text *line) {
    lc_text rest = *line, kind = lc_take_word(&rest), id = lc_take_word(&rest);
    uint64_t number;
    if (lc_text_is(kind, "Task") && lc_take_prefix(&id, "0x")) {
        reader->group.task = lc_intern_bytes(&reader->tasks, id.text, id.length);
    } else if (lc_text_is(kind, "Thread") && lc_parse_digits(id, 10, &number)) {
        const char *close = memchr(rest.text, ')', rest.length);
        lc_text pool = close ? lc_trim(lc_text_before(rest, close)) : lc_text_of("");
        if (lc_take_prefix(&pool, "(")) rest = lc_text_after(rest, close);
        lc_context_id context = lc_import_thread(reader->profile, 0, (uint32_t)number, pool);
        reader->group.thread = reader->profile->contexts.items[context].thread;
    } else {
        return false;
    }
    *line = lc_trim(rest);
    return true;
}

static void read_total(print_reader *reader, lc_text line) {
    bool grouped = false;
    while (take_group(reader, &line)) grouped = true;
    uint64_t total;
    if (!lc_take_prefix(&line, "Total snapshots: ") || !lc_take_digits(&line, 10, &total) || total > UINT32_MAX) return;
    if (grouped) {
        end_section(reader);
        reader->context = lc_profile_add_context(reader->profile, reader->group);
    }
    reader->total = (int64_t)total;
    reader->ended = !grouped;
}

/* False at the start of another profile. */
static bool read_line(print_reader *reader, lc_text line) {
    lc_julia_row row;
    bool table = is_table_heading(line), tree = is_tree_heading(line);
    if ((reader->ended && table) || (reader->any_rows && tree)) return false;
    if (reader->ended) return true;
    if (table || tree) {
        reader->in_table = table;
    } else if (lc_parse_julia_row(line, reader->in_table, &row)) {
        reader->any_rows = true;
        (row.flat ? add_table_row : add_tree_row)(reader, &row);
    } else if (lc_take_prefix(&line, "julia>")) {
        reader->ended = reader->any_rows;
    } else if (reader->any_rows && (reader->in_table ? lc_is_digit(*line.text) : !!lc_text_find(line, LC_JULIA_BAR))) {
        lc_skip_line(&reader->lines);
    } else {
        read_total(reader, line);
    }
    return true;
}

static void add_notes(const print_reader *reader, bool whole, bool alone) {
    lc_profile *profile = reader->profile;
    if (reader->in_table) lc_import_lacks_stacks(profile);
    lc_report_skipped_lines(profile, &reader->lines, "Profile.print", "a row");
    if (!whole)
        lc_import_damage(
            profile, "This Profile.print text stops at line %zu without its `Total snapshots`, so rows may be missing.",
            reader->lines.number);
    if (!alone)
        lc_profile_add_note(profile, "Another profile starts at line %zu. Only the first was read.",
                            reader->lines.number);
    if (reader->overdrawn)
        lc_profile_add_note(
            profile, "Some rows count less than those below them, as with recur=:flat, so costs are overstated.");
}

bool lc_read_julia_print(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    lc_metric_id metric;
    if (!lc_import_metric(profile, "samples", "samples", &metric, error)) return false;
    lc_buffer plain = lc_plain_julia_text((lc_text){bytes, length});
    print_reader reader = {.profile = profile, .lines = lc_lines_in(plain.items, plain.count), .total = -1};
    gather_paths(&reader);
    bool good = true, alone = true;
    for (lc_text line; good && alone && lc_next_line(&reader.lines, &line);) {
        alone = read_line(&reader, lc_trim(line));
        good = reader.open.count <= LC_DEEPEST_IMPORT || lc_too_deep(&reader.lines, error);
    }
    bool whole = reader.total >= 0;
    end_section(&reader);
    add_notes(&reader, whole, alone);
    lc_strings_free(&reader.paths);
    lc_strings_free(&reader.tasks);
    LC_ARRAY_FREE(reader.restored);
    LC_ARRAY_FREE(reader.open);
    LC_ARRAY_FREE(plain);
    return good && (reader.any_rows || lc_fail(error, "it ends at line %zu, before any row", reader.lines.number));
}
