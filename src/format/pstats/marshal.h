/* Python's marshal, versions 0 to 5. `python -m profile` saves the script's compiled code as the name of a
   function, so every kind of value may occur. */
#ifndef LC_FORMAT_PSTATS_MARSHAL_H
#define LC_FORMAT_PSTATS_MARSHAL_H

#include "base/error.h"
#include "base/strings.h"

typedef enum {
    LC_MARSHAL_OTHER, /* None, True, a complex number, an infinity, and their like */
    LC_MARSHAL_NUMBER,
    LC_MARSHAL_TEXT,
    LC_MARSHAL_SEQUENCE,
    LC_MARSHAL_CODE,
    LC_MARSHAL_DICTIONARY, /* its items are keys and values in turn */
} lc_marshal_kind;

/* The items of a value are a chain, from its `first` through each one's `next` to 0. */
typedef struct {
    lc_marshal_kind kind;
    uint32_t count, first, next;
    union {
        double number; /* finite */
        lc_text text;  /* in the input */
    };
} lc_marshal_value;

/* Row 0 is blank, and row 1 is the whole. */
typedef LC_ARRAY(lc_marshal_value) lc_marshal_values;

/* After a fault, which names its byte, each container has the items that were whole by then. The caller frees the
   array in either case. */
bool lc_unmarshal(lc_text input, lc_marshal_values *values, lc_error *fault);

#endif
