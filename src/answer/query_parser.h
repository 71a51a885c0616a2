/* The one parser of queries, for the command line, the page's URL and the editor. A field is an option's name without
   its dashes, and a value. A query borrows the values. */
#ifndef LC_ANSWER_QUERY_PARSER_H
#define LC_ANSWER_QUERY_PARSER_H

#include "query/query.h"

/* Takes in one field, or fails and names what is allowed. A name that is no option of a query is passed over, because
   the page's fields also say what to draw. An option that takes no value ignores it. */
bool lc_query_read_field(lc_query *query, const char *name, const char *value, lc_error *error);

/* The values that an option allows, by index, and then NULL. */
typedef const char *lc_choices(size_t index);
lc_choices lc_grouping_choice, lc_sort_choice;

/* As "a, b or c". The caller frees the text. */
char *lc_list_choices(lc_choices *choices);

/* These also serve for options that are no part of a query. `name` is the option's, for the error. */
bool lc_read_choice(const char *name, const char *value, lc_choices *choices, size_t *index, lc_error *error);
bool lc_read_whole_number(const char *name, const char *value, long least, long most, long *number, lc_error *error);
/* Reads seconds up to `stop`, as ns, and leaves `time` as it is where there are none. */
bool lc_read_seconds(const char *text, char stop, int64_t *time);

#endif
