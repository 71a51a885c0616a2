/* The code in the process, found from inside a signal handler when a stack first runs through it, and announced to
   the recorder at that moment. Everything here is signal-safe, unless it says otherwise. */
#ifndef LC_AGENT_CODE_CODE_H
#define LC_AGENT_CODE_CODE_H

#include <link.h>

#include "agent/code/loaded_elf.h"
#include "agent/hook/dynamic.h"
#include "unwind/unwind.h"
#include "wire/records.h"

/* code.c */

/* The thread that looks for code. It has entered (agent/sample/threads.h). */
typedef struct {
    uint32_t tid, image;
    char *path; /* PATH_MAX bytes of scratch */
} lc_code_thread;

/* Lives for one stack walk. */
typedef struct {
    lc_code_thread thread;
    uint64_t gap_start, gap_end; /* addresses that have just been found to lie in no library */
} lc_code_search;

bool lc_code_find(lc_code_search *search, uint64_t address, lc_unwind_code *code);
lc_rule_cache *lc_code_rules(void);
/* For a new image, in which all code has to be announced again. Not signal-safe. */
void lc_code_begin_image(void);

/* Sends an LC_WIRE_CODE record, and `byte_count` bytes after it. */
bool lc_code_announce(const lc_code_thread *thread, const lc_wire_code *code, const char *path, const void *bytes);

/* Whether the recorder may still have to open a file that it was told of. */
bool lc_code_has_unopened_files(void);
/* For a thread that has entered. */
void lc_code_wait_until_opened(void);

static inline lc_memory_window lc_own_window(uint64_t start, uint64_t end) {
    return (lc_memory_window){start, end, (const uint8_t *)(uintptr_t)start}; /* NOLINT(performance-no-int-to-ptr) */
}

/* libraries.c */

/* Among the libraries that were met before, and then among the others. */
bool lc_libraries_find_known(lc_code_search *search, uint64_t address, lc_unwind_code *code);
bool lc_libraries_find_new(lc_code_search *search, uint64_t address, lc_unwind_code *code);
/* Among the files that the loader's list does not lead to. It is slow, so it comes last. */
bool lc_libraries_find_unlisted(lc_code_search *search, uint64_t address, lc_unwind_code *code);
/* The object whose code holds the address, and its path, which lasts until the thread's next search; or NULL. */
const char *lc_libraries_file_at(const lc_code_thread *thread, uint64_t address, lc_loaded_elf *elf);
/* Announces a library that no stack has run through yet, for a thread that has entered. `name` is the loader's. */
void lc_libraries_announce_file(const lc_code_thread *thread, const lc_loaded_elf *elf, const char *name);
/* Whether the name leads through a descriptor, as /proc/self/fd/3 does, and so means nothing to the recorder. */
bool lc_names_descriptor(const char *name);
/* Not signal-safe. */
void lc_libraries_begin_image(void);
/* Whether a stack has run through a library that a runtime claims. */
bool lc_libraries_include_runtime(void);
/* Calls `visit` for each library, if the list differs from when `*version` was set, and is safe to read just now. */
void lc_libraries_visit_if_changed(uint64_t *version, void (*visit)(const lc_dynamic *dynamic));

/* Around dlclose; neither is signal-safe. `wait_for_walks` returns once every stack walk that is under way has ended.
 */
void lc_libraries_begin_unload(void (*wait_for_walks)(void));
void lc_libraries_end_unload(void (*wait_for_walks)(void));

/* jit.c */

/* Among the objects that were met before, and then among those registered since. */
bool lc_jit_find_known(const lc_code_thread *thread, uint64_t address, lc_unwind_code *code);
bool lc_jit_find_new(const lc_code_thread *thread, uint64_t address, lc_unwind_code *code);
void lc_jit_begin_image(void);

#endif
