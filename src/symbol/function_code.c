#include "symbol/function_code.h"

#include <inttypes.h>
#include <xxhash.h>

#include "base/buffer.h"
#include "symbol/binary.h"

const lc_function_code *lc_known_function_code(const lc_binary *binary, uint64_t address) {
    uint32_t entry = lc_map_get(&binary->decoded.by_address, address);
    return entry ? &binary->decoded.functions.items[entry - 1] : NULL;
}

static bool holds_stubs(const lc_section *section) {
    return lc_starts_with(section->name, ".plt") || lc_starts_with(section->name, ".iplt");
}

/* The unwind tables outlive stripping. A JIT object's are not relocated, and Go writes none. */
static lc_range extent_at(lc_binary *binary, const lc_section *section, uint64_t address) {
    if (holds_stubs(section)) return (lc_range){section->header.sh_addr, (uint32_t)section->header.sh_size, 0};
    const lc_range *extent = binary->is_jit ? NULL : lc_binary_extent_at(binary, address);
    if (!extent) extent = lc_ranges_find(&lc_binary_symbols(binary)->ranges, address);
    return extent ? *extent : (lc_range){.start = address};
}

static lc_function_code decode(const lc_section *section, lc_range extent) {
    lc_function_code code = {.start = extent.start};
    const Elf_Data *data = extent.size ? elf_getdata(section->handle, NULL) : NULL;
    uint64_t offset = extent.start - section->header.sh_addr;
    if (!data || !data->d_buf || offset > data->d_size || extent.size > data->d_size - offset) return code;
    code.graph = lc_flow_graph_new((const char *)data->d_buf + offset, extent.size);
    code.holds_stubs = holds_stubs(section);
    return code;
}

lc_function_code lc_decode_function(lc_binary *binary, uint64_t address) {
    lc_decoded_functions *decoded = &binary->decoded;
    lc_section section;
    lc_range extent = lc_elf_section_at(&binary->file, address, &section) ? extent_at(binary, &section, address)
                                                                          : (lc_range){.start = address};
    uint64_t start = extent.start;
    uint32_t entry = lc_map_get(&decoded->by_address, start);
    if (!entry) {
        lc_function_code code = decode(&section, extent);
        LC_PUSH(decoded->functions, code);
        entry = *lc_map_at(&decoded->by_address, start) = (uint32_t)decoded->functions.count;
    }
    *lc_map_at(&decoded->by_address, address) = entry;
    return decoded->functions.items[entry - 1];
}

void lc_decoded_functions_free(lc_decoded_functions *decoded) {
    for (size_t i = 0; i < decoded->functions.count; i++) lc_flow_graph_free(decoded->functions.items[i].graph);
    LC_ARRAY_FREE(decoded->functions);
    lc_map_free(&decoded->by_address);
}

lc_binary_id lc_identify_binary(lc_profile *profile, const lc_binary *binary) {
    lc_buffer digits = {0};
    if (binary->is_jit) lc_buffer_format(&digits, "%016" PRIx64, XXH64(binary->file.bytes, binary->file.length, 0));
    lc_text id = binary->build_id.length ? binary->build_id : lc_elf_build_id(&binary->file);
    for (size_t i = 0; i < id.length; i++) lc_buffer_format(&digits, "%02x", (unsigned char)id.text[i]);
    lc_binary_identity identity = {lc_profile_intern(profile, binary->file.path), 0};
    identity.build_id = lc_profile_intern(profile, lc_buffer_text(&digits));
    LC_ARRAY_FREE(digits);
    return lc_profile_add_binary(profile, identity);
}
