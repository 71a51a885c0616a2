#include "unwind/eh_frame.h"

enum {
    FORMAT = 0x0f,
    FORMAT_WORD = 0,
    FORMAT_LEB = 1,
    FORMAT_2 = 2,
    FORMAT_4 = 3,
    FORMAT_8 = 4,
    SIGNED = 8,
    BASE = 0x70,
    PC_RELATIVE = 0x10,
    DATA_RELATIVE = 0x30,
    ALIGNED = 0x50,
    OMITTED = 0xff,
};

/* Gives 0 for a format with no fixed size. */
static unsigned pointer_size(uint8_t encoding) {
    switch (encoding & FORMAT & ~SIGNED) {
    case FORMAT_2: return 2;
    case FORMAT_4: return 4;
    case FORMAT_8:
    case FORMAT_WORD: return 8;
    default: return 0;
    }
}

uint64_t lc_byte_cursor_pointer(lc_byte_cursor *cursor, uint8_t encoding, uint64_t data) {
    if (encoding == OMITTED) return 0;
    uint64_t value = 0;
    switch (encoding & BASE) {
    case PC_RELATIVE: value = cursor->address; break;
    case DATA_RELATIVE: value = data; break;
    case ALIGNED: lc_byte_cursor_skip(cursor, -cursor->address % 8); break;
    default: break; /* the text and function bases are 0 in ELF's tables */
    }
    if ((encoding & FORMAT & ~SIGNED) == FORMAT_LEB) return value + lc_byte_cursor_leb(cursor, encoding & SIGNED);
    unsigned size = pointer_size(encoding);
    if (!size) return lc_byte_cursor_fail(cursor);
    return value +
           (encoding & SIGNED ? (uint64_t)lc_byte_cursor_signed(cursor, size) : lc_byte_cursor_unsigned(cursor, size));
}

static lc_byte_cursor take_entry(lc_byte_cursor *entries) {
    uint64_t length = lc_byte_cursor_unsigned(entries, 4);
    if (length == UINT32_MAX) length = lc_byte_cursor_unsigned(entries, 8);
    if (!length) lc_byte_cursor_fail(entries);
    return lc_byte_cursor_take(entries, length);
}

static bool parse_augmentation(lc_byte_cursor *letters, lc_byte_cursor data, lc_fde *fde) {
    for (;;) {
        switch (lc_byte_cursor_byte(letters)) {
        case 'R': fde->encoding = lc_byte_cursor_byte(&data); break;
        case 'P': lc_byte_cursor_pointer(&data, lc_byte_cursor_byte(&data), 0); break;
        case 'L': lc_byte_cursor_skip(&data, 1); break;
        case 'S': fde->signal_frame = true; break;
        default: return !data.failed;
        }
    }
}

static bool parse_common(const lc_memory_window *tables, uint64_t address, lc_fde *fde) {
    *fde = (lc_fde){0};
    lc_byte_cursor entry = lc_byte_cursor_at(tables, address);
    entry = take_entry(&entry);
    if (lc_byte_cursor_unsigned(&entry, 4)) return false;
    uint8_t version = lc_byte_cursor_byte(&entry);
    if (version != 1 && version != 3 && version != 4) return false;
    lc_byte_cursor letters = entry;
    while (lc_byte_cursor_byte(&entry)) continue;
    if (version == 4) lc_byte_cursor_skip(&entry, 2);
    fde->code_factor = (int32_t)lc_byte_cursor_leb(&entry, false);
    fde->data_factor = (int32_t)lc_byte_cursor_leb(&entry, true);
    fde->return_column = lc_byte_cursor_byte(&entry);
    if (fde->return_column >= LC_REGISTERS) return false;
    uint8_t first = lc_byte_cursor_byte(&letters);
    fde->augmented = first == 'z';
    if (first && !fde->augmented) return false;
    if (first && !parse_augmentation(&letters, lc_byte_cursor_take(&entry, lc_byte_cursor_leb(&entry, false)), fde))
        return false;
    fde->common_program = entry;
    fde->common = address;
    return true;
}

