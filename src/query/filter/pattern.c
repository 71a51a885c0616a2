#include "query/filter/pattern.h"

#include <ctype.h>
#include <regex.h>
#include <string.h>

#include "query/groups/group.h"
#include "query/nearest.h"
#include "query/path.h"

typedef enum { FUNCTION, ONE_FUNCTION, ONE_COMPILED, FILE_NAME, MODULE, ZONE, REGEX } pattern_kind;

static const char *const prefixes[REGEX] = {[ONE_FUNCTION] = "function:",
                                            [ONE_COMPILED] = "compiling:",
                                            [FILE_NAME] = "file:",
                                            [MODULE] = "module:",
                                            [ZONE] = "zone:"};

/* A pattern matches the functions that fit it best. So `Solver.step` reaches into Solver's submodules only if Solver
   itself has no `step`. */
typedef enum { NO_FIT, LOOSE_FIT, EXACT_FIT } fit;

typedef struct {
    pattern_kind kind;
    char *name;
    unsigned long line, last_line; /* or 0 for any */
    regex_t regex;
} pattern;

/* `file::open` is a C++ function, not a file. */
static const char *after_prefix(const char *text, const char *prefix) {
    return lc_starts_with(text, prefix) && text[strlen(prefix)] != ':' ? text + strlen(prefix) : NULL;
}

