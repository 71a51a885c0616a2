#include <string.h>

#include "chunk/chunk.h"
#include "chunk/column.h"
#include "chunk/schema.h"

/* One block is decoded and checked here, apart from the profile, and only then added to it. */
typedef struct {
    lc_profile *profile;
    size_t rows_left; /* that the chunk may still hold */

    lc_table_id table;
    size_t first, count;
    size_t revised; /* how many of the rows replace ones that the profile has */
    lc_buffer rows;
    LC_ARRAY(uint64_t) values;
    LC_ARRAY(double) weights; /* `count` for each metric of `weighed` */
    lc_metric_id weighed[LC_MAX_METRICS];
    size_t weighed_count;
} block_decoder;

static bool all_below(const uint64_t *values, size_t count, uint64_t shift, uint64_t limit) {
    bool below = true;
    for (size_t i = 0; i < count; i++) below &= values[i] + shift < limit;
    return below;
}

static bool check_values(const block_decoder *block, const lc_field *field, uint64_t *values) {
    const uint64_t range = (uint64_t)1 << 32;
    switch (field->kind) {
    case LC_FIELD_BOOL: return all_below(values, block->count, 0, 2);
    case LC_FIELD_U32: return all_below(values, block->count, 0, range);
    case LC_FIELD_I32: return all_below(values, block->count, range / 2, range);
    case LC_FIELD_TIME: return all_below(values, block->count, LC_LATEST_SPAN, 2 * LC_LATEST_SPAN);
    case LC_FIELD_ID: return all_below(values, block->count, 0, lc_table_rows(block->profile, field->bound).count);
    case LC_FIELD_PARENT:
        for (size_t i = 0; i < block->count; i++)
            if (values[i] >= block->first + i) return false;
        return true;
    case LC_FIELD_ENUM:
        for (size_t i = 0; i < block->count; i++)
            if (values[i] > field->bound) values[i] = 0;
        return true;
    default: return true;
    }
}

/* The texts stay in the chunk until the table's `add` copies them. */
static bool take_texts(block_decoder *block, const lc_field *field, lc_unread_bytes column) {
    uint64_t encoding;
    if (!lc_take_varint(&column, &encoding) || encoding != LC_ENCODING_TEXT) return false;
    for (size_t i = 0; i < block->count; i++) {
        lc_unread_bytes bytes;
        if (!lc_take_bytes(&column, &bytes) || bytes.end - bytes.at > LC_CHUNK_MAX_TEXT) return false;
        lc_text text = {(const char *)bytes.at, (size_t)(bytes.end - bytes.at)};
        memcpy(block->rows.items + i * lc_tables[block->table].row_size + field->offset, &text, sizeof text);
    }
    return column.at == column.end;
}

static bool take_field(block_decoder *block, const lc_field *field, lc_unread_bytes column) {
    if (field->kind == LC_FIELD_TEXT) return take_texts(block, field, column);
    uint64_t *values = block->values.items;
    if (field->kind == LC_FIELD_REAL) {
        LC_EXTEND(block->weights, block->count);
        if (!lc_take_reals(column, block->weights.items, block->count, values)) return false;
        memcpy(values, block->weights.items, block->count * sizeof *values);
    } else if (!lc_take_integers(column, values, block->count) || !check_values(block, field, values)) {
        return false;
    }
    lc_field_scatter(field, block->rows.items, lc_tables[block->table].row_size, values, block->count);
    return true;
}

static bool take_weights(block_decoder *block, lc_metric_id metric, lc_unread_bytes column) {
    if (metric >= block->profile->metrics.count) return false;
    size_t start = block->weighed_count * block->count;
    block->weighed[block->weighed_count++] = metric;
    LC_EXTEND(block->weights, start + block->count);
    return lc_take_reals(column, block->weights.items + start, block->count, block->values.items);
}

