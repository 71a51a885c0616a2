/* Decodes the string `codelocs` of a Core.DebugInfo, in which Julia, from 1.12 on, keeps the position of each
   statement. jl_compress_codelocs in Julia's ircode.c writes it. The caller fetches the bytes. Signal-safe. */
#ifndef LC_RUNTIMES_JULIA_WALK_POSITIONS_H
#define LC_RUNTIMES_JULIA_WALK_POSITIONS_H

#include <stdint.h>

/* Three 32-bit numbers give the least line, the range of lines, and the largest of the other numbers. The line of the
   code as a whole follows, and then a position for each statement, in as few bytes as those ranges need. */
enum { LC_JULIA_POSITIONS_HEADER = 12, LC_JULIA_LONGEST_POSITION = 12 };

typedef struct {
    uint32_t least_line, line_bytes, edge_bytes;
    uint32_t count; /* of statements; 0 if the string is not laid out like this */
} lc_julia_position_table;

typedef struct {
    uint32_t line;            /* or, if the DebugInfo has a line table, the statement in that; 0 for none */
    uint32_t edge, statement; /* the macro or inlined call, counted from 1, and the statement in it */
} lc_julia_code_position;

typedef struct {
    uint64_t offset; /* in the string's text */
    uint32_t size;
} lc_julia_position_bytes;

/* `length` is that of the whole text, and more than the header's. */
lc_julia_position_table lc_julia_position_table_of(const uint8_t header[LC_JULIA_POSITIONS_HEADER], uint64_t length);

/* Statements count from 1 to the table's `count`, and 0 is the code as a whole. */
lc_julia_position_bytes lc_julia_find_position(lc_julia_position_table table, uint32_t statement);
lc_julia_code_position lc_julia_decode_position(lc_julia_position_table table, uint32_t statement,
                                                const uint8_t *bytes);

#endif
