#include "runtimes/julia/agent/missing_hooks.h"

#include <string.h>

#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/zones/zones.h"
#include "base/memory.h"
#include "runtimes/julia/agent/codegen.h"
#include "runtimes/julia/agent/tasks.h"

typedef enum { ALWAYS, WITH_WALL, WITH_ZONES, WITH_ALLOCS } occasion;

typedef struct {
    occasion when;
    enum { NEEDED, IF_PRESENT } presence; /* the second: a version that has none of the names does not need it */
    const char *loss;
    const char *names[2]; /* the one to show, and another that may stand in for it */
} need;

#define NO_CALLEES "a method that is compiled together with its caller counts as the caller"
#define NO_LIBRARY_BLOCKS "what Julia allocates for libraries, such as a BigInt's digits, is left out"
#define NO_GROWTH "arrays and strings that grow are miscounted"

static const need needs[] = {
    {ALWAYS,
     NEEDED,
     "a top-level statement has no line while it is compiled or loads a package",
     {"ijl_toplevel_eval_in"}},
    {ALWAYS,
     NEEDED,
     "a macro that is being expanded may lack its caller's line",
     {"ijl_lower", "ijl_expand_with_loc_warn"}},
    {ALWAYS, NEEDED, "the methods that are being compiled are not named", {"jl_compile_method_internal"}},
    {ALWAYS, IF_PRESENT, "top-level code that is being compiled is not named", {"jl_compile_codeinst_impl"}},
    {ALWAYS, NEEDED, "the methods that are being inferred are not named", {"jl_type_infer"}},
    {ALWAYS, NEEDED, NO_CALLEES, {"jl_emit_code", LC_JULIA_EMIT_CODE}},
    {ALWAYS, NEEDED, NO_CALLEES, {"JuliaOJIT::addModule", LC_JULIA_ADD_MODULE}},
    {ALWAYS, NEEDED, "a task's cost does not reach the line that spawned it", {"ijl_new_task"}},
    {ALWAYS, NEEDED, "collections are not counted", {"ijl_gc_set_cb_post_gc"}},
    {ALWAYS, NEEDED, "a garbage collection is charged to the line that set it off", {"_maybe_record_alloc_to_profile"}},
    {ALWAYS, NEEDED, "small objects may get too little of the collector's time", {"gc_add_page"}},
    {ALWAYS, NEEDED, "large arrays get none of the collector's time", {"ijl_gc_managed_malloc"}},
    {ALWAYS, NEEDED, "inference is not run when the program ends", {"ijl_atexit_hook"}},
    {WITH_WALL, NEEDED, "the waits of tasks are left out", {"ijl_switch"}},
    {WITH_WALL, NEEDED, "a task that waits while its thread idles is left out", {"ijl_task_get_next"}},
    {WITH_WALL, NEEDED, "a wait that is interrupted does not end", {"ijl_eh_restore_state"}},
    {WITH_ZONES, NEEDED, "a zone that an exception leaves does not end", {"ijl_eh_restore_state"}},
    {WITH_ZONES, IF_PRESENT, "some LOWERING zones are left out", {"jl_expand_in_world"}},
    {WITH_ZONES, IF_PRESENT, "some LOWERING zones are left out", {"ijl_expand_stmt_with_loc"}},
    {WITH_ZONES, NEEDED, "there are no STAGED_FUNCTION zones", {"ijl_code_for_staged"}},
    {WITH_ZONES, NEEDED, "there are no LOAD_IMAGE zones", {"ijl_restore_package_image_from_file"}},
    {WITH_ZONES, NEEDED, "a package without native code has no LOAD_IMAGE zone", {"ijl_restore_incremental"}},
    {WITH_ZONES, NEEDED, "there are no LOAD_MODULE zones", {"eval_import_path", "eval_import_path.constprop.0"}},
    {WITH_ZONES, NEEDED, "there are no INIT_MODULE zones", {"jl_module_run_initializer"}},
    {WITH_ALLOCS, IF_PRESENT, NO_GROWTH, {"array_resize_buffer"}},
    {WITH_ALLOCS, IF_PRESENT, NO_GROWTH, {"ijl_gc_managed_realloc"}},
    {WITH_ALLOCS, IF_PRESENT, NO_GROWTH, {"jl_gc_realloc_string"}},
    {WITH_ALLOCS, IF_PRESENT, NO_LIBRARY_BLOCKS, {"ijl_gc_counted_malloc"}},
    {WITH_ALLOCS, IF_PRESENT, NO_LIBRARY_BLOCKS, {"ijl_gc_counted_calloc"}},
    {WITH_ALLOCS, IF_PRESENT, NO_LIBRARY_BLOCKS, {"ijl_gc_counted_realloc_with_old_size"}},
};

static _Atomic bool are_requested;

void lc_julia_hooks_are_requested(void) {
    are_requested = true;
}

void lc_julia_hooks_are_pending(void) {
    are_requested = false;
}

static bool is_wanted(occasion when) {
    const lc_session *session = lc_channel_session();
    switch (when) {
    case WITH_WALL: return session->wall_since;
    case WITH_ZONES: return lc_zones_are_wanted();
    case WITH_ALLOCS: return session->allocations.wanted;
    default: return true;
    }
}

static lc_hook_state state_of(const need *row) {
    lc_hook_state best = LC_HOOK_NOT_FOUND;
    for (size_t i = 0; i < LC_COUNT_OF(row->names) && row->names[i]; i++)
        best = LC_MAX(best, lc_hook_state_of(row->names[i]));
    return best;
}

static void send_note(const need *row, lc_hook_state state) {
    lc_wire_finding *record = lc_channel_reserve(LC_WIRE_FINDING, sizeof *record, lc_own_tid());
    if (!record) return;
    const char *parts[] = {"This Julia's ", row->names[0],
                           state == LC_HOOK_NOT_FOUND ? " was not found, so " : " could not be hooked, so ", row->loss,
                           "."};
    record->line = 0;
    record->kind[0] = record->file[0] = '\0';
    char *end = record->message; /* which has room for any row */
    for (size_t i = 0; i < LC_COUNT_OF(parts); i++) end = stpcpy(end, parts[i]);
    lc_channel_send(record);
}

void lc_julia_note_missing_hooks(void) {
    static _Atomic uint32_t noted_image;
    uint32_t image = lc_channel_image();
    if (noted_image == image || !are_requested || !lc_julia_pgcstack() || atomic_exchange(&noted_image, image) == image)
        return;
    for (const need *row = needs; row < needs + LC_COUNT_OF(needs); row++) {
        lc_hook_state state = is_wanted(row->when) ? state_of(row) : LC_HOOK_IN_PLACE;
        if (state == LC_HOOK_REFUSED || (state == LC_HOOK_NOT_FOUND && row->presence == NEEDED)) send_note(row, state);
    }
}
