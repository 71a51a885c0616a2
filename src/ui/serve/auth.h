/* Checks a request's token, Host and Origin. The server runs commands, so every request must pass all three. */
#ifndef LC_UI_SERVE_AUTH_H
#define LC_UI_SERVE_AUTH_H

#include "base/error.h"

enum { LC_TOKEN_BYTES = 16 };

/* It lives only in memory and in the URL: never in a command line or the environment. */
typedef struct {
    char text[2 * LC_TOKEN_BYTES + 1];
} lc_token;

bool lc_token_create(lc_token *token, lc_error *error);

/* Why a request with these values is refused, or NULL. Each is NULL if the request lacks it. */
const char *lc_auth_refusal(const lc_token *token, const char *given_token, const char *host, const char *origin);

#endif
