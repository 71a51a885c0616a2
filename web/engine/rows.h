/* What the page needs of a row beyond answer/members.h. web/src/engine/views.ts has the members' types. */
#ifndef LC_WEB_ROWS_H
#define LC_WEB_ROWS_H

#include "answer/members.h"

/* The three parts as an array, or null for a name that is not split. */
void lc_page_name_parts(lc_json_writer *json, const char *name, const char *text, lc_name_parts parts);
/* Also what links and filters need, and the findings. */
void lc_page_label(lc_json_writer *json, const lc_label *label, lc_grouping by);
/* Also `main_causes`, the names of those that are worth showing in words. */
void lc_page_causes(lc_json_writer *json, const lc_causes *causes);

#endif
