#include "reply.h"

#include <math.h>
#include <string.h>

#include "view/wording/query_flags.h"
#include "view/wording/utf8.h"

static void quote(lc_buffer *json, const char *text) {
    LC_PUSH(*json, '"');
    while (*text) {
        const char *start = text;
        uint32_t code = lc_utf8_next(&text);
        if (code == '"' || code == '\\' || code == '\t')
            lc_buffer_format(json, "\\u%04x", code);
        else if (code == LC_BAD_CHARACTER || lc_is_control(code))
            lc_buffer_add_text(json, code == '\n' ? " " : "\xef\xbf\xbd");
        else
            lc_buffer_add(json, start, (size_t)(text - start));
    }
    LC_PUSH(*json, '"');
}

static lc_buffer *member(lc_reply *reply, const char *name) {
    lc_buffer *json = &reply->json;
    if (json->count && !strchr("{[", LC_LAST(*json))) LC_PUSH(*json, ',');
    if (name) {
        quote(json, name);
        LC_PUSH(*json, ':');
    }
    return json;
}

void lc_reply_open(lc_reply *reply, const char *name, char bracket) {
    lc_buffer_add(member(reply, name), &bracket, 1);
}

void lc_reply_close(lc_reply *reply, char bracket) {
    lc_buffer_add(&reply->json, &bracket, 1);
}

void lc_reply_text(lc_reply *reply, const char *name, const char *text) {
    if (text)
        quote(member(reply, name), text);
    else
        lc_buffer_add_text(member(reply, name), "null");
}

void lc_reply_number(lc_reply *reply, const char *name, double number) {
    if (!isfinite(number))
        lc_reply_text(reply, name, NULL);
    else if (number == floor(number) && fabs(number) < 9e18) /* printing a double takes many times as long */
        lc_buffer_format(member(reply, name), "%lld", (long long)number);
    else
        lc_buffer_format(member(reply, name), "%.17g", number);
}

void lc_reply_flag(lc_reply *reply, const char *name, bool flag) {
    lc_buffer_add_text(member(reply, name), flag ? "true" : "false");
}

void lc_reply_sentence(lc_reply *reply, const char *name, const char *text) {
    char *reworded = text ? lc_reword_hints(text, reply->hints) : NULL;
    lc_reply_text(reply, name, reworded);
    free(reworded);
}

void lc_reply_sentences(lc_reply *reply, const char *name, const char *const *texts, size_t count) {
    lc_reply_open(reply, name, '[');
    for (size_t i = 0; i < count; i++) lc_reply_sentence(reply, NULL, texts[i]);
    lc_reply_close(reply, ']');
}

void lc_reply_causes(lc_reply *reply, const lc_causes *causes) {
    lc_reply_open(reply, "causes", '{');
    for (int cause = LC_CAUSE_NONE + 1; cause < LC_CAUSE_COUNT; cause++)
        if (causes->of[cause] != 0) lc_reply_number(reply, lc_words_for((lc_cause)cause)->name, causes->of[cause]);
    lc_reply_close(reply, '}');
}

static void put_findings(lc_reply *reply, lc_line_findings findings) {
    lc_reply_open(reply, "findings", '[');
    for (size_t i = 0; i < findings.count; i++) {
        lc_reply_open(reply, NULL, '{');
        lc_reply_text(reply, "kind", findings.items[i].kind);
        lc_reply_text(reply, "message", findings.items[i].message);
        lc_reply_close(reply, '}');
    }
    lc_reply_close(reply, ']');
}

static void put_parts(lc_reply *reply, const char *name, const char *text, lc_name_parts parts, lc_arena *texts) {
    if (!text || !parts.third) return;
    lc_reply_open(reply, name, '[');
    lc_reply_text(reply, NULL, lc_arena_text(texts, text, parts.second));
    lc_reply_text(reply, NULL, lc_arena_text(texts, text + parts.second, parts.third - parts.second));
    lc_reply_text(reply, NULL, text + parts.third);
    lc_reply_close(reply, ']');
}

void lc_reply_label(lc_reply *reply, const lc_label *label, lc_grouping by) {
    lc_arena texts = {0};
    lc_reply_text(reply, "name", label->name);
    lc_reply_text(reply, "function", label->function);
    put_parts(reply, "name_parts", label->name, label->name_parts, &texts);
    put_parts(reply, "function_parts", label->function, label->function_parts, &texts);
    lc_reply_text(reply, "container", label->container);
    lc_reply_text(reply, "signature", label->signature);
    lc_reply_text(reply, "file", label->file);
    lc_reply_number(reply, "line", label->line ? (double)label->line : NAN);
    lc_reply_text(reply, "module", label->module);
    lc_reply_text(reply, "source", label->source);
    lc_reply_text(reply, "pattern", lc_pattern_for(&texts, label, by));
    lc_reply_number(reply, "tid", label->tid ? (double)label->tid : NAN);
    lc_reply_flag(reply, "mine", label->mine);
    lc_reply_flag(reply, "is_line", label->is_line);
    lc_reply_flag(reply, "is_rest", label->is_rest);
    put_findings(reply, label->findings);
    lc_arena_free(&texts);
}
