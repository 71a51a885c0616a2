/* Quoting for a POSIX shell. */
#ifndef LC_BASE_SHELL_WORD_H
#define LC_BASE_SHELL_WORD_H

#include "base/buffer.h"

/* The text as a shell would need it typed. */
void lc_write_shell_word(lc_buffer *line, const char *text);

#endif
