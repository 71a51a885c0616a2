/* The model's tables and their fields, as data that drives both the encoder and the decoder.

   To store a new field, add it to the end of its table's list in schema.c. To store a new table, add it to the end
   of lc_table_id and to lc_tables, and give it a place in lc_table_order. Then describe it in docs/internals/format.md.
 */
#ifndef LC_CHUNK_SCHEMA_H
#define LC_CHUNK_SCHEMA_H

#include "model/profile.h"

/* These numbers are stored. Add to them, and never renumber. */
typedef enum {
    LC_TABLE_STRINGS,
    LC_TABLE_FUNCTIONS,
    LC_TABLE_FRAMES,
    LC_TABLE_STACKS,
    LC_TABLE_PROCESSES,
    LC_TABLE_THREADS,
    LC_TABLE_CONTEXTS,
    LC_TABLE_METRICS,
    LC_TABLE_SOURCES,
    LC_TABLE_NOTES,
    LC_TABLE_LIBRARY_ROOTS,
    LC_TABLE_SAMPLES,
    LC_TABLE_INFO,
    LC_TABLE_FINDINGS,
    LC_TABLE_EDGES,
    LC_TABLE_SPANS,
    LC_TABLE_BINARIES,
    LC_TABLE_LOCATIONS,
    LC_TABLE_PATH_RULES,
    LC_TABLE_INSTRUCTIONS,
    LC_TABLE_LOOPS,
    LC_TABLE_COMMUNICATIONS,
    LC_TABLE_COUNT,
} lc_table_id;

/* A field's column is tagged with its place in the table's list; the weights of a metric, with this plus its id. */
enum { LC_FIRST_WEIGHT_TAG = 64 };

typedef enum {
    LC_FIELD_BOOL,
    LC_FIELD_U32,
    LC_FIELD_I32,
    LC_FIELD_64,
    LC_FIELD_TIME,   /* 64 bits, within LC_LATEST_SPAN of 0 */
    LC_FIELD_REAL,   /* a finite double */
    LC_FIELD_ENUM,   /* 32 bits. A value above `bound` comes from a later release, and reads as 0. */
    LC_FIELD_ID,     /* a row of the table `bound` */
    LC_FIELD_PARENT, /* an earlier row of its own table */
    LC_FIELD_TEXT,   /* a pointer and a length, laid out as an lc_text */
} lc_field_kind;

typedef struct {
    const char *name;
    size_t offset;
    lc_field_kind kind;
    uint32_t bound;
} lc_field;

typedef struct {
    const char *name;
    size_t offset; /* in the profile, of the table's LC_ARRAY; for the info, of its one row */
    size_t row_size;
    const lc_field *fields;
    size_t field_count;
    size_t first_row; /* 1 where row 0 is blank, and so never stored */
    size_t max_rows;  /* if lower than what an id can hold */
    bool revisable;   /* a row may change after it was stored */
    /* Set if a row's text needs copying. False if the row cannot be added. */
    bool (*add)(lc_profile *profile, const void *row);
} lc_table_schema;

extern const lc_table_schema lc_tables[LC_TABLE_COUNT];
/* Each table comes after those that it refers to, and the info is last, since it tells that the file is complete. */
extern const lc_table_id lc_table_order[LC_TABLE_COUNT];

/* Whether a writer forgets the table's rows once it has stored them, so that its blocks have no row numbers. */
static inline bool lc_table_is_streamed(lc_table_id id) {
    return id == LC_TABLE_SAMPLES || id == LC_TABLE_SPANS || id == LC_TABLE_COMMUNICATIONS;
}

/* Any LC_ARRAY. */
typedef LC_ARRAY(char) lc_rows;

/* A view of a table other than the samples. `count` is in rows. */
lc_rows lc_table_rows(const lc_profile *profile, lc_table_id id);
/* Copies rows to the end of a table. False if one of them is refused. */
bool lc_table_append(lc_profile *profile, lc_table_id id, const char *rows, size_t count);

bool lc_field_is_constant(const lc_field *field, const char *rows, size_t row_size, size_t count);
/* Move a numeric field between `count` rows and a column. Signed values are in two's complement. */
void lc_field_gather(const lc_field *field, const char *rows, size_t row_size, uint64_t *values, size_t count);
void lc_field_scatter(const lc_field *field, char *rows, size_t row_size, const uint64_t *values, size_t count);

#endif
