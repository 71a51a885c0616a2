/* What a CI service, a container engine or a logger puts before each line that a compiler printed. */
#ifndef LC_FORMAT_LINT_LOG_PREFIX_H
#define LC_FORMAT_LINT_LOG_PREFIX_H

#include "format/common/text.h"

/* The line as the compiler printed it. */
lc_text lc_skip_log_prefix(lc_text line);

#endif
