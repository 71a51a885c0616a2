#include "record/outside/perf/perf_rings.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "arch/arch.h"

enum { SMALLEST_RING = 64 << 10, USERS_ALLOWANCE = 512 << 10, LARGEST_RING = 4 << 20, ALL_RINGS = 64 << 20 };

typedef struct {
    int cpu;
    struct perf_event_mmap_page *control; /* the data start a page later */
    uint64_t tail;
    struct perf_event_header header; /* of the record at `tail`; its size is 0 until that has been looked at */
    lc_perf_stamp stamp;
} ring;

struct lc_perf_rings {
    size_t bytes;
    LC_ARRAY(ring) rings;
    LC_ARRAY(struct pollfd) owners; /* for each ring, an event of our own that counts nothing */
    ring *lent;                     /* holds the record that the caller has */
    uint64_t unwrapped[(UINT16_MAX + 1) / sizeof(uint64_t)];
};

static int open_event(struct perf_event_attr event, pid_t tid, int cpu) {
    event.size = sizeof event;
    event.type = PERF_TYPE_SOFTWARE;
    event.use_clockid = 1;
    event.clockid = CLOCK_MONOTONIC;
    event.exclude_hv = 1;
    return (int)syscall(SYS_perf_event_open, &event, tid, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static void close_rings(lc_perf_rings *rings) {
    for (size_t i = 0; i < rings->rings.count; i++) {
        munmap(rings->rings.items[i].control, LC_PAGE + rings->bytes);
        close(rings->owners.items[i].fd);
    }
    rings->rings.count = rings->owners.count = 0;
}

/* Returns 0 or an errno. */
static int open_rings(lc_perf_rings *rings, int processors) {
    struct perf_event_attr owner = {.config = PERF_COUNT_SW_DUMMY,
                                    .disabled = 1,
                                    .exclude_kernel = 1,
                                    .watermark = 1,
                                    .wakeup_watermark = (uint32_t)rings->bytes / 4};
    for (int cpu = 0; cpu < processors; cpu++) {
        int fd = open_event(owner, 0, cpu);
        if (fd < 0 && errno == ENODEV) continue;
        void *memory =
            fd < 0 ? MAP_FAILED : mmap(NULL, LC_PAGE + rings->bytes, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (memory == MAP_FAILED) {
            int cause = errno;
            if (fd >= 0) close(fd);
            close_rings(rings);
            return cause;
        }
        LC_PUSH(rings->rings, (ring){.cpu = cpu, .control = memory});
        LC_PUSH(rings->owners, (struct pollfd){.fd = fd, .events = POLLIN});
    }
    return 0;
}

lc_perf_rings *lc_perf_rings_open(lc_error *error) {
    lc_perf_rings *rings = lc_alloc(1, sizeof *rings);
    int processors = (int)sysconf(_SC_NPROCESSORS_CONF), cause;
    rings->bytes = LARGEST_RING;
    while (rings->bytes > USERS_ALLOWANCE && rings->bytes * (size_t)processors > ALL_RINGS) rings->bytes /= 2;
    while ((cause = open_rings(rings, processors)) && rings->bytes > SMALLEST_RING) rings->bytes /= 2;
    if (!cause) return rings;
    lc_perf_rings_close(rings);
    lc_error_set(error, "cannot make perf rings: %s; kernel.perf_event_mlock_kb and `ulimit -l` limit them",
                 strerror(cause));
    return NULL;
}

void lc_perf_rings_close(lc_perf_rings *rings) {
    close_rings(rings);
    LC_ARRAY_FREE(rings->rings);
    LC_ARRAY_FREE(rings->owners);
    free(rings);
}

size_t lc_perf_rings_bytes(const lc_perf_rings *rings) {
    return rings->bytes;
}

bool lc_perf_rings_add_event(lc_perf_rings *rings, struct perf_event_attr event, pid_t tid, lc_descriptors *opened) {
    for (size_t i = 0; i < rings->rings.count; i++) {
        int fd = open_event(event, tid, rings->rings.items[i].cpu);
        if (fd < 0) return false;
        LC_PUSH(*opened, fd);
        if (ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, rings->owners.items[i].fd) != 0) return false;
    }
    return true;
}

void lc_perf_rings_wait(lc_perf_rings *rings, int milliseconds) {
    poll(rings->owners.items, rings->owners.count, milliseconds);
}

/* The bytes at a position in place, or in `spare` if they wrap around the ring's end. */
static const void *bytes_at(const lc_perf_rings *rings, const ring *of, uint64_t position, size_t size, void *spare) {
    const char *data = (const char *)of->control + LC_PAGE;
    size_t offset = position & (rings->bytes - 1), before_end = rings->bytes - offset;
    if (size <= before_end) return data + offset;
    memcpy(spare, data + offset, before_end);
    memcpy((char *)spare + before_end, data, size - before_end);
    return spare;
}

static bool has_record(const lc_perf_rings *rings, ring *of) {
    if (of->header.size) return true;
    if (of->tail == __atomic_load_n(&of->control->data_head, __ATOMIC_ACQUIRE)) return false;
    lc_perf_stamp spare;
    of->header = *(const struct perf_event_header *)bytes_at(rings, of, of->tail, sizeof of->header, &spare);
    size_t offset = of->header.type == PERF_RECORD_SAMPLE ? sizeof of->header : of->header.size - sizeof spare;
    of->stamp = *(const lc_perf_stamp *)bytes_at(rings, of, of->tail + offset, sizeof spare, &spare);
    return true;
}

const struct perf_event_header *lc_perf_rings_next(lc_perf_rings *rings, int64_t before, lc_perf_stamp *stamp) {
    if (rings->lent) __atomic_store_n(&rings->lent->control->data_tail, rings->lent->tail, __ATOMIC_RELEASE);
    ring *oldest = NULL;
    for (size_t i = 0; i < rings->rings.count; i++) {
        ring *each = &rings->rings.items[i];
        if (has_record(rings, each) && each->stamp.time < (oldest ? oldest->stamp.time : before)) oldest = each;
    }
    rings->lent = oldest;
    if (!oldest) return NULL;
    *stamp = oldest->stamp;
    const void *record = bytes_at(rings, oldest, oldest->tail, oldest->header.size, rings->unwrapped);
    oldest->tail += oldest->header.size;
    oldest->header.size = 0;
    return record;
}
