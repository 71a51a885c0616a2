#include "format/lint.h"

#include <string.h>
#include <sys/stat.h>

#include "format/lint/diagnostics.h"
#include "format/lint/sarif.h"
#include "format/wrapper.h"
#include "os/file.h"
#include "query/path.h"

enum { LARGEST_FILE = 512 << 20, SAME_FILE = INT32_MAX };

static lc_string intern_one_line(lc_strings *strings, lc_text text) {
    lc_buffer line = {0};
    bool spaced = false;
    for (size_t i = 0; i < text.length; i++) {
        bool is_space = (unsigned char)text.text[i] <= ' ';
        if (!is_space && spaced && line.count) LC_PUSH(line, ' ');
        if (!is_space) LC_PUSH(line, text.text[i]);
        spaced = is_space;
    }
    lc_string id = lc_intern(strings, lc_buffer_text(&line));
    LC_ARRAY_FREE(line);
    return id;
}

void lc_lint_add(lc_lint *lint, lc_text path, uint32_t line, lc_text kind, lc_text message) {
    char *folded = lc_format("%.*s", (int)path.length, path.text);
    for (char *at = folded; (at = strchr(at, '\\'));) *at = '/';
    lc_fold_path(folded);
    lc_lint_item item = {.path = lc_intern(&lint->strings, folded), .line = line};
    item.kind = intern_one_line(&lint->strings, kind);
    item.message = intern_one_line(&lint->strings, message);
    if (!item.kind) item.kind = lc_intern(&lint->strings, "lint");
    if (item.path && item.line && item.message) LC_PUSH(lint->items, item);
    free(folded);
}

bool lc_lint_read(lc_lint *lint, lc_text document, lc_error *error) {
    if (memchr(document.text, 0, document.length))
        return lc_fail(error, "it is not text in UTF-8. Give SARIF, or lines such as `file:line:column: message`");
    char *copy = lc_format("%.*s", (int)document.length, document.text);
    const char *text = copy + (lc_starts_with(copy, "\xef\xbb\xbf") ? 3 : 0);
    bool is_json = text[strspn(text, " \t\r\n")] == '{', fine = !is_json || lc_read_sarif(lint, text, error);
    if (!is_json && strstr(text, "\"runs\"") && strstr(text, "\"physicalLocation\""))
        fine = lc_fail(error, "it has other text before its SARIF. Remove that");
    else if (!is_json)
        lc_read_diagnostics(lint, text);
    free(copy);
    return fine;
}

bool lc_lint_load(lc_lint *lint, const char *path, lc_error *error) {
    lc_buffer contents = {0};
    lc_unwrapped inner = {0};
    size_t before = lint->items.count;
    bool fine = lc_read_file(path, LARGEST_FILE, &contents, error);
    if (fine) {
        lc_unwrap_limits limits = {LC_UNWRAP_LIMITS.layers, LARGEST_FILE, 1};
        fine = lc_unwrap((lc_text){lc_buffer_text(&contents), contents.count}, limits, &inner, error) &&
               (!inner.damaged || lc_fail(error, "%s", inner.damage.message)) &&
               lc_lint_read(lint, inner.contents, error);
        if (!fine) lc_error_set(error, "cannot read the lint in %s: %s", path, error->message);
    }
    if (fine && lint->items.count == before) LC_PUSH(lint->empty_files, lc_intern(&lint->strings, lc_base_name(path)));
    LC_ARRAY_FREE(inner.storage);
    LC_ARRAY_FREE(contents);
    return fine;
}

void lc_lint_free(lc_lint *lint) {
    lc_strings_free(&lint->strings);
    LC_ARRAY_FREE(lint->items);
    LC_ARRAY_FREE(lint->empty_files);
}

/* How many names two paths have in common at their ends. `whole` is set if those are all that one of them tells. */
static int shared_names(const char *a, const char *b, bool *whole) {
    while (lc_starts_with(a, "../")) a += 3;
    while (lc_starts_with(b, "../")) b += 3;
    size_t i = strlen(a), j = strlen(b);
    int names = 0;
    for (; i && j && a[i - 1] == b[j - 1]; i--, j--) names += a[i - 1] == '/';
    *whole = (!i || a[i - 1] == '/') && (!j || b[j - 1] == '/') && !(i && j);
    return names + *whole;
}

