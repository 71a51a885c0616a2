#include "os/readers.h"

#include <endian.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "os/move.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

enum { ACL_TAG_OTHER = 0x20, MOST_ACL_ENTRIES = 64 };

/* An access control list can shut out a user or a group whom the mode seems to let in. */
static bool acl_denies(const char *path, mode_t right) {
    struct {
        uint32_t version;
        struct {
            uint16_t tag, rights;
            uint32_t id;
        } entries[MOST_ACL_ENTRIES];
    } acl;
    ssize_t size = getxattr(path, ACL_ATTRIBUTE, &acl, sizeof acl);
    if (size < (ssize_t)sizeof acl.version) return size < 0 && errno == ERANGE;
    for (size_t i = 0; i < ((size_t)size - sizeof acl.version) / sizeof *acl.entries; i++)
        if (le16toh(acl.entries[i].tag) != ACL_TAG_OTHER && !(le16toh(acl.entries[i].rights) & right)) return true;
    return false;
}

/* `right` is S_IROTH for a file, and S_IXOTH for a folder. */
static void narrow_to_one(lc_readers *readers, const char *path, mode_t right) {
    struct stat status;
    bool group_may = stat(path, &status) == 0 && status.st_mode & right << 3 && !acl_denies(path, right);
    if (group_may && status.st_mode & right) return;
    bool is_one_group = group_may && (readers->scope == LC_READ_BY_ALL ||
                                      (readers->scope == LC_READ_BY_GROUP && readers->group == status.st_gid));
    *readers = is_one_group ? (lc_readers){LC_READ_BY_GROUP, status.st_gid} : (lc_readers){LC_READ_BY_OWNER, 0};
}

static bool lies_in(const char *path, const char *folder) {
    return lc_starts_with(path, folder) && path[strlen(folder)] == '/';
}

static bool narrow(lc_readers *readers, const char *path, const char *real_output) {
    char *real = realpath(path, NULL);
    if (!real) return false;
    narrow_to_one(readers, real, S_IROTH);
    for (char *slash; (slash = strrchr(real, '/')) && slash != real;) {
        *slash = '\0';
        if (real_output && lies_in(real_output, real)) break;
        narrow_to_one(readers, real, S_IXOTH);
    }
    free(real);
    return true;
}

bool lc_readers_narrow(lc_readers *readers, const char *path, const char *output) {
    char *real_output = lc_resolve_path(output);
    bool found = narrow(readers, path, real_output);
    free(real_output);
    return found;
}

bool lc_readers_narrow_to_sources(lc_readers *readers, const lc_profile *profile, const char *output) {
    char *real_output = lc_resolve_path(output);
    bool found = true;
    for (size_t i = 0; i < profile->sources.count && readers->scope != LC_READ_BY_OWNER; i++) {
        /* Code that was typed at a prompt has a name, such as REPL[1], and no file. */
        const char *path = lc_profile_text(profile, profile->sources.items[i].path);
        found &= narrow(readers, path, real_output) || path[0] != '/';
    }
    free(real_output);
    return found;
}

/* With an access control list, the group's bits would also let in everyone that the list names. */
static bool give_to_group(int fd, gid_t group) {
    return fgetxattr(fd, ACL_ATTRIBUTE, NULL, 0) <= 0 && fchown(fd, (uid_t)-1, group) == 0;
}

void lc_readers_apply(lc_readers readers, int fd, mode_t mode) {
    if (readers.scope != LC_READ_BY_ALL) mode &= ~(mode_t)S_IRWXO;
    if (readers.scope == LC_READ_BY_OWNER || (readers.scope == LC_READ_BY_GROUP && !give_to_group(fd, readers.group)))
        mode &= S_IRWXU;
    (void)fchmod(fd, mode); /* some file systems have no modes */
}
