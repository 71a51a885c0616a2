/* Where a JIT compiler has put an object's code and unwind tables. Signal-safe; it keeps no pointer. */
#ifndef LC_UNWIND_IMAGE_H
#define LC_UNWIND_IMAGE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t start, end;              /* of the code */
    uint64_t eh_frame, eh_frame_size; /* the live, relocated copy; both 0 if there is none */
} lc_jit_image;

/* Reads a relocatable ELF object whose section headers hold the loaded addresses, as on the GDB JIT list.
   Returns false if the bytes are not such an object, or it has no code. Executable sections that lie more than a page
   from the largest are left out, because what lies between them may not be readable. */
bool lc_jit_image_read(const void *object, size_t size, lc_jit_image *image);

#endif
