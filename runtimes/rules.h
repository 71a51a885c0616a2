/* What the readers of a profile know about a runtime: which of its functions show which cause, where its libraries are
   installed, and which of its frames only get in the way. Each runtime defines one of these in runtimes/NAME/rules.c.

   Rules are portable C11, and are also built into the page. They see a profile and nothing else, because that may come
   from another machine. Every field but `runtime` may be left zero. query/runtimes.h asks all runtimes at once. */
#ifndef LC_RUNTIMES_RULES_H
#define LC_RUNTIMES_RULES_H

#include "base/lines.h"
#include "model/profile.h"
#include "query/causes/cause.h"
#include "runtimes/runtime.h"

/* How far below a matching frame its cause applies. From LC_REACH_CALLEES on, only a rule with a longer reach replaces
   it: a `malloc` inside the compiler is still compilation. */
typedef enum {
    LC_REACH_NONE,
    LC_REACH_SELF,      /* in the frame alone, since it also calls the program's code */
    LC_REACH_RUNTIME,   /* until code that is not the runtime's */
    LC_REACH_CALLEES,   /* until a frame of mine */
    LC_REACH_COLLECTOR, /* to the leaf, like those that follow */
    LC_REACH_SCHEDULER,
    LC_REACH_COMPILER,
} lc_reach;

/* Patterns are separated by single spaces. In a pattern, `*` stands for any text and `?` for a space. */
typedef struct {
    lc_cause cause;
    lc_reach reach;
    const char *functions; /* `name@file` is a function of the runtime's language in that file; others are native */
    const char *binaries;  /* for functions that no rule names */
    bool idle;             /* the thread has no work, so the cost is nobody's */
} lc_cause_rule;

/* Kinds of work in the kernel and in libraries, each with a cure of its own. */
typedef enum {
    LC_CHORE_NONE,
    LC_CHORE_FRESH_MEMORY, /* page faults, and the calls that get memory from the kernel or give it back */
    LC_CHORE_TRANSFER,     /* reads and writes */
    LC_CHORE_SYNC,         /* waiting until data is on the disk */
    LC_CHORE_FORMATTING,   /* between values and text */
    LC_CHORE_COUNT
} lc_chore;

/* Its patterns are as in an lc_cause_rule, with no `@`. They are for the runtime's language, or else for native code.
 */
typedef struct {
    lc_chore chore;
    const char *functions;
    const char
        *binaries;    /* whose functions with no name count, on a line where a named one of this chore has a sample */
    const char *cure; /* or NULL for the chore's usual one */
} lc_chore_rule;

/* The frame that an importer gives a sample of a thread with nothing to do. V8 has one of its own, `(idle)`. */
#define LC_IDLE_FRAME "[idle]"

/* The frame that the recorder puts above a threading runtime's own wait for the whole team, as at a region's end. */
#define LC_BARRIER_FRAME "[barrier]"

/* What a frame says about whether its thread is idle. `wall` leaves idle time out. */
enum {
    LC_IDLE_NEUTRAL = 1,    /* nothing: every thread has such frames */
    LC_IDLE_POOL = 2,       /* idle while it is blocked, if no frame of other code is on the stack */
    LC_IDLE_SPINS = 4,      /* with LC_IDLE_POOL: idle while it runs too */
    LC_IDLE_SERVICE = 8,    /* idle while it is blocked, whatever else is on the stack */
    LC_IDLE_SCHEDULER = 16, /* it looks for a task to run */
    LC_IDLE_TASK_OVER = 32, /* the task whose stack this is will never run again */
    LC_IDLE_NEVER = 64,     /* its thread waits for others that are still at work */
};

typedef struct {
    const char *binary;   /* how its file name starts */
    const char *function; /* a part of its name */
    uint16_t flags;
} lc_idle_rule;

/* A call that hands pieces of work to a team of threads, and returns when all are done. The cures are sentences. */
typedef struct {
    const char *functions;    /* patterns, as in an lc_cause_rule but with no `@` */
    const char *for_uneven;   /* pieces */
    const char *for_too_many; /* threads */
    bool is_library_work;     /* the team runs no code of the user's */
} lc_fork_join_rule;

/* Native functions of a tracing garbage collector, as patterns. The cause rules find the collector as a whole. */
typedef struct {
    const char *collects;         /* runs on the one thread that has stopped the others */
    const char *finalizes;        /* has the cause `gc`, but also runs when no collection is under way */
    const char *small_allocators; /* take about the same time for each object */
    const char *thread_routines;  /* the main functions of the collector's own threads, in the runtime's library */
} lc_collector_rules;

