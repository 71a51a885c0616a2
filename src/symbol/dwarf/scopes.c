#include "symbol/dwarf/scopes.h"

#include <dwarf.h>
#include <string.h>

#include "symbol/dwarf/die_walk.h"

/* How many rows of the line table are searched, each way, for a line to stand in for line 0. */
enum { NEARBY_ROWS = 64 };

typedef struct lc_scope_tree {
    lc_scope *scopes; /* the first is the function itself */
    lc_range *ranges;
    uint32_t declared_line;
} scope_tree;

typedef struct {
    LC_ARRAY(lc_scope) scopes;
    lc_ranges ranges;
} tree_builder;

static uint32_t add_scope(tree_builder *builder, Dwarf_Die *die) {
    lc_scope scope = {.die = *die, .first_range = (uint32_t)builder->ranges.list.count};
    lc_add_die_ranges(&builder->ranges, die, 0);
    scope.range_count = (uint32_t)builder->ranges.list.count - scope.first_range;
    LC_PUSH(builder->scopes, scope);
    return (uint32_t)builder->scopes.count - 1;
}

static bool enter_scope(void *builder, Dwarf_Die *die, int tag, uint32_t *scope) {
    if (tag == DW_TAG_inlined_subroutine) *scope = add_scope(builder, die);
    return tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block || tag == DW_TAG_try_block ||
           tag == DW_TAG_catch_block;
}

static void leave_scope(void *context, uint32_t scope, const char *end) {
    (void)end;
    tree_builder *builder = context;
    builder->scopes.items[scope].end = (uint32_t)builder->scopes.count;
}

