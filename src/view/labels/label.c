#include "view/labels/label.h"

#include <string.h>

#include "base/buffer.h"
#include "query/groups/group.h"
#include "view/labels/function_starts.h"

/* Tables have room for a name of this many bytes. */
enum { SHORT_NAME = 12 };

static const char *text_or_null(const lc_profile *profile, lc_string id) {
    return id ? lc_profile_text(profile, id) : NULL;
}

/* The ending that has one more folder, or NULL after the whole path. */
static const char *longer_ending(const char *path, const char *ending) {
    if (ending == path) return NULL;
    for (ending--; ending > path && ending[-1] != '/';) ending--;
    return ending;
}

/* `counted` has, by path, a bit for each set that has counted it. */
static void count_endings(lc_labeller *labeller, lc_file_set set, lc_string file, uint8_t *counted) {
    if (counted[file] & 1 << set) return;
    counted[file] |= 1 << set;
    const char *path = lc_profile_text(labeller->selection->profile, file);
    for (const char *ending = lc_base_name(path); ending; ending = longer_ending(path, ending)) {
        lc_string row = lc_intern(&labeller->endings, ending);
        LC_EXTEND(labeller->ending_counts[set], (size_t)row + 1);
        labeller->ending_counts[set].items[row]++;
    }
}

lc_labeller lc_labeller_for(const lc_selection *selection) {
    const lc_profile *profile = selection->profile;
    lc_labeller labeller = {.selection = selection, .findings = lc_sort_findings(profile)};
    if (profile->findings.count) labeller.function_starts = lc_find_function_starts(profile);
    uint8_t *counted = lc_alloc(lc_strings_count(&profile->strings), sizeof *counted);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_string files[] = {profile->frames.items[id].file, lc_frame_function(profile, id)->file};
        for (size_t i = 0; i < LC_COUNT_OF(files); i++) {
            count_endings(&labeller, LC_ALL_FILES, files[i], counted);
            if (selection->marks[id].role == LC_ROLE_SHOWN) count_endings(&labeller, LC_SHOWN_FILES, files[i], counted);
        }
    }
    free(counted);
    return labeller;
}

void lc_labeller_free(lc_labeller *labeller) {
    for (size_t i = 0; i < labeller->sources.count; i++) LC_ARRAY_FREE(labeller->sources.items[i]);
    LC_ARRAY_FREE(labeller->sources);
    for (size_t set = 0; set < LC_FILE_SET_COUNT; set++) LC_ARRAY_FREE(labeller->ending_counts[set]);
    LC_ARRAY_FREE(labeller->findings);
    LC_ARRAY_FREE(labeller->loops);
    free(labeller->function_starts);
    lc_map_free(&labeller->source_rows);
    lc_name_endings_free(&labeller->long_names);
    lc_strings_free(&labeller->endings);
    lc_arena_free(&labeller->arena);
}

/* As few folders as tell the file from the others of the set. */
static const char *unique_ending(const lc_labeller *labeller, lc_file_set set, const char *path) {
    for (const char *ending = lc_base_name(path); ending; ending = longer_ending(path, ending)) {
        lc_string row = lc_strings_find(&labeller->endings, ending, strlen(ending));
        bool is_shared = row && row < labeller->ending_counts[set].count && labeller->ending_counts[set].items[row] > 1;
        if (*ending && !is_shared) return ending;
    }
    return path;
}

static const char *short_path(const lc_labeller *labeller, const char *path) {
    return unique_ending(labeller, LC_SHOWN_FILES, path);
}

static const char *home_of(const lc_labeller *labeller, lc_frame_id id, lc_grouping by) {
    const lc_profile *profile = labeller->selection->profile;
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    bool is_place =
        by == LC_BY_FILE || (by != LC_BY_FUNCTION && frame->file && frame->line && !(frame->line & LC_LINE_REMOVED));
    lc_string container =
        is_place && !(function->flags & LC_FUNCTION_COMPILED) ? frame->file : lc_function_container(profile, id);
    const char *text = text_or_null(profile, container);
    return text && container != function->module ? unique_ending(labeller, LC_ALL_FILES, text) : text;
}

const lc_lines *lc_source_lines(lc_labeller *labeller, lc_string file) {
    uint32_t *row = lc_map_at(&labeller->source_rows, file);
    if (!*row) {
        const lc_source *source = lc_profile_find_source(labeller->selection->profile, file);
        LC_PUSH(labeller->sources, source ? lc_split_lines(source->text, source->length) : (lc_lines){0});
        *row = (uint32_t)labeller->sources.count;
    }
    return &labeller->sources.items[*row - 1];
}

static const char *source_line(lc_labeller *labeller, lc_string file, uint32_t number) {
    const lc_lines *lines = lc_source_lines(labeller, file);
    if (number > lines->count) return NULL;
    lc_text line = lines->items[number - 1];
    const char *text = lc_arena_text(&labeller->arena, line.text, line.length);
    return text + strspn(text, " \t");
}

