/* From an address to the frames that it stands for, inlined ones included.

   A symbolizer serves one profile, to which it adds strings, functions, frames, notes and library roots, and one
   thread. It owns its binaries, which last as long as it does. Nothing here fails: an address about which nothing
   can be learned is `binary+0x1234`, and a note in the profile says why, once for each cause. */
#ifndef LC_SYMBOL_SYMBOLIZER_H
#define LC_SYMBOL_SYMBOLIZER_H

#include "machine/flow_graph.h"
#include "model/profile.h"
#include "symbol/julia_process/julia_process.h"
#include "wire/place.h"

#define LC_JULIA_TOP_LEVEL "top-level scope"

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

/* Says that the processes to come run the Julia whose libjulia-internal is at this path, so that the names of files in
   Base and the standard libraries can be completed. */
void lc_symbolizer_use_julia(lc_symbolizer *symbolizer, const char *runtime_path);

/* Outermost first. Empty for glue that no author wrote, such as Julia's calling wrappers. */
typedef struct {
    const lc_frame_id *frames; /* the symbolizer's, and never moved */
    uint32_t count;
    bool needs_callee; /* its line may be wrong until lc_symbolize_call has been told what it calls */
    bool is_guessed;   /* the compiler gave the last frame no line, and it has that of code nearby */
} lc_inline_stack;

/* `address` is as the binary counts: the running address less the load bias, which is 0 for a JIT object. For a caller
   it lies within the call instruction. Each distinct address is resolved once. */
lc_inline_stack lc_symbolize(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address);

/* The same for code that is loaded in a running Julia, which tells the modules and signatures of its methods.
   `julia` stays the caller's, and may be NULL. */
lc_inline_stack lc_symbolize_in(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address, lc_julia_process *julia,
                                uint64_t load_bias);

/* Finds the line of a call whose location needs its callee, which is the function of that name. The address has the new
   location from then on. */
void lc_symbolize_call(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address, lc_julia_process *julia,
                       uint64_t load_bias, const char *callee);

/* For a Julia frame that has no machine code. It follows the frames of `outer`. `julia` may be NULL. */
lc_inline_stack lc_symbolize_julia_place(lc_symbolizer *symbolizer, lc_julia_process *julia, const lc_wire_place *place,
                                         lc_inline_stack outer);

/* For an address in no known binary. */
lc_inline_stack lc_symbolize_unknown(lc_symbolizer *symbolizer, uint64_t address);

/* The machine code of the function around an address. */
typedef struct {
    lc_flow_graph *graph; /* the symbolizer's; NULL if the code cannot be read */
    uint64_t start;
    bool holds_stubs; /* it is no function, but a table of jumps to other libraries */
} lc_function_code;

lc_function_code lc_code_at(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address);

/* The profile's row for the instruction at an address, whose frames are those that lc_symbolize gave. */
lc_location_id lc_add_code_location(lc_symbolizer *symbolizer, lc_binary *binary, uint64_t address,
                                    lc_inline_stack frames);

const char *lc_binary_path(const lc_binary *binary);
bool lc_binary_is_jit(const lc_binary *binary);

#endif
