/* Streaming JSON, for the formats that are written in it. A reader lists the places in the document that it cares
   about, and is told of each value there. Everything else is skipped, and no tree is built. */
#ifndef LC_FORMAT_COMMON_JSON_H
#define LC_FORMAT_COMMON_JSON_H

#include "format/common/importer.h"

enum {
    LC_JSON_ROOT = 0, /* the place that holds the document; a reader numbers its own from 1 */
    LC_JSON_DEEPEST = 20000,
};

/* A TEXT also takes a number, as it is spelled, and a NUMBER also takes a text that spells one. A SCALAR is
   for the cells of a table: it takes any value, as a text if it is one or a number, and as a number or else NAN. */
typedef enum { LC_JSON_NUMBER, LC_JSON_TEXT, LC_JSON_OBJECT, LC_JSON_ARRAY, LC_JSON_SCALAR } lc_json_shape;

/* The value of `key` in the place `within`, or with no key each of its items, is at `place`. A wrong item, or a wrong
   NUMBER, ends the reading; any other member of the wrong shape, or null, counts as absent. The key "*" stands for
   any, and the object that it leads to is told with its key as the text. */
typedef struct {
    int within;
    const char *key;
    lc_json_shape shape;
    int place;
} lc_json_rule;

/* An object or an array is told twice, the second time with its place negated. The text holds during the call. */
typedef struct {
    int place;
    long double number; /* a double would round microseconds since 1970 to quarters */
    lc_text text;
    lc_text key; /* of a member; but for an object or an array, never what a "*" stood for */
} lc_json_value;

typedef struct {
    const lc_json_rule *rules;
    size_t rule_count;
    void (*take)(void *reader, const lc_json_value *value);
    int open_ended; /* the place of an array in which the file may end, if there is one */
} lc_json_format;

/* Tells the reader of all that comes before the first fault. False past LC_JSON_DEEPEST. Otherwise `fault` says what
   is wrong and where, or is empty. */
bool lc_json_read(const lc_json_format *format, void *reader, lc_text document, lc_error *fault);

/* Ends a reading: with samples, a fault is a note. Without any it is the error, or else `if_empty` is. */
bool lc_json_conclude(lc_profile *profile, const char *format_name, const lc_error *fault, const char *if_empty,
                      lc_error *error);

typedef enum {
    LC_JSON_UNKNOWN,
    LC_JSON_SPEEDSCOPE,
    LC_JSON_CPUPROFILE,
    LC_JSON_HEAPPROFILE,
    LC_JSON_FIREFOX,
    LC_JSON_TRACE
} lc_json_kind;

/* Reads up to the first key that only one of the formats has. */
lc_json_kind lc_json_kind_of(const void *bytes, size_t length);

static inline lc_string lc_json_intern(lc_strings *strings, const lc_json_value *value) {
    return lc_intern_bytes(strings, value->text.text, value->text.length);
}

/* The number if it is a whole one from 0 to UINT32_MAX, or else `otherwise`. */
uint32_t lc_json_whole(long double number, uint32_t otherwise);
/* Rounded, and held within a range in which two may be added or subtracted. */
int64_t lc_json_nanoseconds(long double nanoseconds);

#endif
