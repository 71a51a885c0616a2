/* What a profile keeps of the command line of a process. An argument may be a secret that a script took from the
   environment, so only the names of files stay, and the options that a runtime asks for. Signal-safe. */
#ifndef LC_WIRE_COMMAND_LINE_H
#define LC_WIRE_COMMAND_LINE_H

#include <stddef.h>

/* Writes the program's name and the files that its arguments name, with spaces between, as far as they fit whole.
   `folder` is an open folder, or AT_FDCWD: the process's working directory. */
void lc_write_file_arguments(char *line, size_t size, char *const *words, size_t count, int folder);

#endif
