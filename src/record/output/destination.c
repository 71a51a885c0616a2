#include "record/output/destination.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/strings.h"
#include "os/file.h"
#include "os/move.h"
#include "record/output/history.h"
#include "store/store.h"
#include "wire/rank.h"

/* Other runs may take the name and give it up again between two of our steps. */
enum { MOST_TRIES = 8 };

int lc_own_rank(void) {
    return lc_rank_in(environ);
}

char lc_next_placeholder(const char **pattern) {
    const char *at = *pattern;
    if (*at != '%' || !at[1] || !strchr("phr%", at[1])) return 0;
    return *++*pattern;
}

char *lc_pattern_for_ranks(const char *pattern) {
    struct stat status;
    bool serves = !*pattern || (stat(pattern, &status) == 0 && !S_ISREG(status.st_mode));
    for (const char *at = pattern; *at; at++) serves |= lc_next_placeholder(&at) == 'r';
    if (serves) return lc_format("%s", pattern);
    const char *name = lc_base_name(pattern), *ending = strrchr(name, '.');
    if (!ending || ending == name) ending = name + strlen(name);
    return lc_format("%.*s.rank%%r%s", (int)(ending - pattern), pattern, ending);
}

char *lc_destination_path(const char *pattern, pid_t pid) {
    char host[HOST_NAME_MAX + 1] = "", *ranked = lc_own_rank() >= 0 ? lc_pattern_for_ranks(pattern) : NULL;
    gethostname(host, sizeof host - 1);
    lc_buffer path = {0};
    for (const char *at = ranked ? ranked : pattern; *at; at++) {
        switch (lc_next_placeholder(&at)) {
        case 'p': lc_buffer_format(&path, "%d", pid); break;
        case 'h': lc_buffer_add_text(&path, host); break;
        case 'r': lc_buffer_format(&path, "%d", LC_MAX(lc_own_rank(), 0)); break;
        default: lc_buffer_add(&path, at, 1);
        }
    }
    free(ranked);
    return lc_buffer_text(&path);
}

static void replace(char **text, char *with) {
    free(*text);
    *text = with;
}

static bool starts_as_recording(const char *path) {
    char start[16];
    ssize_t length = lc_read_start(start, sizeof start, "%s", path);
    return length <= 0 || lc_store_recognises(start, (size_t)length);
}

bool lc_destination_open(lc_destination *destination, const char *path, lc_error *error) {
    if (!*path) return lc_fail(error, "the name of the output file is empty");
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && !starts_as_recording(path))
        return lc_fail(error, "%s is not a recording, so it is not replaced; remove it, or choose another file with -o",
                       path);
    destination->path = lc_format("%s", path);
    destination->is_empty = true;
    if (lc_output_open(&destination->file, destination->path, error)) {
        if (destination->file.draft) lc_mark_in_progress(fileno(destination->file.stream));
        return true;
    }
    free(destination->path);
    *destination = (lc_destination){0};
    return lc_fail(error, "%s; choose another file with -o", error->message);
}

const char *lc_destination_location(const lc_destination *destination) {
    const lc_output *file = &destination->file;
    return file->draft ? file->draft : file->final ? file->final : destination->path;
}

/* The number goes before the first dot, so that `linecost.rank*.lcp` does not take in a second job. */
static char *with_number(const char *path, int number) {
    const char *name = lc_base_name(path), *rest = name + 1 + strcspn(name + 1, ".");
    return lc_format("%.*s.%d%s", (int)(rest - path), path, number, rest);
}

/* Gives the file `from` the first free name such as `linecost.2.lcp`, and returns that; or NULL. */
static char *rename_with_number(const char *from, const char *wanted) {
    for (int number = 2;; number++) {
        char *path = with_number(wanted, number);
        if (lc_rename_new(from, path)) return path;
        bool is_taken = errno == EEXIST;
        free(path);
        if (!is_taken) return NULL;
    }
}

/* Takes over `location`, which is where the recording now lies for good. */
static void settle_elsewhere(lc_destination *destination, char *location, const char *reason) {
    const char *asked = destination->path;
    char *path = lc_format("%.*s%s", (int)(lc_base_name(asked) - asked), asked, lc_base_name(location));
    if (!lc_is_file_at(destination->file.stream, path)) replace(&path, lc_format("%s", location));
    replace(&destination->remark, lc_format("%s %s, so this run is saved to %s", asked, reason, path));
    replace(&destination->path, path);
    destination->file.name = path;
    replace(&destination->file.final, location);
    replace(&destination->file.draft, NULL);
    lc_earlier_file_close(&destination->earlier);
}

static void take_other_name(lc_destination *destination, const char *reason) {
    char *location = rename_with_number(destination->file.draft, destination->file.final);
    if (!location && !lc_is_file_at(destination->file.stream, destination->file.draft)) return;
    settle_elsewhere(destination, location ? location : lc_format("%s", destination->file.draft), reason);
}

/* Where the history cannot take it, it stays beside the others. */
static bool keep_in_history(lc_destination *destination, const char *old) {
    lc_error error;
    if (lc_history_move_in(old, &error)) return true;
    char *path = rename_with_number(old, old);
    if (!path) return false;
    replace(&destination->remark, lc_format("%s is kept as %s, and not in the history: %s. Set XDG_STATE_HOME to a "
                                            "folder of yours",
                                            lc_base_name(old), lc_base_name(path), error.message));
    free(path);
    return true;
}

