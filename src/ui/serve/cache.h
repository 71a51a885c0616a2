/* Where reports are kept: a private folder in the user's cache, with a folder for each report. */
#ifndef LC_UI_SERVE_CACHE_H
#define LC_UI_SERVE_CACHE_H

#include "base/error.h"
#include "runtimes/rules.h"

/* All that a report's folder may hold of ours, apart from the box's code. Nothing of another name is ever removed. */
typedef enum { LC_CACHE_REPORT, LC_CACHE_PROFILE, LC_CACHE_LINK, LC_CACHE_FILE_COUNT } lc_cache_file;

/* Makes a new folder, and returns the path that such a file has in it, which the caller frees. */
char *lc_cache_new(lc_cache_file file, lc_error *error);
/* The path of another file in the same folder, which the caller frees. */
char *lc_cache_sibling_path(const char *path, lc_cache_file file);
/* The same for code that was typed in the box. */
char *lc_cache_code_path(const char *path, const lc_runtime_rules *language);
bool lc_cache_write_file(const char *path, const void *bytes, size_t length, lc_error *error);
/* Removes a file, and its folder if nothing else is in it. */
void lc_cache_discard(const char *path);

/* Removes our files that are older than 24 hours, apart from those beside `in_use`, whose items may be NULL. */
void lc_cache_expire(const char *const *in_use, size_t count);

#endif