static void gather_long_names(lc_labeller *labeller) {
    const lc_profile *profile = labeller->selection->profile;
    bool *added = lc_alloc(lc_strings_count(&profile->strings), sizeof *added);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_string names[] = {lc_frame_function(profile, id)->name, profile->frames.items[id].file};
        for (size_t i = 0; i < LC_COUNT_OF(names) && labeller->selection->marks[id].role == LC_ROLE_SHOWN; i++) {
            lc_text name = lc_strings_get(&profile->strings, names[i]);
            if (!added[names[i]] && name.length > SHORT_NAME) lc_add_name_endings(&labeller->long_names, name.text);
            added[names[i]] = true;
        }
    }
    free(added);
    labeller->has_long_names = true;
}

static lc_name_parts parts_of(lc_labeller *labeller, const char *name) {
    if (!name || strlen(name) <= SHORT_NAME) return (lc_name_parts){0};
    if (!labeller->has_long_names) gather_long_names(labeller);
    return lc_split_name(&labeller->long_names, name);
}

/* A file's extension alone would say nothing, so its name is not split before that. */
static lc_name_parts parts_of_path(lc_labeller *labeller, const char *path) {
    lc_name_parts parts = parts_of(labeller, path);
    if (parts.third && path[parts.third - 1] == '.') parts.third = parts.second;
    return parts;
}

static const char *name_of_rest(const lc_selection *selection, lc_grouping by) {
    bool only_compiles = selection->causes.of[LC_CAUSE_COMPILE] == selection->cost.value;
    if (by == LC_BY_COMPILED)
        return only_compiles ? "(parsing, lowering, images and the like)" : "(not compiling a method)";
    if (by == LC_BY_KERNEL) return "(not on a GPU)";
    if (by == LC_BY_LOOP) return "(in no loop)";
    return selection->only_mine ? "(code that is not yours)" : "(no frame shown)";
}

/* Those of the label's lines, by stake. With a loop, those of its inner loops are left out. */
static lc_line_findings findings_within(lc_labeller *labeller, lc_string file, const lc_label *label,
                                        const lc_nested_loop *loop) {
    lc_line_findings all = lc_findings_between(&labeller->findings, file, label->line, label->last_line + 1);
    if (!all.count) return all;
    lc_finding_row *kept = lc_arena_alloc(&labeller->arena, all.count, sizeof *kept);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++)
        if (!loop || lc_loop_of_line(&labeller->loops, file, (uint32_t)all.items[i].place) == loop)
            kept[count++] = all.items[i];
    lc_sort_by_stake(kept, count);
    return (lc_line_findings){kept, count};
}

/* The label is that of the loop's header. */
static void widen_to_loop(lc_labeller *labeller, lc_string file, lc_label *label) {
    if (!labeller->loops.count) labeller->loops = lc_nest_loops(labeller->selection->profile);
    const lc_nested_loop *loop = lc_loop_starting_at(&labeller->loops, file, label->line);
    label->findings_above = (lc_line_findings){0};
    label->lanes = loop ? loop->lanes : 0;
    if (!loop || loop->last == loop->first) return;
    label->last_line = loop->last;
    label->name = lc_arena_format(&labeller->arena, "%s-%u", label->name, loop->last);
    label->findings = findings_within(labeller, file, label, loop);
}

lc_label lc_label_frame(lc_labeller *labeller, lc_frame_id id, lc_grouping by) {
    if (!id) return (lc_label){.name = name_of_rest(labeller->selection, by), .is_rest = true};
    const lc_profile *profile = labeller->selection->profile;
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    lc_label label = {.module = text_or_null(profile, function->module), .mine = labeller->selection->marks[id].mine};
    label.name = label.module ? label.module : "(no module)";
    if (by == LC_BY_MODULE) return label;
    label.file = text_or_null(profile, by == LC_BY_FUNCTION && function->file ? function->file : frame->file);
    label.container = home_of(labeller, id, by);
    if (by == LC_BY_FILE) {
        label.name = label.file ? short_path(labeller, label.file)
                                : lc_arena_format(&labeller->arena, "(no file in %s)",
                                                  label.module ? label.module : "any module");
        if (label.file) label.name_parts = parts_of_path(labeller, label.name);
        return label;
    }
    label.function = text_or_null(profile, function->name);
    label.signature = text_or_null(profile, function->signature);
    label.name = label.function ? label.function : "(no name)";
    label.name_parts = label.function_parts = parts_of(labeller, label.function);
    if (function->flags & LC_FUNCTION_COMPILED) {
        if (by != LC_BY_COMPILED) label.name_parts = (lc_name_parts){0};
        label.name = by == LC_BY_COMPILED
                         ? lc_arena_format(&labeller->arena, "%s%s", label.name, label.signature ? label.signature : "")
                         : lc_arena_format(&labeller->arena, "compiling %s", label.name);
        label.is_compiling = true;
        label.line = function->line;
    } else if (by == LC_BY_FUNCTION) {
        label.line = function->line;
    } else if (frame->file && frame->line & LC_LINE_REMOVED) {
        label.name = lc_arena_format(&labeller->arena, "%s:%u (old)", short_path(labeller, label.file),
                                     frame->line & ~LC_LINE_REMOVED);
        label.name_parts = parts_of_path(labeller, short_path(labeller, label.file));
    } else if (frame->file && frame->line) {
        label.line = frame->line;
        label.is_line = true;
        label.name = lc_arena_format(&labeller->arena, "%s:%u", short_path(labeller, label.file), frame->line);
        label.name_parts = parts_of_path(labeller, short_path(labeller, label.file));
        label.source = source_line(labeller, frame->file, frame->line);
        label.findings = lc_findings_at(&labeller->findings, frame->file, frame->line);
        if (labeller->function_starts && labeller->function_starts[id] && function->file == frame->file)
            label.findings_above =
                lc_findings_between(&labeller->findings, frame->file, labeller->function_starts[id], frame->line);
        if (by == LC_BY_LOOP) widen_to_loop(labeller, frame->file, &label);
    }
    bool is_in_file = label.file == lc_profile_text(profile, frame->file) && !(frame->line & LC_LINE_REMOVED);
    if (!label.line && is_in_file) label.line_to_open = frame->line;
    return label;
}

