#include "format/common/json.h"

#include <math.h>
#include <yajl/yajl_parse.h>

#include "base/buffer.h"
#include "format/common/linked_stacks.h"

/* Above this, sums of values would stop being finite. */
#define LARGEST_NUMBER 1e100L

typedef struct {
    int place;
    const lc_json_rule *items; /* of an array, if the reader wants them */
} level;

typedef struct {
    const lc_json_format *format;
    void *reader;
    const bool *satisfied; /* ends the reading once it is set */
    LC_ARRAY(level) levels;
    size_t skipped;           /* levels that are open below the last one that has a place */
    const lc_json_rule *next; /* for the value that comes next */
    lc_buffer key;            /* the last that a "*" stood for */
    const char *complaint;
    bool too_deep;
} parser;

static const lc_json_rule *find_rule(const parser *json, int within, const char *key, size_t length) {
    const lc_json_rule *rule = json->format->rules;
    for (const lc_json_rule *end = rule + json->format->rule_count; rule < end; rule++) {
        if (rule->within != within || !rule->key != !key) continue;
        if (!key || *rule->key == '*') return rule;
        if (length && *rule->key == *key && strlen(rule->key) == length && !memcmp(rule->key, key, length)) return rule;
    }
    return NULL;
}

static int tell(parser *json, const lc_json_value *value) {
    json->format->take(json->reader, value);
    return !json->satisfied || !*json->satisfied;
}

static int wrong_shape(parser *json, const lc_json_rule *rule) {
    static const char *const complaints[] = {"a number was expected", "a text was expected", "an object was expected",
                                             "an array was expected"};
    if (rule && rule->shape == LC_JSON_SCALAR) return tell(json, &(lc_json_value){rule->place, NAN, .text = {"", 0}});
    if (!rule || (rule->key && rule->shape != LC_JSON_NUMBER)) return true;
    json->complaint = complaints[rule->shape];
    return false;
}

static bool parse_number(lc_text text, long double *number) {
    uint64_t whole = 0;
    size_t digits = 0;
    for (; digits < text.length && digits < 19 && text.text[digits] >= '0' && text.text[digits] <= '9'; digits++)
        whole = whole * 10 + (uint64_t)(text.text[digits] - '0');
    *number = whole;
    if (digits == text.length) return digits > 0;
    char copy[128], *end;
    if (text.length >= sizeof copy) return false;
    memcpy(copy, text.text, text.length);
    copy[text.length] = 0;
    *number = strtold(copy, &end);
    return end == copy + text.length && fabsl(*number) <= LARGEST_NUMBER;
}

static int on_scalar(void *context, const char *text, size_t length) {
    parser *json = context;
    const lc_json_rule *rule = json->skipped ? NULL : json->next;
    if (!rule) return true;
    lc_json_value value = {.place = rule->place, .text = {text, length}};
    if (rule->key)
        value.key =
            *rule->key == '*' && json->key.count ? (lc_text){json->key.items, json->key.count} : lc_text_of(rule->key);
    if (rule->shape == LC_JSON_SCALAR) {
        if (!parse_number(value.text, &value.number)) value.number = NAN;
        return tell(json, &value);
    }
    bool fits = rule->shape == LC_JSON_NUMBER ? parse_number(value.text, &value.number) : rule->shape == LC_JSON_TEXT;
    return fits ? tell(json, &value) : wrong_shape(json, rule);
}

static int on_string(void *context, const unsigned char *text, size_t length) {
    return on_scalar(context, (const char *)text, length);
}

static int on_boolean(void *context, int truth) {
    (void)truth;
    parser *json = context;
    return json->skipped || wrong_shape(json, json->next);
}

static int on_null(void *context) {
    parser *json = context;
    return json->skipped || !json->next || json->next->key || wrong_shape(json, json->next);
}

static int on_key(void *context, const unsigned char *key, size_t length) {
    parser *json = context;
    if (json->skipped) return true;
    json->next = find_rule(json, LC_LAST(json->levels).place, (const char *)key, length);
    if (json->next && *json->next->key == '*') {
        json->key.count = 0;
        lc_buffer_add(&json->key, key, length);
    }
    return true;
}

static const lc_json_rule *document_rule(const parser *json, lc_json_shape shape) {
    for (size_t i = 0; i < json->format->rule_count; i++) {
        const lc_json_rule *rule = &json->format->rules[i];
        if (rule->within == LC_JSON_ROOT && rule->shape == shape) return rule;
    }
    return NULL;
}

