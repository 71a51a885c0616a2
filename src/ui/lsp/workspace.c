#include "ui/lsp/workspace.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "os/clock.h"
#include "os/file.h"
#include "query/path.h"

/* Many projects have a utils.c. A file under another path must have this much of the text that was profiled. */
#define LEAST_LIKENESS 0.5

char *lc_path_of_uri(const char *uri) {
    if (!lc_starts_with(uri, "file:/")) return NULL;
    const char *at = lc_starts_with(uri, "file://") ? strchr(uri + strlen("file://"), '/') : uri + strlen("file:");
    if (!at) return NULL;
    lc_buffer path = {0};
    for (; *at; at++) {
        bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        LC_PUSH(path, escaped ? (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : *at);
        if (escaped) at += 2;
    }
    return lc_buffer_text(&path);
}

char *lc_uri_of_path(const char *path) {
    lc_buffer uri = {0};
    lc_buffer_add_text(&uri, "file://");
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        lc_buffer_format(&uri, (*at < 0x80 && isalnum(*at)) || strchr("/-._~", *at) ? "%c" : "%%%02X", *at);
    return lc_buffer_text(&uri);
}

void lc_workspace_add(lc_workspace *workspace, const char *folder) {
    char *real = realpath(folder, NULL);
    if (real) LC_PUSH(*workspace, real);
}

void lc_workspace_free(lc_workspace *workspace) {
    for (size_t i = 0; i < workspace->count; i++) free(workspace->items[i]);
    LC_ARRAY_FREE(*workspace);
}

static bool holds(const lc_workspace *workspace, const char *real) {
    for (size_t i = 0; real && i < workspace->count; i++)
        if (lc_path_within(real, workspace->items[i])) return true;
    return false;
}

static char *with_slashes(const char *path) {
    char *copy = lc_format("%s", path);
    for (char *at = copy; (at = strchr(at, '\\'));) *at = '/';
    lc_fold_path(copy);
    return copy;
}

static char *find_in_folders(const lc_workspace *workspace, const char *ending) {
    char *real = NULL;
    for (size_t i = 0; i < workspace->count && !real; i++) {
        char *path = lc_format("%s/%s", workspace->items[i], ending);
        real = realpath(path, NULL);
        free(path);
    }
    return real;
}

char *lc_workspace_find(const lc_workspace *workspace, const char *path) {
    char *real = *path == '/' ? realpath(path, NULL) : NULL;
    if (holds(workspace, real)) return real;
    free(real);
    real = NULL;
    char *folded = with_slashes(path);
    for (const char *ending = folded; ending && !real; ending = strchr(ending + 1, '/')) {
        real = find_in_folders(workspace, ending);
        if (!*ending) break;
    }
    free(folded);
    return real;
}

/* How many names, from the last one back, two paths have in common. */
static int common_names(const char *a, const char *b) {
    int count = 0;
    for (const char *at = a + strlen(a); at > a; count++) {
        for (at--; at > a && at[-1] != '/';) at--;
        if (!lc_path_ends_with(b, at)) break;
    }
    return count;
}

static void take_file(lc_document *document, const lc_profile *profile, lc_string file, const char *path,
                      int64_t recorded_at) {
    const lc_source *stored = lc_profile_find_source(profile, file);
    if (stored) {
        lc_document_set_profiled(document, file, (lc_text){stored->text, stored->length},
                                 stored->flags & LC_SOURCE_NEWER_THAN_CODE);
        return;
    }
    struct stat status;
    lc_buffer disk = {0};
    bool saved = stat(path, &status) == 0 && lc_read_source_file(path, &disk);
    lc_buffer *text = saved ? &disk : &document->text;
    lc_document_set_profiled(document, file, (lc_text){lc_buffer_text(text), text->count},
                             !saved || lc_nanoseconds(status.st_mtim) > recorded_at);
    LC_ARRAY_FREE(disk);
}

#define SAME_FILE 1e9

/* 0 if the file is not the document. */
static double score(const lc_workspace *workspace, const lc_profile *profile, const lc_annotated_file *file,
                    const char *real, lc_document *document) {
    const char *path = lc_profile_text(profile, file->path);
    char *folded = with_slashes(path), *here = *path == '/' ? realpath(path, NULL) : NULL;
    int names = common_names(folded, real);
    char *found = names ? lc_workspace_find(workspace, path) : NULL;
    bool same = strcmp(here ? here : folded, real) == 0, is_found = found && strcmp(found, real) == 0;
    /* The project may lie deeper in the workspace than any ending reaches. */
    bool may_be = is_found || (names && !holds(workspace, here) && (!found || names > common_names(folded, found)));
    double likeness = 0;
    if (!same && may_be && lc_profile_find_source(profile, file->path)) {
        take_file(document, profile, file->path, real, 0);
        likeness = lc_document_likeness(document);
    } else if (may_be && file->mine && !here && (is_found || names > 1 || !strchr(folded, '/'))) {
        likeness = LEAST_LIKENESS;
    }
    free(folded);
    free(here);
    free(found);
    return same ? SAME_FILE : likeness >= LEAST_LIKENESS ? names + likeness : 0;
}

void lc_workspace_match(const lc_workspace *workspace, const lc_annotations *annotations, int64_t recorded_at,
                        lc_document *document) {
    char *path = lc_path_of_uri(document->uri), *resolved = path ? realpath(path, NULL) : NULL;
    const char *real = resolved ? resolved : path;
    lc_string best = 0;
    double best_score = 0;
    for (size_t i = 0; path && i < annotations->files.count; i++) {
        const lc_profile *profile = annotations->selection->profile;
        const char *profiled = lc_profile_text(profile, annotations->files.items[i].path);
        if (!lc_ends_with(profiled, lc_base_name(real)) && !lc_ends_with(profiled, lc_base_name(path))) continue;
        double points = score(workspace, profile, &annotations->files.items[i], real, document);
        if (points > best_score) best = annotations->files.items[i].path, best_score = points;
    }
    document->file = 0;
    if (best) take_file(document, annotations->selection->profile, best, real, recorded_at);
    free(path);
    free(resolved);
}
