/* Questions to all runtimes' rules at once. runtimes/rules.h says what each one means. */
#ifndef LC_QUERY_RUNTIMES_H
#define LC_QUERY_RUNTIMES_H

#include "runtimes/rules.h"

/* Each of these gives NULL if there is no such runtime. */
const lc_runtime_rules *lc_runtime_of_language(uint32_t language);
const lc_runtime_rules *lc_runtime_of_source(const char *path);
const lc_runtime_rules *lc_runtime_of_library(const char *path);
/* The first whose own language has code in the profile. */
const lc_runtime_rules *lc_managed_runtime_in(const lc_profile *profile);
const lc_runtime_rules *lc_runtime_of_interpreter(const char *command);
/* One whose code is in the profile, and whose garbage collector frees objects without our seeing it. */
const lc_runtime_rules *lc_collected_runtime_in(const lc_profile *profile);

const char *lc_call_between_ranks(const char *function);
bool lc_is_top_level(const char *function);
bool lc_is_host_module(const char *module);
bool lc_is_linked_in_runtime(const char *function);
bool lc_is_profiler_code(const lc_profile *profile, lc_frame_id frame);
bool lc_is_plumbing(const lc_profile *profile, lc_frame_id frame);
bool lc_is_call_machinery(const lc_profile *profile, lc_frame_id frame);
/* By frame, and the caller's to free; or NULL if there are none. */
bool *lc_find_compiler_stubs(const lc_profile *profile);

#endif