static int open_level(parser *json, lc_json_shape shape) {
    json->too_deep = json->levels.count + json->skipped >= LC_JSON_DEEPEST;
    if (json->too_deep) return false;
    const lc_json_rule *rule = json->skipped ? NULL : json->levels.count ? json->next : document_rule(json, shape);
    if (!rule || rule->shape != shape) {
        json->skipped++;
        return wrong_shape(json, rule);
    }
    json->next = shape == LC_JSON_ARRAY ? find_rule(json, rule->place, NULL, 0) : NULL;
    LC_PUSH(json->levels, (level){rule->place, json->next});
    return tell(json, &(lc_json_value){.place = rule->place,
                                       .text = {json->key.count ? json->key.items : "", json->key.count},
                                       .key = lc_text_of(rule->key)});
}

static int on_object(void *context) {
    return open_level(context, LC_JSON_OBJECT);
}

static int on_array(void *context) {
    return open_level(context, LC_JSON_ARRAY);
}

static int on_close(void *context) {
    parser *json = context;
    if (json->skipped) {
        json->skipped--;
        return true;
    }
    int place = json->levels.items[--json->levels.count].place;
    json->next = json->levels.count ? LC_LAST(json->levels).items : NULL;
    return tell(json, &(lc_json_value){.place = -place});
}

static size_t line_at(lc_text document, size_t offset) {
    size_t line = 1;
    for (size_t i = 0; i < offset && i < document.length; i++) line += document.text[i] == '\n';
    return line;
}

static void describe_fault(const parser *json, yajl_handle handle, lc_text document, lc_error *fault) {
    size_t offset = yajl_get_bytes_consumed(handle);
    char *said = (char *)yajl_get_error(handle, 0, NULL, 0);
    const char *cause = json->complaint ? json->complaint : said ? said : "";
    lc_error_set(fault, "line %zu, byte %zu: %.*s", line_at(document, offset), offset, (int)strcspn(cause, ".\n"),
                 cause);
    yajl_free_error(handle, (unsigned char *)said);
}

static bool parse(parser *json, lc_text document, lc_error *fault) {
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,     NULL,     on_scalar, on_string,
                                             on_object, on_key,     on_close, on_array, on_close};
    yajl_handle handle = yajl_alloc(&callbacks, NULL, json);
    /* A name in another encoding is still a name, and is made safe where it is shown. */
    yajl_config(handle, yajl_dont_validate_strings, 1);
    fault->message[0] = 0;
    /* The parse is never completed, which would take the first digits of a cut number for the number. */
    yajl_status status = yajl_parse(handle, (const unsigned char *)document.text, document.length);
    bool may_end = !json->skipped && (!json->levels.count || LC_LAST(json->levels).place == json->format->open_ended);
    if (json->too_deep)
        lc_error_set(fault, "byte %zu: it nests more than %d levels deep", yajl_get_bytes_consumed(handle),
                     LC_JSON_DEEPEST);
    else if (status == yajl_status_error || json->complaint)
        describe_fault(json, handle, document, fault);
    else if (status == yajl_status_ok && !may_end)
        lc_error_set(fault, "line %zu, byte %zu: it is cut short", line_at(document, document.length), document.length);
    yajl_free(handle);
    LC_ARRAY_FREE(json->levels);
    LC_ARRAY_FREE(json->key);
    return !json->too_deep;
}

bool lc_json_read(const lc_json_format *format, void *reader, lc_text document, lc_error *fault) {
    return parse(&(parser){.format = format, .reader = reader}, document, fault);
}

bool lc_json_conclude(lc_profile *profile, const char *format_name, const lc_error *fault, const char *if_empty,
                      lc_error *error) {
    if (!profile->samples.count && !lc_span_count(&profile->samples))
        return lc_fail(error, "%s", *fault->message ? fault->message : if_empty);
    if (*fault->message) lc_import_damage(profile, "The %s file was read only up to %s.", format_name, fault->message);
    return lc_check_stack_depth(profile, error);
}

typedef struct {
    lc_json_kind kind;
    bool known;
} detection;

enum { SCHEMA = LC_JSON_TRACE + 1 };

static void take_telling_key(void *reader, const lc_json_value *value) {
    static const char speedscope[] = "https://www.speedscope.app/file-format-schema.json";
    if (value->place == SCHEMA && value->text.length == strlen(speedscope) &&
        memcmp(value->text.text, speedscope, value->text.length) == 0)
        *(detection *)reader = (detection){LC_JSON_SPEEDSCOPE, true};
    if (value->place > 0 && value->place <= LC_JSON_TRACE) *(detection *)reader = (detection){value->place, true};
}

