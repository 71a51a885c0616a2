/* The answer to a request: one JSON object, and bytes for what is too large to parse. A reply owns both.
   A name is that of a member, and is NULL inside an array. */
#ifndef LC_WEB_REPLY_H
#define LC_WEB_REPLY_H

#include "base/buffer.h"
#include "view/labels/label.h"
#include "view/wording/hints.h"

typedef struct {
    lc_buffer json, bytes;
    lc_hint_style hints;
} lc_reply;

/* The bracket is '{' or '[', and then '}' or ']'. */
void lc_reply_open(lc_reply *reply, const char *name, char bracket);
void lc_reply_close(lc_reply *reply, char bracket);

/* NULL, and a number that is not finite, are null. */
void lc_reply_text(lc_reply *reply, const char *name, const char *text);
void lc_reply_number(lc_reply *reply, const char *name, double number);
void lc_reply_flag(lc_reply *reply, const char *name, bool flag);
/* Sentences of ours, with their hints reworded. */
void lc_reply_sentence(lc_reply *reply, const char *name, const char *text);
void lc_reply_sentences(lc_reply *reply, const char *name, const char *const *texts, size_t count);

/* These write members that are named as in `top --json`. web/src/engine/views.ts has their types. */
void lc_reply_causes(lc_reply *reply, const lc_causes *causes);
void lc_reply_label(lc_reply *reply, const lc_label *label, lc_grouping by);

#endif
