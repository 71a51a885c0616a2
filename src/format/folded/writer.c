#include "format/folded/folded.h"

#include <math.h>
#include <string.h>

#include "base/buffer.h"
#include "base/map.h"
#include "view/wording/utf8.h"

/* Stacks that differ only in their lines are one path of names. Path 0 is empty. */
typedef struct {
    uint32_t parent;
    lc_string name;
    lc_cost cost;
} name_path;

typedef LC_ARRAY(name_path) name_paths;

/* The format has no escapes, so a name loses what would end it. */
static lc_string clean_name(lc_strings *names, const char *name) {
    lc_buffer clean = {0};
    while (*name) {
        const char *start = name;
        uint32_t code = lc_utf8_next(&name);
        if (code == ';' || code == LC_BAD_CHARACTER || lc_is_control(code))
            lc_buffer_add_text(&clean, code == ';' ? ":" : "?");
        else
            lc_buffer_add(&clean, start, (size_t)(name - start));
    }
    lc_string id = lc_intern(names, clean.count ? lc_buffer_text(&clean) : "[unknown]");
    LC_ARRAY_FREE(clean);
    return id;
}

static name_paths merge_by_name(const lc_selection *selection, lc_strings *names) {
    const lc_profile *profile = selection->profile;
    lc_string *cleaned = lc_alloc(lc_strings_count(&profile->strings), sizeof *cleaned);
    uint32_t *places = lc_alloc(selection->node_count, sizeof *places);
    lc_map children = {0};
    name_paths paths = {0};
    LC_PUSH(paths, (name_path){.name = clean_name(names, "")});
    for (uint32_t index = 0; index < selection->node_count; index++) {
        const lc_node *node = &selection->nodes[index];
        places[index] = places[node->parent];
        if (selection->marks[node->frame].role != LC_ROLE_HIDDEN) {
            lc_string name = lc_frame_function(profile, node->frame)->name;
            if (!cleaned[name]) cleaned[name] = clean_name(names, lc_profile_text(profile, name));
            uint32_t *child = lc_map_at(&children, lc_pair(places[index], cleaned[name]));
            if (!*child) {
                *child = (uint32_t)paths.count;
                LC_PUSH(paths, (name_path){.parent = places[index], .name = cleaned[name]});
            }
            places[index] = *child;
        }
        lc_cost_add(&paths.items[places[index]].cost, node->self);
    }
    lc_map_free(&children);
    free(places);
    free(cleaned);
    return paths;
}

/* Another tool's file may give CPU time and not say how many samples made it. */
static bool is_counted(const lc_selection *selection) {
    lc_metric_id samples;
    return strcmp(selection->metric, "cpu") == 0 && strcmp(selection->unit, "ns") == 0 &&
           (!selection->profile->info.origin || lc_profile_find_metric(selection->profile, "samples", &samples));
}

/* Samples differ in weight, so they are counted as if each had the mean's. `carry` keeps the sum from drifting. */
static double mean_samples_in(const lc_selection *selection, lc_cost cost, double *carry) {
    if (!(selection->cost.value > 0)) return (double)cost.samples;
    double exact = *carry + cost.value * (double)selection->cost.samples / selection->cost.value;
    double whole = fmax(round(exact), 0);
    *carry = exact - whole;
    return whole;
}

void lc_write_folded(FILE *stream, const lc_selection *selection) {
    bool counts = is_counted(selection);
    lc_strings names = {0};
    name_paths paths = merge_by_name(selection, &names);
    LC_ARRAY(lc_text) leaf_first = {0};
    lc_buffer line = {0};
    double carry = 0;
    for (uint32_t id = 0; id < paths.count && !ferror(stream); id++) {
        lc_cost cost = paths.items[id].cost;
        if (!cost.samples) continue;
        double value = counts ? mean_samples_in(selection, cost, &carry) : cost.value;
        if (counts && value == 0) continue;
        for (uint32_t at = id; at || !leaf_first.count; at = paths.items[at].parent)
            LC_PUSH(leaf_first, lc_strings_get(&names, paths.items[at].name));
        for (line.count = 0; leaf_first.count; leaf_first.count--) {
            lc_buffer_add(&line, LC_LAST(leaf_first).text, LC_LAST(leaf_first).length);
            LC_PUSH(line, leaf_first.count > 1 ? ';' : ' ');
        }
        (void)fprintf(stream, "%s%.15g\n", lc_buffer_text(&line), value);
    }
    LC_ARRAY_FREE(line);
    LC_ARRAY_FREE(leaf_first);
    LC_ARRAY_FREE(paths);
    lc_strings_free(&names);
}