static bool take_columns(block_decoder *block, lc_unread_bytes body, lc_error *error) {
    const lc_table_schema *table = &lc_tables[block->table];
    block->weighed_count = 0;
    for (uint64_t tag, least = 0; body.at < body.end; least = tag + 1) {
        lc_unread_bytes column;
        if (!lc_take_varint(&body, &tag) || tag < least || tag > UINT32_MAX || !lc_take_bytes(&body, &column))
            return lc_fail(error, "bad columns in the %s", table->name);
        if (tag < table->field_count && !take_field(block, &table->fields[tag], column))
            return lc_fail(error, "a bad %s in the %s", table->fields[tag].name, table->name);
        uint64_t metric = tag - LC_FIRST_WEIGHT_TAG;
        if (block->table == LC_TABLE_SAMPLES && metric < LC_MAX_METRICS &&
            !take_weights(block, (lc_metric_id)metric, column))
            return lc_fail(error, "a bad weight in the samples");
    }
    return true;
}

/* Reads which rows the block holds, and gives them the values that a missing column leaves in place. */
static bool start_rows(block_decoder *block, lc_unread_bytes *body) {
    const lc_table_schema *table = &lc_tables[block->table];
    lc_rows known = lc_table_is_streamed(block->table) ? (lc_rows){0} : lc_table_rows(block->profile, block->table);
    uint64_t first, count;
    if (!lc_take_varint(body, &first) || !lc_take_varint(body, &count) || !count || count > block->rows_left ||
        first > known.count || first < (table->revisable ? table->first_row : known.count) ||
        first + count > (table->max_rows ? table->max_rows : UINT32_MAX))
        return false;
    block->first = (size_t)first;
    block->count = (size_t)count;
    block->revised = LC_MIN(block->count, known.count - block->first);
    block->rows_left -= block->count;
    block->rows.count = 0;
    if (block->revised)
        lc_buffer_add(&block->rows, known.items + block->first * table->row_size, block->revised * table->row_size);
    LC_EXTEND(block->rows, block->count * table->row_size);
    LC_EXTEND(block->values, block->count);
    return true;
}

static void add_samples(const block_decoder *block) {
    const lc_sample *samples = (const void *)block->rows.items;
    lc_samples_append(&block->profile->samples, samples, block->count, block->weighed, block->weighed_count,
                      block->weights.items);
}

static bool add_rows(const block_decoder *block) {
    size_t size = lc_tables[block->table].row_size, added = block->count - block->revised;
    if (block->revised) {
        char *known = lc_table_rows(block->profile, block->table).items;
        memcpy(known + block->first * size, block->rows.items, block->revised * size);
    }
    return !added || lc_table_append(block->profile, block->table, block->rows.items + block->revised * size, added);
}

static bool take_block(block_decoder *block, lc_unread_bytes *chunk, lc_error *error) {
    uint64_t table;
    lc_unread_bytes body;
    if (!lc_take_varint(chunk, &table) || !lc_take_bytes(chunk, &body)) return lc_fail(error, "a block is cut short");
    if (table >= LC_TABLE_COUNT) return true;
    if (table == LC_TABLE_SPANS && block->profile->samples.totals_only) {
        uint64_t first, count;
        if (lc_take_varint(&body, &first) && lc_take_varint(&body, &count))
            block->profile->samples.spans_left_out += count;
        return true;
    }
    if (table == LC_TABLE_COMMUNICATIONS && block->profile->samples.totals_only) return true;
    block->table = (lc_table_id)table;
    if (!start_rows(block, &body)) return lc_fail(error, "bad row numbers in the %s", lc_tables[table].name);
    if (!take_columns(block, body, error)) return false;
    if (table != LC_TABLE_SAMPLES)
        return add_rows(block) || lc_fail(error, "a repeated row in the %s", lc_tables[table].name);
    add_samples(block);
    return true;
}

bool lc_chunk_decode(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    if (!length) return true;
    block_decoder block = {.profile = profile, .rows_left = LC_CHUNK_MAX_ROWS};
    lc_unread_bytes chunk = {bytes, (const unsigned char *)bytes + length};
    bool good = true;
    while (good && chunk.at < chunk.end) good = take_block(&block, &chunk, error);
    lc_profile_index_namesakes(profile);
    LC_ARRAY_FREE(block.rows);
    LC_ARRAY_FREE(block.values);
    LC_ARRAY_FREE(block.weights);
    return good;
}
