/* Truth: with a gigabyte of small pages touched, each fork takes longer than a sampling period, and all five finish. */
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

enum { BYTES = 1 << 30, PAGE = 4096 };

int main(void) {
    char *block = mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(block != MAP_FAILED);
    madvise(block, BYTES, MADV_NOHUGEPAGE);
    for (long at = 0; at < BYTES; at += PAGE) block[at] = 1;
    for (int i = 0; i < 5; i++) {
        pid_t child = fork();
        if (child == 0) _exit(0);
        int status;
        REQUIRE(child > 0 && waitpid(child, &status, 0) == child && status == 0);
    }
}
