/* Who calls some frames, and what they call, as in `linecost callers`. */
#ifndef LC_WEB_CALLS_H
#define LC_WEB_CALLS_H

#include "request.h"

/* Writes the member `calls`: the cost of the frames that match, their callers by line and by file, and their callees
   by function. `matches` has an element for each of the profile's frames. */
void lc_page_calls(lc_json_writer *json, lc_labeller *labeller, const bool *matches);

/* The id of the text in a request's field, or 0 where the profile has no such text. */
lc_string lc_request_string(const lc_page_request *request, const char *name);

#endif
