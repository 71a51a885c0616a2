/* How the recorded program ended, in words. */
#ifndef LC_VIEW_WORDING_EXIT_STATUS_H
#define LC_VIEW_WORDING_EXIT_STATUS_H

#include "model/profile.h"

typedef struct {
    char signal[16];    /* `SIGSEGV`, if a signal killed it */
    char phrase[32];    /* `killed by SIGSEGV` or `exit status 0`, unless it is not known */
    char sentence[160]; /* only if it failed */
} lc_ending_words;

/* What does not apply is empty. */
lc_ending_words lc_describe_ending(const lc_info *info);

#endif
