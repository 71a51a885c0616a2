/* The program that `linecost doctor` runs on the user's Julia. */
#ifndef LC_RUNTIMES_JULIA_RECORD_KNOWN_PROGRAM_H
#define LC_RUNTIMES_JULIA_RECORD_KNOWN_PROGRAM_H

#include "runtimes/record.h"

extern const lc_known_program lc_julia_known_program;

#endif
