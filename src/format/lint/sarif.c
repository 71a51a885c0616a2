/* A result refers to rules, artifacts and base folders that may come after it, so the document is read as a tree. */
#include "format/lint/sarif.h"

#include <ctype.h>
#include <strings.h>
#include <yajl/yajl_tree.h>

#include "base/buffer.h"
#include "format/common/importer.h"

enum { DEEPEST = 200, MOST_BASES = 16, LONGEST_MESSAGE = 1 << 16 };

/* These four take NULL, or a value of another type, for one that is absent. */
static yajl_val member(yajl_val object, const char *key) {
    return key ? yajl_tree_get(object, (const char *[]){key, NULL}, yajl_t_any) : NULL;
}

static yajl_val item(yajl_val array, long long index) {
    return YAJL_IS_ARRAY(array) && index >= 0 && (size_t)index < array->u.array.len ? array->u.array.values[index]
                                                                                    : NULL;
}

static const char *text_at(yajl_val object, const char *key) {
    yajl_val value = member(object, key);
    return YAJL_GET_STRING(value);
}

static long long number_at(yajl_val object, const char *key) {
    yajl_val value = member(object, key);
    double number = YAJL_IS_NUMBER(value)   ? YAJL_GET_DOUBLE(value)
                    : YAJL_IS_STRING(value) ? strtod(value->u.string, NULL)
                                            : -1;
    return number >= 0 && number <= UINT32_MAX ? (long long)number : -1;
}

static bool text_is(yajl_val object, const char *key, const char *expected) {
    const char *text = text_at(object, key);
    return text && strcmp(text, expected) == 0;
}

