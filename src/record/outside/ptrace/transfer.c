#include "record/outside/ptrace/transfer.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/major.h>
#include <stdio.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/uio.h>
#include <sys/xattr.h>
#include <termios.h>
#include <unistd.h>

#include "base/strings.h"
#include "os/file.h"
#include "os/process_memory.h"
#include "os/tasks.h"

enum { NONE = -1, TIMEOUT_OF_BATCH = 4, MOST_BYTES_IN_A_CALL = 0x7ffff000 };

typedef enum { WRITES, READS, RECEIVES, COPIES, SPLICES, MAKES_RANDOM } action;
typedef enum { IN_BUFFER, IN_VECTOR, IN_MESSAGE, IN_BATCH, IN_FILE } layout;

/* The last four are positions among the call's arguments. A vector's length follows it. */
typedef struct lc_transfer_kind {
    long call;
    action action;
    layout layout;
    int descriptor, bytes, count, flags;
} kind;

static const kind kinds[] = {
    {SYS_write, WRITES, IN_BUFFER, 0, 1, 2, NONE},      {SYS_writev, WRITES, IN_VECTOR, 0, 1, 2, NONE},
    {SYS_sendto, WRITES, IN_BUFFER, 0, 1, 2, 3},        {SYS_sendmsg, WRITES, IN_MESSAGE, 0, 1, NONE, 2},
    {SYS_read, READS, IN_BUFFER, 0, 1, 2, NONE},        {SYS_pread64, READS, IN_BUFFER, 0, 1, 2, NONE},
    {SYS_readv, READS, IN_VECTOR, 0, 1, 2, NONE},       {SYS_recvfrom, RECEIVES, IN_BUFFER, 0, 1, 2, 3},
    {SYS_recvmsg, RECEIVES, IN_MESSAGE, 0, 1, NONE, 2}, {SYS_getrandom, MAKES_RANDOM, IN_BUFFER, NONE, 0, 1, NONE},
    {SYS_sendfile, COPIES, IN_FILE, 0, NONE, 3, NONE},  {SYS_copy_file_range, COPIES, IN_FILE, 2, NONE, 4, NONE},
    {SYS_splice, SPLICES, IN_FILE, 2, NONE, 4, 5},      {SYS_sendmmsg, WRITES, IN_BATCH, 0, 1, 2, 3},
    {SYS_recvmmsg, RECEIVES, IN_BATCH, 0, 1, 2, 3},
};

static const kind *kind_of(long call) {
    for (size_t i = 0; i < LC_COUNT_OF(kinds); i++)
        if (kinds[i].call == call) return &kinds[i];
    return NULL;
}

bool lc_is_transfer(long call) {
    return kind_of(call) != NULL;
}

static uint64_t argument(const lc_transfer *transfer, int position) {
    return position == NONE ? 0 : transfer->call.arguments[position];
}

typedef struct {
    uint64_t start, size;
} part; /* an iovec of the other process */

typedef struct {
    part items[IOV_MAX];
    size_t count; /* 0 if they cannot be read */
} parts;

/* Of a batch, the last message that is done. */
static uint64_t current_address(const lc_transfer *transfer) {
    uint64_t start = argument(transfer, transfer->kind->bytes);
    return transfer->kind->layout == IN_BATCH ? start + (transfer->done - 1) * sizeof(struct mmsghdr) : start;
}

static void read_parts(const lc_transfer *transfer, parts *all) {
    uint64_t address = current_address(transfer), count = argument(transfer, transfer->kind->count);
    if (transfer->kind->layout == IN_BUFFER || transfer->kind->layout == IN_FILE) {
        all->items[0] = (part){address, count};
        all->count = 1;
        return;
    }
    struct msghdr message;
    if (transfer->kind->layout != IN_VECTOR && lc_read_memory(transfer->tid, address, &message, sizeof message)) {
        address = (uintptr_t)message.msg_iov;
        /* A message that brings descriptors or credentials ends there by design. */
        count = transfer->kind->action == RECEIVES && message.msg_controllen ? 0 : message.msg_iovlen;
    }
    bool is_read = count <= IOV_MAX && lc_read_memory(transfer->tid, address, all->items, count * sizeof(part));
    all->count = is_read ? count : 0;
}

typedef struct {
    struct stat status;
    bool blocks, is_stream_socket;
} open_file;

