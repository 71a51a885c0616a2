/* The profile: what every recorder and importer builds, and every query reads.

   Its tables only grow, so an id never changes its meaning, and a writer can send just the rows that are new.
   Functions, frames, stacks, contexts, binaries and locations are interned: equal rows have equal ids. The profile owns
   all of its memory; a pointer to a row holds until that table next grows, and a text until the profile is freed. */
#ifndef LC_MODEL_PROFILE_H
#define LC_MODEL_PROFILE_H

#include "base/map.h"
#include "base/strings.h"
#include "model/samples.h"

/* The numbers of the enums in this file are stored in profiles. Add to them, and never renumber. */
typedef enum {
    LC_LANGUAGE_UNKNOWN,
    LC_LANGUAGE_C,
    LC_LANGUAGE_CPP,
    LC_LANGUAGE_FORTRAN,
    LC_LANGUAGE_RUST,
    LC_FIRST_RUNTIME_LANGUAGE, /* from here on, each number is claimed by a runtime: see runtimes/rules.h */
    LC_LAST_LANGUAGE = 63,
} lc_language;

enum {
    LC_FUNCTION_NO_SYMBOL = 1, /* named `binary+offset`, because nothing better is known */
    LC_FUNCTION_TRUNCATED = 2, /* the stand-in root of a stack that did not reach its own */
    LC_FUNCTION_KERNEL = 4,    /* the stand-in leaf of a sample that was taken in the kernel */
    LC_FUNCTION_COMPILED = 8,  /* a stand-in under the compiler, for the method that it was compiling */
    /* A kind of span, whose `module` is its subsystem. The flags after it say more of such a function. */
    LC_FUNCTION_ZONE = 16,
    LC_FUNCTION_TIMED_CALL = 32, /* the calls that a line makes of the function of this name */
    LC_FUNCTION_ON_GPU = 64,     /* a kernel or a copy */
    LC_FUNCTION_MARK = 128,      /* a moment: a message, or the boundary of a frame */
    LC_FUNCTION_PLOT = 256,      /* a point of a series */
    /* The running program said what module it is in. Without this flag, `module` may be a guess from its path. */
    LC_FUNCTION_MODULE_KNOWN = 1024,
    LC_FUNCTION_ASLEEP = 2048,         /* the stand-in leaf of a thread that is blocked in code which may also spin */
    LC_FUNCTION_NOTHING_RAN = 1 << 14, /* a stand-in for elapsed time in which no code ran */
};

/* The name of the stand-in function for code that a macro expanded to, such as the body of a loop under @simd. */
#define LC_MACRO_BODY "macro expansion"

typedef struct {
    lc_string name;      /* bare, as its author wrote it: `step!`, `ns::Grid::step` */
    lc_string signature; /* the rest: `(::Grid, ::Int64)`, `<double>(int) const` */
    lc_string module;    /* the language's own module, or else the binary's file name */
    lc_string binary;    /* the path of the file that held the code; none for JIT code */
    lc_string file;      /* where it is defined */
    uint32_t line;
    uint32_t language; /* an lc_language */
    uint32_t flags;
} lc_function;

enum {
    LC_FRAME_INLINED = 1,   /* the compiler put this call's code into the frame above */
    LC_FRAME_CONTINUES = 2, /* the root of a task or a thread; the frames above it are those that gave it its work */
    /* In a threading runtime: its function lacks the pause instruction that every spin loop has. */
    LC_FRAME_NEVER_SPINS = 32,
};

/* What the instruction of a sample was waiting for. The flags of its stack's innermost frame hold one. */
typedef enum {
    LC_STALL_NONE,
    LC_STALL_MEMORY,
    LC_STALL_BRANCH,
    LC_STALL_DIVIDE,
    LC_STALL_ATOMIC,
    LC_STALL_CHAIN,
    LC_STALL_COUNT
} lc_stall_kind;
enum { LC_FRAME_STALL_SHIFT = 2, LC_FRAME_STALL = 7 << LC_FRAME_STALL_SHIFT };

static inline lc_stall_kind lc_stall_in(uint32_t frame_flags) {
    uint32_t kind = (frame_flags & LC_FRAME_STALL) >> LC_FRAME_STALL_SHIFT;
    return kind < LC_STALL_COUNT ? (lc_stall_kind)kind : LC_STALL_NONE;
}

/* Where two runs are compared, this bit marks a line that only the old text has. It is never stored. */
#define LC_LINE_REMOVED (UINT32_C(1) << 31)

/* A place in a function. Line 0 is unknown. */
typedef struct {
    lc_function_id function;
    lc_string file;
    uint32_t line;
    uint32_t flags;
} lc_frame;

/* A node of the prefix tree of stacks: `frame`, called from the stack `parent`. A parent's id is always smaller than
   its child's, so one pass upwards through the ids visits callers first, and no walk needs recursion. */
typedef struct {
    lc_stack_id parent;
    lc_frame_id frame;
} lc_stack;

/* An executable, a library, or an object that a JIT compiler made. */
typedef struct {
    lc_string path;
    lc_string build_id; /* in hexadecimal. A JIT object has a hash of its bytes. */
} lc_binary_identity;

