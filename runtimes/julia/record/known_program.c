#include "runtimes/julia/record/known_program.h"

#include <math.h>

/* `spin` takes 0.2 s of its thread's CPU time, however busy the machine is. */
static char text[] =
    "module Known\n"                                                                               /* 1 */
    "cpu(t = [0, 0]) = (ccall(:clock_gettime, Cint, (Cint, Ptr{Int}), 3, t); t[1] + t[2] / 1e9)\n" /* 2 */
    "@noinline function spin(stop = cpu() + 0.2)\n"                                                /* 3 */
    "    while cpu() < stop Base.donotdelete(sum(_ -> rand(), 1:200_000)) end\n"                   /* 4 */
    "end\n"                                                                                        /* 5 */
    "@noinline litter() = for _ in 1:100 Base.donotdelete(Vector{UInt8}(undef, 1_000_000)) end\n"  /* 6 */
    "@eval fresh(x) = $(foldl((inner, i) -> :(x > $i ? abs($inner) : x), 1:150; init = :x))\n"     /* 7 */
    "begin\n"                                                                                      /* 8 */
    "    task = Task(spin)\n"                                                                      /* 9 */
    "    spin()\n"                                                                                 /* 10 */
    "    wait(schedule(task))\n"                                                                   /* 11 */
    "    fresh(1.0)\n"                                                                             /* 12 */
    "    litter()\n"                                                                               /* 13 */
    "    GC.gc()\n"                                                                                /* 14 */
    "    sleep(0.2)\n"                                                                             /* 15 */
    "end\n"                                                                                        /* 16 */
    "end\n";                                                                                       /* 17 */

#define LINE(number) "file:known.jl:" #number

static const lc_known_answer answers[] = {
    {"lines of compiled code", "cpu", {LINE(4)}, 0.25e9, 0.55e9},
    {"lines of interpreted code", "cpu", {LINE(10), LINE(4)}, 0.1e9, 0.3e9},
    {"modules", "cpu", {"Known.spin", LINE(4)}, 0.25e9, 0.55e9},
    {"the line that started a task", "cpu", {LINE(9), LINE(4)}, 0.1e9, 0.3e9},
    {"the method that is being compiled", "cpu", {LINE(12), "compiling:fresh@Main.Known"}, 1, INFINITY},
    {"garbage collections", "cpu", {LINE(14), "cause:gc"}, 1, INFINITY},
    {"allocations", "alloc-bytes", {LINE(6), LINE(13)}, 70e6, 130e6},
    {"the waits of tasks", "wall", {LINE(15), "sleep"}, 0.15e9, INFINITY},
    {"zones of the runtime", "zone", {"zone:INFERENCE"}, 1, INFINITY},
    {0},
};

const lc_known_program lc_julia_known_program = {
    (char *const[]){"julia", "--startup-file=no", "-e", "include_string(Main, ARGS[1], \"known.jl\")", text, NULL},
    answers};
