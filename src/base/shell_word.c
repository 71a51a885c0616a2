#include "base/shell_word.h"

#include <string.h>

void lc_write_shell_word(lc_buffer *line, const char *text) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+./:,=@%";
    const char *quote = text[strspn(text, plain)] ? "'" : "";
    lc_buffer_add_text(line, quote);
    for (; *text; text++) lc_buffer_add(line, *text == '\'' ? "'\\''" : text, *text == '\'' ? 4 : 1);
    lc_buffer_add_text(line, quote);
}
