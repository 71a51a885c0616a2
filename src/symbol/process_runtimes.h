/* Questions to all the runtimes of one program image at once. runtimes/symbol.h says what each one means. */
#ifndef LC_SYMBOL_PROCESS_RUNTIMES_H
#define LC_SYMBOL_PROCESS_RUNTIMES_H

#include <sys/types.h>

#include "model/profile.h"
#include "runtimes/runtime.h"

/* Both arrays are by lc_runtime_id, and hold NULL for a runtime that has no names to give. */
typedef struct {
    lc_profile *profile;
    void *states[LC_RUNTIME_COUNT];
} lc_shared_runtimes;

typedef struct {
    lc_profile *profile;
    pid_t pid;
    void *states[LC_RUNTIME_COUNT];
    /* Of the runtimes that it has loaded. All stay false if the process cannot be looked at. */
    bool has_runtime, has_collector, names_jit_code;
} lc_process_runtimes;

lc_shared_runtimes lc_shared_runtimes_open(lc_profile *profile);
void lc_shared_runtimes_close(lc_shared_runtimes *shared);

/* Close it before `shared`. */
lc_process_runtimes lc_process_runtimes_open(const lc_shared_runtimes *shared, pid_t pid, const char *name);
void lc_process_runtimes_close(lc_process_runtimes *process);

/* Call it for every file of code that the process maps. */
void lc_runtimes_note_file(lc_process_runtimes *process, const char *path);

typedef struct {
    uint64_t start, end; /* of its code */
    void *bytes;         /* plain ELF with its sections' addresses filled in; from malloc, and the caller's */
    size_t length;
} lc_jit_object;

bool lc_runtimes_find_jit_object(const lc_process_runtimes *process, uint64_t address, lc_jit_object *object);

/* Takes any frame. One of native code is simply added. */
lc_stack_id lc_runtimes_push_frame(const lc_process_runtimes *process, lc_stack_id caller, lc_frame_id frame,
                                   lc_frame_id next);

const char *lc_runtimes_name_type(const lc_process_runtimes *process, uint64_t type, lc_stack_id *stack);

#endif
