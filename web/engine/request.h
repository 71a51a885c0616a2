/* A request from the page, and the table of those that the engine answers. Each answer is a file of its own. */
#ifndef LC_WEB_REQUEST_H
#define LC_WEB_REQUEST_H

#include "query/diff/diff.h"
#include "rows.h"
#include "view/timeline/timeline.h"
#include "view/wording/hints.h"

/* Where compilation is set apart, the field `part` chooses what a screen shows. The first is the default. */
typedef enum { LC_PART_RUNNING, LC_PART_COMPILING, LC_PART_BOTH, LC_PART_COUNT } lc_part;

const char *lc_part_name(lc_part part);

typedef struct {
    const char *fields, *end; /* names and values in turn, each terminated */
    lc_query query;           /* from the fields that are named as the command line's options */
    /* The query's, which the engine owns and keeps until a request has another query. */
    const lc_selection *selection;
    /* If compilation is set apart: the selection of both parts, and otherwise NULL. `query` and `selection` are then
       narrowed to `part`. */
    const lc_selection *both;
    lc_part part;
    const lc_diff *diff; /* the same against an older profile, or NULL if there is none */
    uint32_t generation; /* changes whenever the selections do, so that an answer may keep what it made of them */
    lc_hint_style hints;
    lc_buffer *bytes; /* of the reply, for what is too large to parse as JSON */
    struct lc_engine *engine;
} lc_page_request;

/* Sets the query, whose array of filters the caller frees. */
bool lc_request_parse(lc_page_request *request, lc_error *error);
/* A field's value, or else NULL. */
const char *lc_request_text(const lc_page_request *request, const char *name);
double lc_request_number(const lc_page_request *request, const char *name, double usual);
/* The query's selection in another metric, which the engine keeps likewise. NULL if there is no such metric. */
const lc_selection *lc_request_selection(const lc_page_request *request, const char *metric);
/* Likewise its timeline. */
const lc_timeline *lc_request_timeline(const lc_page_request *request);

/* Writes a sentence of ours, with its hints reworded for the page. */
void lc_page_sentence(lc_json_writer *json, const char *name, const char *text, lc_hint_style hints);

/* Writes the members of the reply's object. */
typedef bool lc_answer(const lc_page_request *request, lc_json_writer *json, lc_error *error);

lc_answer lc_answer_summary;
lc_answer lc_answer_advice;
lc_answer lc_answer_findings;
lc_answer lc_answer_activity;
lc_answer lc_answer_threads;
lc_answer lc_answer_top;
lc_answer lc_answer_flame;
lc_answer lc_answer_flame_box;
lc_answer lc_answer_function;
lc_answer lc_answer_file;
lc_answer lc_answer_text;
lc_answer lc_answer_line;
lc_answer lc_answer_assembly;
lc_answer lc_answer_diff;
lc_answer lc_answer_timeline;
lc_answer lc_answer_timeline_piece;
lc_answer lc_answer_invocations;

#endif