static open_file describe(pid_t tid, int fd) {
    open_file file = {0};
    char path[64], text[256] = "";
    (void)snprintf(path, sizeof path, "/proc/%d/fd/%d", tid, fd);
    if (stat(path, &file.status) != 0) return (open_file){0};
    if (S_ISSOCK(file.status.st_mode) && getxattr(path, "system.sockprotoname", text, sizeof text - 1) > 0)
        file.is_stream_socket = strstr(text, "TCP") || strstr(text, "STREAM");
    bool has_flags = lc_read_start(text, sizeof text, "/proc/%d/fdinfo/%d", tid, fd) > 0 && strstr(text, "flags:");
    file.blocks = has_flags && !(strtol(strstr(text, "flags:") + strlen("flags:"), NULL, 8) & O_NONBLOCK);
    return file;
}

/* How many bytes a read of this descriptor waits for, if it is a terminal that waits for a number of them; or 0. */
static uint64_t terminals_minimum(pid_t tid, int fd) {
    lc_task_status status;
    int process = lc_read_task_status(tid, tid, &status) ? (int)syscall(SYS_pidfd_open, status.process, 0) : -1;
    int copy = process < 0 ? -1 : (int)syscall(SYS_pidfd_getfd, process, fd, 0);
    struct termios mode;
    /* The other end of a pseudo-terminal reports the same mode, which does not apply to it. */
    bool counts = copy >= 0 && tcgetattr(copy, &mode) == 0 && !(mode.c_lflag & ICANON) && !mode.c_cc[VTIME] &&
                  ptsname_r(copy, (char[64]){0}, 64) != 0;
    if (copy >= 0) close(copy);
    if (process >= 0) close(process);
    return counts ? mode.c_cc[VMIN] : 0;
}

/* Of the `asked` bytes, how many the call moves before it returns, unless it meets a signal, an error or the end. */
static uint64_t bytes_awaited(const lc_transfer *transfer, uint64_t asked) {
    if (transfer->kind->action == MAKES_RANDOM) return asked;
    int fd = (int)argument(transfer, transfer->kind->descriptor);
    open_file file = describe(transfer->tid, fd);
    uint64_t flags = argument(transfer, transfer->kind->flags);
    mode_t mode = file.status.st_mode;
    bool waits = file.blocks && !(flags & MSG_DONTWAIT);
    switch (transfer->kind->action) {
    case WRITES: return waits && (S_ISFIFO(mode) || S_ISSOCK(mode) || S_ISCHR(mode)) ? asked : 0;
    case RECEIVES:
        return waits && file.is_stream_socket && (flags & (MSG_WAITALL | MSG_OOB)) == MSG_WAITALL ? asked : 0;
    case COPIES: return file.blocks && (S_ISSOCK(mode) || S_ISREG(mode)) ? asked : 0;
    case SPLICES: return file.blocks && !S_ISFIFO(mode) ? asked : 0;
    default:
        if (!S_ISCHR(mode)) return 0;
        /* /dev/urandom and /dev/zero */
        if (major(file.status.st_rdev) == MEM_MAJOR && minor(file.status.st_rdev) < 10) return asked;
        return waits ? LC_MIN(terminals_minimum(transfer->tid, fd), asked) : 0;
    }
}

static part part_after(const lc_transfer *transfer, uint64_t skipped) {
    parts all;
    read_parts(transfer, &all);
    for (size_t i = 0; i < all.count; skipped -= all.items[i++].size)
        if (skipped < all.items[i].size) return (part){all.items[i].start + skipped, all.items[i].size - skipped};
    return (part){0};
}

/* On a stream, sendmmsg counts a message of which only some bytes have gone. This is the next part of that one. */
static part unsent_part(const lc_transfer *transfer) {
    struct mmsghdr last;
    bool sends = transfer->kind->layout == IN_BATCH && transfer->kind->action == WRITES;
    return sends && lc_read_memory(transfer->tid, current_address(transfer), &last, sizeof last)
               ? part_after(transfer, last.msg_len)
               : (part){0};
}

/* recvmmsg leaves the time that remains in its timeout. */
static bool awaits_messages(const lc_transfer *transfer) {
    uint64_t timeout = transfer->kind->action == RECEIVES ? argument(transfer, TIMEOUT_OF_BATCH) : 0;
    struct timespec left = {0};
    if (timeout) lc_read_memory(transfer->tid, timeout, &left, sizeof left);
    return transfer->done < transfer->wanted && (!timeout || left.tv_sec || left.tv_nsec);
}

static bool is_cut_batch(lc_transfer *transfer) {
    uint64_t count = (uint32_t)argument(transfer, transfer->kind->count);
    bool sends = transfer->kind->action == WRITES;
    transfer->wanted = sends ? LC_MIN(count, (uint64_t)IOV_MAX) : count;
    if (argument(transfer, transfer->kind->flags) & (MSG_DONTWAIT | (sends ? 0 : MSG_WAITFORONE))) return false;
    return (awaits_messages(transfer) || unsent_part(transfer).size) &&
           describe(transfer->tid, (int)argument(transfer, transfer->kind->descriptor)).blocks;
}

