/* What an agent tells its recorder. The two always come from one build, so these layouts may change freely.

   Records are read in the order in which they were reserved. An agent therefore announces an image, a thread or a
   piece of code before the first sample that needs it, and the recorder never has to look ahead. */
#ifndef LC_WIRE_RECORDS_H
#define LC_WIRE_RECORDS_H

#include <stddef.h>
#include <stdint.h>

/* The signal that asks a thread for a sample. glibc keeps it for itself, as SIGSETXID, and lets no program block it,
   wait for it or handle it. So the program's handlers and masks stay its own, and every thread can be sampled. */
enum { LC_SAMPLE_SIGNAL = 33 };

enum { LC_MAX_FRAMES = 32000, LC_MAX_BUILD_ID = 32, LC_LARGEST_IMAGE = 256 << 20 };

typedef enum {
    LC_WIRE_IMAGE = 1,
    LC_WIRE_THREAD,
    LC_WIRE_THREAD_START,
    LC_WIRE_THREAD_END,
    LC_WIRE_CODE,
    LC_WIRE_CODE_BYTES,
    LC_WIRE_SOURCE,
    LC_WIRE_ORIGIN,
    LC_WIRE_SAMPLE,
    LC_WIRE_PLACE,    /* wire/place.h */
    LC_WIRE_MEASURED, /* a head alone: what the image does from now on is not the program's work */
    LC_WIRE_FINDING,
    LC_WIRE_HEAP, /* wire/heap.h */
    LC_WIRE_EVALUATED,
    LC_WIRE_ZONE_KIND, /* wire/zones.h, as are the next three */
    LC_WIRE_LANE,
    LC_WIRE_EVENTS,
    LC_WIRE_RANGE,
    LC_WIRE_METHOD,        /* wire/method.h */
    LC_WIRE_GPU_WORK,      /* wire/gpu.h */
    LC_WIRE_MOVED_LINES,   /* wire/moved_lines.h */
    LC_WIRE_COMMUNICATION, /* wire/communication.h */
    LC_WIRE_STOPPED,
    LC_WIRE_READ_TEST,
    LC_WIRE_LOCKS, /* wire/locks.h */
} lc_wire_type;

enum {
    LC_WIRE_FOREIGN_IDS = 1, /* from another pid namespace, so its pids and tids name other processes here */
    LC_STACK_TRUNCATED = 2,
    LC_SAMPLE_IN_KERNEL = 4,
    LC_WIRE_FROM_OUTSIDE = 8,    /* from the recorder's own watch on a process, which may have no agent */
    LC_SAMPLE_WAIT = 16,         /* the time was spent blocked or suspended */
    LC_SAMPLE_FOR_CHILDREN = 32, /* the wait is for processes that are recorded too */
    LC_SAMPLE_DELAY = 64,        /* the time was spent ready to run, and there is no stack */
};

/* An image is one process running one program: fork and exec each start another. Images and threads are known by
   serial numbers that are unique in a session, because the kernel uses its ids again. */
typedef struct {
    uint16_t type;
    uint16_t flags;
    uint32_t image;
} lc_wire_head;

typedef struct {
    lc_wire_head head;
    uint32_t pid;
    int32_t rank;       /* or -1 */
    int64_t started_at; /* ns since 1970 */
    uint64_t mark;      /* its AT_RANDOM address, which tells one exec from the next */
    char name[16];
    char command[]; /* terminated */
} lc_wire_image;

/* Sent again when the thread changes its name. */
typedef struct {
    lc_wire_head head;
    uint32_t thread, tid;
    char name[16];
} lc_wire_thread;

/* It names the thread by its tid, so that it also serves for the waits that are sampled from outside. */
typedef struct {
    lc_wire_head head;
    uint32_t tid;
    uint16_t origin; /* the place that started it, or 0 */
} lc_wire_thread_start;

typedef struct {
    lc_wire_head head;
    uint32_t thread;
} lc_wire_thread_end;

/* The agent has stopped for good. By the time this has been read, no perf event signals its process any more. */
typedef struct {
    lc_wire_head head;
    uint32_t pid;
} lc_wire_stopped;

