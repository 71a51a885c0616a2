/* Truth: each of its children works a while, and then becomes a setuid copy of this program, with its privileges.
   Their long arguments make exec slow. Usage: privileged COPY CHILDREN */
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

int main(int argc, char **argv) {
    static char word[100000];
    if (argc != 3) return argc != 12 || strlen(argv[11]) != sizeof word - 1 || !getenv("KEPT") || geteuid() == getuid();
    memset(word, 'x', sizeof word - 1);
    setenv("KEPT", "1", 1);
    long children = arg_or(argc, argv, 2, 0), lacking = 0;
    for (long i = 0; i < children; i++) {
        pid_t child = fork();
        if (child == 0) {
            BURN_SECONDS(0.08);
            execl(argv[1], argv[1], word, word, word, word, word, word, word, word, word, word, word, NULL);
            _exit(1);
        }
        int status;
        REQUIRE(waitpid(child, &status, 0) == child);
        lacking += status != 0;
    }
    printf("%ld of %ld lacked privileges\n", lacking, children);
}
