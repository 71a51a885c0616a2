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
    for (const char *field = request->fields; field < request->end; field = after(after(field)))
        if (!lc_query_read_field(&request->query, field, after(field), error)) return false;
    return true;
}
