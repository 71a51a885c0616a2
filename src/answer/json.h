/* Writes one JSON object, which is valid UTF-8 whatever bytes the texts hold. The page's engine has no JSON library,
   so this is plain C. A `name` is that of a member, and is NULL inside an array. */
#ifndef LC_ANSWER_JSON_H
#define LC_ANSWER_JSON_H

#include <stdio.h>

#include "base/buffer.h"
#include "model/profile.h"

typedef struct {
    lc_buffer text;   /* what has not gone to the stream; the page's worker reads this first member */
    FILE *stream;     /* or NULL, and all stays in `text`, which the caller then frees */
    bool for_display; /* a line break becomes a space, and any other control character but a tab U+FFFD */
    bool follows_value;
} lc_json_writer;

/* A document is one object on one line. Ending it frees the writer. */
lc_json_writer lc_json_begin(FILE *stream);
void lc_json_end(lc_json_writer *json);

/* The bracket is '{' or '[', and then '}' or ']'. */
void lc_json_open(lc_json_writer *json, const char *name, char bracket);
void lc_json_close(lc_json_writer *json, char bracket);

/* NULL, the string 0 and a number that is not finite are null. */
void lc_json_text(lc_json_writer *json, const char *name, const char *text);
void lc_json_string(lc_json_writer *json, const char *name, const lc_profile *profile, lc_string id);
void lc_json_number(lc_json_writer *json, const char *name, double number);
/* For a figure whose 0 means "not known", and is null. */
void lc_json_known(lc_json_writer *json, const char *name, double number);
void lc_json_flag(lc_json_writer *json, const char *name, bool flag);

#endif
