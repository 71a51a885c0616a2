/* From an address to the frames that it stands for, inlined ones included.

   A symbolizer serves one profile, to which it adds strings, functions, frames, notes and library roots, and one
   thread. It owns its binaries, which last as long as it does. Nothing here fails: an address about which nothing
   can be learned is `binary+0x1234`, and a note in the profile says why, once for each cause. */
#ifndef LC_SYMBOL_SYMBOLIZER_H
#define LC_SYMBOL_SYMBOLIZER_H

#include "machine/flow_graph.h"
#include "model/profile.h"
#include "symbol/process_runtimes.h"
#include "wire/place.h"

typedef struct lc_symbolizer lc_symbolizer;
typedef struct lc_binary lc_binary;

lc_symbolizer *lc_symbolizer_new(lc_profile *profile);
void lc_symbolizer_free(lc_symbolizer *symbolizer);

typedef struct {
    const char *path;
    int fd; /* open on the file, and the symbolizer's to close; or -1 if it is gone */
    /* As the running code has it, or empty. A file with another one has been replaced, and is not used. */
    const uint8_t *build_id;
    size_t build_id_length;
} lc_binary_file;

/* An executable or a shared library. The same file gives the same binary. Its debug information is read on first use.
 */
lc_binary *lc_symbolizer_add_file(lc_symbolizer *symbolizer, lc_binary_file file);

/* An ELF image from memory: a JIT object, or the vDSO. Takes over `bytes`, which come from malloc. `name` stands in for
   a path, and is NULL for a JIT object. */
lc_binary *lc_symbolizer_add_image(lc_symbolizer *symbolizer, const char *name, void *bytes, size_t length);

/* The runtimes' state for one program image. Close it before the symbolizer is freed. */
lc_process_runtimes lc_symbolizer_open_process(lc_symbolizer *symbolizer, pid_t pid, const char *name);

/* The frames at one address: a function, and then the calls that were inlined into it. Empty for glue that no author
 * wrote, such as a JIT compiler's calling wrappers. */
typedef struct {
    const lc_frame_id *frames; /* the symbolizer's, and never moved */
    uint32_t count;
    bool needs_callee; /* its line may be wrong until lc_symbolize_call has been told what it calls */
    bool is_guessed;   /* the compiler gave the last frame no line, and it has that of code nearby */
} lc_inline_stack;

/* Where a binary is loaded. */
typedef struct {
    const lc_process_runtimes *process;
    lc_binary *binary;
    uint64_t bias; /* the running address less the binary's own; 0 for a JIT object */
} lc_loaded_binary;

/* `address` is as the binary counts. For a caller it lies within the call instruction. Each distinct address of a
   binary is resolved once, with the help of the first process that asks. */
lc_inline_stack lc_symbolize(lc_symbolizer *symbolizer, lc_loaded_binary in, uint64_t address);

/* Finds the line of a call whose frames need its callee, which is the function of that name. The address has the new
   frames from then on. */
void lc_symbolize_call(lc_symbolizer *symbolizer, lc_loaded_binary in, uint64_t address, const char *callee);

/* For a frame that a runtime made, which has no machine code. It is inlined into the frames of `outer`. */
lc_inline_stack lc_symbolize_place(lc_symbolizer *symbolizer, const lc_process_runtimes *process,
                                   const lc_wire_place *place, lc_inline_stack outer);

/* For an address in no known binary. */
lc_inline_stack lc_symbolize_unknown(lc_symbolizer *symbolizer);

/* The machine code of the function around an address. */
typedef struct {
    lc_flow_graph *graph; /* the symbolizer's; NULL if the code cannot be read */
    uint64_t start;
    bool holds_stubs; /* it is no function, but a table of jumps to other libraries */
} lc_function_code;

lc_function_code lc_code_at(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address);

/* Where the function of this name starts, as the binary counts; or 0. It looks at every symbol. */
uint64_t lc_address_of_symbol(lc_symbolizer *symbolizer, lc_binary *binary, const char *name);

/* Whether the function around an address is known to have been compiled without optimisation. */
bool lc_is_unoptimised(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address);

/* The profile's row for the instruction at an address, whose frames are those that lc_symbolize gave. */
lc_location_id lc_add_location(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address, lc_inline_stack frames);

const char *lc_binary_path(const lc_binary *binary);
bool lc_binary_is_jit(const lc_binary *binary);

#endif
