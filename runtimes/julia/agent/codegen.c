#include "runtimes/julia/agent/codegen.h"

#include "agent/code/private_symbols.h"
#include "base/hash.h"
#include "base/memory.h"
#include "runtimes/julia/agent/markers.h"
#include "runtimes/julia/agent/places.h"
#include "runtimes/julia/agent/zones.h"

static lc_original landmark, emit, add_module;

/* Which method each of the latest LLVM modules was made for. A ThreadSafeModule begins with its module's address. */
typedef struct {
    _Atomic uint64_t module, instance, identity;
} emitted_module;

static emitted_module *slot_of(uint64_t module) {
    static emitted_module emitted[1 << 12];
    return &emitted[lc_hash_word(module) % LC_COUNT_OF(emitted)];
}

static _Thread_local const lc_julia_marker *volatile llvm_marker;

uint64_t lc_julia_llvm_marker(void) {
    return (uintptr_t)llvm_marker;
}

/* (where the result goes, ThreadSafeModule &, method instance, ...) */
static void *hooked_emit(LC_PARAMETERS) {
    lc_julia_marker marker = {.place = lc_compilation_of(c)};
    uint64_t module = *(const uint64_t *)b;
    emitted_module *slot = slot_of(module);
    slot->instance = marker.place.owner;
    slot->identity = marker.place.identity;
    slot->module = module;
    lc_zone zone = lc_julia_begin_codegen(&marker.place);
    void *result = lc_call_with_marker(LC_ARGUMENTS, &emit, &marker);
    lc_zone_end(zone);
    return result;
}

/* (this, ThreadSafeModule). It optimises the module and makes its machine code. From 1.12 on the collector may run
   meanwhile, so the marker stays out of the chain of GC frames. */
static void *hooked_add_module(LC_PARAMETERS) {
    uint64_t module = *(const uint64_t *)b;
    emitted_module *slot = slot_of(module);
    lc_julia_marker marker = {
        .signature = lc_julia_frame_hooks,
        .place = {.owner = slot->instance, .identity = slot->identity, .kind = LC_PLACE_COMPILED}};
    bool is_known = atomic_compare_exchange_strong(&slot->module, &module, 0);
    lc_zone zone = lc_julia_begin_llvm(is_known ? &marker.place : NULL);
    atomic_signal_fence(memory_order_release);
    llvm_marker = is_known ? &marker : NULL;
    void *result = lc_call_original(LC_ARGUMENTS, &add_module);
    llvm_marker = NULL;
    lc_zone_end(zone);
    return result;
}

static void hook_codegen(void) {
    static const lc_hook hooks[] = {
        LC_HOOK_AT_ENTRY(LC_JULIA_EMIT_CODE, emit),
        LC_HOOK_AT_ENTRY(LC_JULIA_ADD_MODULE, add_module),
    };
    lc_hook_private_functions(landmark.variable, hooks, LC_COUNT_OF(hooks));
}

const lc_hook lc_julia_codegen_hooks[] = {
    {.name = "jl_init_codegen_impl", .original = &landmark, .on_found = hook_codegen},
    {0},
};
