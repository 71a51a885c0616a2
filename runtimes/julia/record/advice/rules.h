/* The rules that turn a line's operations into a finding, each with its evidence and its cure. */
#ifndef LC_RUNTIMES_JULIA_RECORD_ADVICE_RULES_H
#define LC_RUNTIMES_JULIA_RECORD_ADVICE_RULES_H

#include "runtimes/julia/record/advice/survey.h"

#define LC_TOP_LEVEL_LOOP "top-level-loop"

typedef struct {
    const lc_survey *survey;
    const lc_line_survey *line;
    const char *code;  /* the line's, without its comment; empty if its source is missing */
    const char *after; /* the next few lines, as they are */
    lc_arena *arena;   /* for the message */
} lc_advice_subject;

typedef struct {
    double stake;        /* ns that the cure can save */
    const char *message; /* NULL if the rule does not apply */
} lc_verdict;

typedef struct {
    const char *kind;
    lc_verdict (*judge)(const lc_advice_subject *of);
} lc_advice_rule;

/* Of those with one kind, a line gets the first that applies. It ends with a zeroed element. */
extern const lc_advice_rule lc_julia_advice_rules[];

#endif
