/* The code in one program image, by address, and the frames that an address stands for. It follows the records in their
   order, so an address that is used again after dlclose means the old library for earlier samples and the new one for
   later ones. */
#ifndef LC_RECORD_BUILD_STACKS_ADDRESS_SPACE_H
#define LC_RECORD_BUILD_STACKS_ADDRESS_SPACE_H

#include "query/stripped_source.h"
#include "record/build/sources/source_cache.h"
#include "record/build/stacks/moved_lines.h"
#include "symbol/jit/jit_symbols.h"
#include "symbol/symbolizer.h"
#include "wire/method.h"

/* What all the address spaces of a recording share. */
typedef struct {
    lc_profile *profile;
    lc_symbolizer *symbolizer;
    lc_source_cache sources;
    lc_stripped_sources stripped_sources;
    lc_binary *vdso; /* the same in every process */
} lc_symbol_context;

typedef struct {
    uint64_t start, end, bias;
    lc_binary *binary; /* NULL until all of an image's bytes have come */
    uint8_t *bytes;
    size_t received, expected;
    bool is_vdso;
    const struct lc_threading_runtime *threading; /* whose code it is, or NULL */
} lc_code_range;

/* A call that has just been pushed, and whose line depends on the function that is pushed next. */
typedef struct {
    uint64_t address; /* or 0 */
    lc_stack_id caller, stack;
    bool is_root;
    bool is_dispatched; /* `stack` ends in the runtime, which is on its way to the callee */
} lc_open_call;

/* The answers of lc_frames_of_load so far. */
typedef struct {
    lc_map rows; /* by location, to one more than the index */
    LC_ARRAY(lc_inline_stack) answers;
    lc_arena arena;
} lc_load_lines;

/* Zeroed, apart from the first four fields, to start with. */
typedef struct {
    lc_symbol_context *symbols;
    pid_t pid;          /* 0 if the process cannot be looked at from here */
    int64_t started_at; /* ns since 1970 */
    lc_process_runtimes runtimes;
    uint32_t version;                 /* changes whenever an address may have come to mean something else */
    LC_ARRAY(lc_code_range) ranges;   /* in order, and apart */
    lc_map moved_calls;               /* by the address of a call whose line is wrong: its right innermost frame */
    lc_map code_checks;               /* by a function's address, for record/build/stacks/charged_instruction.c */
    struct lc_tail_calls *tail_calls; /* or NULL */
    const struct lc_threading_runtime *threading; /* that it has loaded, or NULL */
    struct lc_runtime_calls *runtime_calls;       /* or NULL */
    lc_map place_rows;                            /* by the address that a runtime made up: an index, plus one */
    LC_ARRAY(lc_inline_stack) places;
    lc_moved_lines moved_lines;
    lc_load_lines load_lines;
    lc_open_call open_call;
    lc_jit_symbols *generated; /* NULL until a stack runs through code that nothing else names */
} lc_address_space;

/* Takes over `fd`. */
void lc_address_space_add(lc_address_space *space, const lc_wire_code *code, int fd);
void lc_address_space_add_bytes(lc_address_space *space, const lc_wire_code_bytes *part);
void lc_address_space_add_method(lc_address_space *space, const lc_wire_method *method);
void lc_address_space_move_lines(lc_address_space *space, const lc_wire_moved_lines *record);
void lc_address_space_add_place(lc_address_space *space, const lc_wire_place *place);
/* Later stacks that run through the call have this as its innermost frame. */
void lc_address_space_move_call(lc_address_space *space, uint64_t call, lc_frame frame);

/* Brings a JIT's names up to the sample's time. False if it would be better to wait for more of them. */
bool lc_address_space_is_ready_for(lc_address_space *space, const lc_wire_sample *sample);

lc_inline_stack lc_address_space_locate(lc_address_space *space, uint64_t address);
bool lc_address_space_has_line(lc_address_space *space, uint64_t address);
/* NULL unless the address lies in a binary that is known already. The range holds until the space next changes. */
const lc_code_range *lc_address_space_range_at(const lc_address_space *space, uint64_t address);
/* The function around an address, with `start` as the process counts. */
lc_function_code lc_address_space_code_at(lc_address_space *space, uint64_t address);
/* The profile's row for the instruction at an address, or 0 outside a binary. */
lc_location_id lc_address_space_location_of(lc_address_space *space, uint64_t address);
/* The stack made of `caller` and the frames at an address. With `is_root`, they begin a task or a thread that
   `caller` gave its work to. */
lc_stack_id lc_address_space_push(lc_address_space *space, lc_stack_id caller, uint64_t address, bool is_root);
/* The same with other frames than the address's own. */
lc_stack_id lc_address_space_push_frames(lc_address_space *space, lc_stack_id caller, uint64_t address,
                                         lc_inline_stack location, bool is_root);

void lc_address_space_free(lc_address_space *space);

#endif
