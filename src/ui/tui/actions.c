#include "ui/tui/actions.h"

#include <curses.h>

#define BINDING(name, keys, meaning, ...) {keys, meaning, {__VA_ARGS__}},
const lc_binding lc_bindings[LC_DO_NOTHING] = {LC_TUI_ACTIONS(BINDING)};

lc_action lc_action_for(int key) {
    for (int action = 0; action < LC_DO_NOTHING; action++)
        for (const int *code = lc_bindings[action].codes; *code; code++)
            if (*code == key) return (lc_action)action;
    return LC_DO_NOTHING;
}
