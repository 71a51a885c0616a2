/* Truth: says whether it runs with raised privileges, then runs a command as its child, and ends as that did.
   Usage: launcher COMMAND... */
#include <sys/auxv.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

int main(int argc, char **argv) {
    REQUIRE(argc > 1);
    dprintf(STDOUT_FILENO, "secure %lu\n", getauxval(AT_SECURE));
    pid_t child = fork();
    if (child == 0) {
        execvp(argv[1], argv + 1);
        _exit(127);
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
    return WEXITSTATUS(status);
}
