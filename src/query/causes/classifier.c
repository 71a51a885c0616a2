#include "query/causes/classifier.h"

#include <string.h>

static const char *next_word(const char *word) {
    const char *space = strchr(word, ' ');
    return space ? space + 1 : NULL;
}

static bool ends_word(char letter) {
    return !letter || letter == ' ' || letter == '@';
}

/* Where the word, or its part before `@`, ends if it matches the whole text. Otherwise NULL. */
static const char *match(const char *word, const char *text) {
    const char *after_star = NULL, *retry = NULL;
    while (*text) {
        if (*word == '*') {
            after_star = ++word;
            retry = text;
        } else if (!ends_word(*word) && *text == (*word == '?' ? ' ' : *word)) {
            word++;
            text++;
        } else if (after_star) {
            word = after_star;
            text = ++retry;
        } else {
            return NULL;
        }
    }
    word += *word == '*';
    return ends_word(*word) ? word : NULL;
}

bool lc_matches_any(const char *patterns, const char *text) {
    for (const char *word = patterns; word; word = next_word(word))
        if (match(word, text)) return true;
    return false;
}

void lc_classifier_init(lc_classifier *classifier, const lc_profile *profile) {
    *classifier = (lc_classifier){.profile = profile};
    size_t rank = 0;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, causes)
        for (const lc_cause_rule *rule = lc_rules_of[id]->causes; rule->reach; rule++, rank++)
            for (const char *word = rule->functions; word; word = next_word(word))
                LC_PUSH(classifier->words[(unsigned char)*word], (lc_rule_word){word, rule, rank});
}

void lc_classifier_free(lc_classifier *classifier) {
    for (size_t i = 0; i < LC_COUNT_OF(classifier->words); i++) LC_ARRAY_FREE(classifier->words[i]);
    LC_ARRAY_FREE(classifier->functions);
    LC_ARRAY_FREE(classifier->modules);
}

static lc_code_class class_of_binary(const char *name) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, binaries)
        if (lc_matches_any(lc_rules_of[id]->binaries, name)) return LC_CODE_RUNTIME;
    return lc_matches_any("libc.so* libc-* libpthread* ld-*", name) ? LC_CODE_LIBC : LC_CODE_NATIVE;
}

static bool is_runtime_function(const char *name) {
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, functions)
        if (lc_matches_any(lc_rules_of[id]->functions, name)) return true;
    return false;
}

static lc_function_traits traits_of_binary(lc_classifier *classifier, lc_string module) {
    LC_EXTEND(classifier->modules, (size_t)module + 1);
    lc_function_traits *traits = &classifier->modules.items[module];
    if (traits->known) return *traits;
    const char *name = lc_base_name(lc_profile_text(classifier->profile, module));
    traits->known = true;
    traits->kind = module ? class_of_binary(name) : LC_CODE_UNKNOWN;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, pool_server)
        if (lc_matches_any(lc_rules_of[id]->pool_server->binaries, name))
            traits->pool_server = lc_rules_of[id]->pool_server;
    LC_FOR_RUNTIMES_WITH (id, lc_rules_of, causes)
        for (const lc_cause_rule *rule = lc_rules_of[id]->causes; rule->reach && !traits->rule; rule++)
            if (lc_matches_any(rule->binaries, name)) traits->rule = rule;
    return *traits;
}

/* `file` is NULL for native code. */
static const lc_rule_word *first_match(const lc_classifier *classifier, char first, const char *name,
                                       const char *file) {
    for (size_t i = 0; i < classifier->words[(unsigned char)first].count; i++) {
        const lc_rule_word *word = &classifier->words[(unsigned char)first].items[i];
        const char *end = match(word->word, name);
        if (end && (*end == '@' ? file && match(end + 1, file) : !file)) return word;
    }
    return NULL;
}

static const lc_cause_rule *rule_by_name(const lc_classifier *classifier, const char *name, const char *file) {
    if (lc_starts_with(name, "__GI_")) name += strlen("__GI_");
    const lc_rule_word *plain = first_match(classifier, *name, name, file),
                       *starred = first_match(classifier, '*', name, file);
    if (starred && (!plain || starred->rank < plain->rank)) return starred->rule;
    return plain ? plain->rule : NULL;
}

const lc_function_traits *lc_traits_of(lc_classifier *classifier, lc_frame_id id) {
    const lc_profile *profile = classifier->profile;
    const lc_frame *frame = &profile->frames.items[id];
    LC_EXTEND(classifier->functions, profile->functions.count);
    lc_function_traits *traits = &classifier->functions.items[frame->function];
    if (traits->known) return traits;
    const lc_function *function = lc_frame_function(profile, id);
    const char *name = lc_profile_text(profile, function->name);
    const char *file = lc_base_name(lc_profile_text(profile, function->file ? function->file : frame->file));
    if (lc_runtime_of_language(function->language) || lc_runtime_of_source(file)) {
        *traits = (lc_function_traits){rule_by_name(classifier, name, file), .kind = LC_CODE_MANAGED, .known = true};
        return traits;
    }
    *traits = traits_of_binary(classifier, function->module ? function->module : function->binary);
    if (traits->kind == LC_CODE_UNKNOWN && is_runtime_function(name)) traits->kind = LC_CODE_RUNTIME;
    const lc_cause_rule *rule = rule_by_name(classifier, name, NULL);
    if (rule) traits->rule = rule;
    traits->is_memory_routine =
        traits->kind == LC_CODE_LIBC && lc_matches_any("*memcpy* *memmove* *memset* *memcmp* *memchr*", name);
    return traits;
}
