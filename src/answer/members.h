/* The members that the command line's documents and the page's replies share. Each function adds to an open object. */
#ifndef LC_ANSWER_MEMBERS_H
#define LC_ANSWER_MEMBERS_H

#include "answer/json.h"
#include "query/diff/diff.h"
#include "query/spans/invocations.h"
#include "view/labels/label.h"
#include "view/source/loop_totals.h"

/* `metric`, `unit`, `estimated` and `total`. */
void lc_json_measure(lc_json_writer *json, const lc_selection *selection);
/* `name`, `function`, `signature`, `file`, `line` and `module`. */
void lc_json_label(lc_json_writer *json, const lc_label *label);
/* `causes`, with the largest first. */
void lc_json_causes(lc_json_writer *json, const lc_causes *causes);
/* `kind`, `message`, and `stake` in ns if it has one. */
void lc_json_finding(lc_json_writer *json, const lc_finding_row *finding);
/* `findings`. */
void lc_json_findings(lc_json_writer *json, lc_line_findings findings);
/* `last_line`, `lanes` and `total`. */
void lc_json_loop(lc_json_writer *json, const lc_loop_total *loop);
/* `ranks`. */
void lc_json_rank_stats(lc_json_writer *json, uint32_t rank_count, const lc_rank_stats *rank_stats);
/* `old`, `new` and `significant`. */
void lc_json_change(lc_json_writer *json, const lc_change *change);
/* `count`, `total`, `median`, `p99`, `longest` and `growth`. */
void lc_json_call_figures(lc_json_writer *json, const lc_call_figures *figures);
/* Its name, times, size and thread. */
void lc_json_invocation(lc_json_writer *json, const lc_profile *profile, const lc_invocation *call);

#endif
