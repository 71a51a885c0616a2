#include "ui/tui/inquiry.h"

#include <string.h>

#include "format/format.h"
#include "os/clock.h"
#include "os/heap.h"

enum { RECENT_SECONDS = 5, PAUSE_PER_READING = 5, TENTH = 100 * 1000 * 1000 };

static lc_query copy_of(const lc_query *query) {
    lc_query copy = *query;
    memset(&copy.filters, 0, sizeof copy.filters);
    for (size_t i = 0; i < query->filters.count; i++) LC_PUSH(copy.filters, query->filters.items[i]);
    return copy;
}

static void drop_selection(lc_inquiry *inquiry) {
    if (!inquiry->selection.profile) return;
    lc_summary_free(&inquiry->summary);
    lc_selection_free(&inquiry->selection);
    inquiry->selection = (lc_selection){0};
}

static bool select_in(lc_inquiry *inquiry, const lc_profile *profile, lc_error *error) {
    lc_query *query = &inquiry->query;
    if (inquiry->recent_only) {
        query->by_time = true;
        query->from = LC_MAX(profile->info.duration - RECENT_SECONDS * LC_SECOND, 0) / TENTH * TENTH;
        query->to = INT64_MAX;
    }
    /* Two selections at once would be a large part of our memory. */
    drop_selection(inquiry);
    if (!lc_select(profile, query, &inquiry->selection, error)) {
        inquiry->selection = (lc_selection){0};
        return false;
    }
    inquiry->summary = lc_summarise(&inquiry->selection);
    return true;
}

/* For a query that has worked on this profile before. */
static void select_again(lc_inquiry *inquiry) {
    lc_error ignored;
    select_in(inquiry, inquiry->profile, &ignored);
}

static bool read_file(lc_inquiry *inquiry, lc_error *error) {
    int64_t start = lc_now();
    stat(inquiry->path, &inquiry->file);
    lc_profile *profile = lc_load_profile(inquiry->path, false, error);
    /* Only now, because the columns of samples grow best in mappings of their own. */
    if (!inquiry->profile) lc_prepare_heap_for_queries();
    bool selected = profile && select_in(inquiry, profile, error);
    lc_profile_free(selected ? inquiry->profile : profile);
    if (selected) inquiry->profile = profile;
    if (!inquiry->selection.profile && inquiry->profile) select_again(inquiry);
    inquiry->next_reading = lc_now() + PAUSE_PER_READING * (lc_now() - start);
    return selected;
}

bool lc_inquiry_open(lc_inquiry *inquiry, const char *path, const lc_query *query, bool recent_only, lc_error *error) {
    *inquiry = (lc_inquiry){.path = path, .query = copy_of(query), .recent_only = recent_only};
    if (read_file(inquiry, error)) return true;
    lc_inquiry_free(inquiry);
    return false;
}

void lc_inquiry_free(lc_inquiry *inquiry) {
    drop_selection(inquiry);
    lc_profile_free(inquiry->profile);
    LC_ARRAY_FREE(inquiry->query.filters);
    for (size_t i = 0; i < inquiry->history.count; i++) LC_ARRAY_FREE(inquiry->history.items[i].filters);
    LC_ARRAY_FREE(inquiry->history);
    lc_arena_free(&inquiry->arena);
}

bool lc_inquiry_is_stale(const lc_inquiry *inquiry) {
    struct stat now;
    return S_ISREG(inquiry->file.st_mode) && lc_now() >= inquiry->next_reading && stat(inquiry->path, &now) == 0 &&
           (now.st_size != inquiry->file.st_size ||
            lc_nanoseconds(now.st_mtim) != lc_nanoseconds(inquiry->file.st_mtim));
}

bool lc_inquiry_reload(lc_inquiry *inquiry) {
    int64_t started_at = inquiry->profile->info.started_at;
    lc_error ignored;
    return read_file(inquiry, &ignored) && inquiry->profile->info.started_at != started_at;
}

lc_query *lc_inquiry_edit(lc_inquiry *inquiry) {
    lc_query before = copy_of(&inquiry->query);
    LC_PUSH(inquiry->history, before);
    return &inquiry->query;
}

static void go_back(lc_inquiry *inquiry) {
    LC_ARRAY_FREE(inquiry->query.filters);
    inquiry->query = inquiry->history.items[--inquiry->history.count];
}

bool lc_inquiry_apply(lc_inquiry *inquiry, lc_error *error) {
    if (select_in(inquiry, inquiry->profile, error)) return true;
    go_back(inquiry);
    select_again(inquiry);
    return false;
}

bool lc_inquiry_undo(lc_inquiry *inquiry) {
    if (!inquiry->history.count) return false;
    go_back(inquiry);
    inquiry->recent_only = inquiry->query.by_time && inquiry->query.to == INT64_MAX && inquiry->recent_only;
    select_again(inquiry);
    return true;
}
