/* many_calls [ROUNDS]: most of the time is in system calls, short and long, that several lines make. Every run does the
   same work. */
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "burn.h"

static char bytes[100000];

int main(int argc, char **argv) {
    int noise = open("/dev/urandom", O_RDONLY), sink = open("/dev/null", O_WRONLY), failures = 0;
    struct stat status;
    for (long round = arg_or(argc, argv, 1, 1000); round > 0; round--) {
        failures += read(noise, bytes, sizeof bytes) < 0;
        BURN(100000);
        for (int i = 0; i < 500; i++) failures += write(sink, bytes, 1) < 0;
        for (int i = 0; i < 100; i++) failures += stat("/dev/null", &status) < 0;
        BURN(50000);
    }
    return failures > 0;
}
