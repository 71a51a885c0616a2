#include "record/launch/credentials.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/strings.h"

#define SPACES " \t\r\n"
#define DIGITS "0123456789"
#define ALPHANUMERIC "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz" DIGITS
#define NAME_CHARACTERS ALPHANUMERIC "_-."

enum { SHORTEST_ISSUED_TOKEN = 16, SHORTEST_RANDOM_TOKEN = 24, SHORTEST_HEX_TOKEN = 32, LONGEST_NAME = 64 };

typedef enum { NO_SECRET, WHOLE_VALUE, AFTER_COLON } secret_part;

typedef struct {
    const char *program; /* how its name starts */
    const char *letters; /* of the options that take a password */
    bool may_be_joined;  /* to it, as in -psecret */
} password_options;

typedef struct {
    lc_buffer line;
    secret_part awaited;             /* in the next value, because of the option before it */
    const password_options *options; /* of the program that was last named, or NULL */
    bool follows_set;                /* as in `aws configure set NAME VALUE`, where the name is no option */
    char quote;                      /* that is open in a script, or 0 */
    bool is_cut;                     /* the text may be only the start of what was given */
} masker;

/* Words within a name, in lists that have a space on each side of every entry. */
static const char secret_words[] = " key pass pw pwd auth authorization bearer cookie pat jwt sig signature creds pin ";
static const char harmless_last_words[] = " file path dir size length len count type name url limit stdin ";
/* These count even inside a word, as in PGPASSWORD. */
static const char *const secret_stems[] = {"password", "passwd",    "passphrase", "secret",  "credential", "token ",
                                           "apikey",   "accesskey", "privatekey", "sshpass", "storepass",  "keypass"};

static const char *const token_prefixes[] = {"ghp_",   "gho_",  "ghu_",     "ghs_",     "ghr_",     "github_pat_",
                                             "glpat-", "sk-",   "sk_live_", "sk_test_", "rk_live_", "xoxb-",
                                             "xoxp-",  "xoxa-", "xapp-",    "AKIA",     "ASIA",     "AIza",
                                             "ya29.",  "hf_",   "npm_",     "pypi-",    "eyJ"};

/* Whoever knows the rest of such an address can post to it. */
static const char *const webhooks[] = {"hooks.slack.com/", "discord.com/api/webhooks/", "api.telegram.org/bot"};

static const password_options known_options[] = {
    {"mysql", "p", true},       {"mariadb", "p", true},   {"mongo", "p", true},     {"sshpass", "p", true},
    {"login", "p", true},       {"sqlcmd", "P", true},    {"redis-cli", "a", true}, {"cqlsh", "p", true},
    {"ssh-keygen", "NP", true}, {"openssl", "kK", false}, {"zip", "P", true},       {"unzip", "P", true},
    {"7z", "p", true},          {"unrar", "p", true},     {"ldap", "w", true},      {"ipmitool", "P", true},
    {"mosquitto_", "P", true}};

static bool takes_password(const masker *self, lc_text name) {
    return self->options && name.length >= 2 && *name.text == '-' && strchr(self->options->letters, name.text[1]) &&
           (name.length == 2 || self->options->may_be_joined);
}

static bool is_listed(const char *list, const char *word, size_t length) {
    for (const char *at = list; (at = memmem(at + 1, strlen(at + 1), word, length));)
        if (at[-1] == ' ' && at[length] == ' ') return true;
    return false;
}

/* `--apiKey` and `API_KEY` both become "api key ". */
static void split_name(lc_text name, char words[2 * LONGEST_NAME + 2]) {
    size_t used = 0;
    for (size_t i = 0; i <= name.length; i++) {
        unsigned char c = i < name.length ? (unsigned char)name.text[i] : ' ';
        bool ends_word = !isalpha(c) || (i && isupper(c) && islower((unsigned char)name.text[i - 1]));
        if (ends_word && used && words[used - 1] != ' ') words[used++] = ' ';
        if (isalpha(c)) words[used++] = (char)tolower(c);
    }
    words[used] = '\0';
}

static bool names_a_secret(lc_text name) {
    char words[2 * LONGEST_NAME + 2];
    size_t skipped = name.length > LONGEST_NAME ? name.length - LONGEST_NAME : 0;
    split_name((lc_text){name.text + skipped, name.length - skipped}, words);
    bool is_secret = false;
    for (size_t i = 0; i < LC_COUNT_OF(secret_stems); i++) is_secret |= strstr(words, secret_stems[i]) != NULL;
    for (const char *word = words, *end; (end = strchr(word, ' ')); word = end + 1) {
        is_secret |= is_listed(secret_words, word, (size_t)(end - word));
        if (!end[1] && is_listed(harmless_last_words, word, (size_t)(end - word))) return false;
    }
    return is_secret;
}

