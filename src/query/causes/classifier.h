/* Says what kind of code each function of a profile is, and which of the runtimes' cause rules it matches. Each
   function is looked up once. A classifier borrows its profile, which may grow meanwhile. */
#ifndef LC_QUERY_CAUSES_CLASSIFIER_H
#define LC_QUERY_CAUSES_CLASSIFIER_H

#include <limits.h>

#include "query/runtimes.h"

typedef enum {
    LC_CODE_UNKNOWN, /* an imported frame with only a name */
    LC_CODE_MANAGED, /* in a runtime's own language */
    LC_CODE_RUNTIME, /* the native code of such a runtime */
    LC_CODE_LIBC,
    LC_CODE_NATIVE,
} lc_code_class;

typedef struct {
    const lc_cause_rule *rule;        /* or NULL */
    const lc_cause_rule *pool_server; /* applies instead if it is a thread's main function; or NULL */
    lc_code_class kind;
    bool known;
    bool is_memory_routine; /* such as memcpy, which a compiler calls in place of a loop */
} lc_function_traits;

typedef struct {
    const char *word;
    const lc_cause_rule *rule;
    size_t rank; /* its place in the tables */
} lc_rule_word;

typedef struct lc_classifier {
    const lc_profile *profile;
    LC_ARRAY(lc_rule_word) words[UCHAR_MAX + 1];     /* by their first byte */
    LC_ARRAY(lc_function_traits) functions, modules; /* by function and by string */
} lc_classifier;

/* Whether the text matches one of the patterns, which are written as in an lc_cause_rule and may be NULL. */
bool lc_matches_any(const char *patterns, const char *text);

void lc_classifier_init(lc_classifier *classifier, const lc_profile *profile);
void lc_classifier_free(lc_classifier *classifier);

/* The file that counts is that of the first frame asked about, where the function has none. The pointer holds
   until the profile next grows. */
const lc_function_traits *lc_traits_of(lc_classifier *classifier, lc_frame_id id);

#endif
