#include "query/signs.h"

#include <string.h>

static const lc_sign *const runtimes[] = {lc_julia_signs, lc_parallel_signs, lc_native_signs, NULL};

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

static bool any_matches(const char *words, const char *text) {
    for (const char *word = words; word; word = next_word(word))
        if (match(word, text)) return true;
    return false;
}

void lc_sign_finder_init(lc_sign_finder *finder, const lc_profile *profile) {
    *finder = (lc_sign_finder){.profile = profile};
    size_t rank = 0;
    for (size_t i = 0; runtimes[i]; i++)
        for (const lc_sign *sign = runtimes[i]; sign->reach; sign++, rank++)
            for (const char *word = sign->functions; word; word = next_word(word))
                LC_PUSH(finder->words[(unsigned char)*word], (lc_sign_word){word, sign, rank});
}

void lc_sign_finder_free(lc_sign_finder *finder) {
    for (size_t i = 0; i < LC_COUNT_OF(finder->words); i++) LC_ARRAY_FREE(finder->words[i]);
    LC_ARRAY_FREE(finder->functions);
    LC_ARRAY_FREE(finder->modules);
}

static lc_function_traits traits_of_binary(lc_sign_finder *finder, lc_string module) {
    LC_EXTEND(finder->modules, (size_t)module + 1);
    lc_function_traits *traits = &finder->modules.items[module];
    if (traits->known) return *traits;
    const char *name = lc_base_name(lc_profile_text(finder->profile, module));
    traits->known = true;
    traits->serves_pool = any_matches(lc_pool_server_sign.binaries, name);
    traits->kind = !module                                                 ? LC_CODE_UNKNOWN
                   : any_matches("libjulia*", name)                        ? LC_CODE_JULIA_RUNTIME
                   : any_matches("libc.so* libc-* libpthread* ld-*", name) ? LC_CODE_LIBC
                                                                           : LC_CODE_NATIVE;
    for (size_t i = 0; runtimes[i]; i++)
        for (const lc_sign *sign = runtimes[i]; sign->reach && !traits->sign; sign++)
            if (any_matches(sign->binaries, name)) traits->sign = sign;
    return *traits;
}

/* `file` is NULL for native code. */
static const lc_sign_word *first_match(const lc_sign_finder *finder, char first, const char *name, const char *file) {
    for (size_t i = 0; i < finder->words[(unsigned char)first].count; i++) {
        const lc_sign_word *word = &finder->words[(unsigned char)first].items[i];
        const char *end = match(word->word, name);
        if (end && (*end == '@' ? file && match(end + 1, file) : !file)) return word;
    }
    return NULL;
}

static const lc_sign *sign_by_name(const lc_sign_finder *finder, const char *name, const char *file) {
    if (lc_starts_with(name, "__GI_")) name += strlen("__GI_");
    const lc_sign_word *plain = first_match(finder, *name, name, file), *starred = first_match(finder, '*', name, file);
    if (starred && (!plain || starred->rank < plain->rank)) return starred->sign;
    return plain ? plain->sign : NULL;
}

const lc_function_traits *lc_traits_of(lc_sign_finder *finder, lc_frame_id id) {
    const lc_profile *profile = finder->profile;
    const lc_frame *frame = &profile->frames.items[id];
    LC_EXTEND(finder->functions, profile->functions.count);
    lc_function_traits *traits = &finder->functions.items[frame->function];
    if (traits->known) return traits;
    const lc_function *function = lc_frame_function(profile, id);
    const char *name = lc_profile_text(profile, function->name);
    const char *file = lc_base_name(lc_profile_text(profile, function->file ? function->file : frame->file));
    if (function->language == LC_LANGUAGE_JULIA || lc_ends_with(file, ".jl")) {
        *traits = (lc_function_traits){sign_by_name(finder, name, file), LC_CODE_JULIA, .known = true};
        return traits;
    }
    *traits = traits_of_binary(finder, function->module ? function->module : function->binary);
    if (traits->kind == LC_CODE_UNKNOWN && any_matches("jl_* ijl_* _jl_*", name)) traits->kind = LC_CODE_JULIA_RUNTIME;
    const lc_sign *sign = sign_by_name(finder, name, NULL);
    if (sign) traits->sign = sign;
    return traits;
}
