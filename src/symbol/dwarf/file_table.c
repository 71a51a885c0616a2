#include "symbol/dwarf/file_table.h"

#include <dwarf.h>
#include <gelf.h>
#include <string.h>

enum { CONTENT_LLVM_SOURCE = 0x2001, MOST_FIELDS = 255 };

/* After a fault it gives zeros and empty texts. */
typedef struct {
    const lc_line_sections *sections;
    const char *at, *end;
    size_t offset_size;
    bool failed;
} header_reader;

static const char *take(header_reader *in, uint64_t length) {
    in->failed |= length > (uint64_t)(in->end - in->at);
    if (in->failed) return NULL;
    in->at += length;
    return in->at - length;
}

static uint64_t take_number(header_reader *in, size_t size) {
    const char *bytes = take(in, size);
    uint64_t number = 0;
    if (bytes) memcpy(&number, bytes, size);
    return number;
}

static uint64_t take_leb128(header_reader *in) {
    uint64_t number = 0, byte = 0x80;
    for (unsigned shift = 0; byte & 0x80 && shift < 64; shift += 7) {
        byte = take_number(in, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

static const char *take_text(header_reader *in) {
    const char *text = take(in, strnlen(in->at, (size_t)(in->end - in->at)) + 1);
    return text ? text : "";
}

static const char *take_text_in(header_reader *in, lc_text section) {
    uint64_t offset = take_number(in, in->offset_size);
    in->failed |= offset >= section.length || !memchr(section.text + offset, '\0', section.length - offset);
    return in->failed ? "" : section.text + offset;
}

typedef struct {
    uint64_t number;
    const char *text, *sixteen_bytes;
} field_value;

static field_value take_field(header_reader *in, uint64_t form) {
    field_value value = {.text = ""};
    switch (form) {
    case DW_FORM_string: value.text = take_text(in); break;
    case DW_FORM_line_strp: value.text = take_text_in(in, in->sections->line_str); break;
    case DW_FORM_strp: value.text = take_text_in(in, in->sections->str); break;
    case DW_FORM_udata: value.number = take_leb128(in); break;
    case DW_FORM_data1: value.number = take_number(in, 1); break;
    case DW_FORM_data2: value.number = take_number(in, 2); break;
    case DW_FORM_data4: value.number = take_number(in, 4); break;
    case DW_FORM_data8: value.number = take_number(in, 8); break;
    case DW_FORM_data16: value.sixteen_bytes = take(in, LC_MD5_BYTES); break;
    case DW_FORM_block: take(in, take_leb128(in)); break;
    default: in->failed = true;
    }
    return value;
}

static const char *folder_numbered(const lc_file_table *folders, uint64_t number) {
    return number && number < folders->count ? folders->items[number].name : "";
}

/* From DWARF 5 on, folders and files are both lists of entries whose fields the header describes. */
static void read_entries(header_reader *in, const lc_file_table *folders, lc_file_table *entries) {
    static const uint8_t no_checksum[LC_MD5_BYTES];
    uint64_t contents[MOST_FIELDS], forms[MOST_FIELDS], fields = take_number(in, 1);
    for (size_t i = 0; i < fields; i++) {
        contents[i] = take_leb128(in);
        forms[i] = take_leb128(in);
    }
    for (uint64_t left = take_leb128(in); left && fields && !in->failed; left--) {
        lc_listed_file entry = {.folder = "", .name = ""};
        for (size_t i = 0; i < fields; i++) {
            field_value value = take_field(in, forms[i]);
            if (contents[i] == DW_LNCT_path) entry.name = value.text;
            if (contents[i] == DW_LNCT_directory_index) entry.folder = folder_numbered(folders, value.number);
            if (contents[i] == DW_LNCT_MD5) entry.md5 = (const uint8_t *)value.sixteen_bytes;
            /* LLVM writes a lone line break for a file whose text it does not have. */
            if (contents[i] == CONTENT_LLVM_SOURCE && value.text[0] && value.text[1]) entry.text = value.text;
        }
        if (entry.md5 && memcmp(entry.md5, no_checksum, LC_MD5_BYTES) == 0) entry.md5 = NULL;
        LC_PUSH(*entries, entry);
    }
}

/* Before that, both count from 1, and end with an empty name. */
static void read_old_entries(header_reader *in, lc_file_table *folders, lc_file_table *files) {
    lc_listed_file entry = {.folder = "", .name = ""};
    LC_PUSH(*files, entry);
    do LC_PUSH(*folders, entry);
    while (*(entry.name = take_text(in)));
    while (*(entry.name = take_text(in))) {
        entry.folder = folder_numbered(folders, take_leb128(in));
        take_leb128(in); /* its time and its size, which compilers leave 0 */
        take_leb128(in);
        LC_PUSH(*files, entry);
    }
}

lc_file_table lc_read_file_table(const lc_line_sections *sections, Dwarf_Die *unit) {
    lc_file_table folders = {0}, files = {0};
    Dwarf_Attribute attribute;
    Dwarf_Word offset;
    if (dwarf_formudata(dwarf_attr(unit, DW_AT_stmt_list, &attribute), &offset) || offset >= sections->line.length)
        return files;
    header_reader in = {sections, sections->line.text + offset, sections->line.text + sections->line.length, 4, false};
    if (take_number(&in, 4) == UINT32_MAX) take(&in, in.offset_size = 8);
    uint64_t version = take_number(&in, 2);
    /* The sizes of addresses and of the header, and the constants of the line program up to its first special opcode */
    take(&in, (version >= 5 ? 2 : 0) + in.offset_size + (version >= 4 ? 5 : 4));
    take(&in, take_number(&in, 1) - 1);
    if (version >= 5) {
        read_entries(&in, &(lc_file_table){0}, &folders);
        read_entries(&in, &folders, &files);
    } else {
        read_old_entries(&in, &folders, &files);
    }
    LC_ARRAY_FREE(folders);
    if (in.failed || version < 2 || version > 5) files.count = 0;
    return files;
}

lc_line_sections lc_find_line_sections(Dwarf *dwarf) {
    lc_line_sections sections = {0};
    Elf *elf = dwarf_getelf(dwarf);
    size_t names;
    if (elf_getshdrstrndx(elf, &names)) return sections;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name = gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        lc_text *wanted = !name                                  ? NULL
                          : strcmp(name, ".debug_line") == 0     ? &sections.line
                          : strcmp(name, ".debug_line_str") == 0 ? &sections.line_str
                          : strcmp(name, ".debug_str") == 0      ? &sections.str
                                                                 : NULL;
        const Elf_Data *data = wanted ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf) *wanted = (lc_text){data->d_buf, data->d_size};
    }
    return sections;
}
