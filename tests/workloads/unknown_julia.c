/* Preloaded, it makes Julia seem to be of a version whose interpreter cannot be read, and that has a function which
   cannot be hooked. A program that loads no package never calls that. */
#include <stddef.h>

size_t ijl_capture_interp_frame(void);
void ijl_restore_incremental(void);

size_t ijl_capture_interp_frame(void) {
    return 0;
}

void ijl_restore_incremental(void) {
    for (;;) continue;
}