lc_json_kind lc_json_kind_of(const void *bytes, size_t length) {
    enum {
        TOP = SCHEMA + 1,
        EVENTS,
        EVENT,
        SHARED,
        PROFILES,
        PROFILE,
        NODES,
        NODE,
        HEAD,
        META,
        LIBRARIES,
        LIBRARY,
        THREADS,
        THREAD
    };
    static const lc_json_rule telling_keys[] = {
        {LC_JSON_ROOT, NULL, LC_JSON_OBJECT, TOP},
        {LC_JSON_ROOT, NULL, LC_JSON_ARRAY, EVENTS},
        {EVENTS, NULL, LC_JSON_OBJECT, EVENT},
        {EVENT, "ph", LC_JSON_TEXT, LC_JSON_TRACE},
        {TOP, "traceEvents", LC_JSON_ARRAY, LC_JSON_TRACE},
        {TOP, "$schema", LC_JSON_TEXT, SCHEMA},
        {TOP, "shared", LC_JSON_OBJECT, SHARED},
        {SHARED, "frames", LC_JSON_ARRAY, LC_JSON_SPEEDSCOPE},
        {TOP, "profiles", LC_JSON_ARRAY, PROFILES},
        {PROFILES, NULL, LC_JSON_OBJECT, PROFILE},
        {PROFILE, "unit", LC_JSON_TEXT, LC_JSON_SPEEDSCOPE},
        {PROFILE, "events", LC_JSON_ARRAY, LC_JSON_SPEEDSCOPE},
        {PROFILE, "samples", LC_JSON_ARRAY, LC_JSON_SPEEDSCOPE},
        {TOP, "timeDeltas", LC_JSON_ARRAY, LC_JSON_CPUPROFILE},
        {TOP, "nodes", LC_JSON_ARRAY, NODES},
        {NODES, NULL, LC_JSON_OBJECT, NODE},
        {NODE, "callFrame", LC_JSON_OBJECT, LC_JSON_CPUPROFILE},
        {TOP, "head", LC_JSON_OBJECT, HEAD},
        {HEAD, "functionName", LC_JSON_TEXT, LC_JSON_CPUPROFILE},
        {HEAD, "hitCount", LC_JSON_NUMBER, LC_JSON_CPUPROFILE},
        {HEAD, "callFrame", LC_JSON_OBJECT, LC_JSON_HEAPPROFILE},
        {HEAD, "selfSize", LC_JSON_NUMBER, LC_JSON_HEAPPROFILE},
        {TOP, "meta", LC_JSON_OBJECT, META},
        {META, "preprocessedProfileVersion", LC_JSON_TEXT, LC_JSON_FIREFOX},
        {META, "stackwalk", LC_JSON_TEXT, LC_JSON_FIREFOX},
        {TOP, "libs", LC_JSON_ARRAY, LIBRARIES},
        {LIBRARIES, NULL, LC_JSON_OBJECT, LIBRARY},
        {LIBRARY, "breakpadId", LC_JSON_TEXT, LC_JSON_FIREFOX},
        {SHARED, "stringArray", LC_JSON_ARRAY, LC_JSON_FIREFOX},
        {SHARED, "frameTable", LC_JSON_OBJECT, LC_JSON_FIREFOX},
        {SHARED, "stackTable", LC_JSON_OBJECT, LC_JSON_FIREFOX},
        {TOP, "threads", LC_JSON_ARRAY, THREADS},
        {THREADS, NULL, LC_JSON_OBJECT, THREAD},
        {THREAD, "frameTable", LC_JSON_OBJECT, LC_JSON_FIREFOX},
        {THREAD, "stackTable", LC_JSON_OBJECT, LC_JSON_FIREFOX},
    };
    static const lc_json_format any = {telling_keys, LC_COUNT_OF(telling_keys), take_telling_key, 0};
    detection found = {0};
    lc_error fault;
    parse(&(parser){.format = &any, .reader = &found, .satisfied = &found.known}, (lc_text){bytes, length}, &fault);
    return found.kind;
}

uint32_t lc_json_whole(long double number, uint32_t otherwise) {
    double rounded = (double)number;
    return rounded >= 0 && rounded <= UINT32_MAX && (uint32_t)rounded == rounded ? (uint32_t)rounded : otherwise;
}

int64_t lc_json_nanoseconds(long double nanoseconds) {
    return llrintl(LC_MAX(LC_MIN(nanoseconds, 3e18L), -3e18L));
}
