#include "query/query.h"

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
        [LC_BY_COMPILED] = "compiled", [LC_BY_KERNEL] = "kernel",     [LC_BY_LOOP] = "loop",
    };
    return names[by];
}

const char *lc_sort_name(lc_sort_column column) {
    static const char *const names[LC_SORT_COUNT] = {"cost", "self", "total", "name", "why"};
    return names[column];
}
