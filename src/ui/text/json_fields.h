/* Any text and any number as JSON that is valid, on top of format/json_output.h. What is missing becomes null. */
#ifndef LC_UI_TEXT_JSON_FIELDS_H
#define LC_UI_TEXT_JSON_FIELDS_H

#include "format/json_output.h"
#include "model/profile.h"

/* Writes any bytes as a string that is valid UTF-8. */
void lc_json_valid_text(yajl_gen json, const char *text);
/* A whole number has no point, and one that is not finite is null. */
void lc_json_figure(yajl_gen json, double number);

void lc_json_text_field(yajl_gen json, const char *name, const char *text);
void lc_json_string_field(yajl_gen json, const char *name, const lc_profile *profile, lc_string id);
void lc_json_number_field(yajl_gen json, const char *name, double number);
/* For figures whose 0 means "not known". */
void lc_json_known_field(yajl_gen json, const char *name, double number);

/* Ends a document whose last member is an array that is still open, and frees the generator. */
void lc_json_end_view(yajl_gen json, FILE *stream);

#endif
