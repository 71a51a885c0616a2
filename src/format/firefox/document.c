#include "format/firefox/document.h"

#include "format/common/json.h"
#include "format/common/text.h"

// clang-format off
enum {
    PROCESS = 1, PROCESSES, META, START_TIME, VERSION, PRODUCT, UNITS, TIME_UNIT, CPU_UNIT, CATEGORIES, CATEGORY,
    CATEGORY_NAME, OURS, METRIC, UNIT,
    LIBRARIES, LIBRARY, LIBRARY_NAME, PATH, CODE_ID, BREAKPAD_ID, START, END, OFFSET,
    THREADS, THREAD, NAME, TID, PID, PROCESS_NAME, SHARED, STRINGS, STRING,
    TABLE, WEIGHT_TYPE, SCHEMA, POSITION, ROWS, ROW, ROW_CELL, COLUMN, CELL,
};

#define TABLE_RULES(name, key) {THREAD, key, LC_JSON_OBJECT, TABLE}, {SHARED, key, LC_JSON_OBJECT, TABLE},
#define COLUMN_RULES(name, key) {TABLE, key, LC_JSON_ARRAY, COLUMN}, {SCHEMA, key, LC_JSON_NUMBER, POSITION},

/* They are searched in order, so those for each row come first. */
static const lc_json_rule rules[] = {
    {ROW, NULL, LC_JSON_SCALAR, ROW_CELL},
    {ROWS, NULL, LC_JSON_ARRAY, ROW},
    {COLUMN, NULL, LC_JSON_SCALAR, CELL},
    {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, PROCESS},
    {PROCESS, "processes", LC_JSON_ARRAY, PROCESSES},
    {PROCESSES, NULL, LC_JSON_OBJECT, PROCESS},
    {PROCESS, "meta", LC_JSON_OBJECT, META},
    {META, "startTime", LC_JSON_NUMBER, START_TIME},
    {META, "preprocessedProfileVersion", LC_JSON_NUMBER, VERSION},
    {META, "product", LC_JSON_TEXT, PRODUCT},
    {META, "sampleUnits", LC_JSON_OBJECT, UNITS},
    {UNITS, "time", LC_JSON_TEXT, TIME_UNIT},
    {UNITS, "threadCPUDelta", LC_JSON_TEXT, CPU_UNIT},
    {META, "categories", LC_JSON_ARRAY, CATEGORIES},
    {CATEGORIES, NULL, LC_JSON_OBJECT, CATEGORY},
    {CATEGORY, "name", LC_JSON_TEXT, CATEGORY_NAME},
    {META, "linecost", LC_JSON_OBJECT, OURS},
    {OURS, "metric", LC_JSON_TEXT, METRIC},
    {OURS, "unit", LC_JSON_TEXT, UNIT},
    {PROCESS, "libs", LC_JSON_ARRAY, LIBRARIES},
    {THREAD, "libs", LC_JSON_ARRAY, LIBRARIES},
    {LIBRARIES, NULL, LC_JSON_OBJECT, LIBRARY},
    {LIBRARY, "name", LC_JSON_TEXT, LIBRARY_NAME},
    {LIBRARY, "path", LC_JSON_TEXT, PATH},
    {LIBRARY, "codeId", LC_JSON_TEXT, CODE_ID},
    {LIBRARY, "breakpadId", LC_JSON_TEXT, BREAKPAD_ID},
    {LIBRARY, "start", LC_JSON_NUMBER, START},
    {LIBRARY, "end", LC_JSON_NUMBER, END},
    {LIBRARY, "offset", LC_JSON_NUMBER, OFFSET},
    {PROCESS, "threads", LC_JSON_ARRAY, THREADS},
    {THREADS, NULL, LC_JSON_OBJECT, THREAD},
    {THREAD, "name", LC_JSON_TEXT, NAME},
    {THREAD, "tid", LC_JSON_TEXT, TID},
    {THREAD, "pid", LC_JSON_TEXT, PID},
    {THREAD, "processName", LC_JSON_TEXT, PROCESS_NAME},
    {PROCESS, "shared", LC_JSON_OBJECT, SHARED},
    {SHARED, "stringArray", LC_JSON_ARRAY, STRINGS},
    {THREAD, "stringArray", LC_JSON_ARRAY, STRINGS},
    {THREAD, "stringTable", LC_JSON_ARRAY, STRINGS},
    {STRINGS, NULL, LC_JSON_SCALAR, STRING},
    {TABLE, "weightType", LC_JSON_TEXT, WEIGHT_TYPE},
    {TABLE, "schema", LC_JSON_OBJECT, SCHEMA},
    {TABLE, "data", LC_JSON_ARRAY, ROWS},
    LC_FIREFOX_TABLES(TABLE_RULES)
    LC_FIREFOX_COLUMNS(COLUMN_RULES)
};
// clang-format on

