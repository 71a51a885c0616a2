/* The tables of a Firefox Profiler file, with their indexes not yet followed, since its keys may come in any order.
   A processed profile stores a table as columns, and a Gecko profile as rows under a schema. Both become columns. */
#ifndef LC_FORMAT_FIREFOX_DOCUMENT_H
#define LC_FORMAT_FIREFOX_DOCUMENT_H

#include <math.h>

#include "format/common/importer.h"

/* Each with its key in the file. */
/* clang-format off */
#define LC_FIREFOX_TABLES(X)                                                                                           \
    X(SAMPLES, "samples") X(JS_ALLOCATIONS, "jsAllocations") X(NATIVE_ALLOCATIONS, "nativeAllocations")                \
    X(STACKS, "stackTable") X(FRAMES, "frameTable") X(FUNCTIONS, "funcTable") X(RESOURCES, "resourceTable")            \
    X(SOURCES, "sources") X(ORIGINALS, "sourceLocationTable")
#define LC_FIREFOX_COLUMNS(X)                                                                                          \
    X(STACK, "stack") X(TIME, "time") X(TIME_DELTA, "timeDeltas") X(WEIGHT, "weight") X(DURATION, "duration")          \
    X(CPU_DELTA, "threadCPUDelta") X(FRAME, "frame") X(PREFIX, "prefix") X(PREFIX_OFFSET, "prefixOffset")              \
    X(FUNCTION, "func") X(LOCATION, "location") X(ADDRESS, "address") X(INLINE_DEPTH, "inlineDepth") X(LINE, "line")   \
    X(LIBRARY, "lib") X(NAME, "name") X(RESOURCE, "resource") X(TYPE, "type") X(FILE_NAME, "fileName")                 \
    X(SOURCE, "source") X(SOURCE_NAME, "filename") X(FIRST_LINE, "lineNumber") X(ORIGINAL, "originalLocation")         \
    X(CATEGORY, "category") X(FLAGS, "flags")
/* clang-format on */

#define LC_FIREFOX_CONSTANT(name, key) LC_FF_##name,
typedef enum { LC_FIREFOX_TABLES(LC_FIREFOX_CONSTANT) LC_FF_TABLE_COUNT } lc_firefox_table_name;
typedef enum { LC_FIREFOX_COLUMNS(LC_FIREFOX_CONSTANT) LC_FF_COLUMN_COUNT } lc_firefox_column_name;

/* A cell that holds no number is NAN. */
typedef LC_ARRAY(double) lc_firefox_column;

typedef struct {
    lc_firefox_column columns[LC_FF_COLUMN_COUNT];
    lc_string weight_type;
} lc_firefox_table;

typedef struct {
    lc_string name, path, code_id, breakpad_id;
    uint64_t start, end, offset; /* of its mapping, in a Gecko profile */
} lc_firefox_library;

typedef LC_ARRAY(lc_firefox_library) lc_firefox_libraries;

/* What a thread holds, or what all threads share. Later versions have moved more and more from the first to the
   second: libraries in 41, strings in 56, and stacks, frames and functions in 60. */
typedef struct {
    lc_firefox_table tables[LC_FF_TABLE_COUNT];
    LC_ARRAY(lc_string) strings;
    lc_firefox_libraries libraries;
} lc_firefox_tables;

typedef struct {
    lc_firefox_tables own;
    lc_string name, tid, pid, process_name;
    size_t process;
} lc_firefox_thread;

/* The whole file, or one of the profiles that a Gecko profile holds for its child processes. */
typedef struct {
    lc_firefox_libraries libraries; /* by address, if they have one */
    double started_at;              /* ms since 1970; its threads' times count from here */
    size_t parent;
} lc_firefox_process;

/* Every lc_string in it is one of its `words`. */
typedef struct {
    lc_strings words;
    LC_ARRAY(lc_firefox_process) processes; /* the first is the whole file */
    LC_ARRAY(lc_firefox_thread) threads;    /* those that have samples or allocations */
    lc_firefox_tables shared;
    double version;                 /* of a processed profile, or else 0 */
    LC_ARRAY(lc_string) categories; /* their names */
    lc_string product, time_unit, cpu_unit;
    lc_string metric, unit; /* what our own export says that its weights are */
} lc_firefox_document;

/* The result and `fault` are those of lc_json_read. The caller frees the document in either case. */
bool lc_parse_firefox(lc_firefox_document *document, lc_text text, lc_error *fault);
void lc_firefox_document_free(lc_firefox_document *document);

static inline lc_text lc_firefox_word(const lc_firefox_document *document, lc_string id) {
    return lc_strings_get(&document->words, id);
}

#define LC_FF_NONE UINT32_MAX

/* NAN past the column's end. */
static inline double lc_firefox_cell(const lc_firefox_table *table, lc_firefox_column_name column, size_t row) {
    return row < table->columns[column].count ? table->columns[column].items[row] : NAN;
}

/* A cell as an index, or LC_FF_NONE for null, -1 and whatever else is none. */
static inline uint32_t lc_firefox_index(const lc_firefox_table *table, lc_firefox_column_name column, size_t row) {
    double cell = lc_firefox_cell(table, column, row);
    return cell >= 0 && cell < LC_FF_NONE ? (uint32_t)cell : LC_FF_NONE;
}

#endif
