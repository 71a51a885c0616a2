#include "query/query.h"

#include <math.h>
#include <string.h>

enum { MAX_SECONDS = 1000000000 };

const char *lc_filter_name(lc_filter_kind kind) {
    static const char *const names[] = {
        [LC_FILTER_MINE] = "mine",           [LC_FILTER_LIBRARY] = "library", [LC_FILTER_UNDER] = "under",
        [LC_FILTER_NOT_UNDER] = "not-under", [LC_FILTER_ONLY] = "only",       [LC_FILTER_HIDE] = "hide",
        [LC_FILTER_THREAD] = "thread",
    };
    return names[kind];
}

const char *lc_grouping_name(lc_grouping by) {
    static const char *const names[LC_GROUPING_COUNT] = {
        [LC_BY_LINE] = "line",         [LC_BY_FUNCTION] = "function", [LC_BY_FILE] = "file", [LC_BY_MODULE] = "module",
        [LC_BY_THREAD] = "thread",     [LC_BY_PROCESS] = "process",   [LC_BY_TYPE] = "type", [LC_BY_ZONE] = "zone",
        [LC_BY_COMPILED] = "compiled", [LC_BY_KERNEL] = "kernel",
    };
    return names[by];
}

const char *lc_sort_name(lc_sort_column column) {
    static const char *const names[LC_SORT_COUNT] = {"cost", "self", "total", "name", "why"};
    return names[column];
}

bool lc_read_seconds(const char *text, char stop, int64_t *time) {
    if (*text == stop) return true;
    char *end;
    double seconds = strtod(text, &end);
    if (*end != stop || !(seconds >= 0 && seconds <= MAX_SECONDS)) return false;
    *time = llround(seconds * 1e9);
    return true;
}

bool lc_query_read_times(lc_query *query, const char *text, lc_error *error) {
    const char *colon = strchr(text, ':');
    query->by_time = true;
    query->from = 0;
    query->to = INT64_MAX;
    if (colon && lc_read_seconds(text, ':', &query->from) && lc_read_seconds(colon + 1, '\0', &query->to) &&
        query->from < query->to)
        return true;
    return lc_fail(error, "--time takes FROM:TO in seconds, with 0 <= FROM < TO, as in 1.5:4 or 2:, not '%s'", text);
}
