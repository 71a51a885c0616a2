#include <math.h>
#include <string.h>

#include "chunk/chunk.h"
#include "chunk/column.h"
#include "chunk/schema.h"

/* A chunk ends once it has this much, so that damage costs little and a reader needs little memory. */
enum { USUAL_CHUNK_BYTES = 1 << 20 };

struct lc_chunk_encoder {
    lc_chunk_sink *sink;
    void *context;
    size_t encoded[LC_TABLE_COUNT];   /* rows */
    lc_buffer copies[LC_TABLE_COUNT]; /* of the revisable tables, as a reader has them by now */
    lc_buffer chunk, block, column;
    size_t chunk_rows;
    LC_ARRAY(uint64_t) values, old_values;
    LC_ARRAY(double) reals;
    LC_ARRAY(lc_sample) samples;
};

/* Rows that become one block. `old` is what a reader has for them, or NULL if that is all zeros. */
typedef struct {
    lc_table_id table;
    size_t first, count;
    const char *rows, *old;
} row_run;

lc_chunk_encoder *lc_chunk_encoder_new(lc_chunk_sink *sink, void *context) {
    lc_chunk_encoder *encoder = lc_alloc(1, sizeof *encoder);
    encoder->sink = sink;
    encoder->context = context;
    for (size_t id = 0; id < LC_TABLE_COUNT; id++) encoder->encoded[id] = lc_tables[id].first_row;
    return encoder;
}

void lc_chunk_encoder_free(lc_chunk_encoder *encoder) {
    if (!encoder) return;
    for (size_t id = 0; id < LC_TABLE_COUNT; id++) LC_ARRAY_FREE(encoder->copies[id]);
    LC_ARRAY_FREE(encoder->chunk);
    LC_ARRAY_FREE(encoder->block);
    LC_ARRAY_FREE(encoder->column);
    LC_ARRAY_FREE(encoder->values);
    LC_ARRAY_FREE(encoder->old_values);
    LC_ARRAY_FREE(encoder->reals);
    LC_ARRAY_FREE(encoder->samples);
    free(encoder);
}

/* Moves `body` to the end of `out`. */
static void put_record(lc_buffer *out, size_t tag, lc_buffer *body) {
    lc_put_varint(out, tag);
    lc_put_bytes(out, body->items, body->count);
    body->count = 0;
}

static lc_text text_of(const lc_field *field, const char *row) {
    lc_text text;
    memcpy(&text, row + field->offset, sizeof text);
    return text;
}

static void put_texts(lc_buffer *column, const lc_field *field, row_run run) {
    lc_put_varint(column, LC_ENCODING_TEXT);
    for (size_t i = 0; i < run.count; i++) {
        lc_text text = text_of(field, run.rows + i * lc_tables[run.table].row_size);
        lc_put_bytes(column, text.text, text.length);
    }
}

/* Leaves the column empty if a reader already has its values. */
static void put_numbers(lc_chunk_encoder *encoder, const lc_field *field, row_run run) {
    size_t row_size = lc_tables[run.table].row_size;
    if (!run.old && lc_field_is_constant(field, run.rows, row_size, run.count)) {
        uint64_t only;
        lc_field_gather(field, run.rows, row_size, &only, 1);
        if (!only) return;
        if (field->kind != LC_FIELD_REAL) run.count = 1;
    }
    encoder->old_values.count = 0;
    LC_EXTEND(encoder->old_values, run.count);
    LC_EXTEND(encoder->values, run.count);
    uint64_t *values = encoder->values.items, *old_values = encoder->old_values.items;
    lc_field_gather(field, run.rows, row_size, values, run.count);
    if (run.old) lc_field_gather(field, run.old, row_size, old_values, run.count);
    if (memcmp(values, old_values, run.count * sizeof *values) == 0) return;
    if (field->kind == LC_FIELD_REAL) {
        LC_EXTEND(encoder->reals, run.count);
        memcpy(encoder->reals.items, values, run.count * sizeof *values);
        lc_put_reals(&encoder->column, encoder->reals.items, run.count, values);
    } else {
        lc_put_integers(&encoder->column, values, run.count);
    }
}

static void start_block(lc_chunk_encoder *encoder, row_run run) {
    const lc_table_schema *table = &lc_tables[run.table];
    lc_put_varint(&encoder->block, lc_table_is_streamed(run.table) ? 0 : run.first);
    lc_put_varint(&encoder->block, run.count);
    for (size_t tag = 0; tag < table->field_count; tag++) {
        if (table->fields[tag].kind == LC_FIELD_TEXT)
            put_texts(&encoder->column, &table->fields[tag], run);
        else
            put_numbers(encoder, &table->fields[tag], run);
        if (encoder->column.count) put_record(&encoder->block, tag, &encoder->column);
    }
}

static bool end_chunk(lc_chunk_encoder *encoder, lc_error *error) {
    size_t length = encoder->chunk.count;
    encoder->chunk.count = encoder->chunk_rows = 0;
    return !length || encoder->sink(encoder->context, encoder->chunk.items, length, error);
}

static bool end_block(lc_chunk_encoder *encoder, row_run run, lc_error *error) {
    put_record(&encoder->chunk, run.table, &encoder->block);
    encoder->chunk_rows += run.count;
    bool full = encoder->chunk_rows == LC_CHUNK_MAX_ROWS || encoder->chunk.count >= USUAL_CHUNK_BYTES;
    return !full || end_chunk(encoder, error);
}

