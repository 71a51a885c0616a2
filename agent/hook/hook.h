/* Sending the program's calls of a library function to the agent. Not signal-safe.

   The agent exports none of the names that it hooks. It rewrites the function's entry in the symbol table of the
   library that defines it, which every later look-up then finds: lazy binding, dlsym, and libraries that are opened
   with RTLD_DEEPBIND. It also rewrites the references that are bound already. So hooks work alike whether the agent is
   preloaded or loaded late, and dlopen, whose search path depends on its caller, needs none.

   The agent's own references are left alone: a replacement for a function of libc calls it by its name to reach the
   original. Other libraries are hooked as they are loaded, before their constructors run. */
#ifndef LC_AGENT_HOOK_HOOK_H
#define LC_AGENT_HOOK_HOOK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "agent/hook/dynamic.h"

typedef void lc_any_function(void);

/* NULL until a library that defines the symbol is loaded. */
typedef union {
    lc_any_function *function;
    void *variable;
} lc_original;

/* The addresses that a loaded object's segment takes up. */
typedef struct {
    uintptr_t start, size;
} lc_extent;

typedef struct lc_hook {
    const char *name;
    lc_any_function *replacement; /* NULL only looks the symbol up */
    lc_original *original;        /* or NULL. It is set before the replacement can be called. */
    /* For a function whose address is built into compiled code, as Julia's are: patches its first instructions. If
       that cannot be done, `original` stays NULL. */
    bool at_entry;
    /* With `context_of_copy`: the copy calls it too, and may have been linked to do so without its symbol. */
    bool has_inner_calls;
    const char *requires_symbol; /* or NULL. The hook applies only if the same object defines this too. */
    void (*on_found)(void);      /* or NULL. Runs after the hooks that were found together have been installed. */

    /* With NULL, only the first object that defines the name is hooked. Otherwise each one is, and the replacement is
       defined with the processor's copy_hooks.h. This is called once for each such object, and its hooks share the
       result; NULL leaves the object alone. */
    void *(*context_of_copy)(const lc_dynamic *object, lc_extent code);
} lc_hook;

/* One object's definition of a name that is hooked in every copy. */
typedef struct {
    lc_original original;
    lc_any_function *replacement;
    const lc_hook *hook; /* NULL while it is vacant */
    uint64_t definition;
    void *context;
} lc_hooked_copy;

/* For `context_of_copy`: whether the object that it gave this result for is still loaded. */
bool lc_hook_context_is_in_use(const void *context);

/* Hooks `function` with `hooked_function`. */
#define LC_HOOK(function)                                                                                              \
    { .name = #function, .replacement = (lc_any_function *)hooked_##function }

/* The same with a comma after it, for a hook that calls the function through `original_function`. */
#define LC_HOOK_ROW(function)                                                                                          \
    {.name = #function, .replacement = (lc_any_function *)hooked_##function, .original = &original_##function},

/* Hooks the entry of `symbol` with `hooked_what`, which calls it through `what`. */
#define LC_HOOK_AT_ENTRY(symbol, what)                                                                                 \
    { .name = (symbol), .replacement = (lc_any_function *)hooked_##what, .original = &(what), .at_entry = true }

/* Empty if no object holds the address. */
lc_extent lc_extent_around(const void *address);

static inline bool lc_extent_holds(lc_extent extent, const void *address) {
    return (uintptr_t)address - extent.start < extent.size;
}

/* Each list ends with a NULL name, and the list of lists with NULL. A list must last, and its hooks stay for the life
   of the process. A later call adds more, and skips the lists that it knows. */
void lc_hooks_install(const lc_hook *const *lists);

/* Has a function called whenever libraries have been loaded, before their constructors run. The loader's lock
   is held meanwhile. */
void lc_hooks_after_each_load(void (*function)(void));

/* Hooks a function that has no exported name, as `at_entry` does. The hook must last. False if `entry` is 0, or cannot
   be patched. */
bool lc_hook_entry(const lc_hook *hook, uint64_t entry);

typedef enum { LC_HOOK_NOT_FOUND, LC_HOOK_REFUSED, LC_HOOK_IN_PLACE } lc_hook_state;

/* What came of the hooks that have this name and an `original`. Signal-safe. */
lc_hook_state lc_hook_state_of(const char *name);

/* Replaces an entry of a table of functions, which may be read-only. */
void lc_hook_pointer(lc_any_function **entry, lc_any_function *replacement);

#endif