static int class_of(char c) {
    return isdigit((unsigned char)c) ? 1 : isupper((unsigned char)c) ? 2 : islower((unsigned char)c) ? 4 : 0;
}

/* Random text changes between digits, capitals and small letters at most steps, and a name seldom does. */
static bool looks_like_token(lc_text word, bool is_cut) {
    int classes = 0;
    size_t changes = 0;
    for (size_t i = 0; i < word.length; i++) {
        classes |= class_of(word.text[i]);
        changes += i && class_of(word.text[i]) && class_of(word.text[i - 1]) &&
                   class_of(word.text[i]) != class_of(word.text[i - 1]);
    }
    bool may_be_issued = word.length >= SHORTEST_ISSUED_TOKEN || (is_cut && (classes & 3));
    for (size_t i = 0; i < LC_COUNT_OF(token_prefixes); i++)
        if (may_be_issued && lc_starts_with(word.text, token_prefixes[i])) return true;
    if (word.length >= SHORTEST_HEX_TOKEN && strspn(word.text, DIGITS "abcdefABCDEF") == word.length) return true;
    return word.length >= SHORTEST_RANDOM_TOKEN && (classes & 6) == 6 && 5 * changes >= 2 * word.length;
}

static const char *copy(masker *self, const char *text, size_t length) {
    lc_buffer_add(&self->line, text, length);
    return text + length;
}

static const char *hide(masker *self, const char *text, size_t length) {
    if (length) lc_buffer_add_text(&self->line, LC_MASK);
    return text + length;
}

/* The length of a word of the shell. Within quotes it ends with them at the latest. */
static size_t value_length(const masker *self, const char *text, const char *enders) {
    size_t length = 0;
    for (char inner = 0, c; (c = text[length]); length++) {
        if (c == '\\' && text[length + 1]) {
            /* Quotes inside quotes are written \". */
            if (text[++length] == self->quote) inner = inner ? 0 : '\\';
        } else if (inner) {
            if (c == inner) inner = 0;
        } else if (c == self->quote || strchr(enders, c)) {
            break;
        } else if (c == '\'' || c == '"') {
            inner = c;
        }
    }
    return length;
}

static const char *hide_value(masker *self, const char *text, size_t length, secret_part part) {
    const char *colon = memchr(text, ':', length);
    if (!colon) colon = memchr(text, '%', length);                                        /* Samba's user%password */
    if (part == AFTER_COLON && (!colon || *text == '+')) return copy(self, text, length); /* as in date -u +%H:%M */
    size_t kept = part == AFTER_COLON ? (size_t)(colon + 1 - text) : 0;
    return hide(self, copy(self, text, kept), length - kept);
}

/* `text` follows "://". A password may hold a slash, and a user with none may be a token. */
static const char *mask_url_user(masker *self, const char *text) {
    size_t host = strcspn(text, "/?#\"'" SPACES), name = strcspn(text, ":/?#\"'" SPACES);
    bool has_password = name < host && name + 1 + strspn(text + name + 1, DIGITS) < host;
    const char *at = memrchr(text, '@', has_password ? strcspn(text, SPACES) : host);
    if (!at && has_password && self->is_cut) at = text + strlen(text);
    if (!at) return text;
    return hide_value(self, text, (size_t)(at - text), text + name < at ? AFTER_COLON : WHOLE_VALUE);
}

/* After the name of a secret: `=x`, `: x`, or `": "x"` as in JSON. A header's value may have spaces. */
static const char *mask_assigned(masker *self, const char *text) {
    size_t closing = strspn(text, "\\\"']"), sign = closing + strspn(text + closing, " ");
    if (text[sign] != '=' && text[sign] != ':') return text;
    size_t gap = sign + strspn(text + sign, "=:>");
    if (sign || text[sign] == ':') gap += strspn(text + gap, " ");
    if (closing && *text == self->quote) self->quote = 0;
    const char *value = copy(self, text, gap);
    bool is_header = text[sign] == ':' && !closing;
    return hide(self, value, value_length(self, value, is_header ? "\n" : closing ? ",})" SPACES : ";&|" SPACES));
}

static secret_part secret_after(const masker *self, lc_text name) {
    static const char user_options[] = " -u -U --user --proxy-user ", schemes[] = " Bearer bearer Basic ";
    if (is_listed(schemes, name.text, name.length)) return WHOLE_VALUE;
    if (*name.text != '-') return self->follows_set && names_a_secret(name) ? WHOLE_VALUE : NO_SECRET;
    if (name.length == 2 && takes_password(self, name)) return WHOLE_VALUE;
    if (is_listed(user_options, name.text, name.length)) return AFTER_COLON;
    return names_a_secret(name) && !lc_starts_with(name.text, "--no-") ? WHOLE_VALUE : NO_SECRET;
}

static void note_program(masker *self, const char *name) {
    for (size_t i = 0; i < LC_COUNT_OF(known_options); i++)
        if (lc_starts_with(name, known_options[i].program)) self->options = &known_options[i];
}

