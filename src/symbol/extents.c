#include "symbol/extents.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <string.h>

#include "base/map.h"

/* Whether a CIE's entries give their extents as 32 bits relative to themselves, as compilers write them in files.
   Of the augmentations that they use, `zR`, `zRS` and `zPLR`, each has that encoding as its last byte. */
static bool has_usual_encoding(const Dwarf_CIE *cie) {
    return strchr(cie->augmentation, 'R') && cie->augmentation_data_size &&
           cie->augmentation_data[cie->augmentation_data_size - 1] == (DW_EH_PE_pcrel | DW_EH_PE_sdata4);
}

void lc_read_extents(const lc_elf *file, lc_ranges *extents) {
    lc_section section;
    Elf_Data *data = lc_elf_find_section(file, ".eh_frame", &section) ? elf_getdata(section.handle, NULL) : NULL;
    if (!data || !data->d_buf) return;
    const unsigned char *identity = (const unsigned char *)elf_getident(file->elf, NULL);
    lc_map usual = {0};
    Dwarf_CFI_Entry entry;
    for (Dwarf_Off at = 0, next; !dwarf_next_cfi(identity, data, true, at, &next, &entry) && next > at; at = next) {
        int32_t fields[2];
        if (dwarf_cfi_cie_p(&entry)) {
            *lc_map_at(&usual, at) = has_usual_encoding(&entry.cie);
        } else if (lc_map_get(&usual, entry.fde.CIE_pointer) && entry.fde.start + sizeof fields <= entry.fde.end) {
            memcpy(fields, entry.fde.start, sizeof fields);
            uint64_t start = section.header.sh_addr + (uint64_t)(entry.fde.start - (uint8_t *)data->d_buf + fields[0]);
            lc_ranges_add(extents, start, start + (uint32_t)fields[1], 0);
        }
    }
    lc_map_free(&usual);
    lc_ranges_sort(extents);
}
