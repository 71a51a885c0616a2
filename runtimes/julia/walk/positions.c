#include "runtimes/julia/walk/positions.h"

static uint32_t number_in(const uint8_t *bytes, uint32_t size) {
    uint32_t number = 0;
    while (size--) number = number << 8 | bytes[size];
    return number;
}

static uint32_t bytes_for(uint32_t largest) {
    return largest < UINT8_MAX ? 1 : largest < UINT16_MAX ? 2 : 4;
}

lc_julia_position_table lc_julia_position_table_of(const uint8_t header[LC_JULIA_POSITIONS_HEADER], uint64_t length) {
    uint32_t largest_edge = number_in(header + 8, 4);
    lc_julia_position_table table = {number_in(header, 4), bytes_for(number_in(header + 4, 4)),
                                     .edge_bytes = largest_edge ? bytes_for(largest_edge) : 0};
    lc_julia_position_bytes first = lc_julia_find_position(table, 1);
    if (length >= first.offset && length <= UINT32_MAX && (length - first.offset) % first.size == 0)
        table.count = (uint32_t)((length - first.offset) / first.size);
    return table;
}

lc_julia_position_bytes lc_julia_find_position(lc_julia_position_table table, uint32_t statement) {
    if (!statement) return (lc_julia_position_bytes){LC_JULIA_POSITIONS_HEADER, table.line_bytes};
    uint32_t size = table.line_bytes + 2 * table.edge_bytes;
    return (lc_julia_position_bytes){LC_JULIA_POSITIONS_HEADER + table.line_bytes + (uint64_t)(statement - 1) * size,
                                     size};
}

lc_julia_code_position lc_julia_decode_position(lc_julia_position_table table, uint32_t statement,
                                                const uint8_t *bytes) {
    uint32_t line = number_in(bytes, table.line_bytes), edge_bytes = statement ? table.edge_bytes : 0;
    bytes += table.line_bytes;
    return (lc_julia_code_position){line ? table.least_line + line - 1 : 0, number_in(bytes, edge_bytes),
                                    number_in(bytes + edge_bytes, edge_bytes)};
}
