#include "runtimes/record.h"

#define DECLARE(name) extern const lc_runtime_recorder lc_##name##_recorder;
LC_EACH_RUNTIME_RECORD(DECLARE)

#define ROW(name) [LC_RUNTIME_##name] = &lc_##name##_recorder,
const lc_runtime_recorder *const lc_recorder_of[LC_RUNTIME_COUNT] = {LC_EACH_RUNTIME_RECORD(ROW)};
