#include "ui/serve/auth.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>

#include "base/strings.h"

bool lc_token_create(lc_token *token, lc_error *error) {
    unsigned char bytes[LC_TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0) return lc_fail(error, "cannot make a token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++) (void)snprintf(token->text + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* The time that it takes does not tell how much was right. */
static bool is_token(const lc_token *token, const char *given) {
    if (strlen(given) != sizeof token->text - 1) return false;
    volatile int difference = 0;
    for (size_t i = 0; i < sizeof token->text - 1; i++) difference |= token->text[i] ^ given[i];
    return !difference;
}

/* Any port will do, because a tunnel may start at another. A site's own name that resolves to loopback will not. */
static bool names_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < LC_COUNT_OF(names); i++) {
        if (!lc_starts_with(host, names[i])) continue;
        const char *rest = host + strlen(names[i]);
        return !*rest || (*rest == ':' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
    }
    return false;
}

const char *lc_auth_refusal(const lc_token *token, const char *given_token, const char *host, const char *origin) {
    if (!host || !names_loopback(host)) return "This server answers only to 127.0.0.1 and localhost.";
    if (origin && !(lc_starts_with(origin, "http://") && strcmp(origin + strlen("http://"), host) == 0))
        return "This server answers only to its own page.";
    if (!given_token || !is_token(token, given_token))
        return "The token is missing or wrong. Open the whole URL that linecost serve printed; each start has a new "
               "one.";
    return NULL;
}
