/* The boxes of a flame graph that are visible in a window. Their number depends on the window's size, and not on the
 * profile's. Positions are those of the graph's strip. */
#ifndef LC_VIEW_FLAME_SCENE_H
#define LC_VIEW_FLAME_SCENE_H

#include "view/flame/graph.h"

typedef struct {
    double from, to;
    double narrowest; /* the width of the narrowest box that is worth drawing; above 0 */
    uint32_t first_row, last_row;
} lc_flame_window;

typedef struct {
    lc_flame_run run;
    uint32_t branch, name;
} lc_scene_box;

/* Boxes that are too narrow, as one column that is as deep as the stack at its middle. So a crowd of small calls never
   looks like its caller's own cost. */
typedef struct {
    lc_flame_run run;
    uint32_t last_row;
    uint32_t match_row; /* the deepest match of the search among them, or 0 */
    uint32_t middle;    /* the step */
} lc_sliver;

typedef struct {
    LC_ARRAY(lc_scene_box) boxes; /* by row, and then from the left; they may reach outside the window */
    LC_ARRAY(lc_sliver) slivers;
    uint32_t row_count; /* of the deepest stack between `from` and `to` */
} lc_flame_scene;

lc_flame_scene lc_flame_scene_in(lc_flame_graph *graph, const lc_flame_window *window);
void lc_flame_scene_free(lc_flame_scene *scene);

#endif
