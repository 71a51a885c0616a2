#include "request.h"

#include <string.h>

#include "answer/query_parser.h"

static const char *after(const char *text) {
    return text + strlen(text) + 1;
}

const char *lc_request_text(const lc_page_request *request, const char *name) {
    for (const char *field = request->fields; field < request->end; field = after(after(field)))
        if (strcmp(field, name) == 0) return after(field);
    return NULL;
}

double lc_request_number(const lc_page_request *request, const char *name, double usual) {
    const char *text = lc_request_text(request, name);
    return text ? strtod(text, NULL) : usual;
}

bool lc_request_parse(lc_page_request *request, lc_error *error) {
    for (const char *field = request->fields; field < request->end; field = after(after(field)))
        if (!lc_query_read_field(&request->query, field, after(field), error)) return false;
    return true;
}

void lc_page_sentence(lc_json_writer *json, const char *name, const char *text, lc_hint_style hints) {
    char *reworded = text ? lc_reword_hints(text, hints) : NULL;
    lc_json_text(json, name, reworded);
    free(reworded);
}
