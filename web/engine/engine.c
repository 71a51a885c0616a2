#include "engine.h"

#include <string.h>

#include "flame.h"
#include "query/parallel/elapsed.h"
#include "query/runtimes.h"
#include "query/selection_cache.h"
#include "store/store.h"
#include "view/compilation.h"
#include "view/wording/query_flags.h"

static const struct {
    const char *name;
    lc_answer *answer;
} answers[] = {
    /* By the name that the page asks for. */
    {"summary", lc_answer_summary},
    {"advice", lc_answer_advice},
    {"findings", lc_answer_findings},
    {"activity", lc_answer_activity},
    {"threads", lc_answer_threads},
    {"top", lc_answer_top},
    {"flame", lc_answer_flame},
    {"flame-box", lc_answer_flame_box},
    {"function", lc_answer_function},
    {"file", lc_answer_file},
    {"text", lc_answer_text},
    {"line", lc_answer_line},
    {"assembly", lc_answer_assembly},
    {"diff", lc_answer_diff},
    {"timeline", lc_answer_timeline},
    {"timeline-piece", lc_answer_timeline_piece},
    {"invocations", lc_answer_invocations},
};

struct lc_engine {
    lc_profile *profile, *old_profile;
    lc_join *join;
    lc_buffer input;
    lc_page_reply reply;

    /* A screen asks several things of one query. A selection with no profile has not been made. */
    lc_buffer flags;
    lc_selection selection, part, others[LC_MAX_METRICS];
    lc_selection_cache cache[LC_RUN_COUNT];
    lc_diff diff;
    uint32_t generation;
    lc_kept_flame flame;
    lc_timeline timeline;
};

lc_engine *lc_engine_new(void) {
    return lc_alloc(1, sizeof(lc_engine));
}

char *lc_engine_input(lc_engine *engine, size_t length) {
    LC_RESERVE(engine->input, length);
    engine->input.count = length;
    return engine->input.items;
}

static lc_json_writer *start_reply(lc_engine *engine) {
    lc_json_writer *json = &engine->reply.json;
    *json = (lc_json_writer){.text = json->text, .for_display = true};
    json->text.count = engine->reply.bytes.count = 0;
    lc_json_open(json, NULL, '{');
    return json;
}

/* `error` is NULL if all went well. */
static const lc_page_reply *end_reply(lc_engine *engine, const lc_error *error, lc_hint_style hints) {
    if (error) lc_page_sentence(start_reply(engine), "error", error->message, hints);
    lc_json_close(&engine->reply.json, '}');
    return &engine->reply;
}

const lc_page_reply *lc_engine_load(lc_engine *engine) {
    lc_error error;
    lc_profile **profile = engine->profile ? &engine->old_profile : &engine->profile;
    *profile = lc_profile_new();
    start_reply(engine);
    bool fine = lc_store_read(*profile, engine->input.items, engine->input.count, &error);
    LC_ARRAY_FREE(engine->input);
    if (fine) lc_offer_elapsed(*profile, NULL);
    if (fine && engine->old_profile) engine->join = lc_join_runs(engine->old_profile, engine->profile);
    return end_reply(engine, fine ? NULL : &error, (lc_hint_style){.front_end = LC_IN_PAGE});
}

static void forget_selections(lc_engine *engine) {
    lc_selection_free(&engine->selection);
    lc_selection_free(&engine->part);
    if (engine->diff.join) lc_diff_free(&engine->diff);
    engine->diff.join = NULL;
    for (size_t i = 0; i < LC_COUNT_OF(engine->others); i++) lc_selection_free(&engine->others[i]);
    lc_timeline_free(&engine->timeline);
    engine->timeline = (lc_timeline){0};
    engine->generation++;
}

const char *lc_part_name(lc_part part) {
    static const char *const names[LC_PART_COUNT] = {"running", "compiling", "both"};
    return names[part];
}

static bool has_field(const lc_page_request *request, const char *name, const char *value) {
    const char *text = lc_request_text(request, name);
    return text && strcmp(text, value) == 0;
}

