/* How the recorder asks a runtime for names. A runtime that compiles code or makes frames of its own defines one of
   these in runtimes/NAME/symbol/. All of it runs on the one thread that builds the profile, outside the process.

   The runtime keeps two kinds of state, which the recorder hands back to it: `shared` lasts for the recording, and
   `process` for one program image. Every image gets one, whether or not it ever loads the runtime, so opening it must
   cost next to nothing. The first five functions are required, and the others may be NULL. */
#ifndef LC_RUNTIMES_SYMBOL_H
#define LC_RUNTIMES_SYMBOL_H

#include "runtimes/runtime.h"
#include "symbol/process_runtimes.h"
#include "symbol/resolver.h"

typedef struct {
    void *(*open)(lc_profile *profile);
    void (*close)(void *shared);
    /* `pid` is 0 if the process cannot be looked at from here. `name` is the one that the profile has for it. */
    void *(*open_process)(void *shared, pid_t pid, const char *name);
    /* It may leave notes in the profile on what could not be read. */
    void (*close_process)(void *process);
    /* The process has loaded the runtime's `library`. It may be told more than once. */
    void (*on_library)(void *process, const char *path);

    /* Machine code. */
    int dwarf_language; /* the DW_LANG of the units that its compiler writes, or 0 */
    /* Adds the frames at an address to the resolver, which has just looked it up in DWARF, and returns true; or returns
       false if the code is not the runtime's. It is asked once for each distinct address of each binary. */
    bool (*resolve)(void *process, lc_resolver *resolver, lc_binary *binary, uint64_t address);
    /* Copies the compiled object around an address that lies in no known binary. A process whose runtime has this is
       not searched for perf maps. */
    bool (*find_jit_object)(void *process, uint64_t address, lc_jit_object *object);

    /* Adds the frame of a place that the runtime's walk announced (wire/place.h) to the resolver, which already holds
       the frames of the place that it lies in. It is asked once for each place. */
    void (*resolve_place)(void *process, lc_resolver *resolver, const lc_wire_place *place);

    /* Returns the stack of `frame`, which is in the runtime's language, under `caller`. It may correct the frame's
       line, merge it with a caller, or leave it out. `next` is the frame that is inlined into this one, or 0. */
    lc_stack_id (*push_frame)(void *process, lc_stack_id caller, lc_frame_id frame, lc_frame_id next);

    /* The name of the type that the runtime's agent sent with an allocation, or NULL if it is not known. It may shorten
       `stack`, to charge the object to another frame. */
    const char *(*name_type)(void *process, uint64_t type, lc_stack_id *stack);
} lc_runtime_symbols;

/* By lc_runtime_id; NULL for a runtime that has no such part. */
extern const lc_runtime_symbols *const lc_symbols_of[LC_RUNTIME_COUNT];

#endif
