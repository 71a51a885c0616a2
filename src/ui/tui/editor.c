#include <string.h>
#include <unistd.h>

#include "ui/tui/screen.h"

/* The user's setting is a command line, for the shell. The path and the line reach it as arguments, and so stay text.
 */
static const char *arguments_for(const char *editor) {
    static const struct {
        const char *name, *arguments;
    } unusual[] = {{"code", "-g \"$1:$2\""},
                   {"codium", "-g \"$1:$2\""},
                   {"hx", "\"$1:$2\""},
                   {"subl", "\"$1:$2\""},
                   {"zed", "\"$1:$2\""}};
    char *program = lc_format("%.*s", (int)strcspn(editor, " "), editor);
    const char *arguments = "\"+$2\" \"$1\"";
    for (size_t i = 0; i < LC_COUNT_OF(unusual); i++)
        if (strcmp(lc_base_name(program), unusual[i].name) == 0) arguments = unusual[i].arguments;
    free(program);
    return arguments;
}

static const char *chosen_editor(void) {
    const char *editor = getenv("EDITOR");
    if (!editor || !*editor) editor = getenv("VISUAL");
    return editor && *editor ? editor : "vi";
}

void lc_tui_edit(lc_tui *tui, lc_label place) {
    if (!place.file || access(place.file, F_OK) != 0) {
        lc_tui_say(tui, "%s is not on this machine. Press s for the stored source.",
                   place.file ? place.file : "This row's file");
        return;
    }
    const char *editor = chosen_editor();
    char *script = lc_format("%s %s", editor, arguments_for(editor));
    char *line = lc_format("%u", place.line ? place.line : LC_MAX(place.line_to_open, 1U));
    char *path = lc_format("%s%s", place.file[0] == '/' ? "" : "./", place.file);
    int status = lc_display_run_command(&tui->display, (char *[]){"sh", "-c", script, "sh", path, line, NULL});
    if (status) lc_tui_say(tui, "%s ended with status %d. EDITOR names the editor.", editor, status);
    free(script);
    free(line);
    free(path);
}
