/* What is known of each language's runtime: which of its functions are a sign of which cause. */
#ifndef LC_QUERY_RUNTIMES_RUNTIME_H
#define LC_QUERY_RUNTIMES_RUNTIME_H

#include "model/profile.h"
#include "query/cause.h"

/* How far below its frame a sign holds. From LC_REACH_CALLEES on, only a sign of a longer reach replaces it. */
typedef enum {
    LC_REACH_NONE,
    LC_REACH_SELF,      /* in the frame alone, since it also calls the program's code */
    LC_REACH_RUNTIME,   /* until code that is not the runtime's */
    LC_REACH_CALLEES,   /* until a frame of mine */
    LC_REACH_COLLECTOR, /* to the leaf, like those that follow */
    LC_REACH_SCHEDULER,
    LC_REACH_COMPILER,
} lc_reach;

/* A list of words has single spaces between them, and in a word `*` stands for any text and `?` for a space. A table
   ends with a blank row, and its first match decides. */
typedef struct {
    lc_cause cause;
    lc_reach reach;
    const char *functions; /* `name@file` is a Julia function in a file of that name; others are native */
    const char *binaries;  /* for functions that no row names */
    bool idle;             /* the thread has no work, so the cost is nobody's */
} lc_sign;

extern const lc_sign lc_julia_signs[], lc_native_signs[], lc_parallel_signs[];

/* A library's thread that has no name for its main function, and waits there for work. */
extern const lc_sign lc_pool_server_sign;

/* Whether its name tells a reader nothing of what a line called: the C runtime's, or an inlined operator's. */
bool lc_is_julia_plumbing(const lc_profile *profile, lc_frame_id frame);

/* Whether it is one of the frames through which the interpreter or dynamic dispatch gets from a line to its callee. */
bool lc_is_julia_call_machinery(const lc_profile *profile, lc_frame_id frame);

/* Whether a frame belongs to what runs the user's Julia code: the REPL, an editor, a notebook or LineCost. */
bool lc_is_julia_host_module(const char *module);
bool lc_is_julia_host_file(const char *path);
/* Whether it is of the LineCost package, or stands for the compiling of one of its methods. */
bool lc_is_linecost_package(const lc_profile *profile, lc_frame_id frame);

/* Whether a frame is of Go's standard library, or of a module that the program depends on. */
bool lc_is_go_library(const char *function, const char *file);

/* Whether a function without lines is of CUDA's runtime, which nvcc links statically. */
bool lc_is_cuda_runtime(const char *function);

/* For `kernel<<<...>>>()`, a compiler makes a stub, and nvcc also a host function with the kernel's name that calls it.
   They have the lines of the kernel's definition, and would take the cost from the launch.
   By frame, and the caller's to free; or NULL if there are none. */
bool *lc_find_launch_stubs(const lc_profile *profile);

#endif
