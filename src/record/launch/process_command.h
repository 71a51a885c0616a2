/* The command line of a running process, as a profile may keep it. */
#ifndef LC_RECORD_LAUNCH_PROCESS_COMMAND_H
#define LC_RECORD_LAUNCH_PROCESS_COMMAND_H

#include <sys/types.h>

/* As lc_write_file_arguments. It is empty if the process cannot be read. */
void lc_read_process_command(pid_t pid, char *line, size_t size);

#endif
