#include "record/transport/code_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "os/mapped_file.h"

/* Returns the descriptor, or closes it. */
static int keep_if_same_build(int fd, const lc_wire_code *code) {
    if (fd < 0 || !code->build_id_length) return fd;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    const void *id = NULL;
    bool is_same = elf && dwelf_elf_gnu_build_id(elf, &id) == (ssize_t)code->build_id_length &&
                   memcmp(id, code->build_id, code->build_id_length) == 0;
    elf_end(elf);
    if (is_same) return fd;
    close(fd);
    return -1;
}

/* The sender knows the name that the file had. The kernel knows where it is now. */
static int open_mapped(const lc_wire_code *code) {
    lc_maps maps = {0};
    lc_error error;
    const lc_mapping *mapping = lc_maps_read((pid_t)code->pid, &maps, &error) ? lc_maps_find(&maps, code->start) : NULL;
    /* The process may have loaded another library there since, and then only a build id would tell. */
    bool suits = mapping && (code->build_id_length || !mapping->deleted || strcmp(mapping->path, code->path) == 0);
    int fd = suits ? lc_open_mapped_file((pid_t)code->pid, mapping) : -1;
    lc_maps_free(&maps);
    return fd;
}

int lc_open_code_file(const lc_wire_code *code) {
    int fd = code->is_deleted ? -1 : keep_if_same_build(open(code->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), code);
    return fd >= 0 || (code->head.flags & LC_WIRE_FOREIGN_IDS) ? fd : keep_if_same_build(open_mapped(code), code);
}
