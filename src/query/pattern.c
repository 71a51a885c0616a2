#include "query/pattern.h"

#include <regex.h>
#include <string.h>

#include "query/nearest.h"
#include "query/path.h"

typedef enum { FUNCTION, FILE_NAME, MODULE, ZONE, REGEX } pattern_kind;

typedef struct {
    pattern_kind kind;
    char *name;
    unsigned long line; /* or 0 for any */
    regex_t regex;
} pattern;

/* `file::open` is a C++ function, not a file. */
static const char *after_prefix(const char *text, const char *prefix) {
    return lc_starts_with(text, prefix) && text[strlen(prefix)] != ':' ? text + strlen(prefix) : NULL;
}

static void split_line(pattern *parsed) {
    char *colon = strrchr(parsed->name, ':');
    if (!colon || !colon[1] || colon[1 + strspn(colon + 1, "0123456789")]) return;
    parsed->line = strtoul(colon + 1, NULL, 10);
    *colon = '\0';
}

static bool compile(pattern *parsed, const char *text, lc_error *error) {
    int fault = regcomp(&parsed->regex, parsed->name, REG_EXTENDED | REG_NOSUB);
    if (!fault) return true;
    char reason[200];
    regerror(fault, &parsed->regex, reason, sizeof reason);
    free(parsed->name);
    return lc_fail(error, "%s is not a regular expression: %s", text, reason);
}

lc_cause lc_pattern_cause(const char *text) {
    const char *name = after_prefix(text, "cause:");
    for (int cause = LC_CAUSE_NONE + 1; name && cause < LC_CAUSE_COUNT; cause++)
        if (strcmp(name, lc_words_for((lc_cause)cause)->name) == 0) return (lc_cause)cause;
    return LC_CAUSE_NONE;
}

bool lc_pattern_is_zone(const char *text) {
    const char *name = after_prefix(text, "zone:");
    return name && *name;
}

static void refuse_cause(const char *text, lc_error *error) {
    if (lc_pattern_cause(text)) {
        lc_error_set(error, "%s chooses samples, and a function is needed here", text);
        return;
    }
    lc_error_set(error, "%s names no cause; the causes are", text);
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        lc_error_set(error, "%s%s %s", error->message, cause == LC_CAUSE_NONE + 1 ? "" : ",",
                     lc_words_for((lc_cause)cause)->name);
}

static bool parse(const char *text, pattern *parsed, lc_error *error) {
    if (after_prefix(text, "cause:")) {
        refuse_cause(text, error);
        return false;
    }
    size_t length = strlen(text);
    const char *file = after_prefix(text, "file:"), *module = after_prefix(text, "module:");
    /* Julia has functions named / and //. */
    if (length > 2 && text[0] == '/' && text[length - 1] == '/') {
        *parsed = (pattern){.kind = REGEX, .name = lc_format("%.*s", (int)length - 2, text + 1)};
        return compile(parsed, text, error);
    }
    const char *zone = after_prefix(text, "zone:"), *name = file ? file : module ? module : zone ? zone : text;
    if (!*name) return lc_fail(error, "the pattern '%s' has no name in it", text);
    *parsed = (pattern){.kind = file     ? FILE_NAME
                                : module ? MODULE
                                : zone   ? ZONE
                                         : FUNCTION,
                        .name = lc_format("%s", name)};
    if (file) split_line(parsed);
    return true;
}

static void pattern_free(pattern *parsed) {
    if (parsed->kind == REGEX) regfree(&parsed->regex);
    free(parsed->name);
}

/* `step` matches `ns::Grid::step`. */
static bool function_is(const char *function, const char *name) {
    if (!lc_ends_with(function, name)) return false;
    size_t before = strlen(function) - strlen(name);
    return before == 0 || (before >= 2 && function[before - 1] == ':' && function[before - 2] == ':');
}

/* `Solver` matches `Main.Solver` and `Solver.Grids`, and `libm` matches `libm.so.6`. */
static bool module_is(const char *module, const char *name) {
    size_t length = strlen(name);
    for (const char *at = module; (at = strstr(at, name)); at++)
        if ((at == module || at[-1] == '.') && (!at[length] || at[length] == '.')) return true;
    return false;
}

