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

bool lc_query_read_field(lc_query *query, const char *name, const char *value, lc_error *error) {
    for (lc_filter_kind kind = 0; kind <= LC_FILTER_THREAD; kind++)
        if (strcmp(name, lc_filter_name(kind)) == 0) LC_PUSH(query->filters, (lc_filter){kind, value});
    for (lc_grouping by = 0; by < LC_GROUPING_COUNT; by++)
        if (strcmp(name, "by") == 0 && strcmp(value, lc_grouping_name(by)) == 0) query->by = by;
    for (lc_sort_column column = 0; column < LC_SORT_COUNT; column++)
        if (strcmp(name, "sort") == 0 && strcmp(value, lc_sort_name(column)) == 0) query->order.column = column;
    if (strcmp(name, "metric") == 0) query->metric = value;
    if (strcmp(name, "all") == 0) query->all = true;
    if (strcmp(name, "reverse") == 0) query->order.reversed = true;
    if (strcmp(name, "limit") == 0) {
        double limit = strtod(value, NULL);
        query->limit = limit >= 1 && limit <= INT32_MAX ? (size_t)limit : 0;
    }
    return strcmp(name, "time") != 0 || lc_query_read_times(query, value, error);
}
