/* What the `kind` and the `owner` of one of Julia's places mean (wire/place.h). */
#ifndef LC_RUNTIMES_JULIA_PLACE_KINDS_H
#define LC_RUNTIMES_JULIA_PLACE_KINDS_H

typedef enum {
    LC_PLACE_TOP_LEVEL,       /* the owner is a module */
    LC_PLACE_MACRO,           /* code from a macro, inside the place `outer` */
    LC_PLACE_METHOD,          /* the owner is a method instance that is being interpreted */
    LC_PLACE_COMPILED,        /* the owner is a method instance that is being compiled */
    LC_PLACE_WHOLE_STATEMENT, /* as the first, but it stands for all the lines of the statement that begins there */
} lc_julia_place_kind;

#endif
