#include "self.h"

#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "support/unit.h"

enum { MAX_MAPPINGS = 512, PAGE = 4096, SLOTS = 1 << 12 };

static lc_memory_window mappings[MAX_MAPPINGS];
static lc_unwind_code codes[MAX_MAPPINGS];
static size_t mapping_count, code_count;

static lc_memory_window between(uint64_t start, uint64_t end) {
    return (lc_memory_window){start, end, (const uint8_t *)start};
}

lc_memory_window window_on(const void *bytes, size_t size) {
    return between((uintptr_t)bytes, (uintptr_t)bytes + size);
}

static int note_object(struct dl_phdr_info *object, size_t size UNUSED, void *data UNUSED) {
    lc_unwind_code *code = &codes[code_count++];
    *code = (lc_unwind_code){0};
    for (int i = 0; i < object->dlpi_phnum; i++)
        if (object->dlpi_phdr[i].p_type == PT_GNU_EH_FRAME)
            code->eh_frame_hdr = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uint64_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type != PT_LOAD) continue;
        if (segment->p_flags & PF_X) code->text = between(start, start + segment->p_memsz);
        if (code->eh_frame_hdr - start < segment->p_memsz) code->tables = between(start, start + segment->p_memsz);
    }
    code->start = code->text.start;
    code->end = code->text.end;
    return 0;
}

void self_survey(void) {
    mapping_count = code_count = 0;
    dl_iterate_phdr(note_object, NULL);
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    for (char line[PAGE]; mapping_count < MAX_MAPPINGS && fgets(line, sizeof line, maps);) {
        char *rest;
        uint64_t start = strtoull(line, &rest, 16);
        uint64_t end = strtoull(rest + 1, &rest, 16);
        if (rest[1] == 'r' && rest[2] == 'w') mappings[mapping_count++] = between(start, end);
    }
    fclose(maps);
}

static bool reach(lc_unwind_target *target, uint64_t address) {
    for (size_t i = 0; i < mapping_count; i++) {
        if (address < mappings[i].start || address >= mappings[i].end) continue;
        target->stack = mappings[i];
        return true;
    }
    return false;
}

bool self_find_code(lc_unwind_target *target UNUSED, uint64_t address, lc_unwind_code *code) {
    for (size_t i = 0; i < code_count; i++) {
        if (address < codes[i].start || address >= codes[i].end) continue;
        *code = codes[i];
        return true;
    }
    return false;
}

lc_unwind_target self_target(void) {
    static lc_rule_slot slots[SLOTS];
    static lc_rule_cache cache = {slots, SLOTS, 0};
    return (lc_unwind_target){.cache = &cache, .reach = reach, .find_code = self_find_code};
}

uint8_t *guarded_memory(size_t size) {
    uint8_t *memory = mmap(NULL, size + 2 * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_true(memory != MAP_FAILED);
    assert_int_equal(mprotect(memory + PAGE, size, PROT_READ | PROT_WRITE), 0);
    return memory + PAGE;
}