#define KEY(name, key) key,
static const char *const table_keys[] = {LC_FIREFOX_TABLES(KEY)};
static const char *const column_keys[] = {LC_FIREFOX_COLUMNS(KEY)};

typedef struct {
    lc_firefox_document *document;
    size_t process;
    bool in_thread; /* which is the document's last */
    lc_firefox_table *table;
    lc_firefox_column *column;
    /* A Gecko table, until it ends. A row may leave out its last cells. */
    uint32_t positions[LC_FF_COLUMN_COUNT];
    lc_firefox_column cells;
    LC_ARRAY(size_t) row_ends;
} parser;

/* The rules let no other key through. */
static size_t number_of_key(const char *const *keys, lc_text key) {
    size_t number = 0;
    while (!lc_text_is(key, keys[number])) number++;
    return number;
}

static lc_firefox_tables *open_tables(const parser *in) {
    return in->in_thread ? &LC_LAST(in->document->threads).own : &in->document->shared;
}

static lc_firefox_libraries *open_libraries(const parser *in) {
    return in->in_thread ? &open_tables(in)->libraries : &in->document->processes.items[in->process].libraries;
}

static void begin_table(parser *in, lc_text key) {
    in->table = &open_tables(in)->tables[number_of_key(table_keys, key)];
    in->cells.count = in->row_ends.count = 0;
    for (size_t i = 0; i < LC_FF_COLUMN_COUNT; i++) in->positions[i] = LC_FF_NONE;
}

static void end_table(parser *in) {
    for (size_t i = 0; i < LC_FF_COLUMN_COUNT; i++) {
        if (in->positions[i] == LC_FF_NONE) continue;
        for (size_t row = 0, start = 0; row < in->row_ends.count; start = in->row_ends.items[row++]) {
            size_t at = start + in->positions[i];
            LC_PUSH(in->table->columns[i], at < in->row_ends.items[row] ? in->cells.items[at] : NAN);
        }
    }
    in->table = NULL;
}

static void free_tables(lc_firefox_tables *tables) {
    for (size_t table = 0; table < LC_FF_TABLE_COUNT; table++)
        for (size_t column = 0; column < LC_FF_COLUMN_COUNT; column++)
            LC_ARRAY_FREE(tables->tables[table].columns[column]);
    LC_ARRAY_FREE(tables->strings);
    LC_ARRAY_FREE(tables->libraries);
}

static void end_thread(parser *in) {
    lc_firefox_tables *own = open_tables(in);
    in->in_thread = false;
    for (size_t table = LC_FF_SAMPLES; table <= LC_FF_NATIVE_ALLOCATIONS; table++)
        if (own->tables[table].columns[LC_FF_STACK].count) return;
    free_tables(own);
    in->document->threads.count--;
}

static uint64_t address_in(const lc_json_value *value) {
    return value->number >= 0 && value->number <= (long double)UINT64_MAX ? (uint64_t)value->number : 0;
}

static void take_library_field(parser *in, const lc_json_value *value) {
    lc_firefox_library *library = &LC_LAST(*open_libraries(in));
    lc_strings *words = &in->document->words;
    switch (value->place) {
    case LIBRARY_NAME: library->name = lc_json_intern(words, value); break;
    case PATH: library->path = lc_json_intern(words, value); break;
    case CODE_ID: library->code_id = lc_json_intern(words, value); break;
    case BREAKPAD_ID: library->breakpad_id = lc_json_intern(words, value); break;
    case START: library->start = address_in(value); break;
    case END: library->end = address_in(value); break;
    default: library->offset = address_in(value); break;
    }
}

