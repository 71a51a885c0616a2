#include "symbol/elf/extents.h"

#include "unwind/eh_frame.h"

void lc_read_extents(const lc_elf *file, lc_ranges *extents) {
    lc_section section;
    Elf_Data *data = lc_elf_find_section(file, ".eh_frame", &section) ? elf_getdata(section.handle, NULL) : NULL;
    if (!data || !data->d_buf) return;
    lc_memory_window tables = {section.header.sh_addr, section.header.sh_addr + data->d_size, data->d_buf};
    lc_byte_cursor entries = lc_byte_cursor_at(&tables, tables.start);
    for (lc_fde fde = {0}; lc_fde_next(&tables, &entries, &fde);) lc_ranges_add(extents, fde.start, fde.end, 0);
    lc_ranges_sort(extents);
}
