/* Reads the tables of real libraries, and compares every row with libdw's reading. */
#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <link.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "arch/x86_64/unwind/decode.h"
#include "arch/x86_64/unwind_rule.h"
#include "self.h"
#include "support/unit.h"
#include "unwind/image.h"
#include "unwind/index.h"

typedef struct {
    const struct link_map *map;
    lc_unwind_code code;
} library;

static library load(const char *name, const char *function) {
    library loaded;
    void *handle = dlopen(name, RTLD_NOW);
    assert_non_null(handle);
    dlinfo(handle, RTLD_DI_LINKMAP, &loaded.map);
    self_survey();
    assert_true(self_find_code(NULL, (uintptr_t)dlsym(handle, function), &loaded.code));
    lc_byte_cursor header = lc_byte_cursor_at(&loaded.code.tables, loaded.code.eh_frame_hdr + 4);
    loaded.code.eh_frame = lc_byte_cursor_pointer(&header, DW_EH_PE_pcrel | DW_EH_PE_sdata4, 0);
    return loaded;
}

static void compare_register(Dwarf_Frame *frame, const lc_cfi_row *row, lc_rule rule, unsigned i) {
    int number = (int)lc_preserved_register(i);
    Dwarf_Op memory[3];
    Dwarf_Op *ops;
    size_t count;
    assert_int_equal(dwarf_frame_register(frame, number, memory, &ops, &count), 0);
    int64_t offset = 0;
    if (!count) {
        assert_in_range(row->how[number], LC_CFI_SAME, LC_CFI_UNDEFINED);
    } else if (count <= 2 && ops[0].atom == DW_OP_call_frame_cfa && (count == 1 || ops[1].atom == DW_OP_plus_uconst)) {
        offset = count == 2 ? (int64_t)ops[1].number : 0;
        assert_int_equal(row->how[number], LC_CFI_AT_OFFSET);
        assert_int_equal(row->number[number], offset);
    } else {
        assert_true(row->how[number] > LC_CFI_AT_OFFSET);
    }
    if (lc_rule_kind_of(rule) == LC_RULE_TABLE)
        assert_int_equal(lc_rule_slot_of(rule, i), offset ? -offset / 8 - 1 : 0);
}

static void compare_row(Dwarf_Frame *frame, const lc_unwind_code *code, uint64_t address) {
    lc_fde fde;
    lc_cfi_row row;
    assert_true(lc_fde_find(code, address, &fde));
    assert_true(lc_cfi_row_at(&fde, address, &row));
    lc_rule rule = lc_rule_derive(code, address, true);
    Dwarf_Op *ops;
    size_t count;
    assert_int_equal(dwarf_frame_cfa(frame, &ops, &count), 0);
    bool plain = count == 1 && ops[0].atom == DW_OP_bregx;
    assert_int_equal(row.how[LC_CFA], plain ? LC_CFI_REGISTER : LC_CFI_EXPRESSION);
    if (plain) {
        assert_int_equal(row.number[LC_CFA], ops[0].number);
        assert_int_equal(row.cfa_offset, ops[0].number2);
    }
    /* A blank entry is checked against the instructions, which must not contradict a right one. */
    if (lc_rule_kind_of(rule) == LC_RULE_TABLE ||
        (plain && lc_rule_kind_of(rule) == LC_RULE_CODE && lc_cfi_is_blank(&fde))) {
        assert_int_equal(lc_rule_base(rule), ops[0].number);
        assert_int_equal(lc_rule_offset(rule), ops[0].number2);
    }
    for (unsigned i = 0; i < LC_PRESERVED_COUNT; i++) compare_register(frame, &row, rule, i);
}

static void compare_library(library loaded) {
    elf_version(EV_CURRENT);
    int file = open(loaded.map->l_name, O_RDONLY);
    Elf *elf = elf_begin(file, ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);
    assert_non_null(cfi);
    unsigned rows = 0;
    uint64_t bias = loaded.map->l_addr;
    for (uint64_t address = loaded.code.start; address < loaded.code.end;) {
        Dwarf_Frame *frame;
        lc_fde fde;
        if (dwarf_cfi_addrframe(cfi, address - bias, &frame)) {
            assert_false(lc_fde_find(&loaded.code, address++, &fde));
            continue;
        }
        Dwarf_Addr end;
        dwarf_frame_info(frame, NULL, &end, NULL);
        compare_row(frame, &loaded.code, address);
        free(frame);
        address = end + bias;
        rows++;
    }
    assert_true(rows > 10000);
    dwarf_cfi_end(cfi);
    elf_end(elf);
    close(file);
}

TEST(every_row_matches_libdw) {
    compare_library(load("libc.so.6", "qsort"));
    compare_library(load("libstdc++.so.6", "__cxa_throw"));
}

