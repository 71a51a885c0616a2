/* The names, places and source text of rows. A labeller owns the texts that it makes; the others are the profile's. */
#ifndef LC_VIEW_LABELS_LABEL_H
#define LC_VIEW_LABELS_LABEL_H

#include "base/lines.h"
#include "base/map.h"
#include "query/groups/loop_nest.h"
#include "query/groups/statements.h"
#include "query/selection.h"
#include "view/labels/findings.h"
#include "view/labels/name_parts.h"

/* A text that does not apply is NULL, and such a line is 0. */
typedef struct {
    const char *name;
    const char *function, *signature, *file, *module;
    /* For a pattern: the end of its file's path that no other file has, or else its module. */
    const char *container;
    lc_name_parts name_parts, function_parts;
    uint32_t line;
    /* For an editor, where the compiler does not say on what `line` a function starts: one that had cost. */
    uint32_t line_to_open;
    uint32_t last_line; /* of a statement or a loop that has several */
    uint32_t lanes;     /* of a loop */
    uint32_t tid;       /* of a thread's row */
    const char *source; /* the stored line, without its indentation */
    lc_line_findings findings;
    lc_line_findings findings_above; /* on the earlier lines of its function */
    bool has_rank;                   /* it is a rank's row, or that of one of its threads */
    int32_t rank;
    bool mine;
    bool is_line;      /* its name is `file:line` */
    bool is_compiling; /* it stands for the compiler's work on its function */
    bool is_rest;      /* it stands for the samples that have no row of their own */
} lc_label;

/* What is worth showing after the name: its source, or else where it belongs. It may be NULL. */
static inline const char *lc_label_detail(const lc_label *label) {
    if (label->source) return label->source;
    if (label->is_line) return label->function;
    if (label->mine && label->function && label->file) return label->container;
    return label->module != label->name ? label->module : NULL;
}

typedef enum { LC_SHOWN_FILES, LC_ALL_FILES, LC_FILE_SET_COUNT } lc_file_set;

typedef struct {
    const lc_selection *selection;
    lc_strings endings;                                  /* of the files' paths, from each slash on */
    LC_ARRAY(uint32_t) ending_counts[LC_FILE_SET_COUNT]; /* how many paths have each */
    lc_name_endings long_names; /* of the shown functions and files, once a label has needed them */
    bool has_long_names;
    lc_map source_rows; /* from a path to one more than its row in `sources` */
    LC_ARRAY(lc_lines) sources;
    lc_finding_table findings;
    lc_loop_nest loops;        /* once a label has needed them */
    uint32_t *function_starts; /* as lc_find_function_starts gives them, if there are findings */
    lc_arena arena;
} lc_labeller;

lc_labeller lc_labeller_for(const lc_selection *selection);
void lc_labeller_free(lc_labeller *labeller);

/* Frame 0 and context 0 stand for the rest. */
lc_label lc_label_frame(lc_labeller *labeller, lc_frame_id id, lc_grouping by);
/* The label by line of one of the statement's frames, widened to all its lines. */
lc_label lc_label_statement(lc_labeller *labeller, lc_frame_id id, lc_line_range statement);
lc_label lc_label_context(lc_labeller *labeller, lc_context_id id, lc_grouping by);

/* The file's stored text, which may have no lines. The pointer holds until the next label is made. */
const lc_lines *lc_source_lines(lc_labeller *labeller, lc_string file);

#endif
