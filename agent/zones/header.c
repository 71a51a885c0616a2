/* The other end of include/linecost.h. */
#include <link.h>
#include <string.h>

#include "agent/support/compiler.h"
#include "agent/support/probe.h"
#include "agent/zones/zones.h"
#include "include/linecost.h"

static const char note_name[] = "linecost";
enum { NOTE_OF_CALLS = 1 };

static __attribute__((noinline)) uint64_t begin_first(struct linecost_site *site) {
    lc_zone_description description = {site->subsystem, site->name, site->file, .line = (uint32_t)site->line};
    return lc_zone_begin(&description, (lc_zone_handle *)&site->state);
}

static __attribute__((flatten)) uint64_t begin(struct linecost_site *site) {
    uint64_t handle = __atomic_load_n(&site->state, __ATOMIC_ACQUIRE);
    return LC_LIKELY(lc_zone_handle_is_current(handle)) ? lc_zone_begin_known(handle) : begin_first(site);
}

static __attribute__((flatten)) void end(uint64_t zone) {
    lc_zone_end(zone);
}

static void add_text(const char *text) {
    if (text) lc_zone_add_text(text, strlen(text));
}

static const struct linecost_calls calls = {begin, end, lc_zone_set_size, add_text, lc_zone_set_color};

static void read_notes(uint64_t at, uint64_t end_at, uint64_t alignment) {
    while (at + sizeof(Elf64_Nhdr) <= end_at) {
        const Elf64_Nhdr *note = lc_pointer_to(at);
        uint64_t body = (at + sizeof *note + note->n_namesz + alignment - 1) & -alignment;
        at = (body + note->n_descsz + alignment - 1) & -alignment;
        if (at > end_at || note->n_type != NOTE_OF_CALLS || note->n_namesz != sizeof note_name ||
            note->n_descsz != sizeof(int32_t) || memcmp(note + 1, note_name, sizeof note_name) != 0)
            continue;
        const struct linecost_calls **recorder = lc_pointer_to(body + *(const int32_t *)lc_pointer_to(body));
        __atomic_store_n(recorder, &calls, __ATOMIC_RELEASE);
    }
}

static int connect_object(struct dl_phdr_info *object, size_t size, void *unused) {
    (void)size, (void)unused;
    for (const Elf64_Phdr *segment = object->dlpi_phdr; segment < object->dlpi_phdr + object->dlpi_phnum; segment++) {
        uint64_t start = object->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE) read_notes(start, start + segment->p_memsz, segment->p_align == 8 ? 8 : 4);
    }
    return 0;
}

static atomic_bool is_installed;

void lc_header_zones_on_library_load(void) {
    if (is_installed) dl_iterate_phdr(connect_object, NULL);
}

void lc_header_zones_install(void) {
    is_installed = true;
    lc_header_zones_on_library_load();
}