/* 0 if the two cannot be one file. Where both are on this machine it knows. Otherwise the tool may have run in
   another checkout, and then a bare file name in common is too little to go by. */
static int likeness(const char *linted, const char *profiled) {
    struct stat a, b;
    if (strcmp(linted, profiled) == 0) return SAME_FILE;
    bool whole, both_here = stat(linted, &a) == 0 && stat(profiled, &b) == 0;
    if (both_here) return lc_is_same_file(&a, &b) ? SAME_FILE : 0;
    int names = shared_names(linted, profiled, &whole);
    return whole || names >= 2 ? names : 0;
}

/* The profile's files, in lists by their last name. */
typedef struct {
    lc_strings names;
    LC_ARRAY(lc_string) first; /* by name */
    lc_string *next;           /* by the profile's string */
} file_lists;

static file_lists list_files(const lc_profile *profile) {
    size_t count = lc_strings_count(&profile->strings);
    file_lists lists = {.next = lc_alloc(count, sizeof(lc_string))};
    bool *listed = lc_alloc(count, sizeof *listed);
    LC_EXTEND(lists.first, 1);
    for (size_t id = 1; id < profile->frames.count; id++) {
        lc_string file = profile->frames.items[id].file;
        if (listed[file]) continue;
        listed[file] = true;
        lc_string name = lc_intern(&lists.names, lc_base_name(lc_profile_text(profile, file)));
        if (!name) continue;
        LC_EXTEND(lists.first, (size_t)name + 1);
        lists.next[file] = lists.first.items[name];
        lists.first.items[name] = file;
    }
    free(listed);
    return lists;
}

static lc_string file_for(lc_profile *profile, const file_lists *lists, const char *path) {
    const char *name = lc_base_name(path);
    lc_string best = 0, rival = 0;
    int most = 0;
    for (lc_string file = lists->first.items[lc_strings_find(&lists->names, name, strlen(name))]; file;
         file = lists->next[file]) {
        int score = likeness(path, lc_profile_text(profile, file));
        if (!score || score < most) continue;
        rival = score == most && score != SAME_FILE ? best : 0;
        best = file;
        most = score;
    }
    if (!rival) return best;
    lc_profile_add_note(profile,
                        "The lint on %s is left out: that could be %s or %s. Run linecost where the lint was made.",
                        path, lc_profile_text(profile, best), lc_profile_text(profile, rival));
    return 0;
}

void lc_lint_attach(const lc_lint *lint, lc_profile *profile) {
    for (size_t i = 0; lint && i < lint->empty_files.count; i++)
        lc_profile_add_note(profile,
                            "No finding was read from %s. Lint is SARIF, or lines such as `file:line:column: message`.",
                            lc_strings_get(&lint->strings, lint->empty_files.items[i]).text);
    if (!lint || !lint->items.count) return;
    file_lists lists = list_files(profile);
    struct {
        bool known;
        lc_string file;
    } *places = lc_alloc(lc_strings_count(&lint->strings), sizeof *places);
    bool any = false;
    for (size_t i = 0; i < lint->items.count; i++) {
        const lc_lint_item *item = &lint->items.items[i];
        if (!places[item->path].known)
            places[item->path].file = file_for(profile, &lists, lc_strings_get(&lint->strings, item->path).text);
        places[item->path].known = true;
        lc_finding finding = {.file = places[item->path].file, .line = item->line};
        if (!finding.file) continue;
        finding.kind = lc_profile_intern(profile, lc_strings_get(&lint->strings, item->kind).text);
        finding.message = lc_profile_intern(profile, lc_strings_get(&lint->strings, item->message).text);
        lc_profile_add_finding(profile, finding);
        any = true;
    }
    if (!any)
        lc_profile_add_note(profile, "None of the lint is on a file of this profile. It starts with %s.",
                            lc_strings_get(&lint->strings, lint->items.items[0].path).text);
    free(places);
    free(lists.next);
    LC_ARRAY_FREE(lists.first);
    lc_strings_free(&lists.names);
}