/* One machine instruction. Only samples refer to these: with addresses in the frames, the tree of stacks would be many
   times as large. */
typedef struct {
    uint64_t address; /* as the binary counts, so the same in every process that loads it */
    lc_binary_id binary;
    lc_stack_id frames; /* its function, and the calls that were inlined into that */
} lc_location;

/* An instruction of the hot code, as text. Rows come in no order, and a location has at most one. */
typedef struct {
    lc_location_id location;
    lc_string text;
    uint32_t length; /* in bytes */
    int32_t jump;    /* from its own address to the instruction of its function that it may jump to; or 0 */
} lc_instruction;

/* A loop of the machine code, by the lines of the user's that it covers. A later row replaces one with the same file
   and line. */
typedef struct {
    lc_frame_id header;
    uint32_t last_line;
    uint32_t lanes; /* numbers that its hottest code works on at once; or 0 if that code is not known */
} lc_loop;

/* One program image: a process that calls exec is two rows with one pid. */
typedef struct {
    uint32_t pid;
    int32_t rank; /* in an MPI or Slurm job, or else -1 */
    lc_string name, command, host;
} lc_process;

typedef struct {
    lc_process_id process;
    uint32_t tid;
    lc_string name;
} lc_thread;

/* Where a sample was taken, apart from its stack. */
typedef struct {
    lc_thread_id thread;
    uint32_t task;
    lc_stack_id zones; /* those that were open, outermost first, and each kind once */
    lc_string type;    /* of an allocation */
} lc_context;

typedef struct {
    lc_string name, unit;
    uint32_t flags;
} lc_metric;

enum {
    LC_METRIC_ESTIMATED = 1, /* a count or a size that was scaled up from a sample of the events */
    LC_METRIC_EXACT = 2,     /* every event was counted or timed, so it has no sampling noise */
};

/* A source file of the user's, as it was when the code ran. */
typedef struct {
    lc_string path;
    uint32_t flags;
    const char *text; /* terminated */
    size_t length;
} lc_source;

enum {
    LC_SOURCE_NEWER_THAN_CODE = 1, /* changed after the code was compiled, so its lines may have moved */
};

typedef enum {
    LC_PATH_MINE = 1, /* by the user's word, as is the next */
    LC_PATH_LIBRARY,
    LC_PATH_PACKAGE, /* the prefix of an installed package: a library, unless the project lies in it */
    LC_PATH_PROJECT, /* a file of the project itself */
    LC_LAST_PATH_KIND = LC_PATH_PROJECT,
} lc_path_kind;

/* Whose code lies at a path. */
typedef struct {
    lc_string path;
    uint32_t kind;      /* an lc_path_kind, or 0 for one that is unknown */
    lc_string settings; /* the path of the project's file that says so, if one does */
} lc_path_rule;

/* What a compiler or an analyser says of a line of source. */
typedef struct {
    lc_string file; /* spelled as the frames of that line spell it */
    uint32_t line;
    lc_string kind;    /* a short label: "boxed", "untyped-global", "unstable" */
    lc_string message; /* one line of plain text */
    uint32_t stake;    /* the milliseconds of CPU time that it is about; or 0 if it does not come from samples */
} lc_finding;

/* The kind of a finding that says that some of a line's cost may be another's. */
#define LC_UNSURE_LINE "unsure-line"

/* The kind of a finding that says that the program was built without optimisation, which comes before all else. */
#define LC_UNOPTIMISED "unoptimised"

/* What the calls from one place to a function cost in all, for formats that have no stacks. The samples of such a
   profile have one frame each, and hold all of its cost: an edge only tells who else is answerable for it. */
typedef struct {
    lc_frame_id caller, callee;
    lc_context_id context;
    lc_metric_id metric;
    int64_t cost;
} lc_edge;

typedef enum { LC_ENDING_UNKNOWN, LC_ENDED_BY_EXIT, LC_ENDED_BY_SIGNAL } lc_ending_kind;

/* What was recorded, and how well. A figure that is not known is 0. */
typedef struct {
    lc_string command, directory, host;
    lc_string engine;     /* "perf" or "timer" */
    int64_t started_at;   /* ns since 1970 */
    int64_t duration;     /* ns of wall time */
    int64_t cpu_time;     /* ns by the kernel's count, to compare with what the samples cover */
    uint32_t asked_rate;  /* Hz */
    uint64_t lost;        /* samples that were taken and could not be kept */
    bool complete;        /* the recording ended cleanly, and all of it was read */
    lc_string origin;     /* the format that it was read from, unless linecost recorded it */
    uint64_t collections; /* of garbage, in all of its processes */
    uint32_t ending;      /* of the program: an lc_ending_kind */
    uint32_t ending_code; /* its exit status, or the signal */
    int64_t queued;       /* ns that its threads, all together, were ready to run and had no processor */
    uint32_t cores;       /* on which they were allowed to run */
    bool is_parallel;     /* known only where `cores` is: several threads worked at once for a notable time */
} lc_info;