static bool select_part(lc_engine *engine, lc_page_request *request, lc_error *error) {
    request->both = &engine->selection;
    if (request->part == LC_PART_BOTH) return true;
    lc_filter_kind kind = request->part == LC_PART_RUNNING ? LC_FILTER_NOT_UNDER : LC_FILTER_UNDER;
    LC_PUSH(request->query.filters, (lc_filter){kind, LC_COMPILATION_PATTERN});
    request->selection = &engine->part;
    return engine->part.profile ||
           lc_select_with(&engine->cache[LC_NEW], engine->profile, &request->query, &engine->part, error);
}

/* Of two profiles, a request is about the new one, unless its field `run` is `old`. */
static bool select_for(lc_engine *engine, lc_page_request *request, lc_error *error) {
    lc_compared_run run = engine->join && has_field(request, "run", "old") ? LC_OLD : LC_NEW;
    for (lc_part part = 0; part < LC_PART_COUNT; part++)
        if (has_field(request, "part", lc_part_name(part))) request->part = part;
    lc_query query = request->query;
    query.order = (lc_order){0};
    lc_buffer flags = {0};
    lc_buffer_format(&flags, "%d %d", run, request->part);
    lc_write_flags(&query, &flags);
    if (strcmp(lc_buffer_text(&flags), lc_buffer_text(&engine->flags)) != 0) forget_selections(engine);
    LC_ARRAY_FREE(engine->flags);
    engine->flags = flags;

    const lc_profile *profile = run == LC_OLD ? engine->old_profile : engine->profile;
    if (!engine->selection.profile && !lc_select_with(&engine->cache[run], profile, &query, &engine->selection, error))
        return false;
    if (engine->join && !engine->diff.join) {
        lc_diff diff;
        if (!lc_select_diff(engine->join, &query, &diff, error)) return false;
        engine->diff = diff;
    }
    request->selection = &engine->selection;
    request->diff = engine->join ? &engine->diff : NULL;
    request->generation = engine->generation;
    /* A comparison has the rows of `diff`, which sets nothing apart. */
    return engine->join || !lc_sets_compilation_apart(&engine->selection) || select_part(engine, request, error);
}

const lc_selection *lc_request_selection(const lc_page_request *request, const char *metric) {
    const lc_profile *profile = request->selection->profile;
    lc_metric_id id;
    if (strcmp(metric, request->selection->metric) == 0) return request->selection;
    if (!lc_profile_find_metric(profile, metric, &id)) return NULL;
    lc_query query = request->query;
    query.metric = metric;
    lc_selection *other = &request->engine->others[id];
    lc_error ignored; /* the rest of the query has been checked */
    return other->profile || lc_select(profile, &query, other, &ignored) ? other : NULL;
}

lc_kept_flame *lc_request_flame(const lc_page_request *request) {
    return &request->engine->flame;
}

const lc_timeline *lc_request_timeline(const lc_page_request *request) {
    lc_timeline *timeline = &request->engine->timeline;
    if (!timeline->profile) *timeline = lc_timeline_for(&request->engine->selection.spans);
    return timeline;
}

static bool answer(const lc_page_request *request, lc_json_writer *json, lc_error *error) {
    const char *name = lc_request_text(request, "ask");
    for (size_t i = 0; name && i < LC_COUNT_OF(answers); i++)
        if (strcmp(answers[i].name, name) == 0) return answers[i].answer(request, json, error);
    return lc_fail(error, "the engine has no such answer");
}

/* A saved page cannot record, so it says how its own profile would be recorded again. One that the program made of
   itself, as Julia's package does, names no command. */
static lc_hint_style hint_style_for(const lc_page_request *request) {
    const lc_profile *profile = request->engine->profile;
    return (lc_hint_style){lc_request_text(request, "served") ? LC_IN_SERVED_PAGE : LC_IN_PAGE,
                           profile->info.command || profile->info.origin ? NULL : lc_managed_runtime_in(profile)};
}

const lc_page_reply *lc_engine_ask(lc_engine *engine) {
    lc_error error;
    lc_page_request request = {engine->input.items, engine->input.items + engine->input.count, .engine = engine};
    request.bytes = &engine->reply.bytes;
    request.hints = hint_style_for(&request);
    bool fine = lc_request_parse(&request, &error) && select_for(engine, &request, &error) &&
                answer(&request, start_reply(engine), &error);
    LC_ARRAY_FREE(request.query.filters);
    return end_reply(engine, fine ? NULL : &error, request.hints);
}