static size_t rows_that_fit(const lc_chunk_encoder *encoder, size_t wanted) {
    return LC_MIN(wanted, LC_CHUNK_MAX_ROWS - encoder->chunk_rows);
}

/* Ends the run once its texts fill a chunk. */
static bool limit_text(row_run *run, lc_error *error) {
    const lc_table_schema *table = &lc_tables[run->table];
    for (const lc_field *field = table->fields; field < table->fields + table->field_count; field++) {
        if (field->kind != LC_FIELD_TEXT) continue;
        size_t rows = 0;
        for (size_t bytes = 0; rows < run->count && bytes < USUAL_CHUNK_BYTES; rows++) {
            size_t length = text_of(field, run->rows + rows * table->row_size).length;
            if (length > LC_CHUNK_MAX_TEXT)
                return lc_fail(error, "one of the profile's %s has %zu bytes, and the limit is %d", table->name, length,
                               LC_CHUNK_MAX_TEXT);
            bytes += length;
        }
        run->count = rows;
    }
    return true;
}

static bool put_rows(lc_chunk_encoder *encoder, row_run rest, lc_error *error) {
    size_t row_size = lc_tables[rest.table].row_size;
    while (rest.count) {
        row_run run = rest;
        run.count = rows_that_fit(encoder, rest.count);
        if (!limit_text(&run, error)) return false;
        start_block(encoder, run);
        if (!end_block(encoder, run, error)) return false;
        rest.first += run.count;
        rest.count -= run.count;
        rest.rows += run.count * row_size;
        if (rest.old) rest.old += run.count * row_size;
    }
    return true;
}

/* Puts each run of rows that are new or differ from their copies. */
static bool put_revisable(lc_chunk_encoder *encoder, lc_table_id id, lc_rows rows, lc_error *error) {
    size_t size = lc_tables[id].row_size;
    LC_EXTEND(encoder->copies[id], rows.count * size);
    char *copy = encoder->copies[id].items;
    for (size_t first = lc_tables[id].first_row, end; first < rows.count; first = end + 1) {
        for (end = first; end < rows.count; end++)
            if (end < encoder->encoded[id] && memcmp(rows.items + end * size, copy + end * size, size) == 0) break;
        row_run run = {id, first, end - first, rows.items + first * size, copy + first * size};
        if (!put_rows(encoder, run, error)) return false;
        memcpy(copy + first * size, run.rows, run.count * size);
    }
    return true;
}

static bool put_table(lc_chunk_encoder *encoder, const lc_profile *profile, lc_table_id id, lc_error *error) {
    lc_rows rows = lc_table_rows(profile, id);
    size_t first = encoder->encoded[id];
    bool done = true;
    if (lc_tables[id].revisable) {
        done = put_revisable(encoder, id, rows, error);
    } else if (first < rows.count) {
        row_run run = {id, first, rows.count - first, rows.items + first * lc_tables[id].row_size, NULL};
        done = put_rows(encoder, run, error);
    }
    encoder->encoded[id] = rows.count;
    return done;
}

static bool put_weights(lc_chunk_encoder *encoder, lc_metric_id metric, const double *weights, size_t count,
                        lc_error *error) {
    bool weighed = false;
    for (size_t i = 0; i < count; i++) {
        if (!isfinite(weights[i])) return lc_fail(error, "a sample's weight is not a finite number");
        weighed |= weights[i] != 0;
    }
    if (!weighed) return true;
    LC_EXTEND(encoder->values, count);
    lc_put_reals(&encoder->column, weights, count, encoder->values.items);
    put_record(&encoder->block, LC_FIRST_WEIGHT_TAG + metric, &encoder->column);
    return true;
}

static bool put_samples(lc_chunk_encoder *encoder, const lc_samples *batch, lc_error *error) {
    for (size_t done = 0; done < batch->count;) {
        size_t count = rows_that_fit(encoder, batch->count - done);
        LC_EXTEND(encoder->samples, count);
        for (size_t i = 0; i < count; i++) encoder->samples.items[i] = lc_samples_get(batch, done + i);
        row_run run = {.table = LC_TABLE_SAMPLES, .count = count, .rows = (const char *)encoder->samples.items};
        start_block(encoder, run);
        for (lc_metric_id metric = 0; metric < batch->metric_limit; metric++)
            if (batch->weights[metric] && !put_weights(encoder, metric, batch->weights[metric] + done, count, error))
                return false;
        if (!end_block(encoder, run, error)) return false;
        done += count;
    }
    return true;
}

static bool put_streamed(lc_chunk_encoder *encoder, lc_table_id id, const lc_samples *batch, lc_error *error) {
    if (!batch) return true;
    if (id == LC_TABLE_SAMPLES) return put_samples(encoder, batch, error);
    row_run spans = {id, 0, batch->spans.count, (const char *)batch->spans.items, NULL};
    row_run calls = {id, 0, batch->communications.count, (const char *)batch->communications.items, NULL};
    return put_rows(encoder, id == LC_TABLE_SPANS ? spans : calls, error);
}

bool lc_chunk_encode(lc_chunk_encoder *encoder, const lc_profile *profile, const lc_samples *batch, lc_error *error) {
    for (size_t i = 0; i < LC_TABLE_COUNT; i++) {
        lc_table_id id = lc_table_order[i];
        bool done =
            lc_table_is_streamed(id) ? put_streamed(encoder, id, batch, error) : put_table(encoder, profile, id, error);
        if (!done) return false;
    }
    return end_chunk(encoder, error);
}