static void take_meta(lc_firefox_document *document, const lc_json_value *value) {
    lc_string word = lc_json_intern(&document->words, value);
    switch (value->place) {
    case VERSION: document->version = (double)value->number; break;
    case PRODUCT: document->product = word; break;
    case TIME_UNIT: document->time_unit = word; break;
    case CPU_UNIT: document->cpu_unit = word; break;
    case CATEGORY: LC_PUSH(document->categories, 0); break;
    case CATEGORY_NAME: LC_LAST(document->categories) = word; break;
    case METRIC: document->metric = word; break;
    case UNIT: document->unit = word; break;
    default: break;
    }
}

static void take(void *context, const lc_json_value *value) {
    parser *in = context;
    lc_firefox_document *document = in->document;
    lc_strings *words = &document->words;
    if (value->place >= LIBRARY_NAME && value->place <= OFFSET) take_library_field(in, value);
    if (value->place >= VERSION && value->place <= UNIT && !in->process) take_meta(document, value);
    switch (value->place) {
    case CELL: LC_PUSH(*in->column, (double)value->number); break;
    case ROW_CELL: LC_PUSH(in->cells, (double)value->number); break;
    case -ROW: LC_PUSH(in->row_ends, in->cells.count); break;
    case STRING: LC_PUSH(open_tables(in)->strings, lc_json_intern(words, value)); break;
    case PROCESS:
        LC_PUSH(document->processes, (lc_firefox_process){.parent = in->process});
        in->process = document->processes.count - 1;
        break;
    case -PROCESS: in->process = document->processes.items[in->process].parent; break;
    case START_TIME: document->processes.items[in->process].started_at = (double)value->number; break;
    case LIBRARY: LC_PUSH(*open_libraries(in), (lc_firefox_library){0}); break;
    case THREAD:
        LC_PUSH(document->threads, (lc_firefox_thread){.process = in->process});
        in->in_thread = true;
        break;
    case -THREAD: end_thread(in); break;
    case NAME: LC_LAST(document->threads).name = lc_json_intern(words, value); break;
    case TID: LC_LAST(document->threads).tid = lc_json_intern(words, value); break;
    case PID: LC_LAST(document->threads).pid = lc_json_intern(words, value); break;
    case PROCESS_NAME: LC_LAST(document->threads).process_name = lc_json_intern(words, value); break;
    case TABLE: begin_table(in, value->key); break;
    case -TABLE: end_table(in); break;
    case WEIGHT_TYPE: in->table->weight_type = lc_json_intern(words, value); break;
    case COLUMN: in->column = &in->table->columns[number_of_key(column_keys, value->key)]; break;
    case POSITION:
        in->positions[number_of_key(column_keys, value->key)] = lc_json_whole(value->number, LC_FF_NONE);
        break;
    default: break;
    }
}

static int by_address(const void *left, const void *right) {
    const lc_firefox_library *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

bool lc_parse_firefox(lc_firefox_document *document, lc_text text, lc_error *fault) {
    static const lc_json_format format = {rules, LC_COUNT_OF(rules), take, 0};
    *document = (lc_firefox_document){0};
    parser in = {.document = document};
    bool read = lc_json_read(&format, &in, text, fault);
    if (in.table) end_table(&in);
    LC_EXTEND(document->processes, 1);
    /* A processed profile refers to its libraries by their order. */
    for (size_t i = 0; !document->version && i < document->processes.count; i++) {
        lc_firefox_libraries *mapped = &document->processes.items[i].libraries;
        if (mapped->count) qsort(mapped->items, mapped->count, sizeof *mapped->items, by_address);
    }
    LC_ARRAY_FREE(in.cells);
    LC_ARRAY_FREE(in.row_ends);
    return read;
}

void lc_firefox_document_free(lc_firefox_document *document) {
    for (size_t i = 0; i < document->threads.count; i++) free_tables(&document->threads.items[i].own);
    for (size_t i = 0; i < document->processes.count; i++) LC_ARRAY_FREE(document->processes.items[i].libraries);
    free_tables(&document->shared);
    LC_ARRAY_FREE(document->categories);
    LC_ARRAY_FREE(document->threads);
    LC_ARRAY_FREE(document->processes);
    lc_strings_free(&document->words);
}
