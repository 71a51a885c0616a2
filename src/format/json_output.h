/* A JSON object, written to a stream through yajl. Texts must be valid UTF-8, and numbers finite. */
#ifndef LC_FORMAT_JSON_OUTPUT_H
#define LC_FORMAT_JSON_OUTPUT_H

#include <stdio.h>
#include <string.h>
#include <yajl/yajl_gen.h>

static inline void lc_json_write_bytes(void *stream, const char *bytes, size_t length) {
    (void)fwrite_unlocked(bytes, 1, length, stream);
}

static inline yajl_gen lc_json_start_document(FILE *stream) {
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_config(json, yajl_gen_print_callback, lc_json_write_bytes, stream);
    yajl_gen_map_open(json);
    return json;
}

/* Frees the generator. */
static inline void lc_json_end_document(yajl_gen json, FILE *stream) {
    yajl_gen_map_close(json);
    yajl_gen_free(json);
    (void)fputc('\n', stream);
}

/* Returns the generator, for the value. */
static inline yajl_gen lc_json_key(yajl_gen json, const char *name) {
    yajl_gen_string(json, (const unsigned char *)name, strlen(name));
    return json;
}

static inline void lc_json_put_text(yajl_gen json, const char *name, const char *text) {
    yajl_gen_string(lc_json_key(json, name), (const unsigned char *)text, strlen(text));
}

/* With no more digits than a double holds. */
static inline void lc_json_put_number(yajl_gen json, double number) {
    char digits[32];
    yajl_gen_number(json, digits, (size_t)snprintf(digits, sizeof digits, "%.16g", number));
}

#endif
