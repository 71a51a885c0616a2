/* What the agent asks of the compiler. */
#ifndef LC_AGENT_SUPPORT_COMPILER_H
#define LC_AGENT_SUPPORT_COMPILER_H

/* The agent's other symbols are hidden. */
#define LC_EXPORTED __attribute__((visibility("default")))

/* For the few paths that run at every allocation or zone, where a taken jump costs as much as several instructions. */
#define LC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LC_LIKELY(condition) __builtin_expect(!!(condition), 1)

#endif
