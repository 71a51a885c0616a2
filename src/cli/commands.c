#include "cli/commands.h"

const lc_command lc_commands[] = {
    {"run",
     "[OPTIONS] [--] COMMAND...",
     "Profile a program, then print its costliest lines",
     LC_OPERANDS_COMMAND,
     LC_OPTIONS_RECORD,
     lc_command_run,
     {{"./solver input.dat", "Profile a native program. Compile it with -g to get lines."},
      {"solver.jl", "Profile a Julia script."},
      {"--rate 10000 -o short.lcp ./solver", "Take more samples of a short run."}}},
    {"doctor",
     "",
     "Say what works on this machine, and how to fix what does not",
     LC_OPERANDS_NONE,
     0,
     lc_command_doctor,
     {{"", "Check this machine."}}},
    {0},
};