static void *keep(lc_arena *arena, const void *items, size_t count, size_t size) {
    void *copy = lc_arena_alloc(arena, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

static scope_tree *read_scopes(lc_units *units, Dwarf_Die *function) {
    tree_builder builder = {0};
    add_scope(&builder, function);
    if (!lc_walk_dies(function, &(lc_die_visitor){enter_scope, leave_scope, &builder})) lc_units_note_fault(units);
    leave_scope(&builder, 0, NULL);
    scope_tree *tree = lc_arena_alloc(&units->arena, 1, sizeof *tree);
    tree->scopes = keep(&units->arena, builder.scopes.items, builder.scopes.count, sizeof(lc_scope));
    tree->ranges = keep(&units->arena, builder.ranges.list.items, builder.ranges.list.count, sizeof(lc_range));
    tree->declared_line = lc_declared_at(units, function).line;
    LC_ARRAY_FREE(builder.scopes);
    LC_ARRAY_FREE(builder.ranges.list);
    return tree;
}

static bool holds(const scope_tree *tree, uint32_t scope, uint64_t address) {
    const lc_range *ranges = tree->ranges + tree->scopes[scope].first_range;
    for (uint32_t i = 0; i < tree->scopes[scope].range_count; i++)
        if (address - ranges[i].start < ranges[i].size) return true;
    return false;
}

/* The call inlined directly into `scope` that holds the address, or 0. */
static uint32_t callee_at(const scope_tree *tree, uint32_t scope, uint64_t address) {
    for (uint32_t callee = scope + 1; callee < tree->scopes[scope].end; callee = tree->scopes[callee].end)
        if (holds(tree, callee, address)) return callee;
    return 0;
}

/* One address, with all that its places are read from. */
typedef struct {
    lc_units *units;
    lc_unit *unit;
    scope_tree *tree;
    Dwarf_Lines *rows;
    size_t row_count;
    size_t row; /* the one that covers the address, or else `row_count` */
} lookup;

static uint64_t row_address(const lookup *at, size_t row) {
    Dwarf_Addr address = 0;
    dwarf_lineaddr(dwarf_onesrcline(at->rows, row), &address);
    return address;
}

static void find_row(lookup *at, uint64_t address) {
    if (dwarf_getsrclines(&at->unit->line_die, &at->rows, &at->row_count)) {
        at->row_count = 0;
        if (dwarf_hasattr(&at->unit->line_die, DW_AT_stmt_list)) lc_units_note_fault(at->units);
    }
    size_t low = 0, high = at->row_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (row_address(at, middle) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    at->row = low ? low - 1 : at->row_count;
}

static lc_position row_position(const lookup *at, size_t row) {
    Dwarf_Line *entry = row < at->row_count ? dwarf_onesrcline(at->rows, row) : NULL;
    Dwarf_Files *files;
    size_t file;
    bool is_end;
    int line;
    if (!entry || dwarf_lineendsequence(entry, &is_end) || is_end || dwarf_lineno(entry, &line) ||
        dwarf_line_file(entry, &files, &file))
        return (lc_position){0};
    return (lc_position){lc_unit_path(at->units, at->unit, file), (uint32_t)line};
}

/* Where a scope is, at a row of the line table, given what it calls there. */
static lc_position position_of(const lookup *at, uint32_t callee, size_t row) {
    if (!callee) return row_position(at, row);
    lc_scope *call = &at->tree->scopes[callee];
    if (!call->call.file) call->call = lc_called_at(at->units, &call->die);
    return call->call;
}

static bool try_row(const lookup *at, uint32_t scope, size_t row, lc_position *position) {
    if (row >= at->row_count || !holds(at->tree, scope, row_address(at, row))) return false;
    lc_position found = position_of(at, callee_at(at->tree, scope, row_address(at, row)), row);
    if (found.line) *position = found;
    return found.line != 0;
}

/* Compilers give line 0 to code that they merged from several lines. It goes to the last line that the same frame was
   on, or else to its next, or else to the start of its function. */
static lc_position nearest_position(const lookup *at, uint32_t scope, lc_position position) {
    for (size_t step = 1; step <= NEARBY_ROWS && step <= at->row; step++)
        if (try_row(at, scope, at->row - step, &position)) return position;
    for (size_t step = 1; step <= NEARBY_ROWS; step++)
        if (try_row(at, scope, at->row + step, &position)) return position;
    lc_position declared = lc_declared_at(at->units, &at->tree->scopes[scope].die);
    return declared.line ? declared : position;
}

void lc_find_scope_lines(lc_units *units, uint64_t address, lc_scope_lines *places) {
    places->list.count = 0;
    lookup at = {.units = units, .unit = lc_unit_at(units, address)};
    places->unit = at.unit;
    if (!at.unit) return;
    find_row(&at, address);
    lc_routine *routine = lc_routine_at(units, at.unit, address);
    if (!routine) {
        lc_position position = row_position(&at, at.row);
        if (position.line) LC_PUSH(places->list, (lc_scope_line){.position = position});
        return;
    }
    if (!routine->scopes) routine->scopes = read_scopes(units, &routine->die);
    at.tree = routine->scopes;
    places->entry = at.tree->ranges[0].start;
    places->declared_line = at.tree->declared_line;
    uint32_t scope = 0;
    do {
        uint32_t callee = callee_at(at.tree, scope, address);
        lc_position position = position_of(&at, callee, at.row);
        bool is_guessed = !position.line;
        if (is_guessed) position = nearest_position(&at, scope, position);
        LC_PUSH(places->list, (lc_scope_line){&at.tree->scopes[scope], position, is_guessed});
        scope = callee;
    } while (scope);
}

lc_addresses lc_rows_of_function(lc_units *units, uint64_t address) {
    lc_addresses addresses = {0};
    lookup at = {.units = units, .unit = lc_unit_at(units, address)};
    lc_routine *routine = at.unit ? lc_routine_at(units, at.unit, address) : NULL;
    if (!routine) return addresses;
    if (!routine->scopes) routine->scopes = read_scopes(units, &routine->die);
    find_row(&at, routine->scopes->ranges[0].start);
    for (size_t row = at.row; row < at.row_count && holds(routine->scopes, 0, row_address(&at, row)); row++)
        LC_PUSH(addresses, row_address(&at, row));
    return addresses;
}
