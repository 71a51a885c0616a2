/* Gives frames the line numbers of today's text, where a program runs code that it compiled from an earlier one, as
   after a hot reload. Each definition has its own numbering, so two of them may claim one line. */
#ifndef LC_RECORD_BUILD_STACKS_MOVED_LINES_H
#define LC_RECORD_BUILD_STACKS_MOVED_LINES_H

#include "model/profile.h"
#include "wire/moved_lines.h"

typedef struct {
    lc_string function, file;
    size_t first, count; /* of its pairs */
} lc_moved_definition;

/* Zeroed to start with. */
typedef struct {
    LC_ARRAY(lc_moved_definition) definitions;
    LC_ARRAY(lc_line_pair) pairs;
} lc_moved_lines;

void lc_moved_lines_add(lc_moved_lines *moved, lc_profile *profile, const lc_wire_moved_lines *record);

/* The frame as it should be shown under `caller`. */
lc_frame_id lc_moved_lines_renumber(const lc_moved_lines *moved, lc_profile *profile, lc_stack_id caller,
                                    lc_frame_id id);

void lc_moved_lines_free(lc_moved_lines *moved);

#endif
