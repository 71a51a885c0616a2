/* `linecost calls`, of one kind of span, of a line, or of a function. A subject that has none gets a count of 0. */
#include <math.h>
#include <string.h>

#include "request.h"
#include "view/calls.h"

enum { COLUMNS = 141, ROWS = 51, STEPS = 2 };

static bool *match_subject(const lc_request *request) {
    const lc_profile *profile = request->selection->profile;
    const char *name = lc_request_text(request, "function"), *file = lc_request_text(request, "file");
    double kind = lc_request_number(request, "kind", 0), line = lc_request_number(request, "line", 0);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        lc_frame frame = profile->frames.items[id];
        if (name)
            matches[id] = strcmp(lc_profile_text(profile, lc_frame_function(profile, id)->name), name) == 0;
        else
            matches[id] =
                file ? frame.line == line && strcmp(lc_profile_text(profile, frame.file), file) == 0 : id == kind;
    }
    return matches;
}

static void put_first(lc_reply *reply, const lc_profile *profile, const lc_invocations *found) {
    lc_reply_open(reply, "first", '[');
    for (size_t i = 0; i < found->first.count; i++) {
        const lc_span *span = found->first.items[i].span;
        lc_reply_open(reply, NULL, '{');
        lc_reply_text(reply, "name", lc_profile_text(profile, lc_context_kind(profile, span->context)->name));
        lc_reply_number(reply, "start", (double)span->start);
        lc_reply_number(reply, "duration", (double)span->duration);
        lc_reply_number(reply, "size", span->flags & LC_SPAN_HAS_SIZE ? span->size : NAN);
        lc_reply_number(reply, "cpu", found->first.items[i].cpu);
        lc_reply_number(reply, "gpu", found->first.items[i].gpu);
        lc_reply_text(reply, "text", lc_profile_text(profile, span->text));
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
}

static void put_scatter(lc_reply *reply, const lc_scatter *scatter) {
    lc_reply_open(reply, "scatter", '{');
    lc_reply_number(reply, "columns", COLUMNS);
    lc_reply_number(reply, "rows", ROWS);
    lc_reply_flag(reply, "by_size", scatter->by_size);
    lc_reply_flag(reply, "logarithmic_x", scatter->x.logarithmic);
    lc_reply_flag(reply, "logarithmic_y", scatter->y.logarithmic);
    lc_reply_open(reply, "x", '[');
    for (int step = 0; step <= STEPS; step++)
        lc_reply_text(reply, NULL, lc_scatter_x_figure(scatter, (double)step / STEPS).text);
    lc_reply_close(reply, ']');
    lc_reply_open(reply, "y", '[');
    for (int step = 0; step <= STEPS; step++)
        lc_reply_number(reply, NULL, lc_axis_value(scatter->y, (double)step / STEPS));
    lc_reply_close(reply, ']');
    lc_reply_open(reply, "fitted", '[');
    for (int column = 0; column < COLUMNS; column++) lc_reply_number(reply, NULL, scatter->fitted[column]);
    lc_reply_close(reply, ']');
    lc_reply_close(reply, '}');
    lc_buffer_add(&reply->bytes, scatter->counts, sizeof *scatter->counts * COLUMNS * ROWS);
}

bool lc_answer_invocations(const lc_request *request, lc_reply *reply, lc_error *error __attribute__((unused))) {
    bool *matches = match_subject(request);
    lc_invocations found = lc_find_invocations(&request->selection->spans, matches);
    lc_scatter scatter = lc_scatter_for(&found, COLUMNS, ROWS);
    lc_reply_number(reply, "count", (double)found.figures.count);
    lc_reply_number(reply, "total", found.figures.total);
    lc_reply_number(reply, "median", found.figures.median);
    lc_reply_number(reply, "p99", found.figures.p99);
    lc_reply_text(reply, "growth", lc_growth_sentence(found.figures.growth).text);
    put_first(reply, request->selection->profile, &found);
    if (scatter.counts) put_scatter(reply, &scatter);
    lc_scatter_free(&scatter);
    lc_invocations_free(&found);
    free(matches);
    return true;
}
