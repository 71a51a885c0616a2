/* Symbols that a loaded library does not export, from the symbol table in its file. Not signal-safe. */
#ifndef LC_AGENT_CODE_PRIVATE_SYMBOLS_H
#define LC_AGENT_CODE_PRIVATE_SYMBOLS_H

#include "agent/code/loaded_elf.h"
#include "agent/hook/hook.h"

/* Sets `found[i]` to where `names[i]` lies, in the library that holds the address `inside`. It stays as it is if the
   file lacks the name, is stripped, or is no longer the one that was loaded. A `*` at the end of a name stands for
   the rest of a C++ function's arguments. */
void lc_find_private_symbols(const void *inside, const char *const *names, lc_extent *found, size_t count);

/* Hooks the entries of up to eight such functions. Of those that share an `original`, the first that is there counts.
 */
void lc_hook_private_functions(const void *inside, const lc_hook *hooks, size_t count);

/* Copies as much as fits of the name of the function around an address. False if the object's file has none. */
bool lc_name_function_at(const lc_loaded_elf *elf, const char *path, uint64_t address, char *name, size_t size);

#endif