/* Returns where to go on. */
static const char *mask_from_name(masker *self, lc_text name) {
    const char *text = name.text;
    if (lc_starts_with(text, "-----BEGIN")) return hide(self, text, strlen(text));
    if (looks_like_token(name, self->is_cut && !text[name.length]))
        return hide(self, text, strspn(text, NAME_CHARACTERS "+/="));
    if (name.length > 2 && takes_password(self, name))
        return hide(self, copy(self, text, 2), value_length(self, text + 2, SPACES));
    note_program(self, text);
    for (size_t i = 0; i < LC_COUNT_OF(webhooks); i++) {
        if (!lc_starts_with(text, webhooks[i])) continue;
        const char *secret = copy(self, text, strlen(webhooks[i]));
        return hide(self, secret, value_length(self, secret, ";&|" SPACES));
    }
    const char *rest = copy(self, text, name.length);
    if (lc_starts_with(rest, "://")) return mask_url_user(self, copy(self, rest, 3));
    secret_part next = secret_after(self, name);
    self->follows_set = is_listed(" set ", text, name.length);
    if (next && (!*rest || strchr(SPACES, *rest))) {
        self->awaited = next;
        return rest;
    }
    if (next == AFTER_COLON && *rest == '=')
        return hide_value(self, copy(self, rest, 1), value_length(self, rest + 1, SPACES), next);
    if (names_a_secret(name)) return mask_assigned(self, rest);
    if (lc_starts_with(text, "-u") && *rest == ':')
        return hide_value(self, rest, value_length(self, rest, SPACES), AFTER_COLON);
    /* user:password@host, with no scheme before it */
    const char *at = *rest == ':' ? memrchr(rest, '@', strcspn(rest, "/" SPACES)) : NULL;
    return at ? hide_value(self, rest, (size_t)(at - rest), AFTER_COLON) : rest;
}

static void mask_text(masker *self, const char *text) {
    self->quote = 0;
    while (*text) {
        size_t name = strspn(text, NAME_CHARACTERS);
        secret_part awaited = strchr(SPACES, *text) ? NO_SECRET : self->awaited;
        if (awaited) self->awaited = NO_SECRET;
        if (awaited && !lc_starts_with(text, "--")) {
            text = hide_value(self, text, value_length(self, text, ";&|" SPACES), awaited);
        } else if (name) {
            text = mask_from_name(self, (lc_text){text, name});
        } else if (lc_starts_with(text, "\\\"")) {
            text = copy(self, text, 2);
        } else {
            if (*text == self->quote || (!self->quote && strchr("'\"", *text))) self->quote ^= *text;
            text = copy(self, text, 1);
        }
    }
}

char *lc_mask_script(const char *script) {
    masker self = {0};
    mask_text(&self, script);
    return lc_buffer_text(&self.line);
}

char *lc_mask_name(const char *name, bool is_cut) {
    masker self = {.is_cut = is_cut};
    mask_text(&self, name);
    return lc_buffer_text(&self.line);
}

char *lc_mask_title(const char *command) {
    size_t length = strcspn(command, " ");
    char *first = lc_format("%.*s", (int)length, command);
    /* A path may have a hash in it, as in Nix's store. */
    char *masked = strchr(first, '/') && !strchr(first, ':') ? NULL : lc_mask_name(first, false);
    char *whole = lc_format("%s%s", masked ? masked : first, command + length);
    free(masked);
    free(first);
    return whole;
}

/* As after `sh -c`, `bash -lc` or `perl -e`. */
static bool precedes_script(const char *word) {
    return word[0] == '-' && word[1] != '-' && (lc_ends_with(word, "c") || lc_ends_with(word, "e"));
}

/* The shell has taken the quotes away, so a value goes on to the end of its word, over any spaces. */
static void mask_word(masker *self, const char *word, bool is_script) {
    secret_part awaited = lc_starts_with(word, "--") ? NO_SECRET : self->awaited;
    self->awaited = NO_SECRET;
    size_t name = strspn(word, NAME_CHARACTERS);
    note_program(self, lc_base_name(word));
    if (awaited)
        hide_value(self, word, strlen(word), awaited);
    else if (*word != '-' && access(word, F_OK) == 0)
        copy(self, word, strlen(word));
    else if (word[name] == '=' && names_a_secret((lc_text){word, name}) && !(is_script && strchr(word, ' ')))
        hide(self, copy(self, word, name + 1), strlen(word + name + 1));
    else
        mask_text(self, word);
}

char *lc_mask_command(char *const *words) {
    masker self = {0};
    for (size_t i = 0; words[i]; i++) {
        if (i) lc_buffer_add_text(&self.line, " ");
        mask_word(&self, words[i], i && precedes_script(words[i - 1]));
    }
    return lc_buffer_text(&self.line);
}
