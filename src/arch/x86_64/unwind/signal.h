/* The frame that Linux builds for a signal handler. Signal-safe. */
#ifndef LC_ARCH_X86_64_UNWIND_SIGNAL_H
#define LC_ARCH_X86_64_UNWIND_SIGNAL_H

#include "unwind/unwind.h"

/* Turns the registers at the handler's return address into those of the code that the signal interrupted. */
bool lc_signal_frame_leave(lc_unwind_target *target, lc_registers *registers);

#endif