static bool function_matches(const lc_profile *profile, const pattern *parsed, const lc_function *function) {
    const char *name = lc_profile_text(profile, function->name), *binary = lc_profile_text(profile, function->binary);
    if (parsed->kind == FUNCTION) return function_is(name, parsed->name);
    if (parsed->kind == ZONE)
        return function->flags & LC_FUNCTION_ZONE &&
               (strcmp(name, parsed->name) == 0 ||
                strcmp(lc_profile_text(profile, function->module), parsed->name) == 0);
    if (parsed->kind == REGEX) return regexec(&parsed->regex, name, 0, NULL, 0) == 0;
    return module_is(lc_profile_text(profile, function->module), parsed->name) ||
           module_is(lc_base_name(binary), parsed->name) || lc_path_ends_with(binary, parsed->name);
}

static void match_by_function(const lc_profile *profile, const pattern *parsed, bool *matches) {
    bool *functions = lc_alloc(profile->functions.count, sizeof *functions);
    for (size_t id = 1; id < profile->functions.count; id++)
        functions[id] = function_matches(profile, parsed, &profile->functions.items[id]);
    for (size_t id = 1; id < profile->frames.count; id++) matches[id] = functions[profile->frames.items[id].function];
    free(functions);
}

static void match_by_file(const lc_profile *profile, const pattern *parsed, bool *matches) {
    for (size_t id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        matches[id] = (!parsed->line || frame->line == parsed->line) &&
                      lc_path_ends_with(lc_profile_text(profile, frame->file), parsed->name);
    }
}

bool lc_pattern_check(const char *text, lc_error *error) {
    pattern parsed;
    if (lc_pattern_cause(text)) return true;
    if (!parse(text, &parsed, error)) return false;
    pattern_free(&parsed);
    return true;
}

bool *lc_pattern_match(const lc_profile *profile, const char *text, lc_error *error) {
    pattern parsed;
    if (!parse(text, &parsed, error)) return NULL;
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    (parsed.kind == FILE_NAME ? match_by_file : match_by_function)(profile, &parsed, matches);
    pattern_free(&parsed);
    return matches;
}

/* The frame as a pattern of that kind would name it. A file's name is a common slip for a function's. */
static void offer_frame(const lc_profile *profile, const pattern *parsed, lc_frame_id id, lc_nearest *nearest,
                        lc_arena *texts) {
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    const char *file = lc_base_name(lc_profile_text(profile, frame->file));
    if (parsed->kind == ZONE) {
        if (function->flags & LC_FUNCTION_ZONE)
            lc_nearest_offer(nearest, lc_arena_format(texts, "zone:%s", lc_profile_text(profile, function->name)));
    } else if (parsed->kind == MODULE) {
        if (function->module)
            lc_nearest_offer(nearest, lc_arena_format(texts, "module:%s", lc_profile_text(profile, function->module)));
    } else if (parsed->kind != FILE_NAME && !(*file && lc_starts_with(parsed->name, file))) {
        lc_nearest_offer(nearest, lc_profile_text(profile, function->name));
    } else if (parsed->line || strchr(parsed->name, ':')) {
        lc_nearest_offer(nearest, lc_arena_format(texts, "file:%s:%u", file, frame->line));
    } else if (*file) {
        lc_nearest_offer(nearest, lc_arena_format(texts, "file:%s", file));
    }
}

void lc_pattern_suggest(const lc_profile *profile, const char *text, lc_buffer *sentence) {
    pattern parsed;
    lc_error error;
    if (!parse(text, &parsed, &error)) return;
    lc_arena texts = {0};
    lc_nearest nearest = {.wanted = parsed.kind == REGEX ? parsed.name : text};
    for (lc_frame_id id = 1; id < profile->frames.count; id++) offer_frame(profile, &parsed, id, &nearest, &texts);
    lc_nearest_suggest(&nearest, sentence);
    lc_arena_free(&texts);
    pattern_free(&parsed);
}
