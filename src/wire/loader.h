/* Which programs the dynamic loader can preload the agent into. One that cannot complains on the program's standard
   error, or refuses to start it. All of this is signal-safe and allocates nothing, so a child of vfork may use it. */
#ifndef LC_WIRE_LOADER_H
#define LC_WIRE_LOADER_H

#include <limits.h>
#include <stdbool.h>

/* The agent's path as LD_PRELOAD should have it: FOLDER/platform/${PLATFORM}/NAME, where that folder exists.

   The variable is also handed on by programs that have no agent to look at what they start, such as static ones. glibc
   expands ${PLATFORM}, and finds the agent on x86-64 and an empty library in a 32-bit program. musl does not expand it,
   and silently skips a library that is not there. */
void lc_preload_path(const char *agent, char path[PATH_MAX]);
/* The reverse, in place, for the path that the loader has made of it. */
void lc_plain_agent_path(char *path);

/* Call it once, before the next two. Nearly every program has the loader that this one has, which then needs no look.
 */
void lc_note_own_loader(void);

/* False if the program at this path is for another processor, has a C library other than a glibc as new as the agent's,
   or emulates other programs. A script is judged by its interpreter. A static program only hands the variable on, so
   it gives true, unless it is known to confine its command, as gosu does. So does a file that cannot be read. */
bool lc_can_preload_into(const char *path);
/* The same for the program that execvp would find in these folders, which are the value of PATH, or NULL. */
bool lc_can_preload_into_command(const char *command, const char *folders);
/* What the file alone does not tell. False for `busybox chroot` and its like, and where the loader only lists a
   program's libraries, as for ldd: a script that packages them would take the agent along. */
bool lc_may_preload_for(char *const *arguments, char *const *environment);

#endif