/* As much of a language's syntax as it takes to see where a statement ends. */
typedef struct {
    const char *line_comment;
    const char *comment_open, *comment_close; /* equally long; NULL if there are no block comments */
    const char *const *quotes;                /* each opens and closes a string; the longest come first */
    bool has_directives;                      /* a line that starts with # is not code */
    bool like_c;                              /* braces hold statements, and those go on until a semicolon */
    bool fixed_form;                          /* as in old Fortran: column 1 marks a comment, and 6 a continuation */
    /* Whether statements of its own follow this code, even inside the brackets of a call. May be NULL. */
    bool (*opens_block)(const char *code);
} lc_statement_syntax;

/* What to type at a language's prompt in place of a shell's option or command. A % stands for the option's value. */
typedef struct {
    const char *shell, *prompt;
} lc_prompt_hint;

/* A kind of finding that a runtime makes, and the causes on whose general advice it improves: a bit for each lc_cause.
 */
typedef struct {
    const char *kind;
    unsigned causes;
} lc_finding_kind;

typedef enum { LC_OWNER_UNDECIDED, LC_OWNER_LIBRARY, LC_OWNER_USER } lc_owner;

/* Each list ends with a zeroed element. Among rules the first match decides, in the order of the table of runtimes. */
typedef struct {
    const lc_runtime *runtime;

    /* For a runtime that runs a language of its own. That language's code is called managed. */
    uint32_t language;       /* its number in profiles: from LC_FIRST_RUNTIME_LANGUAGE on, unique, and never changed */
    const char *extension;   /* of its source files, with the dot */
    const char *interpreter; /* the command that runs such a file */
    const char *box_script; /* a file of linecost's with which the interpreter runs code that was typed into the page */
    const char *binaries;   /* patterns for all of its own binaries */
    const char *functions;  /* patterns for its own native functions, where a profile names no binary */
    const char *top_level;  /* its name for code that is in no function */
    const char *reload_advice; /* starts a sentence: how to make a process run a file that was edited */
    const lc_statement_syntax *syntax;
    const lc_prompt_hint *prompt_hints; /* where linecost has a package for it; longer phrases come first */
    /* Its source is checked against its compiled code as that is loaded, so a binary's age says nothing. */
    bool checks_sources;
    /* The line on which the function starts that has a frame on `line`, for where the compiler does not say; or 0. */
    uint32_t (*find_function_start)(const lc_lines *source, uint32_t line, const char *function);

    /* Why time was spent. */
    const lc_cause_rule *causes;
    const lc_cause_rule *pool_server; /* for a thread whose main function has no name, and lies in these binaries */
    const lc_chore_rule *chores;
    const lc_collector_rules *collector;
    const lc_idle_rule *idle_frames;
    const lc_fork_join_rule *fork_joins;
    const lc_finding_kind *finding_kinds;
    const char *round_dealers; /* patterns for the functions that give a thread its next share of a loop's rounds */

    /* A thread that one of these starts serves whoever comes later, and does not belong to the line that started it. */
    const char *const *pool_binaries;  /* how their file names start */
    const char *const *pool_functions; /* parts of names, in either case */
    const char *const *launchers;      /* programs that only start others and wait for them */

    /* For a function in which a rank may wait for others: the name that users know it by, which lies within the given
       one. Otherwise NULL. */
    const char *(*call_between_ranks)(const char *function);

    /* Whose code it is. */
    const char *const *library_places; /* where packages are installed, as lc_path_within takes places */
    bool (*is_installed)(const char *path);
    /* Asked about a frame whose source file is in no such place. If it stays undecided, its binary's path decides. */
    lc_owner (*owner_of)(const lc_profile *profile, lc_frame_id frame);
    /* Whether a function that has no lines is the runtime's, though it was linked into the user's binary. */
    bool (*is_linked_in)(const char *function);
    /* Marks the frames of functions that a compiler generated and gave the user's lines. The array is by frame, and the
       caller's to free; or NULL if there are none. */
    bool *(*find_compiler_stubs)(const lc_profile *profile);
    /* A host is what runs the user's code: a REPL, an editor or a notebook. Its frames are hidden. */
    bool (*is_host_module)(const char *module);
    bool (*is_host_file)(const char *path);
    /* Whether the frame is of linecost's own package for this language. */
    bool (*is_profiler_code)(const lc_profile *profile, lc_frame_id frame);

    /* Whether the frame's name would tell a reader nothing about what a line called, as an inlined `+` does not. */
    bool (*is_plumbing)(const lc_profile *profile, lc_frame_id frame);
    /* Whether the interpreter or dynamic dispatch passes through the frame on the way from a line to its callee. */
    bool (*is_call_machinery)(const lc_profile *profile, lc_frame_id frame);
} lc_runtime_rules;

/* By lc_runtime_id. NULL for a runtime that has none, which then has no symbol or record part either. */
extern const lc_runtime_rules *const lc_rules_of[LC_RUNTIME_COUNT];

#endif