bool lc_find_cut_transfer(pid_t tid, lc_transfer *transfer) {
    *transfer = (lc_transfer){.tid = tid};
    if (!lc_save_call(tid, &transfer->call) || transfer->call.result <= 0) return false;
    if (!(transfer->kind = kind_of(transfer->call.number))) return false;
    transfer->done = (uint64_t)transfer->call.result;
    if (transfer->kind->layout == IN_BATCH) return is_cut_batch(transfer);
    parts all;
    read_parts(transfer, &all);
    uint64_t asked = 0;
    for (size_t i = 0; i < all.count; i++) asked += LC_MIN(all.items[i].size, MOST_BYTES_IN_A_CALL);
    asked = LC_MIN(asked, MOST_BYTES_IN_A_CALL);
    if (transfer->done >= asked) return false;
    transfer->wanted = bytes_awaited(transfer, asked);
    if (transfer->done >= transfer->wanted) return false;
    /* A peek has taken nothing, so it starts over. */
    if (transfer->kind->action == RECEIVES && (argument(transfer, transfer->kind->flags) & MSG_PEEK)) {
        lc_repeat_call(tid, &transfer->call, transfer->call.arguments);
        return false;
    }
    return true;
}

static bool write_words(pid_t tid, uint64_t address, const void *bytes, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(long)) {
        long word;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        if (ptrace(PTRACE_POKEDATA, tid, address + at, word) != 0) return false;
    }
    return true;
}

/* In a batch, it is empty where the next piece is made of whole messages. */
static part next_piece(const lc_transfer *transfer) {
    if (transfer->kind->layout == IN_BATCH) return unsent_part(transfer);
    part piece = part_after(transfer, transfer->done);
    return (part){piece.start, LC_MIN(piece.size, transfer->wanted - transfer->done)};
}

/* Each piece goes by the call that the program made, since a seccomp filter may forbid any other. */
bool lc_transfer_prepare_piece(const lc_transfer *transfer) {
    const kind *of = transfer->kind;
    uint64_t scratch = lc_scratch_of(&transfer->call), arguments[6];
    struct {
        part piece;
        struct mmsghdr message;
    } vector = {next_piece(transfer), {.msg_hdr.msg_iovlen = 1}};
    _Static_assert(sizeof vector <= LC_SCRATCH_BYTES, "it must fit");
    memcpy(&vector.message.msg_hdr.msg_iov, &scratch, sizeof scratch);
    memcpy(arguments, transfer->call.arguments, sizeof arguments);

    if (of->layout == IN_BATCH && !vector.piece.size) {
        if (!awaits_messages(transfer)) return false;
        arguments[of->bytes] += transfer->done * sizeof(struct mmsghdr);
        arguments[of->count] = transfer->wanted - transfer->done;
    } else {
        bool needs_vector = of->layout != IN_BUFFER && of->layout != IN_FILE;
        if (!vector.piece.size || (needs_vector && !write_words(transfer->tid, scratch, &vector, sizeof vector)))
            return false;
        if (of->layout == IN_BUFFER) arguments[of->bytes] = vector.piece.start;
        if (needs_vector) arguments[of->bytes] = scratch + (of->layout == IN_VECTOR ? 0 : sizeof vector.piece);
        if (of->count != NONE) arguments[of->count] = needs_vector ? 1 : vector.piece.size;
    }
    /* A send that has moved some bytes raises no SIGPIPE, and a splice does not wait for its pipe to fill again. */
    if (of->action == WRITES && of->flags != NONE)
        arguments[of->flags] = (arguments[of->flags] | MSG_NOSIGNAL) & ~(uint64_t)MSG_FASTOPEN;
    if (of->action == SPLICES) arguments[of->flags] |= SPLICE_F_NONBLOCK;
    lc_repeat_call(transfer->tid, &transfer->call, arguments);
    return true;
}

void lc_transfer_count_piece(lc_transfer *transfer, uint64_t result) {
    if (!unsent_part(transfer).size) {
        transfer->done += result;
        return;
    }
    struct mmsghdr piece, last;
    uint64_t address = current_address(transfer);
    if (!lc_read_memory(transfer->tid, lc_scratch_of(&transfer->call) + sizeof(part), &piece, sizeof piece) ||
        !lc_read_memory(transfer->tid, address, &last, sizeof last))
        return;
    last.msg_len += piece.msg_len;
    size_t at = offsetof(struct mmsghdr, msg_len);
    write_words(transfer->tid, address + at, (const char *)&last + at, sizeof last - at);
}

void lc_transfer_finish(const lc_transfer *transfer) {
    lc_return_from_call(transfer->tid, &transfer->call, (long)transfer->done);
}
