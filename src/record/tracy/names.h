/* A Tracy client sends addresses in place of names and source locations. This asks for each once, and keeps the
   answers. A name never moves, and never changes once it is known, so it can then be read from any thread. */
#ifndef LC_RECORD_TRACY_NAMES_H
#define LC_RECORD_TRACY_NAMES_H

#include "base/buffer.h"
#include "base/map.h"
#include "base/strings.h"

/* As the protocol numbers them. */
typedef enum {
    LC_ASK_TO_END,
    LC_ASK_STRING,
    LC_ASK_THREAD,
    LC_ASK_PLACE,
    LC_ASK_PLOT,
    LC_ASK_FRAME,
    LC_ASK_KINDS
} lc_tracy_question;

typedef struct lc_tracy_name lc_tracy_name;
struct lc_tracy_name {
    uint32_t number; /* from 1 */
    bool is_answered;
    const char *text;                             /* or NULL */
    const lc_tracy_name *title, *function, *file; /* of a place; any may be NULL */
    uint32_t line, color;
};

/* Zeroed to start with. */
typedef struct {
    lc_buffer questions; /* the owner sends these, and takes them out */
    size_t unanswered;
    LC_ARRAY(lc_tracy_name *) all, asked_places;
    size_t answered_places, given_up;
    lc_map by_key[LC_ASK_KINDS], by_sent_place;
    lc_strings sent_places;
    lc_arena arena;
} lc_tracy_names;

/* NULL for the key 0, which the client would follow. */
const lc_tracy_name *lc_tracy_ask(lc_tracy_names *names, lc_tracy_question question, uint64_t key);
/* Lets the client go. */
void lc_tracy_ask_to_end(lc_tracy_names *names);

/* Answers to no question are ignored. */
void lc_tracy_answer(lc_tracy_names *names, lc_tracy_question question, uint64_t key, lc_text text);
void lc_tracy_answer_place(lc_tracy_names *names, const char *fields);
/* A place that came whole. NULL if it is malformed. */
const lc_tracy_name *lc_tracy_sent_place(lc_tracy_names *names, lc_text bytes);

/* Makes known, as empty, all that has no answer yet. Returns how many that was. */
size_t lc_tracy_give_up_names(lc_tracy_names *names);
void lc_tracy_names_free(lc_tracy_names *names);

static inline bool lc_tracy_is_answered(const lc_tracy_name *name) {
    return !name || name->is_answered;
}

static inline bool lc_tracy_is_known(const lc_tracy_name *name) {
    return !name || (name->is_answered && lc_tracy_is_answered(name->title) && lc_tracy_is_answered(name->function) &&
                     lc_tracy_is_answered(name->file));
}

static inline const char *lc_tracy_text(const lc_tracy_name *name) {
    return name && name->text ? name->text : "";
}

#endif
