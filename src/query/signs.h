/* Looks functions up in the tables of query/runtimes. The signs are static, and a finder borrows its profile. */
#ifndef LC_QUERY_SIGNS_H
#define LC_QUERY_SIGNS_H

#include <limits.h>

#include "query/runtimes/runtime.h"

typedef enum {
    LC_CODE_UNKNOWN, /* an imported frame with only a name */
    LC_CODE_JULIA,
    LC_CODE_JULIA_RUNTIME,
    LC_CODE_LIBC,
    LC_CODE_NATIVE,
} lc_code_kind;

typedef struct {
    const lc_sign *sign; /* or NULL */
    lc_code_kind kind;
    bool serves_pool; /* lc_pool_server_sign holds, if it is a thread's main function */
    bool known;
} lc_function_traits;

typedef struct {
    const char *word;
    const lc_sign *sign;
    size_t rank; /* its place in the tables */
} lc_sign_word;

typedef struct lc_sign_finder {
    const lc_profile *profile;
    LC_ARRAY(lc_sign_word) words[UCHAR_MAX + 1];     /* by their first byte */
    LC_ARRAY(lc_function_traits) functions, modules; /* by function and by string */
} lc_sign_finder;

void lc_sign_finder_init(lc_sign_finder *finder, const lc_profile *profile);
void lc_sign_finder_free(lc_sign_finder *finder);

/* The file that counts is that of the first frame asked about, where the function has none. The pointer holds
   until the profile next grows. */
const lc_function_traits *lc_traits_of(lc_sign_finder *finder, lc_frame_id id);

#endif
