/* Growing bytes, for text and for binary data. A zeroed buffer is empty; its owner frees it with LC_ARRAY_FREE. */
#ifndef LC_BASE_BUFFER_H
#define LC_BASE_BUFFER_H

#include "base/array.h"

typedef LC_ARRAY(char) lc_buffer;

void lc_buffer_add(lc_buffer *buffer, const void *bytes, size_t length);
void lc_buffer_add_text(lc_buffer *buffer, const char *text);
void lc_buffer_format(lc_buffer *buffer, const char *format, ...) LC_PRINTF(2, 3);
/* The contents as a terminated string, valid until the buffer next changes. The terminator is not counted. */
char *lc_buffer_text(lc_buffer *buffer);

#endif
