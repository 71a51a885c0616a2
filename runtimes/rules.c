#include "runtimes/rules.h"

#define DECLARE(name) extern const lc_runtime_rules lc_##name##_rules;
LC_EACH_RUNTIME_RULES(DECLARE)

#define ROW(name) [LC_RUNTIME_##name] = &lc_##name##_rules,
const lc_runtime_rules *const lc_rules_of[LC_RUNTIME_COUNT] = {LC_EACH_RUNTIME_RULES(ROW)};