lc_label lc_label_statement(lc_labeller *labeller, lc_frame_id id, lc_line_range statement) {
    lc_label label = lc_label_frame(labeller, id, LC_BY_LINE);
    lc_string file = labeller->selection->profile->frames.items[id].file;
    label.line = statement.first;
    label.last_line = statement.last;
    label.name = lc_arena_format(&labeller->arena, "%s:%u-%u", short_path(labeller, label.file), statement.first,
                                 statement.last);
    label.findings = findings_within(labeller, file, &label, NULL);
    lc_buffer text = {0};
    for (uint32_t line = statement.first; line <= statement.last; line++)
        lc_buffer_format(&text, "%s%s", text.count ? " " : "", source_line(labeller, file, line));
    label.source = lc_arena_text(&labeller->arena, text.items, text.count);
    LC_ARRAY_FREE(text);
    return label;
}

static const char *name_and_id(lc_labeller *labeller, lc_string name, uint32_t id) {
    const char *text = lc_profile_text(labeller->selection->profile, name);
    return id ? lc_arena_format(&labeller->arena, name ? "%s (%u)" : "%s%u", text, id) : text;
}

static lc_label label_in_rank(lc_labeller *labeller, const lc_thread *thread, lc_grouping by) {
    const lc_profile *profile = labeller->selection->profile;
    const lc_process *process = &profile->processes.items[thread->process];
    lc_label label = {.has_rank = true, .rank = process->rank, .tid = by == LC_BY_THREAD ? thread->tid : 0};
    const char *what =
        by == LC_BY_THREAD ? name_and_id(labeller, thread->name, thread->tid) : lc_profile_text(profile, process->name);
    label.name = lc_arena_format(&labeller->arena, "rank %d%s%s%s%s", process->rank, *what ? ": " : "", what,
                                 process->host ? " on " : "", lc_profile_text(profile, process->host));
    return label;
}

lc_label lc_label_context(lc_labeller *labeller, lc_context_id id, lc_grouping by) {
    if (!id)
        return (lc_label){.name = lc_arena_format(&labeller->arena, "(no %s)", lc_grouping_name(by)), .is_rest = true};
    const lc_profile *profile = labeller->selection->profile;
    const lc_context *context = &profile->contexts.items[id];
    const lc_thread *thread = &profile->threads.items[context->thread];
    const lc_process *process = &profile->processes.items[thread->process];
    if (process->rank >= 0 && (by == LC_BY_THREAD || by == LC_BY_PROCESS)) return label_in_rank(labeller, thread, by);
    if (by == LC_BY_THREAD)
        return (lc_label){.name = name_and_id(labeller, thread->name, thread->tid), .tid = thread->tid};
    if (by == LC_BY_PROCESS) return (lc_label){.name = name_and_id(labeller, process->name, process->pid)};
    const char *type = lc_profile_text(profile, context->type);
    if (by == LC_BY_TYPE) return (lc_label){.name = type, .name_parts = lc_split_name(NULL, type)};
    const lc_function *zone = lc_frame_function(profile, lc_context_zone(profile, id));
    return (lc_label){.name = lc_profile_text(profile, zone->name),
                      .name_parts = parts_of(labeller, lc_profile_text(profile, zone->name)),
                      .module = zone->module ? lc_profile_text(profile, zone->module) : NULL,
                      .file = zone->file ? lc_profile_text(profile, zone->file) : NULL,
                      .line = zone->line};
}
