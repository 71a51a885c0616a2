/* `linecost lsp`: starts the language server. */
#include <string.h>
#include <unistd.h>

#include "cli/commands.h"
#include "cli/message.h"
#include "ui/lsp/server.h"

int lc_command_lsp(const lc_arguments *arguments) {
    lc_lsp_options options = {STDIN_FILENO, stdout, arguments->operands[0], &arguments->query, &arguments->lint};
    if (options.path && strcmp(options.path, "-") == 0) {
        lc_say("lsp talks to the editor on standard input, so it cannot read a profile from there");
        return LC_EXIT_USAGE;
    }
    if (isatty(STDIN_FILENO)) lc_say("this is a language server, for an editor to start. Ctrl-D ends it.");
    return lc_lsp_serve(&options) ? LC_EXIT_OK : LC_EXIT_FAILURE;
}
