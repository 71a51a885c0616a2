/* Machine instructions with their costs, as rows in the order of their addresses. A view owns its rows and texts, and
   borrows the selection. */
#ifndef LC_VIEW_SOURCE_ASSEMBLY_H
#define LC_VIEW_SOURCE_ASSEMBLY_H

#include "view/labels/label.h"

/* How many jumps can pass a row side by side. */
enum { LC_JUMP_LANES = 4 };

typedef enum {
    LC_ROW_INSTRUCTION,
    LC_ROW_FUNCTION, /* comes before the instructions of each function; it has only `function` and `binary` */
    LC_ROW_GAP,      /* stands for code that is not listed */
} lc_assembly_row_kind;

typedef struct {
    lc_assembly_row_kind kind;
    const char *text;
    const char *function, *binary; /* that hold the code; either may be NULL */
    uint64_t address;
    uint32_t length;
    int32_t jump;   /* as in lc_instruction */
    lc_label label; /* of its line */
    lc_cost self;
    lc_causes causes;
    uint8_t strokes[LC_JUMP_LANES + 1]; /* for lc_jumps_figure: a cell beside the address, then one for each lane */
} lc_assembly_row;

typedef struct {
    const lc_selection *selection;
    LC_ARRAY(lc_assembly_row) rows;
    size_t left_out; /* instructions past the limit */
    double costliest;
    double not_stored, in_calls; /* as in lc_instruction_costs */
    const char *lack;            /* a sentence on what the rows do not cover, or on why there are none; or NULL */
    unsigned jump_lanes;         /* that are in use */
    lc_labeller labeller;
} lc_assembly_view;

static inline uint64_t lc_jump_target(const lc_assembly_row *row) {
    return row->address + (uint64_t)(int64_t)row->jump;
}

/* Under a limit, which 0 is not, the costliest instructions are kept, and then those nearest to them. Fails if the
   pattern matches no frame. */
bool lc_view_assembly(const lc_selection *selection, const char *pattern, size_t limit, lc_assembly_view *view,
                      lc_error *error);
/* Those of one line, or of the whole loop if that is its header. */
lc_assembly_view lc_view_assembly_of_line(const lc_selection *selection, lc_string file, uint32_t line, size_t limit);
void lc_assembly_view_free(lc_assembly_view *view);

#endif
