#include "chunk/schema.h"

#include <string.h>

#define FIELD(type, member, ...)                                                                                       \
    { .name = #member, .offset = offsetof(type, member), .kind = __VA_ARGS__ }
#define ID(type, member, table) FIELD(type, member, LC_FIELD_ID, .bound = (table))
#define STRING(type, member) ID(type, member, LC_TABLE_STRINGS)

/* A field's place in its list is stored. Add to the end, and never remove. */
static const lc_field string_fields[] = {FIELD(lc_text, text, LC_FIELD_TEXT)};

static const lc_field function_fields[] = {
    STRING(lc_function, name),
    STRING(lc_function, signature),
    STRING(lc_function, module),
    STRING(lc_function, binary),
    STRING(lc_function, file),
    FIELD(lc_function, line, LC_FIELD_U32),
    FIELD(lc_function, language, LC_FIELD_ENUM, .bound = LC_LAST_LANGUAGE),
    FIELD(lc_function, flags, LC_FIELD_U32),
};

static const lc_field frame_fields[] = {
    ID(lc_frame, function, LC_TABLE_FUNCTIONS),
    STRING(lc_frame, file),
    FIELD(lc_frame, line, LC_FIELD_U32),
    FIELD(lc_frame, flags, LC_FIELD_U32),
};

static const lc_field stack_fields[] = {
    FIELD(lc_stack, parent, LC_FIELD_PARENT),
    ID(lc_stack, frame, LC_TABLE_FRAMES),
};

static const lc_field process_fields[] = {
    FIELD(lc_process, pid, LC_FIELD_U32),
    FIELD(lc_process, rank, LC_FIELD_I32),
    STRING(lc_process, name),
    STRING(lc_process, command),
    STRING(lc_process, host),
};

static const lc_field thread_fields[] = {
    ID(lc_thread, process, LC_TABLE_PROCESSES),
    FIELD(lc_thread, tid, LC_FIELD_U32),
    STRING(lc_thread, name),
};

static const lc_field context_fields[] = {
    ID(lc_context, thread, LC_TABLE_THREADS),
    FIELD(lc_context, task, LC_FIELD_U32),
    ID(lc_context, zones, LC_TABLE_STACKS),
    STRING(lc_context, type),
};

static const lc_field metric_fields[] = {STRING(lc_metric, name), STRING(lc_metric, unit),
                                         FIELD(lc_metric, flags, LC_FIELD_U32)};

static const lc_field source_fields[] = {
    STRING(lc_source, path),
    FIELD(lc_source, flags, LC_FIELD_U32),
    FIELD(lc_source, text, LC_FIELD_TEXT),
};
_Static_assert(offsetof(lc_source, length) - offsetof(lc_source, text) == offsetof(lc_text, length),
               "a text field is laid out as an lc_text");

static const lc_field string_list_fields[] = {{.name = "text", .kind = LC_FIELD_ID, .bound = LC_TABLE_STRINGS}};

static const lc_field sample_fields[] = {
    FIELD(lc_sample, time, LC_FIELD_64),         ID(lc_sample, stack, LC_TABLE_STACKS),
    ID(lc_sample, context, LC_TABLE_CONTEXTS),   FIELD(lc_sample, count, LC_FIELD_U32),
    ID(lc_sample, location, LC_TABLE_LOCATIONS),
};

static const lc_field span_fields[] = {
    FIELD(lc_span, start, LC_FIELD_TIME), FIELD(lc_span, duration, LC_FIELD_TIME),
    FIELD(lc_span, size, LC_FIELD_REAL),  ID(lc_span, context, LC_TABLE_CONTEXTS),
    ID(lc_span, stack, LC_TABLE_STACKS),  STRING(lc_span, text),
    FIELD(lc_span, flags, LC_FIELD_U32),
};

static const lc_field communication_fields[] = {
    FIELD(lc_communication, start, LC_FIELD_TIME),
    FIELD(lc_communication, end, LC_FIELD_TIME),
    FIELD(lc_communication, bytes, LC_FIELD_64),
    ID(lc_communication, context, LC_TABLE_CONTEXTS),
    STRING(lc_communication, name),
    STRING(lc_communication, peers),
    FIELD(lc_communication, meeting, LC_FIELD_U32),
};

static const lc_field info_fields[] = {
    STRING(lc_info, command),
    STRING(lc_info, directory),
    STRING(lc_info, host),
    STRING(lc_info, engine),
    FIELD(lc_info, started_at, LC_FIELD_64),
    FIELD(lc_info, duration, LC_FIELD_64),
    FIELD(lc_info, cpu_time, LC_FIELD_64),
    FIELD(lc_info, asked_rate, LC_FIELD_U32),
    FIELD(lc_info, lost, LC_FIELD_64),
    FIELD(lc_info, complete, LC_FIELD_BOOL),
    STRING(lc_info, origin),
    FIELD(lc_info, collections, LC_FIELD_64),
    FIELD(lc_info, ending, LC_FIELD_U32),
    FIELD(lc_info, ending_code, LC_FIELD_U32),
    FIELD(lc_info, queued, LC_FIELD_64),
    FIELD(lc_info, cores, LC_FIELD_U32),
    FIELD(lc_info, is_parallel, LC_FIELD_BOOL),
};

static const lc_field finding_fields[] = {
    STRING(lc_finding, file),    FIELD(lc_finding, line, LC_FIELD_U32),  STRING(lc_finding, kind),
    STRING(lc_finding, message), FIELD(lc_finding, stake, LC_FIELD_U32),
};

static const lc_field edge_fields[] = {
    ID(lc_edge, caller, LC_TABLE_FRAMES),    ID(lc_edge, callee, LC_TABLE_FRAMES),
    ID(lc_edge, context, LC_TABLE_CONTEXTS), ID(lc_edge, metric, LC_TABLE_METRICS),
    FIELD(lc_edge, cost, LC_FIELD_64),
};

static const lc_field binary_fields[] = {STRING(lc_binary_identity, path), STRING(lc_binary_identity, build_id)};

static const lc_field location_fields[] = {
    FIELD(lc_location, address, LC_FIELD_64),
    ID(lc_location, binary, LC_TABLE_BINARIES),
    ID(lc_location, frames, LC_TABLE_STACKS),
};

static const lc_field instruction_fields[] = {
    ID(lc_instruction, location, LC_TABLE_LOCATIONS),
    STRING(lc_instruction, text),
    FIELD(lc_instruction, length, LC_FIELD_U32),
    FIELD(lc_instruction, jump, LC_FIELD_I32),
};

static const lc_field loop_fields[] = {
    ID(lc_loop, header, LC_TABLE_FRAMES),
    FIELD(lc_loop, last_line, LC_FIELD_U32),
    FIELD(lc_loop, lanes, LC_FIELD_U32),
};

static const lc_field path_rule_fields[] = {
    STRING(lc_path_rule, path),
    FIELD(lc_path_rule, kind, LC_FIELD_ENUM, .bound = LC_LAST_PATH_KIND),
    STRING(lc_path_rule, settings),
};

/* A text that is already there would take no new id, and every later id would be off by one. */
static bool add_string(lc_profile *profile, const void *row) {
    const lc_text *text = row;
    size_t next = lc_strings_count(&profile->strings);
    return lc_intern_bytes(&profile->strings, text->text, text->length) == next;
}

static bool add_source(lc_profile *profile, const void *row) {
    lc_profile_add_source(profile, *(const lc_source *)row);
    return true;
}

#define TABLE(member, type, list)                                                                                      \
    .name = #member, .offset = offsetof(lc_profile, member), .row_size = sizeof(type), .fields = (list),               \
    .field_count = LC_COUNT_OF(list)

const lc_table_schema lc_tables[LC_TABLE_COUNT] = {
    [LC_TABLE_STRINGS] = {TABLE(strings, lc_text, string_fields), .first_row = 1, .add = add_string},
    [LC_TABLE_FUNCTIONS] = {TABLE(functions, lc_function, function_fields), .first_row = 1},
    [LC_TABLE_FRAMES] = {TABLE(frames, lc_frame, frame_fields), .first_row = 1},
    [LC_TABLE_STACKS] = {TABLE(stacks, lc_stack, stack_fields), .first_row = 1},
    [LC_TABLE_PROCESSES] = {TABLE(processes, lc_process, process_fields), .first_row = 1, .revisable = true},
    [LC_TABLE_THREADS] = {TABLE(threads, lc_thread, thread_fields), .first_row = 1, .revisable = true},
    [LC_TABLE_CONTEXTS] = {TABLE(contexts, lc_context, context_fields), .first_row = 1},
    [LC_TABLE_METRICS] = {TABLE(metrics, lc_metric, metric_fields), .max_rows = LC_MAX_METRICS},
    [LC_TABLE_SOURCES] = {TABLE(sources, lc_source, source_fields), .add = add_source},
    [LC_TABLE_NOTES] = {TABLE(notes, lc_string, string_list_fields)},
    [LC_TABLE_LIBRARY_ROOTS] = {TABLE(library_roots, lc_string, string_list_fields)},
    [LC_TABLE_SAMPLES] = {TABLE(samples, lc_sample, sample_fields)},
    [LC_TABLE_SPANS] = {TABLE(samples.spans, lc_span, span_fields)},
    [LC_TABLE_INFO] = {TABLE(info, lc_info, info_fields), .max_rows = 1, .revisable = true},
    [LC_TABLE_FINDINGS] = {TABLE(findings, lc_finding, finding_fields)},
    [LC_TABLE_EDGES] = {TABLE(edges, lc_edge, edge_fields)},
    [LC_TABLE_PATH_RULES] = {TABLE(path_rules, lc_path_rule, path_rule_fields)},
    [LC_TABLE_BINARIES] = {TABLE(binaries, lc_binary_identity, binary_fields), .first_row = 1},
    [LC_TABLE_LOCATIONS] = {TABLE(locations, lc_location, location_fields), .first_row = 1},
    [LC_TABLE_INSTRUCTIONS] = {TABLE(instructions, lc_instruction, instruction_fields)},
    [LC_TABLE_LOOPS] = {TABLE(loops, lc_loop, loop_fields)},
    [LC_TABLE_COMMUNICATIONS] = {TABLE(samples.communications, lc_communication, communication_fields)},
};

const lc_table_id lc_table_order[LC_TABLE_COUNT] = {
    LC_TABLE_STRINGS,        LC_TABLE_FUNCTIONS,    LC_TABLE_FRAMES,   LC_TABLE_STACKS,  LC_TABLE_PROCESSES,
    LC_TABLE_THREADS,        LC_TABLE_CONTEXTS,     LC_TABLE_METRICS,  LC_TABLE_SOURCES, LC_TABLE_NOTES,
    LC_TABLE_LIBRARY_ROOTS,  LC_TABLE_PATH_RULES,   LC_TABLE_FINDINGS, LC_TABLE_EDGES,   LC_TABLE_BINARIES,
    LC_TABLE_LOCATIONS,      LC_TABLE_INSTRUCTIONS, LC_TABLE_LOOPS,    LC_TABLE_SAMPLES, LC_TABLE_SPANS,
    LC_TABLE_COMMUNICATIONS, LC_TABLE_INFO,
};

lc_rows lc_table_rows(const lc_profile *profile, lc_table_id id) {
    if (id == LC_TABLE_INFO) return (lc_rows){(char *)&profile->info, 1, 1};
    if (id == LC_TABLE_STRINGS)
        return (lc_rows){.items = (char *)profile->strings.texts.items, .count = lc_strings_count(&profile->strings)};
    lc_rows rows;
    memcpy(&rows, (const char *)profile + lc_tables[id].offset, sizeof rows);
    return rows;
}

bool lc_table_append(lc_profile *profile, lc_table_id id, const char *rows, size_t count) {
    const lc_table_schema *table = &lc_tables[id];
    if (table->add) {
        for (size_t i = 0; i < count; i++)
            if (!table->add(profile, rows + i * table->row_size)) return false;
        return true;
    }
    lc_rows array = lc_table_rows(profile, id);
    if (array.count + count > array.capacity)
        array.items = lc_array_grow(array.items, &array.capacity, array.count + count, table->row_size);
    memcpy(array.items + array.count * table->row_size, rows, count * table->row_size);
    array.count += count;
    memcpy((char *)profile + table->offset, &array, sizeof array);
    return true;
}

static bool is_wide(const lc_field *field) {
    return field->kind == LC_FIELD_64 || field->kind == LC_FIELD_TIME || field->kind == LC_FIELD_REAL;
}

/* A loop for each width, since these three see every sample and span. */
bool lc_field_is_constant(const lc_field *field, const char *rows, size_t row_size, size_t count) {
    const char *first = rows + field->offset;
    size_t at = 0, end = count * row_size;
    if (is_wide(field))
        while (at < end && memcmp(first + at, first, sizeof(uint64_t)) == 0) at += row_size;
    else if (field->kind == LC_FIELD_BOOL)
        while (at < end && first[at] == *first) at += row_size;
    else
        while (at < end && memcmp(first + at, first, sizeof(uint32_t)) == 0) at += row_size;
    return at == end;
}

void lc_field_gather(const lc_field *field, const char *rows, size_t row_size, uint64_t *values, size_t count) {
    const char *at = rows + field->offset;
    if (is_wide(field))
        for (size_t i = 0; i < count; i++, at += row_size) memcpy(&values[i], at, sizeof *values);
    else if (field->kind == LC_FIELD_BOOL)
        for (size_t i = 0; i < count; i++, at += row_size) values[i] = *(const bool *)at;
    else if (field->kind == LC_FIELD_I32)
        for (size_t i = 0; i < count; i++, at += row_size) values[i] = (uint64_t)(*(const int32_t *)at);
    else
        for (size_t i = 0; i < count; i++, at += row_size) values[i] = *(const uint32_t *)at;
}

void lc_field_scatter(const lc_field *field, char *rows, size_t row_size, const uint64_t *values, size_t count) {
    char *at = rows + field->offset;
    if (is_wide(field))
        for (size_t i = 0; i < count; i++, at += row_size) memcpy(at, &values[i], sizeof *values);
    else if (field->kind == LC_FIELD_BOOL)
        for (size_t i = 0; i < count; i++, at += row_size) *(bool *)at = values[i];
    else
        for (size_t i = 0; i < count; i++, at += row_size) *(uint32_t *)at = (uint32_t)values[i];
}
