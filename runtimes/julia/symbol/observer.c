/* Julia's state for the walker from outside: it finds the interpreter's state, or the statement that is being
   evaluated, in a native frame, and reads the line that it is on from the process. */
#include <string.h>

#include "base/map.h"
#include "runtimes/julia/place_kinds.h"
#include "runtimes/julia/symbol/process/process.h"
#include "runtimes/julia/walk/frames.h"

/* A thread may move on before its stack is read, so one miss does not show that a call is not the interpreter's. */
enum { MISSES_TO_GIVE_UP = 16 };

typedef struct {
    lc_julia_walk walk;
    pid_t pid;
    uint64_t code_start, code_size; /* of libjulia-internal */
    lc_julia_process *julia;
    lc_map misses; /* by return address: how many of its frames in a row had no state of the interpreter */
    lc_julia_interpreted found;
} observer;

/* Announces the statement, and the macros within it. Returns the innermost. */
static uint64_t address_of(const lc_julia_interpreted *found, lc_interleaving *in) {
    lc_place place = {.owner = found->owner, .kind = found->is_method ? LC_PLACE_METHOD : LC_PLACE_TOP_LEVEL};
    uint64_t address = 0;
    for (size_t i = 0; i < found->statement.frames.count && (address || !i); i++) {
        place.line = found->statement.frames.items[i].place.line;
        place.file = (uintptr_t)found->statement.frames.items[i].place.file;
        address = in->announce(in, LC_RUNTIME_julia, &place);
        place = (lc_place){.outer = address, .kind = LC_PLACE_MACRO};
    }
    return address;
}

/* `end` is the stack pointer of the frame's caller. An expression with no position of its own has the file `none`. */
static uint64_t locate_statement(observer *own, lc_interleaving *in, const lc_julia_eval_code *code, uint64_t end) {
    lc_place place = {.kind = LC_PLACE_TOP_LEVEL};
    uint64_t text;
    if (!in->read(in, end + (uint64_t)(int64_t)code->file, &text, sizeof text) ||
        !in->read(in, end + (uint64_t)(int64_t)code->line, &place.line, sizeof place.line))
        return 0;
    const char *file = lc_julia_read_text(own->julia, text);
    place.file = (uintptr_t)file;
    return *file && strcmp(file, "none") != 0 ? in->announce(in, LC_RUNTIME_julia, &place) : 0;
}

static uint64_t locate_interpreted(lc_julia_walk *walk, lc_interleaving *in, uint32_t at, uint64_t gc_frame) {
    (void)gc_frame;
    observer *own = (observer *)walk;
    uint64_t call = in->frames[at], start = in->stack_pointers[at], end = in->stack_pointers[at + 1];
    if (call - own->code_start >= own->code_size) return 0;
    if (!own->julia) own->julia = lc_julia_process_open(own->pid);
    const lc_julia_eval_code *eval = lc_julia_find_eval(own->julia, call);
    if (eval) return locate_statement(own, in, eval, end);
    if (lc_map_get(&own->misses, call) >= MISSES_TO_GIVE_UP) return 0;
    uint8_t bytes[LC_JULIA_STATE_REACH];
    size_t length = LC_MIN(end - start, sizeof bytes);
    if (!in->read(in, start, bytes, length)) return 0;
    bool has_state = lc_julia_find_interpreted(own->julia, (lc_julia_stack_frame){bytes, length, end}, &own->found);
    uint32_t *misses = lc_map_at(&own->misses, call);
    *misses = has_state ? 0 : *misses + 1;
    return has_state ? address_of(&own->found, in) : 0;
}

static void *open_observer(pid_t pid) {
    observer *own = lc_alloc(1, sizeof *own);
    *own = (observer){.walk.locate_interpreted = locate_interpreted, .pid = pid};
    return own;
}

static void set_code(void *state, uint64_t start, uint64_t end) {
    observer *own = state;
    own->code_start = start;
    own->code_size = end - start;
}

static void close_observer(void *state) {
    observer *own = state;
    lc_julia_process_close(own->julia);
    lc_map_free(&own->misses);
    LC_ARRAY_FREE(own->found.statement.list);
    LC_ARRAY_FREE(own->found.statement.frames);
    free(own);
}

const lc_runtime_observer lc_julia_observer = {open_observer, set_code, close_observer};
