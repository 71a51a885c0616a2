/* The machine code of a binary's functions, decoded when it is first asked for. For the files of src/symbol only. */
#ifndef LC_SYMBOL_FUNCTION_CODE_H
#define LC_SYMBOL_FUNCTION_CODE_H

#include "symbol/symbolizer.h"

/* It lasts as long as its binary, open or not. A zeroed one is empty. */
typedef struct {
    LC_ARRAY(lc_function_code) functions;
    lc_map by_address; /* an index, plus one */
} lc_decoded_functions;

/* NULL if the address has not been asked for yet. The pointer holds until the next function is decoded. */
const lc_function_code *lc_known_function_code(const lc_binary *binary, uint64_t address);
/* The binary must be open. */
lc_function_code lc_decode_function(lc_binary *binary, uint64_t address);
void lc_decoded_functions_free(lc_decoded_functions *decoded);

/* The binary must be open. */
lc_binary_id lc_identify_binary(lc_profile *profile, const lc_binary *binary);

#endif