/* Asks whether the recorder may read this process's memory. The answer is in the session's `readable_pids`. */
typedef struct {
    lc_wire_head head;
    uint32_t pid;
    uint64_t address;
} lc_wire_read_test;

typedef enum {
    LC_CODE_FILE,   /* an executable or a library */
    LC_CODE_MEMORY, /* an ELF image whose bytes follow, in LC_WIRE_CODE_BYTES records: the vDSO, or a JIT object */
    LC_CODE_JIT,    /* generated code, which only its runtime can name */
} lc_code_kind;

/* Replaces whatever code was at these addresses before. */
typedef struct {
    lc_wire_head head;
    uint64_t start, end, bias;
    uint64_t byte_count; /* of an image in memory */
    uint32_t kind, pid;
    uint32_t is_deleted; /* the path is known to name another file now, or none */
    uint32_t build_id_length;
    uint8_t build_id[LC_MAX_BUILD_ID];
    char path[]; /* terminated */
} lc_wire_code;

typedef struct {
    lc_wire_head head;
    uint64_t start; /* of the code */
    uint64_t offset, length;
    uint8_t bytes[];
} lc_wire_code_bytes;

/* The text that the program compiled under a name, which need not be a file's. */
typedef struct {
    lc_wire_head head;
    uint32_t length;    /* of the text */
    uint32_t uncertain; /* some of the sampled code may come from another version */
    char bytes[];       /* the text, and then the name, terminated */
} lc_wire_source;

/* The program begins to run a source file that it has read. */
typedef struct {
    lc_wire_head head;
    int64_t time; /* ns since 1970 */
    char path[];  /* terminated */
} lc_wire_evaluated;

/* A place that handed work to others. Their stacks continue into it. */
typedef struct {
    lc_wire_head head;
    uint16_t origin, parent; /* numbered within the image; 0 is none */
    uint16_t count;
    uint16_t starts_thread;
    uint64_t frames[]; /* innermost first */
} lc_wire_origin;

/* The agent does not know which threads are the collector's. It sends the origin that each kind would have, and the
   recorder chooses by the names at the root of the stack. A job of OpenMP or OpenBLAS counts as a task. */
typedef enum { LC_ORIGIN_TASK, LC_ORIGIN_GC, LC_ORIGIN_KINDS } lc_origin_kind;

typedef enum {
    LC_VALUE_NONE,
    LC_VALUE_TIME,            /* ns: of CPU time, unless the sample's flags say that it is a wait or a delay */
    LC_VALUE_SITE,            /* the number of the allocation site that has this stack (wire/heap.h) */
    LC_VALUE_LAUNCH,          /* the id of the GPU launch that has this stack (wire/gpu.h) */
    LC_VALUE_ALLOCATED_BYTES, /* on a collected heap, which this stack stands for (wire/collections.h) */
    LC_VALUE_COLLECTION,      /* an lc_collection_event, from the thread that collects */
} lc_wire_value_type;

typedef struct {
    int64_t type : 8, number : 56;
} lc_wire_value;

enum { LC_SAMPLE_VALUES = 2 };

/* A stack, and the values that belong to it. The stack is the `kept` outermost frames of the thread's previous one, and
 * then `added` more. */
typedef struct {
    lc_wire_head head;
    int64_t time;                           /* CLOCK_MONOTONIC */
    lc_wire_value values[LC_SAMPLE_VALUES]; /* the first says what kind of sample it is; unused ones are zero */
    uint64_t task;                          /* the runtime's task that was running, or 0 */
    uint32_t thread;
    uint32_t leaf_flags; /* the processor's, if the innermost frame is the instruction that was interrupted; or 0 */
    uint16_t kept, added;
    uint16_t origins[LC_ORIGIN_KINDS];
    uint32_t register_count; /* after the frames, in a sample of running code: general ones, perhaps then vectors */
    uint32_t subnormals;     /* as in lc_registers */
    uint64_t frames[];       /* innermost first */
} lc_wire_sample;

static inline size_t lc_wire_sample_size(size_t frames, size_t registers) {
    return sizeof(lc_wire_sample) + (frames + registers) * sizeof(uint64_t);
}

/* With no file, the message is a note. */
typedef struct {
    lc_wire_head head;
    uint32_t line;
    char kind[32], message[512], file[4096];
} lc_wire_finding;

#endif
