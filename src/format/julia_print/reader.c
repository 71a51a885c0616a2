/* A text is one section, which ends in its total, or with `groupby` several, which each start with theirs. */
#include "format/julia_print/julia_print.h"

#include "format/common/linked_stacks.h"
#include "format/julia_print/section.h"

#define SNAPSHOTS "Total snapshots: "
#define BYTES "Total bytes: "
#define UTILIZATION ". Utilization: "

typedef struct {
    lc_profile *profile;
    lc_line_reader lines;
    lc_strings paths, tasks;
    LC_ARRAY(lc_string) restored; /* by path */
    lc_context group;
    lc_julia_section section;
    double idle_without_frames;
    bool has_total, in_table, any_rows, ended;
} print_reader;

static bool is_table_heading(lc_text line) {
    return lc_text_is(lc_take_word(&line), "Count") && lc_text_is(lc_take_word(&line), "Overhead") &&
           lc_text_is(lc_take_word(&line), "File");
}

static bool is_tree_heading(lc_text line) {
    return lc_text_is(lc_take_word(&line), "Overhead") && lc_text_is(lc_take_word(&line), LC_JULIA_BAR);
}

bool lc_is_julia_print(const void *bytes, size_t length) {
    lc_buffer plain = lc_plain_text((lc_text){bytes, LC_MIN(length, LC_TEXT_TO_RECOGNISE)});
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

/* Only the lines of totals tell which profiler a text is from. */
static lc_julia_profiler find_profiler(lc_line_reader lines) {
    for (lc_text line, next; lc_next_line(&lines, &line);) {
        line = lc_trim(line);
        if (!lc_text_find(line, SNAPSHOTS)) continue;
        if (!lc_text_find(line, UTILIZATION))
            return lc_next_line(&lines, &next) && lc_text_find(next, BYTES) ? LC_JULIA_ALLOCATIONS : LC_JULIA_TASKS;
        if (lc_take_prefix(&line, SNAPSHOTS)) break;
    }
    return LC_JULIA_THREADS;
}

static void add_metrics(lc_profile *profile, lc_julia_profiler profiler) {
    lc_metric_id id;
    if (profiler == LC_JULIA_ALLOCATIONS) {
        lc_profile_add_metric(profile, "alloc-bytes", "bytes", &id);
        lc_profile_add_note(profile, "Profile.Allocs does not print its sample_rate, so only the allocations that it "
                                     "sampled are counted.");
        return;
    }
    /* Under any other metric, a task that waits would pass for an idle thread, or for work in the kernel. */
    if (profiler == LC_JULIA_TASKS) lc_profile_add_metric(profile, "wall", "samples", &id);
    lc_profile_add_metric(profile, "samples", "samples", &id);
}

static void add_row(print_reader *reader, const lc_julia_row *row) {
    reader->any_rows = true;
    reader->section.flat = row->flat;
    LC_PUSH(reader->section.rows,
            (lc_julia_section_row){frame_of(reader, row->place), row->depth, (double)row->count, (double)row->own});
}

static void end_section(print_reader *reader) {
    reader->idle_without_frames += lc_add_julia_section(reader->profile, &reader->section);
    reader->section.rows.count = 0;
    reader->section.total = 0;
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
    uint64_t total, percent = 100;
    if (!lc_take_prefix(&line, reader->section.profiler == LC_JULIA_ALLOCATIONS ? BYTES : SNAPSHOTS) ||
        !lc_take_digits(&line, 10, &total) || total > LC_JULIA_LARGEST_COUNT)
        return;
    if (lc_take_prefix(&line, UTILIZATION)) (void)lc_take_digits(&line, 10, &percent);
    if (grouped) {
        end_section(reader);
        reader->section.context = lc_profile_add_context(reader->profile, reader->group);
    }
    reader->section.total = (double)total;
    reader->section.utilization = (double)percent / 100;
    reader->has_total = true;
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
        add_row(reader, &row);
    } else if (lc_take_prefix(&line, "julia>")) {
        reader->ended = reader->any_rows;
    } else if (reader->any_rows && (reader->in_table ? lc_is_digit(*line.text) : !!lc_text_find(line, LC_JULIA_BAR))) {
        lc_skip_line(&reader->lines);
    } else {
        read_total(reader, line);
    }
    return true;
}

static void add_notes(const print_reader *reader, bool alone) {
    lc_profile *profile = reader->profile;
    if (reader->in_table) lc_import_lacks_stacks(profile);
    lc_report_skipped_lines(profile, &reader->lines, "Profile.print", "a row");
    if (!reader->has_total)
        lc_import_damage(
            profile, "This Profile.print text stops at line %zu without its `Total snapshots`, so rows may be missing.",
            reader->lines.number);
    if (!alone)
        lc_profile_add_note(profile, "Another profile starts at line %zu. Only the first was read.",
                            reader->lines.number);
    if (reader->idle_without_frames > 1)
        lc_profile_add_note(profile,
                            "%.0f samples have no Julia frame and count as idle, since that is how the collector's "
                            "waiting threads look. Print with C=true to be sure.",
                            reader->idle_without_frames);
}

bool lc_read_julia_print(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    lc_buffer plain = lc_plain_text((lc_text){bytes, length});
    print_reader reader = {.profile = profile, .lines = lc_lines_in(plain.items, plain.count)};
    reader.section = (lc_julia_section){.profiler = find_profiler(reader.lines), .utilization = 1};
    add_metrics(profile, reader.section.profiler);
    gather_paths(&reader);
    bool alone = true;
    for (lc_text line; alone && lc_next_line(&reader.lines, &line);) alone = read_line(&reader, lc_trim(line));
    end_section(&reader);
    add_notes(&reader, alone);
    lc_strings_free(&reader.paths);
    lc_strings_free(&reader.tasks);
    LC_ARRAY_FREE(reader.restored);
    LC_ARRAY_FREE(reader.section.rows);
    LC_ARRAY_FREE(plain);
    if (!reader.any_rows) return lc_fail(error, "it ends at line %zu, before any row", reader.lines.number);
    return lc_check_stack_depth(profile, error);
}
