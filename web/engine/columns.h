/* A table's costs in the metric asked for, and in the others that get a column wherever they were recorded. */
#ifndef LC_WEB_COLUMNS_H
#define LC_WEB_COLUMNS_H

#include "request.h"
#include "view/side_metrics.h"

/* The first is the metric asked for. The caller frees them with lc_columns_free. */
typedef LC_ARRAY(lc_side_metric) lc_columns;

/* Also writes the member `columns`, which describes all but the first. */
lc_columns lc_page_columns(lc_json_writer *json, const lc_page_request *request, lc_grouping by);
/* Likewise, but the first is left empty, for a table that has those costs already. */
lc_columns lc_page_other_columns(lc_json_writer *json, const lc_page_request *request, lc_grouping by);
void lc_columns_free(lc_columns *columns);

/* Writes the members `self`, `total`, `samples`, `causes` and `beside`, of the group with that lc_group_key. */
void lc_page_costs(lc_json_writer *json, const lc_selection *selection, const lc_columns *columns,
                   const lc_group *group, uint64_t key);
/* Writes an object with a frame's label and its group's costs. */
void lc_page_frame_row(lc_json_writer *json, const char *name, const lc_columns *columns, lc_labeller *labeller,
                       lc_frame_id frame, lc_grouping by);

#endif
