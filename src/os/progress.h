/* A line on standard error that says what is being done, once that has taken a second. It is shown only on a terminal,
   and is wiped at the end. */
#ifndef LC_OS_PROGRESS_H
#define LC_OS_PROGRESS_H

#include <stddef.h>

typedef struct lc_progress lc_progress;

/* The text is borrowed, and printed as it is. The result may be NULL, which the other two accept. */
lc_progress *lc_progress_begin(const char *doing);
void lc_progress_count(lc_progress *progress, size_t done, size_t total);
void lc_progress_end(lc_progress *progress);

#endif
