/* The documents that --json prints, each on one line. docs/reading.md describes their members. */
#ifndef LC_ANSWER_VIEWS_H
#define LC_ANSWER_VIEWS_H

#include "answer/json.h"
#include "query/activity.h"
#include "query/quality.h"
#include "view/callers.h"
#include "view/calls.h"
#include "view/diff.h"
#include "view/outline.h"
#include "view/source/assembly.h"
#include "view/source/listing.h"
#include "view/top.h"

void lc_json_top(FILE *stream, const lc_top_view *view);
void lc_json_outline(FILE *stream, const lc_outline_view *view);
void lc_json_diff(FILE *stream, const lc_diff_view *view);
void lc_json_callers(FILE *stream, const lc_callers_view *view);
void lc_json_calls(FILE *stream, const lc_profile *profile, const lc_invocations *found);
void lc_json_listing(FILE *stream, const lc_listing_view *view);
void lc_json_assembly(FILE *stream, const lc_assembly_view *view);
void lc_json_info(FILE *stream, const lc_profile *profile, const lc_quality *quality, const lc_activity *heap);

#endif