TEST(the_index_and_the_linear_search_find_what_the_header_does) {
    lc_unwind_code with_header = load("libc.so.6", "qsort").code;
    lc_unwind_code bare = with_header;
    bare.eh_frame_hdr = 0;
    lc_unwind_code indexed = bare;
    indexed.index_count = lc_unwind_index(&bare, NULL, 0);
    lc_unwind_row *rows = calloc(indexed.index_count, sizeof *rows);
    assert_int_equal(lc_unwind_index(&bare, rows, indexed.index_count), indexed.index_count);
    indexed.index = rows;
    uint64_t seed = 1;
    for (int i = 0; i < 20000; i++) {
        uint64_t address = bare.start + random_below(&seed, bare.end - bare.start);
        lc_fde expected;
        lc_fde found;
        bool covered = lc_fde_find(&with_header, address, &expected);
        assert_int_equal(lc_fde_find(i % 50 ? &indexed : &bare, address, &found), covered);
        if (covered) assert_int_equal(found.program.address, expected.program.address);
    }
    free(rows);
}

/* One wrong length would put the decoder out of step, and it would seldom land on the function's end. */
TEST(decoding_a_function_ends_at_its_last_byte) {
    lc_unwind_code code = load("libc.so.6", "qsort").code;
    lc_byte_cursor entries = lc_byte_cursor_at(&code.tables, code.eh_frame);
    unsigned functions = 0;
    for (lc_fde fde = {0}; lc_fde_next(&code.tables, &entries, &fde); functions++) {
        if (fde.signal_frame) continue; /* it starts a byte early, within an instruction */
        uint64_t address = fde.start;
        lc_stack_instruction instruction;
        while (address < fde.end && lc_decode(&code.text, address, &instruction)) address += instruction.size;
        assert_int_equal(address, fde.end);
    }
    assert_true(functions > 1000);
}

TEST(eight_byte_pointers_and_nested_states_are_read) {
    // clang-format off
    static const uint8_t tables[] = {
        18, 0, 0, 0, 0, 0, 0, 0, 1, 'z', 'R', 0, 1, 0x78, LC_RIP, 1, DW_EH_PE_pcrel | DW_EH_PE_sdata8,
        DW_CFA_def_cfa, LC_RSP, 8, DW_CFA_offset | LC_RIP, 1,
        33, 0, 0, 0, 26, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 4, 0, 0, 0, 0, 0, 0, 0, 0,
        DW_CFA_remember_state, DW_CFA_def_cfa_offset, 16, DW_CFA_advance_loc | 1,
        DW_CFA_remember_state, DW_CFA_def_cfa_offset, 24, DW_CFA_advance_loc | 1,
        DW_CFA_restore_state, DW_CFA_advance_loc | 1, DW_CFA_restore_state, DW_CFA_nop};
    // clang-format on
    lc_unwind_code code = {.eh_frame = 0x1000, .tables = {0x1000, 0x1000 + sizeof tables, tables}};
    static const uint64_t offsets[] = {16, 24, 16, 8};
    for (uint64_t i = 0; i < 4; i++) {
        lc_rule rule = lc_rule_derive(&code, 0x100001000 + 30 + i, true);
        assert_int_equal(lc_rule_kind_of(rule), LC_RULE_TABLE);
        assert_int_equal(lc_rule_offset(rule), offsets[i]);
    }
}

TEST(the_entry_point_is_a_root_even_with_no_table) {
    uint64_t entry = getauxval(AT_ENTRY);
    lc_unwind_code code;
    self_survey();
    assert_true(self_find_code(NULL, entry, &code));
    code.eh_frame_hdr = 0;
    assert_int_equal(lc_rule_derive(&code, entry + 16, true), LC_RULE_ROOT);
    assert_int_not_equal(lc_rule_derive(&code, (uintptr_t)load, true), LC_RULE_ROOT);
}

TEST(a_jit_object_gives_its_loaded_addresses) {
    const struct {
        Elf64_Ehdr header;
        char names[16];
        Elf64_Shdr sections[6];
    } object = {{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64},
                 .e_type = ET_REL,
                 .e_shoff = 80,
                 .e_shentsize = sizeof(Elf64_Shdr),
                 .e_shnum = 6},
                "\0.eh_frame",
                {{.sh_offset = 64, .sh_size = 16},
                 {.sh_flags = SHF_EXECINSTR, .sh_addr = 0x4000},
                 {.sh_flags = SHF_EXECINSTR, .sh_addr = 0x5400, .sh_size = 0x10},
                 {.sh_flags = SHF_EXECINSTR, .sh_addr = 0x5000, .sh_size = 0x300},
                 {.sh_flags = SHF_EXECINSTR, .sh_addr = 0x90000, .sh_size = 0x10},
                 {.sh_name = 1, .sh_addr = 0x8000, .sh_size = 0x58}}};
    lc_jit_image image;
    assert_true(lc_jit_image_read(&object, sizeof object, &image));
    assert_memory_equal(&image, (&(lc_jit_image){0x5000, 0x5410, 0x8000, 0x58}), sizeof image);
    for (size_t size = 0; size < sizeof object; size++) assert_false(lc_jit_image_read(&object, size, &image));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_row_matches_libdw),
        cmocka_unit_test(the_index_and_the_linear_search_find_what_the_header_does),
        cmocka_unit_test(decoding_a_function_ends_at_its_last_byte),
        cmocka_unit_test(eight_byte_pointers_and_nested_states_are_read),
        cmocka_unit_test(the_entry_point_is_a_root_even_with_no_table),
        cmocka_unit_test(a_jit_object_gives_its_loaded_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