static bool parse_entry(const lc_memory_window *tables, lc_byte_cursor entry, lc_fde *fde) {
    uint64_t here = entry.address;
    uint64_t distance = lc_byte_cursor_unsigned(&entry, 4);
    if (!distance || distance >= here) return false;
    if (here - distance != fde->common && !parse_common(tables, here - distance, fde)) return false;
    fde->start = lc_byte_cursor_pointer(&entry, fde->encoding, 0);
    fde->end = fde->start + lc_byte_cursor_pointer(&entry, fde->encoding & FORMAT, 0);
    if (fde->augmented) lc_byte_cursor_skip(&entry, lc_byte_cursor_leb(&entry, false));
    fde->program = entry;
    return !entry.failed && fde->start < fde->end;
}

uint64_t lc_fde_next(const lc_memory_window *tables, lc_byte_cursor *entries, lc_fde *fde) {
    while (entries->left) {
        uint64_t address = entries->address;
        if (parse_entry(tables, take_entry(entries), fde)) return address;
    }
    return 0;
}

static uint64_t search_index(const lc_unwind_code *code, uint64_t address) {
    uint32_t low = 0;
    for (uint32_t high = code->index_count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (code->eh_frame + (uint64_t)code->index[middle].function <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? code->eh_frame + (uint64_t)code->index[low - 1].entry : 0;
}

/* Gives the address of the only entry that can cover `address`, or 0. Where the header has no table to search, it sets
   `eh_frame` instead. */
static uint64_t search_header(const lc_unwind_code *code, uint64_t address, uint64_t *eh_frame) {
    uint64_t base = code->eh_frame_hdr;
    lc_byte_cursor header = lc_byte_cursor_at(&code->tables, base);
    if (lc_byte_cursor_byte(&header) != 1) return 0;
    uint8_t start_encoding = lc_byte_cursor_byte(&header);
    uint8_t count_encoding = lc_byte_cursor_byte(&header);
    uint8_t encoding = lc_byte_cursor_byte(&header);
    uint64_t start = lc_byte_cursor_pointer(&header, start_encoding, base);
    uint64_t count = lc_byte_cursor_pointer(&header, count_encoding, base);
    uint64_t size = pointer_size(encoding);
    if (!count || !size) {
        *eh_frame = start;
        return 0;
    }
    uint64_t low = 0;
    for (uint64_t high = count; low < high;) {
        uint64_t middle = low + (high - low) / 2;
        lc_byte_cursor row = lc_byte_cursor_at(&code->tables, header.address + middle * 2 * size);
        if (lc_byte_cursor_pointer(&row, encoding, base) <= address && !row.failed)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low) return 0;
    lc_byte_cursor row = lc_byte_cursor_at(&code->tables, header.address + (low * 2 - 1) * size);
    return lc_byte_cursor_pointer(&row, encoding, base);
}

static bool covers(const lc_fde *fde, uint64_t address) {
    return fde->start <= address && address < fde->end;
}

bool lc_fde_find(const lc_unwind_code *code, uint64_t address, lc_fde *fde) {
    uint64_t entry = 0;
    uint64_t unsorted = 0;
    if (code->index)
        entry = search_index(code, address);
    else if (code->eh_frame_hdr)
        entry = search_header(code, address, &unsorted);
    else
        unsorted = code->eh_frame;
    if (!entry && !unsorted) return false;

    *fde = (lc_fde){0};
    lc_byte_cursor entries = lc_byte_cursor_at(&code->tables, entry ? entry : unsorted);
    if (entry) return parse_entry(&code->tables, take_entry(&entries), fde) && covers(fde, address);
    while (lc_fde_next(&code->tables, &entries, fde))
        if (covers(fde, address)) return true;
    return false;
}
