/* Checks a record before anything trusts its counts and texts. The ring lies in the program's memory, so a stray write
   of the program's can change any byte of it. */
#ifndef LC_RECORD_TRANSPORT_VALIDATE_H
#define LC_RECORD_TRANSPORT_VALIDATE_H

#include <stdbool.h>
#include <stddef.h>

/* Whether its type is one that comes through the ring, all that it counts fits in `size`, and its texts are terminated.
 */
bool lc_record_is_well_formed(const void *record, size_t size);

#endif