/* Returns whether the URI is absolute. A file: URI loses its scheme and its host. */
static bool add_uri(lc_buffer *path, const char *uri) {
    if (strncasecmp(uri, "file:", strlen("file:")) == 0) uri += strlen("file:");
    if (lc_starts_with(uri, "//")) uri += 2 + strcspn(uri + 2, "/");
    for (const char *at = uri; *at; at++) {
        bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        LC_PUSH(*path, (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
        if (escaped) at += 2;
    }
    return *uri == '/';
}

/* A base that the run does not define leaves the path relative. */
static lc_buffer path_of(yajl_val run, yajl_val artifact) {
    if (!text_at(artifact, "uri"))
        artifact = member(item(member(run, "artifacts"), number_at(artifact, "index")), "location");
    lc_buffer path = {0};
    for (int bases = 0; bases < MOST_BASES && text_at(artifact, "uri"); bases++) {
        lc_buffer longer = {0};
        bool absolute = add_uri(&longer, text_at(artifact, "uri"));
        if (bases) lc_buffer_format(&longer, "%s%s", longer.count ? "/" : "", lc_buffer_text(&path));
        LC_ARRAY_FREE(path);
        path = longer;
        if (absolute) break;
        artifact = member(member(run, "originalUriBaseIds"), text_at(artifact, "uriBaseId"));
    }
    return path;
}

static yajl_val rule_of(yajl_val tool, yajl_val result, const char *id) {
    yajl_val reference = member(result, "rule");
    yajl_val extension = item(member(tool, "extensions"), number_at(member(reference, "toolComponent"), "index"));
    yajl_val rules = member(extension ? extension : member(tool, "driver"), "rules");
    yajl_val rule = item(rules, LC_MAX(number_at(result, "ruleIndex"), number_at(reference, "index")));
    for (long long i = 0; !rule && id && item(rules, i); i++)
        if (text_is(item(rules, i), "id", id)) rule = item(rules, i);
    return rule;
}

/* The length of `[words](3)`, a link to another location, or else 0. */
static size_t link_length(const char *text, size_t *words) {
    *words = *text == '[' ? strcspn(text + 1, "[]") : 0;
    if (!*words || !lc_starts_with(text + 1 + *words, "](")) return 0;
    size_t digits = strspn(text + *words + 3, "0123456789");
    return digits && text[*words + 3 + digits] == ')' ? *words + digits + 4 : 0;
}

static void add_filled_in(lc_buffer *message, const char *text, yajl_val arguments) {
    while (*text && message->count < LONGEST_MESSAGE) {
        size_t words, link = link_length(text, &words), digits = *text == '{' ? strspn(text + 1, "0123456789") : 0;
        yajl_val argument = digits && text[1 + digits] == '}' ? item(arguments, strtoll(text + 1, NULL, 10)) : NULL;
        if (YAJL_IS_STRING(argument)) {
            lc_buffer_add_text(message, argument->u.string);
            text += digits + 2;
        } else if (link) {
            lc_buffer_add(message, text + 1, words);
            text += link;
        } else {
            LC_PUSH(*message, *text);
            text += arguments && (*text == '{' || *text == '}') && text[1] == *text ? 2 : 1;
        }
    }
}

static const char *text_of(yajl_val tool, yajl_val rule, yajl_val message) {
    const char *id = text_at(message, "id");
    const char *texts[] = {text_at(message, "text"), text_at(member(member(rule, "messageStrings"), id), "text"),
                           text_at(member(member(member(tool, "driver"), "globalMessageStrings"), id), "text"),
                           text_at(member(rule, "shortDescription"), "text")};
    for (size_t i = 0; i < LC_COUNT_OF(texts); i++)
        if (texts[i]) return texts[i];
    return NULL;
}

static bool stands(yajl_val result) {
    yajl_val suppressions = member(result, "suppressions"), each;
    for (long long i = 0; (each = item(suppressions, i)); i++)
        if (!text_at(each, "status") || text_is(each, "status", "accepted")) return false;
    return !text_is(result, "kind", "pass") && !text_is(result, "kind", "notApplicable") &&
           !text_is(result, "baselineState", "absent");
}

static void add_result(lc_lint *lint, yajl_val run, yajl_val result) {
    yajl_val place = member(item(member(result, "locations"), 0), "physicalLocation"), tool = member(run, "tool");
    long long line = number_at(member(place, "region"), "startLine");
    if (line < 1 || !stands(result)) return;
    const char *kind = text_at(result, "ruleId") ? text_at(result, "ruleId") : text_at(member(result, "rule"), "id");
    yajl_val rule = rule_of(tool, result, kind), said = member(result, "message");
    if (!kind) kind = text_at(rule, "id") ? text_at(rule, "id") : text_at(result, "level");
    const char *text = text_of(tool, rule, said);
    lc_buffer message = {0}, path = path_of(run, member(place, "artifactLocation"));
    add_filled_in(&message, text ? text : lc_text_of(kind).text, member(said, "arguments"));
    lc_lint_add(lint, lc_text_of(lc_buffer_text(&path)), (uint32_t)line, lc_text_of(kind),
                lc_text_of(lc_buffer_text(&message)));
    LC_ARRAY_FREE(message);
    LC_ARRAY_FREE(path);
}

/* yajl frees a tree by recursion, and loses the tree of a document that it cannot finish. */
static bool check_nesting(const char *text, lc_error *error) {
    int depth = 0;
    for (bool quoted = false; *text && depth <= DEEPEST; text++) {
        if (quoted && *text == '\\' && text[1])
            text++;
        else if (*text == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*text == '{' || *text == '[') - (*text == '}' || *text == ']');
    }
    if (depth > DEEPEST) return lc_fail(error, "it is nested more than %d deep", DEEPEST);
    return depth <= 0 || lc_fail(error, "it is cut short");
}

bool lc_read_sarif(lc_lint *lint, const char *text, lc_error *error) {
    if (!check_nesting(text, error)) return false;
    char fault[256] = "";
    yajl_val document = yajl_tree_parse(text, fault, sizeof fault), runs = member(document, "runs"), run, result;
    if (!document) return lc_fail(error, "it is not valid JSON: %.*s", (int)strcspn(fault, "\n"), fault);
    const char *version = text_at(document, "version");
    bool fine = YAJL_IS_ARRAY(runs) || lc_fail(error, "it is JSON, but has no list of runs, as SARIF has");
    if (fine && version && !lc_starts_with(version, "2.1"))
        fine = lc_fail(error, "it is SARIF %.20s, and only 2.1 can be read", version);
    for (long long i = 0; fine && (run = item(runs, i)); i++)
        for (long long j = 0; (result = item(member(run, "results"), j)); j++) add_result(lint, run, result);
    yajl_tree_free(document);
    return fine;
}