/* An empty file never pushes a recording out of PATH.old. */
static bool retire_earlier(lc_destination *destination) {
    const char *final = destination->file.final;
    char *old = lc_format("%s.old", final);
    lc_earlier_file older = lc_earlier_file_open(old);
    lc_earlier_kind kind = destination->earlier.kind;
    bool is_free = older.kind == LC_EARLIER_NONE || older.kind == LC_EARLIER_BLANK || older.kind == LC_EARLIER_EMPTY;
    bool is_default = strcmp(lc_base_name(destination->path), LC_DEFAULT_PROFILE) == 0, retired;
    if (kind == LC_EARLIER_BLANK || (kind == LC_EARLIER_EMPTY && !is_free))
        retired = unlink(final) == 0;
    else
        retired = (is_free || (older.kind == LC_EARLIER_RECORDING &&
                               (!(is_default || destination->is_empty) || keep_in_history(destination, old)))) &&
                  rename(final, old) == 0;
    lc_earlier_file_close(&older);
    free(old);
    return retired;
}

/* An earlier file is replaced only if its kind is no more than `most`. */
static void seek_name(lc_destination *destination, lc_earlier_kind most) {
    lc_output *file = &destination->file;
    lc_earlier_file *earlier = &destination->earlier;
    /* A deleted folder is not made again while the program runs, since its own mkdir would then fail. */
    for (int tries = 0; file->draft && lc_is_file_at(file->stream, file->draft); tries++) {
        if (!earlier->stream || !lc_is_file_at(earlier->stream, file->final)) {
            lc_earlier_file_close(earlier);
            if (lc_rename_new(file->draft, file->final)) {
                replace(&file->draft, NULL);
                return;
            }
            *earlier = lc_earlier_file_open(file->final);
        }
        if (earlier->kind == LC_EARLIER_IN_PROGRESS)
            take_other_name(destination, "is being recorded by another run");
        else if (earlier->kind == LC_EARLIER_FOREIGN || tries >= MOST_TRIES)
            take_other_name(destination, "cannot be replaced");
        else if (earlier->kind > most)
            return;
        else if (earlier->kind != LC_EARLIER_NONE && !retire_earlier(destination))
            take_other_name(destination, "cannot be kept as .old");
    }
}

void lc_destination_claim(lc_destination *destination) {
    seek_name(destination, LC_EARLIER_NONE);
}

void lc_destination_advance(lc_destination *destination) {
    destination->has_begun = true;
    seek_name(destination, !destination->is_empty || destination->insists ? LC_EARLIER_RECORDING : LC_EARLIER_EMPTY);
}

static bool write_draft_again(lc_destination *destination, lc_error *error) {
    lc_output *file = &destination->file, copy;
    lc_make_parent_folders(file->final, ACCESSPERMS);
    if (!lc_output_open(&copy, file->final, error)) return false;
    if (!copy.draft || !lc_copy_contents(fileno(file->stream), fileno(copy.stream))) {
        lc_error_set(error, "cannot write %s: %s", destination->path, strerror(errno));
        lc_output_abandon(&copy);
        return false;
    }
    lc_mark_in_progress(fileno(copy.stream));
    copy.name = file->name;
    copy.readers = file->readers;
    replace(&file->draft, NULL);
    lc_output_abandon(file);
    *file = copy;
    return true;
}

static bool save_again(lc_destination *destination, lc_error *error) {
    if (write_draft_again(destination, error)) return true;
    lc_error ignored; /* the first cause says more */
    char *entry = lc_history_copy_in(fileno(destination->file.stream), &ignored);
    if (entry) settle_elsewhere(destination, entry, "was deleted during the run and cannot be written again");
    return entry || lc_fail(error, "its file was deleted during the run; %s", error->message);
}

static void save_as_empty(lc_destination *destination) {
    static const char reason[] = "keeps its recording: there are next to no new samples";
    char *path = lc_format("%s.empty", destination->file.final);
    lc_earlier_file there = lc_earlier_file_open(path);
    if ((there.kind == LC_EARLIER_NONE || there.kind == LC_EARLIER_EMPTY) &&
        rename(destination->file.draft, path) == 0) {
        settle_elsewhere(destination, path, reason);
    } else {
        free(path);
        take_other_name(destination, reason);
    }
    lc_earlier_file_close(&there);
}

bool lc_destination_finish(lc_destination *destination, lc_error *error) {
    lc_output *file = &destination->file;
    destination->has_begun = true;
    if (!file->final) return true;
    if (!lc_is_file_at(file->stream, lc_destination_location(destination)) && !save_again(destination, error))
        return false;
    lc_destination_advance(destination);
    if (file->draft) save_as_empty(destination);
    lc_readers_apply(file->readers, fileno(file->stream), file->mode);
    lc_mark_finished(fileno(file->stream));
    return true;
}

void lc_destination_close(lc_destination *destination) {
    if (!destination->path) return;
    lc_output *file = &destination->file;
    if (!destination->has_begun && file->final && lc_is_file_at(file->stream, file->final)) unlink(file->final);
    lc_output_abandon(file);
    lc_earlier_file_close(&destination->earlier);
    free(destination->path);
    free(destination->remark);
    *destination = (lc_destination){0};
}
