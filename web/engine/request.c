#include "request.h"

#include <string.h>

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

const char *lc_request_text(const lc_request *request, const char *name) {
    for (const char *field = request->fields; field < request->end; field = after(after(field)))
        if (strcmp(field, name) == 0) return after(field);
    return NULL;
}

double lc_request_number(const lc_request *request, const char *name, double usual) {
    const char *text = lc_request_text(request, name);
    return text ? strtod(text, NULL) : usual;
}

bool lc_request_parse(lc_request *request, lc_error *error) {
    lc_query *query = &request->query;
    for (const char *field = request->fields; field < request->end; field = after(after(field))) {
        const char *value = after(field);
        for (lc_filter_kind kind = 0; kind <= LC_FILTER_THREAD; kind++)
            if (strcmp(field, lc_filter_name(kind)) == 0) LC_PUSH(query->filters, (lc_filter){kind, value});
        for (lc_grouping by = 0; by < LC_GROUPING_COUNT; by++)
            if (strcmp(field, "by") == 0 && strcmp(value, lc_grouping_name(by)) == 0) query->by = by;
        for (lc_sort_column column = 0; column < LC_SORT_COUNT; column++)
            if (strcmp(field, "sort") == 0 && strcmp(value, lc_sort_name(column)) == 0) query->order.column = column;
    }
    query->metric = lc_request_text(request, "metric");
    query->all = lc_request_text(request, "all");
    query->order.reversed = lc_request_text(request, "reverse");
    double limit = lc_request_number(request, "limit", 0);
    query->limit = limit >= 1 && limit <= INT32_MAX ? (size_t)limit : 0;
    const char *times = lc_request_text(request, "time");
    return !times || lc_query_read_times(query, times, error);
}
