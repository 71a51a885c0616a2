/* For the few paths that run at every allocation or zone, where a jump that is taken costs as much as several
 * instructions. */
#ifndef LC_AGENT_SUPPORT_COMPILER_H
#define LC_AGENT_SUPPORT_COMPILER_H

#define LC_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define LC_LIKELY(condition) __builtin_expect(!!(condition), 1)

#endif