typedef struct {
    lc_strings strings;
    LC_ARRAY(lc_function) functions;
    LC_ARRAY(lc_frame) frames;
    LC_ARRAY(lc_stack) stacks;
    LC_ARRAY(lc_process) processes;
    LC_ARRAY(lc_thread) threads;
    LC_ARRAY(lc_context) contexts;
    LC_ARRAY(lc_metric) metrics;       /* the first is the default */
    LC_ARRAY(lc_source) sources;       /* from row 0 */
    LC_ARRAY(lc_string) notes;         /* sentences for the user on what fell short, from row 0 */
    LC_ARRAY(lc_string) library_roots; /* folders of installed code that only the recording machine could tell */
    LC_ARRAY(lc_finding) findings;     /* from row 0 */
    LC_ARRAY(lc_edge) edges;           /* from row 0 */
    LC_ARRAY(lc_path_rule) path_rules; /* from row 0 */
    LC_ARRAY(lc_binary_identity) binaries;
    LC_ARRAY(lc_location) locations;
    LC_ARRAY(lc_instruction) instructions; /* from row 0 */
    LC_ARRAY(lc_loop) loops;               /* from row 0 */
    lc_samples samples;
    lc_info info;
    /* For the old run of a comparison, whose frames have the new run's lines: by frame, the line that it had. The rows
       of `loops` count in those lines. Otherwise NULL. It is borrowed, and never stored. */
    const uint32_t *old_lines;

    lc_index function_index, frame_index, stack_index, context_index, finding_index, binary_index, location_index;
    struct {
        lc_map modules; /* by a function's name and file: its known module, or a mark for several */
        size_t count;   /* of the functions that have been looked at */
    } namesakes;
    lc_arena arena;
} lc_profile;

lc_profile *lc_profile_new(void);
void lc_profile_free(lc_profile *profile);

static inline const char *lc_profile_text(const lc_profile *profile, lc_string id) {
    return lc_strings_get(&profile->strings, id).text;
}

static inline lc_string lc_profile_intern(lc_profile *profile, const char *text) {
    return lc_intern(&profile->strings, text);
}

/* Whether the function's file defines its name in more than one module. */
bool lc_has_namesake_in_file(const lc_profile *profile, const lc_function *function);
/* For a reader that fills the table of functions itself, to call afterwards. */
void lc_profile_index_namesakes(lc_profile *profile);

static inline const lc_function *lc_frame_function(const lc_profile *profile, lc_frame_id frame) {
    return &profile->functions.items[profile->frames.items[frame].function];
}

/* The frame of the context's innermost zone, or 0. */
static inline lc_frame_id lc_context_zone(const lc_profile *profile, lc_context_id context) {
    return profile->stacks.items[profile->contexts.items[context].zones].frame;
}

/* These six return the id of an equal row where there is one. A reader that knows its rows to be distinct may push
   them onto the table instead, and spare the hashing: the index catches up when it is next needed. */
lc_function_id lc_profile_add_function(lc_profile *profile, lc_function function);
lc_frame_id lc_profile_add_frame(lc_profile *profile, lc_frame frame);
lc_stack_id lc_profile_add_stack(lc_profile *profile, lc_stack_id parent, lc_frame_id frame);
lc_context_id lc_profile_add_context(lc_profile *profile, lc_context context);
lc_binary_id lc_profile_add_binary(lc_profile *profile, lc_binary_identity binary);
lc_location_id lc_profile_add_location(lc_profile *profile, lc_location location);

lc_process_id lc_profile_add_process(lc_profile *profile, lc_process process);
lc_thread_id lc_profile_add_thread(lc_profile *profile, lc_thread thread);

/* The stack whose one frame stands for the callers that could not be found. */
lc_stack_id lc_profile_truncated_root(lc_profile *profile);
/* The stack of one zone, of which only the name is known; or 0 for no name. */
lc_stack_id lc_profile_zone_named(lc_profile *profile, lc_string name);
/* The frame that stands for the kernel. */
lc_frame_id lc_profile_kernel_frame(lc_profile *profile);

/* Finds the metric of that name, or adds it. False if the profile has LC_MAX_METRICS others. */
bool lc_profile_add_metric(lc_profile *profile, const char *name, const char *unit, lc_metric_id *id);
bool lc_profile_find_metric(const lc_profile *profile, const char *name, lc_metric_id *id);

/* Copies the text. A later source with the same path replaces an earlier one. */
void lc_profile_add_source(lc_profile *profile, lc_source source);
const lc_source *lc_profile_find_source(const lc_profile *profile, lc_string path);

/* Each of these keeps one of equal rows. */
void lc_profile_add_note(lc_profile *profile, const char *format, ...) LC_PRINTF(2, 3);
void lc_profile_add_library_root(lc_profile *profile, const char *folder);
void lc_profile_add_path_rule(lc_profile *profile, lc_path_rule rule);
void lc_profile_copy_path_rules(lc_profile *profile, const lc_profile *from);
void lc_profile_add_finding(lc_profile *profile, lc_finding finding);

#endif
