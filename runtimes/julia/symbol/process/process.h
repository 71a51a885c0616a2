/* A running Julia, read from another process: its JIT objects, and the modules and signatures that DWARF lacks.

   The target is never stopped or written to. It may compile, collect garbage or die at any moment, which only makes a
   question go unanswered. A reader serves one thread, and owns the texts that it returns until it is closed. */
#ifndef LC_RUNTIMES_JULIA_SYMBOL_PROCESS_PROCESS_H
#define LC_RUNTIMES_JULIA_SYMBOL_PROCESS_PROCESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"
#include "runtimes/julia/symbol/process/layout.h"
#include "symbol/process_runtimes.h"

typedef struct lc_julia_process lc_julia_process;

/* Reads nothing until the first question, so Julia may still be starting. */
lc_julia_process *lc_julia_process_open(pid_t pid);
void lc_julia_process_close(lc_julia_process *julia);

/* A sentence for the profile's notes on the detail that could not be had so far, or NULL. */
const char *lc_julia_shortfall(const lc_julia_process *julia);

/* The JIT object that holds an address. Each call copies it anew, so the caller keeps the ranges that it has. A miss
   that is repeated costs one system call while Julia has compiled nothing more. */
bool lc_julia_find_object(lc_julia_process *julia, uint64_t address, lc_jit_object *object);

/* Each is NULL where it is not known. */
typedef struct {
    const char *module;    /* `Main.Solver` */
    const char *signature; /* `(::Vector{Float64}, ::Int64)` */
    const char *name;      /* as lowering made it: `#solve#1`. Top-level code has none. */
} lc_julia_identity;

/* Of the compiled function that starts at a running address: in JIT code, the system image or a package image. */
lc_julia_identity lc_julia_identify(lc_julia_process *julia, uint64_t entry);
/* Of a method instance or a module. */
lc_julia_identity lc_julia_identify_object(lc_julia_process *julia, uint64_t object);

/* A frame as DWARF has it. */
typedef struct {
    const char *name, *file;
    uint32_t line;
} lc_julia_place;

/* The module of a method that was inlined into the function at `entry`, or NULL. */
const char *lc_julia_inlined_module(lc_julia_process *julia, uint64_t entry, lc_julia_place place);

typedef struct {
    lc_julia_place place;
    bool is_restored; /* this process had lost the place, which was read from the one that started it */
} lc_julia_frame;

typedef struct {
    uint32_t first, count; /* of its frames, outermost first */
} lc_julia_statement;

/* The statements of a function's optimised code, in order. A zeroed one is empty. The caller frees both arrays. */
typedef struct {
    LC_ARRAY(lc_julia_statement) list;
    LC_ARRAY(lc_julia_frame) frames;
} lc_julia_statements;

/* Replaces the contents with those of the function at `entry`. Julia keeps none before 1.12. */
void lc_julia_read_statements(lc_julia_process *julia, uint64_t entry, lc_julia_statements *statements);

enum { LC_JULIA_STATE_REACH = 160 };

/* A frame of the runtime on a thread's stack. */
typedef struct {
    const uint8_t *bytes; /* a copy from its stack pointer on, of which LC_JULIA_STATE_REACH bytes are enough */
    size_t length;
    uint64_t end; /* its caller's stack pointer */
} lc_julia_stack_frame;

/* A zeroed one is empty. The caller frees the arrays. */
typedef struct {
    uint64_t owner; /* a method instance, or else a module */
    bool is_method;
    lc_julia_statements statement; /* its frames are the statement's and its macros'; none if they cannot be read */
} lc_julia_interpreted;

/* What the interpreter is running in a frame. False if the frame is not the interpreter's. */
bool lc_julia_find_interpreted(lc_julia_process *julia, lc_julia_stack_frame frame, lc_julia_interpreted *found);

/* Where a frame of the runtime that makes this call keeps the statement that it evaluates, or NULL if it is no such
   frame. It reads the process only the first time. */
const lc_julia_eval_code *lc_julia_find_eval(lc_julia_process *julia, uint64_t call);
/* The terminated text at an address. It is empty if it cannot be read. */
const char *lc_julia_read_text(lc_julia_process *julia, uint64_t address);

/* The type at an address, or with a small tag, as Julia prints it, without modules, and with `…` for what is too deep
   or too long. NULL if no type is there. */
const char *lc_julia_type_name(lc_julia_process *julia, uint64_t type);

#endif
