#include "view/flame/scene.h"

#include <string.h>

typedef struct {
    lc_flame_graph *graph;
    const lc_flame_strip *strip;
    const lc_flame_window *window;
    uint32_t first, end; /* the steps in the window */
    lc_flame_scene scene;
} stage;

static uint32_t largest(const uint32_t *values, uint32_t first, uint32_t end) {
    uint32_t most = 0;
    for (uint32_t i = first; i < end; i++) most = LC_MAX(most, values[i]);
    return most;
}

/* Returns the step at which it ends: where a box might start, about the narrowest width on. */
static uint32_t add_sliver(stage *on, lc_flame_run rest) {
    const lc_flame_strip *strip = on->strip;
    double start = strip->starts[rest.first], reach = start + on->window->narrowest;
    uint32_t end = reach >= strip->starts[rest.end] ? rest.end : lc_step_at(strip, rest.first, rest.end, reach);
    if (end < rest.end && strip->last_rows[end] >= rest.row) {
        lc_flame_run next = lc_run_around(strip, end, rest.row);
        end = lc_run_width(strip, next) >= on->window->narrowest ? next.first : next.end;
    }
    end = LC_MAX(end, rest.first + 1);
    uint32_t middle = lc_step_at(strip, rest.first, end, (start + strip->starts[end]) / 2);
    lc_sliver sliver = {{rest.row, rest.first, end}, strip->last_rows[middle], 0, middle};
    if (on->graph->match_rows) sliver.match_row = largest(on->graph->match_rows, rest.first, end);
    if (sliver.match_row < rest.row) sliver.match_row = 0;
    sliver.last_row = LC_MAX(sliver.last_row, sliver.match_row);
    if (sliver.last_row >= LC_MAX(rest.row, on->window->first_row)) LC_PUSH(on->scene.slivers, sliver);
    return end;
}

static void add_row(stage *on, uint32_t parent_name, lc_flame_run within) {
    const lc_flame_strip *strip = on->strip;
    for (uint32_t step = LC_MAX(within.first, on->first); step < LC_MIN(within.end, on->end);) {
        lc_flame_run run = {0};
        if (strip->last_rows[step] >= within.row) run = lc_run_around(strip, step, within.row);
        if (lc_run_width(strip, run) < on->window->narrowest) {
            step = add_sliver(on, (lc_flame_run){within.row, step, within.end});
            continue;
        }
        uint32_t branch = lc_run_branch(strip, run);
        uint32_t name = branch ? lc_flame_child_name(on->graph, parent_name, branch) : 0;
        LC_PUSH(on->scene.boxes, (lc_scene_box){run, branch, name});
        step = run.end;
    }
}

lc_flame_scene lc_flame_scene_in(lc_flame_graph *graph, const lc_flame_window *window) {
    const lc_flame_strip *strip = &graph->strip;
    stage on = {.graph = graph, .strip = strip, .window = window};
    if (!strip->count || !(window->narrowest > 0)) return on.scene;
    on.first = lc_step_at(strip, 0, strip->count, window->from);
    on.end = lc_step_at(strip, on.first, strip->count, window->to);
    on.end += on.end == on.first || strip->starts[on.end] < window->to;
    on.scene.row_count = largest(strip->last_rows, on.first, on.end) + 1;
    add_row(&on, 0, lc_whole_flame(graph));
    size_t above = 0;
    for (size_t i = 0; i < on.scene.boxes.count; i++) {
        lc_scene_box box = on.scene.boxes.items[i];
        above += box.run.row < window->first_row;
        if (box.run.row < window->last_row)
            add_row(&on, box.name, (lc_flame_run){box.run.row + 1, box.run.first, box.run.end});
    }
    on.scene.boxes.count -= above;
    if (above) memmove(on.scene.boxes.items, on.scene.boxes.items + above, on.scene.boxes.count * sizeof(lc_scene_box));
    return on.scene;
}

void lc_flame_scene_free(lc_flame_scene *scene) {
    LC_ARRAY_FREE(scene->boxes);
    LC_ARRAY_FREE(scene->slivers);
}
