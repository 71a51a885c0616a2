#include "record/tracy/names.h"

#include "record/tracy/protocol.h"

static lc_tracy_name *add_name(lc_tracy_names *names) {
    lc_tracy_name *name = lc_arena_alloc(&names->arena, 1, sizeof *name);
    LC_PUSH(names->all, name);
    name->number = (uint32_t)names->all.count;
    names->unanswered++;
    return name;
}

static bool mark_answered(lc_tracy_names *names, lc_tracy_name *name) {
    if (name->is_answered) return false;
    names->unanswered--;
    return name->is_answered = true;
}

static void write_question(lc_tracy_names *names, lc_tracy_question question, uint64_t key) {
    char bytes[13] = {(char)question};
    memcpy(bytes + 1, &key, sizeof key);
    lc_buffer_add(&names->questions, bytes, sizeof bytes);
}

const lc_tracy_name *lc_tracy_ask(lc_tracy_names *names, lc_tracy_question question, uint64_t key) {
    if (!key) return NULL;
    uint32_t *number = lc_map_at(&names->by_key[question], key);
    if (!*number) {
        *number = add_name(names)->number;
        if (question == LC_ASK_PLACE) LC_PUSH(names->asked_places, LC_LAST(names->all));
        write_question(names, question, key);
    }
    return names->all.items[*number - 1];
}

void lc_tracy_ask_to_end(lc_tracy_names *names) {
    write_question(names, LC_ASK_TO_END, 0);
}

void lc_tracy_answer(lc_tracy_names *names, lc_tracy_question question, uint64_t key, lc_text text) {
    uint32_t number = lc_map_get(&names->by_key[question], key);
    if (number && mark_answered(names, names->all.items[number - 1]))
        names->all.items[number - 1]->text = lc_arena_text(&names->arena, text.text, text.length);
}

/* It does not repeat its key, and they come in the order asked. */
void lc_tracy_answer_place(lc_tracy_names *names, const char *fields) {
    if (names->answered_places == names->asked_places.count) return;
    lc_tracy_name *place = names->asked_places.items[names->answered_places++];
    if (!mark_answered(names, place)) return;
    place->title = lc_tracy_ask(names, LC_ASK_STRING, lc_tracy_number(fields, 8));
    place->function = lc_tracy_ask(names, LC_ASK_STRING, lc_tracy_number(fields + 8, 8));
    place->file = lc_tracy_ask(names, LC_ASK_STRING, lc_tracy_number(fields + 16, 8));
    place->line = (uint32_t)lc_tracy_number(fields + 24, 4);
    place->color = (uint32_t)lc_tracy_number(fields + 28, 3);
}

static const lc_tracy_name *known_text(lc_tracy_names *names, const char *text) {
    lc_tracy_name *name = add_name(names);
    mark_answered(names, name);
    name->text = text;
    return name;
}

/* A colour, a line, and then the function, the file and the title, with a NUL between each two. */
const lc_tracy_name *lc_tracy_sent_place(lc_tracy_names *names, lc_text bytes) {
    enum { TEXTS = 8 };
    if (bytes.length < TEXTS) return NULL;
    lc_string id = lc_intern_bytes(&names->sent_places, bytes.text, bytes.length);
    uint32_t *number = lc_map_at(&names->by_sent_place, id);
    if (*number) return names->all.items[*number - 1];
    const char *kept = names->sent_places.texts.items[id].text, *end = kept + bytes.length;
    const char *function = kept + TEXTS, *file = strchr(function, 0) + 1;
    if (file > end || strchr(file, 0) == end) return NULL;
    lc_tracy_name *place = add_name(names);
    mark_answered(names, place);
    *number = place->number;
    place->color = (uint32_t)lc_tracy_number(kept, 3);
    place->line = (uint32_t)lc_tracy_number(kept + 4, 4);
    place->function = known_text(names, function);
    place->file = known_text(names, file);
    place->title = known_text(names, strchr(file, 0) + 1);
    return place;
}

size_t lc_tracy_give_up_names(lc_tracy_names *names) {
    size_t count = names->unanswered;
    while (names->given_up < names->all.count) mark_answered(names, names->all.items[names->given_up++]);
    return count;
}

void lc_tracy_names_free(lc_tracy_names *names) {
    LC_ARRAY_FREE(names->questions);
    LC_ARRAY_FREE(names->all);
    LC_ARRAY_FREE(names->asked_places);
    for (size_t i = 0; i < LC_ASK_KINDS; i++) lc_map_free(&names->by_key[i]);
    lc_map_free(&names->by_sent_place);
    lc_strings_free(&names->sent_places);
    lc_arena_free(&names->arena);
}
