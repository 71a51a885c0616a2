/* What a line asked of Julia's library, told from the frames beneath it. Most operations count only where the line
   itself makes the call: nobody can put @views on a slice that `sort` takes. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_OPERATIONS_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_OPERATIONS_H

#include "model/profile.h"

typedef enum {
    LC_OWN_WORK, /* no Julia function has been called yet */
    LC_OTHER_CALL,
    LC_INDEXING,    /* getindex, until it shows itself to be one of the next three */
    LC_RANGE_SLICE, /* x[a:b] of a vector */
    LC_ANY_SLICE,   /* by ranges, masks or lists of indices */
    LC_TEXT_SLICE,
    LC_LITERAL,  /* [a, b, c] */
    LC_OPERATOR, /* x + y or 2x, on whole arrays */
    LC_BROADCAST,
    LC_BROADCAST_IN_PLACE,
    LC_NEW_ARRAY, /* zeros, copy, a comprehension */
    LC_MATRIX_PRODUCT,
    LC_CONCATENATION,
    LC_NEW_TEXT,
    LC_FORMATTING, /* of a value, for a new text */
    LC_BIG_NUMBER,
    LC_COMPLEX_ABS,
    LC_INTEGER_RATIO, /* a / b */
    LC_ROUNDING,
    LC_FUTURE_FETCH,
    LC_GENERIC_ALGEBRA,
    LC_THREADED_BLAS, /* under @threads */
    LC_DEPRECATION,
    LC_OPERATION_COUNT
} lc_line_operation;

/* What a frame that is not the user's can mean. Each is an lc_line_operation, or LC_OWN_WORK for nothing. */
typedef struct {
    bool is_known, starts_threads;
    uint8_t when_called; /* by the line itself */
    uint8_t in_indexing, in_broadcast, in_text, in_threads;
    uint8_t anywhere;
} lc_frame_roles;

/* Whether the file is of Base or of a standard library. */
bool lc_comes_with_julia(const char *path);

lc_frame_roles lc_roles_of(const lc_profile *profile, lc_frame_id frame);
/* The operation of a stack that ends with such a frame, given that of its callers. */
lc_line_operation lc_operation_below(lc_line_operation above, lc_frame_roles roles, bool in_threads);

#endif
