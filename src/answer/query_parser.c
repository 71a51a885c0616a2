#include "answer/query_parser.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "query/filter/pattern.h"

enum { MAX_SECONDS = 1000000000, MAX_LIMIT = 1000000000 };

const char *lc_grouping_choice(size_t index) {
    return index < LC_GROUPING_COUNT ? lc_grouping_name((lc_grouping)index) : NULL;
}

const char *lc_sort_choice(size_t index) {
    return index < LC_SORT_COUNT ? lc_sort_name((lc_sort_column)index) : NULL;
}

char *lc_list_choices(lc_choices *choices) {
    lc_buffer list = {0};
    for (size_t i = 0; choices(i); i++)
        lc_buffer_format(&list, "%s%s", i == 0 ? "" : choices(i + 1) ? ", " : " or ", choices(i));
    return lc_buffer_text(&list);
}

bool lc_read_choice(const char *name, const char *value, lc_choices *choices, size_t *index, lc_error *error) {
    for (*index = 0; choices(*index); ++*index)
        if (strcmp(choices(*index), value) == 0) return true;
    char *allowed = lc_list_choices(choices);
    lc_error_set(error, "--%s takes %s, not '%s'", name, allowed, value);
    free(allowed);
    return false;
}

bool lc_read_whole_number(const char *name, const char *value, long least, long most, long *number, lc_error *error) {
    char *end;
    *number = strtol(value, &end, 10);
    if (end != value && !*end && *number >= least && *number <= most) return true;
    return lc_fail(error, "--%s takes a whole number from %ld to %ld, not '%s'", name, least, most, value);
}

bool lc_read_seconds(const char *text, char stop, int64_t *time) {
    if (*text == stop) return true;
    char *end;
    double seconds = strtod(text, &end);
    if (*end != stop || !(seconds >= 0 && seconds <= MAX_SECONDS)) return false;
    *time = llround(seconds * 1e9);
    return true;
}

static bool read_times(lc_query *query, const char *text, lc_error *error) {
    const char *colon = strchr(text, ':');
    query->by_time = true;
    query->from = 0;
    query->to = INT64_MAX;
    if (colon && lc_read_seconds(text, ':', &query->from) && lc_read_seconds(colon + 1, '\0', &query->to) &&
        query->from < query->to)
        return true;
    return lc_fail(error, "--time takes FROM:TO in seconds, with 0 <= FROM < TO, as in 1.5:4 or 2:, not '%s'", text);
}

static bool add_filter(lc_query *query, lc_filter_kind kind, const char *value, lc_error *error) {
    bool is_pattern = kind != LC_FILTER_MINE && kind != LC_FILTER_LIBRARY && kind != LC_FILTER_THREAD;
    if (is_pattern && !lc_pattern_check(value, error)) return false;
    LC_PUSH(query->filters, (lc_filter){kind, value});
    return true;
}

bool lc_query_read_field(lc_query *query, const char *name, const char *value, lc_error *error) {
    for (lc_filter_kind kind = 0; kind <= LC_FILTER_THREAD; kind++)
        if (strcmp(name, lc_filter_name(kind)) == 0) return add_filter(query, kind, value, error);
    size_t index;
    long limit;
    if (strcmp(name, "by") == 0) {
        if (!lc_read_choice(name, value, lc_grouping_choice, &index, error)) return false;
        query->by = (lc_grouping)index;
    } else if (strcmp(name, "sort") == 0) {
        if (!lc_read_choice(name, value, lc_sort_choice, &index, error)) return false;
        query->order.column = (lc_sort_column)index;
    } else if (strcmp(name, "limit") == 0) {
        if (!lc_read_whole_number(name, value, 0, MAX_LIMIT, &limit, error)) return false;
        query->limit = (size_t)limit;
    } else if (strcmp(name, "metric") == 0) {
        query->metric = value;
    } else if (strcmp(name, "all") == 0) {
        query->all = true;
    } else if (strcmp(name, "reverse") == 0) {
        query->order.reversed = true;
    } else if (strcmp(name, "time") == 0) {
        return read_times(query, value, error);
    }
    return true;
}