static void split_line(pattern *parsed) {
    char *colon = strrchr(parsed->name, ':'), *end;
    if (!colon || !isdigit((unsigned char)colon[1])) return;
    unsigned long first = strtoul(colon + 1, &end, 10), last = first;
    if (*end == '-' && isdigit((unsigned char)end[1])) last = strtoul(end + 1, &end, 10);
    if (*end) return;
    parsed->line = first;
    parsed->last_line = last;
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
    /* Julia has functions named / and //. */
    if (length > 2 && text[0] == '/' && text[length - 1] == '/') {
        *parsed = (pattern){.kind = REGEX, .name = lc_format("%.*s", (int)length - 2, text + 1)};
        return compile(parsed, text, error);
    }
    pattern_kind kind = REGEX - 1;
    while (kind != FUNCTION && !after_prefix(text, prefixes[kind])) kind--;
    const char *name = kind == FUNCTION ? text : text + strlen(prefixes[kind]);
    if (!*name) return lc_fail(error, "the pattern '%s' has no name in it", text);
    *parsed = (pattern){.kind = kind, .name = lc_format("%s", name)};
    if (kind == FILE_NAME) split_line(parsed);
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

/* Whether the text is the name as Julia writes it after a module and a dot: `step!`, `:+` or `:(==)`. */
static bool is_member(const char *text, const char *name) {
    if (strcmp(text, name) == 0) return true;
    if (*text++ != ':') return false;
    return strcmp(text, name) == 0 ||
           (*text == '(' && lc_starts_with(text + 1, name) && strcmp(text + 1 + strlen(name), ")") == 0);
}

/* `Solver.advance` is `advance` of the module `Main.Solver`, or else of one inside that. A package's name is also
   reached through Main, as in `Main.LinearAlgebra.norm`. */
static fit fit_qualified(const char *module, const char *name, const char *text) {
    const char *dot = strchr(text, '.');
    while (dot && !is_member(dot + 1, name)) dot = strchr(dot + 1, '.');
    if (!dot || dot == text) return NO_FIT;
    char *written = lc_format("%.*s", (int)(dot - text), text);
    const char *wanted = written + (lc_starts_with(written, "Main.") && !lc_starts_with(module, "Main.") ? 5 : 0);
    fit found = !*wanted || !module_is(module, wanted) ? NO_FIT : lc_ends_with(module, wanted) ? EXACT_FIT : LOOSE_FIT;
    free(written);
    return found;
}

/* The text is NAME or NAME@FILE. Either part may hold an @ of its own, so it is not split beforehand. */
static fit fit_one(const char *name, const char *container, const char *text) {
    if (!lc_starts_with(text, name)) return NO_FIT;
    const char *rest = text + strlen(name);
    if (!*rest) return *container ? LOOSE_FIT : EXACT_FIT;
    if (*rest++ != '@') return NO_FIT;
    return strcmp(container, rest) == 0 ? EXACT_FIT : lc_path_ends_with(container, rest) ? LOOSE_FIT : NO_FIT;
}

static fit fit_function(const lc_profile *profile, const pattern *parsed, const lc_function *function) {
    const char *name = lc_profile_text(profile, function->name), *binary = lc_profile_text(profile, function->binary);
    const char *module = lc_profile_text(profile, function->module), *wanted = parsed->name;
    if (parsed->kind == FUNCTION) return function_is(name, wanted) ? EXACT_FIT : fit_qualified(module, name, wanted);
    bool matches;
    if (parsed->kind == ZONE)
        matches = function->flags & LC_FUNCTION_ZONE && (strcmp(name, wanted) == 0 || strcmp(module, wanted) == 0);
    else if (parsed->kind == REGEX)
        matches = regexec(&parsed->regex, name, 0, NULL, 0) == 0;
    else
        matches =
            module_is(module, wanted) || module_is(lc_base_name(binary), wanted) || lc_path_ends_with(binary, wanted);
    return matches ? EXACT_FIT : NO_FIT;
}

static void fit_by_function(const lc_profile *profile, const pattern *parsed, uint8_t *fits) {
    uint8_t *functions = lc_alloc(profile->functions.count, sizeof *functions);
    for (size_t id = 1; id < profile->functions.count; id++)
        functions[id] = (uint8_t)fit_function(profile, parsed, &profile->functions.items[id]);
    for (size_t id = 1; id < profile->frames.count; id++) fits[id] = functions[profile->frames.items[id].function];
    free(functions);
}

static void fit_by_container(const lc_profile *profile, const pattern *parsed, uint8_t *fits) {
    for (lc_frame_id id = 1; id < profile->frames.count; id++) {
        const lc_function *function = lc_frame_function(profile, id);
        if (!(function->flags & LC_FUNCTION_COMPILED) == (parsed->kind == ONE_COMPILED)) continue;
        const char *name = lc_profile_text(profile, function->name);
        fits[id] = (uint8_t)fit_one(name, lc_profile_text(profile, lc_function_container(profile, id)), parsed->name);
        if (!fits[id] && lc_has_namesake_in_file(profile, function))
            fits[id] = (uint8_t)fit_one(name, lc_profile_text(profile, function->file), parsed->name);
    }
}

static void match_best_fits(const lc_profile *profile, const pattern *parsed, bool *matches) {
    uint8_t *fits = lc_alloc(profile->frames.count, sizeof *fits), best = LOOSE_FIT;
    bool names_one = parsed->kind == ONE_FUNCTION || parsed->kind == ONE_COMPILED;
    (names_one ? fit_by_container : fit_by_function)(profile, parsed, fits);
    for (size_t id = 1; id < profile->frames.count; id++) best = LC_MAX(best, fits[id]);
    for (size_t id = 1; id < profile->frames.count; id++) matches[id] = fits[id] == best;
    free(fits);
}

static void match_by_file(const lc_profile *profile, const pattern *parsed, bool *matches) {
    for (size_t id = 1; id < profile->frames.count; id++) {
        const lc_frame *frame = &profile->frames.items[id];
        matches[id] = (!parsed->line || (frame->line >= parsed->line && frame->line <= parsed->last_line)) &&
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
    (parsed.kind == FILE_NAME ? match_by_file : match_best_fits)(profile, &parsed, matches);
    pattern_free(&parsed);
    return matches;
}

/* The frame as a pattern of that kind would name it. A file's name is a common slip for a function's. */
static void offer_frame(const lc_profile *profile, const pattern *parsed, lc_frame_id id, lc_nearest *nearest,
                        lc_arena *texts) {
    const lc_frame *frame = &profile->frames.items[id];
    const lc_function *function = lc_frame_function(profile, id);
    const char *file = lc_base_name(lc_profile_text(profile, frame->file));
    const char *name = lc_profile_text(profile, function->name);
    if (parsed->kind == ZONE) {
        if (function->flags & LC_FUNCTION_ZONE) lc_nearest_offer(nearest, lc_arena_format(texts, "zone:%s", name));
    } else if (parsed->kind == MODULE) {
        if (function->module)
            lc_nearest_offer(nearest, lc_arena_format(texts, "module:%s", lc_profile_text(profile, function->module)));
    } else if (parsed->kind == ONE_FUNCTION || parsed->kind == ONE_COMPILED) {
        const char *container = lc_base_name(lc_profile_text(profile, lc_function_container(profile, id)));
        lc_nearest_offer(nearest, lc_arena_format(texts, "%s%s%s%s", prefixes[parsed->kind], name,
                                                  *container ? "@" : "", container));
    } else if (parsed->kind != FILE_NAME && !(*file && lc_starts_with(parsed->name, file))) {
        const char *module = lc_profile_text(profile, function->module), *last_dot = strrchr(module, '.');
        bool qualifies = function->language >= LC_FIRST_RUNTIME_LANGUAGE && *module && strchr(parsed->name, '.');
        lc_nearest_offer(nearest,
                         qualifies ? lc_arena_format(texts, "%s.%s", last_dot ? last_dot + 1 : module, name) : name);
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

bool *lc_match_subject(const lc_profile *profile, const char *text, lc_error *error) {
    bool *matches = lc_pattern_match(profile, text, error);
    if (!matches || memchr(matches, true, profile->frames.count)) return matches;
    free(matches);
    lc_buffer suggestion = {0};
    lc_pattern_suggest(profile, text, &suggestion);
    lc_error_set(error, "--of %s matches nothing.%s", text, lc_buffer_text(&suggestion));
    LC_ARRAY_FREE(suggestion);
    return NULL;
}
