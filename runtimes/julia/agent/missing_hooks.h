/* Says in the profile's notes which of the hooks on this Julia are not in place, and what is lost by that. */
#ifndef LC_RUNTIMES_JULIA_AGENT_MISSING_HOOKS_H
#define LC_RUNTIMES_JULIA_AGENT_MISSING_HOOKS_H

/* A recording has asked for all of its hooks, or is about to ask for some. */
void lc_julia_hooks_are_requested(void);
void lc_julia_hooks_are_pending(void);

/* For each sample. It acts once in each image, on a thread of Julia's, when all of its libraries have been loaded.
   Signal-safe. */
void lc_julia_note_missing_hooks(void);

#endif
