#include "ui/serve/browser.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "os/process.h"
#include "ui/serve/cache.h"
#include "ui/serve/supervisor.h"

static bool is_set(const char *name) {
    const char *value = getenv(name);
    return value && *value;
}

char *lc_tunnel_command(unsigned port) {
    char host[HOST_NAME_MAX + 1] = "HOST";
    gethostname(host, sizeof host - 1);
    const struct passwd *user = getpwuid(geteuid());
    return lc_format("ssh -L %u:127.0.0.1:%u -N %s%s%s", port, port, user ? user->pw_name : "", user ? "@" : "", host);
}

bool lc_has_desktop(void) {
    return (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")) && !is_set("SSH_CONNECTION");
}

/* The browser is the user's, and outlives us. */
static void start_detached(char *const *command) {
    pid_t child = fork();
    if (child > 0) waitpid(child, NULL, 0);
    if (child) return;
    setsid();
    int nothing = open("/dev/null", O_RDWR);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) dup2(nothing, fd);
    if (fork() == 0) lc_exec_in_child(command);
    _exit(0);
}

char *lc_open_browser(const char *url, lc_error *error) {
    char *opener = lc_find_executable("xdg-open");
    if (!opener) lc_error_set(error, "xdg-open is not installed");
    char *path = opener ? lc_cache_new(LC_CACHE_LINK, error) : NULL;
    char *page = lc_format("<!doctype html><meta http-equiv=\"refresh\" content=\"0; url=%s\">\n", url);
    if (path && lc_cache_write_file(path, page, strlen(page), error)) {
        start_detached((char *const[]){opener, path, NULL});
    } else {
        free(path);
        path = NULL;
    }
    free(opener);
    free(page);
    return path;
}
