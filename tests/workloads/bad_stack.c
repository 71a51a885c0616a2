/* Truth: all the time is in smashed(), while its return address and saved frame pointer are rubbish. Exits 0. */
#include "burn.h"

NOINLINE void smashed(unsigned long rubbish) {
    volatile unsigned long *frame = __builtin_frame_address(0);
    unsigned long pointer = frame[0], caller = frame[1];
    frame[0] = rubbish * 8;
    frame[1] = rubbish % 2 ? rubbish : caller;
    BURN(100000);
    frame[0] = pointer;
    frame[1] = caller;
}

int main(void) {
    /* Asking for its frame gives main a frame pointer, which an unwinder must then trust. */
    unsigned long rubbish = (unsigned long)__builtin_frame_address(0);
    FOR_SECONDS(0.5) {
        rubbish = rubbish * 6364136223846793005UL + 1;
        smashed(rubbish >> rubbish % 61);
    }
}
