/* Zones for linecost: name a block of C or C++, and `linecost run --zones` times each pass through it.

       void step(long n) {
           LC_ZONE("SOLVER", "step");
           LC_ZONE_SIZE(n);
           ...
       }

   There is nothing to link. While nobody records, a zone costs a load and two branches, and the arguments of
   LC_ZONE_SIZE, LC_ZONE_TEXT and LC_ZONE_COLOR are not evaluated. Define LINECOST_DISABLE to compile zones away, as
   happens anyway where linecost does not run. MIT licence: copy this file into your project. */
#ifndef LINECOST_H
#define LINECOST_H

#if defined(LINECOST_DISABLE) || !defined(__GNUC__) || !defined(__linux__) || !defined(__x86_64__) ||                  \
    defined(__CUDA_ARCH__)

#define LC_ZONE(subsystem, name) ((void)0)
#define LC_ZONE_SIZE(size) ((void)sizeof(size))
#define LC_ZONE_TEXT(text) ((void)sizeof(text))
#define LC_ZONE_COLOR(rgb) ((void)sizeof(rgb))

#else

#include <stdint.h>

/* Opens a zone that lasts to the end of the block. Both arguments are string literals. */
#define LC_ZONE(subsystem, name) LINECOST_ZONE(subsystem, name, __COUNTER__)
/* These three describe the innermost open zone: the size of its input, a line of text, and a colour as 0xRRGGBB. */
#define LC_ZONE_SIZE(size) LINECOST_DESCRIBE(set_size, size)
#define LC_ZONE_TEXT(text) LINECOST_DESCRIBE(add_text, text)
#define LC_ZONE_COLOR(rgb) LINECOST_DESCRIBE(set_color, rgb)

/* The rest serves those four. Programs that were built with it must keep working, so its layout never changes. */
#ifdef __cplusplus
extern "C" {
#define LINECOST_AS(type, value) static_cast<type>(value)
#else
#define LINECOST_AS(type, value) ((type)(value))
#endif

struct linecost_site {
    const char *subsystem, *name, *file;
    uint64_t line;
    uint64_t state; /* the profiler's */
};

struct linecost_calls {
    uint64_t (*begin)(struct linecost_site *site); /* returns what to pass to `end`, or 0 for no call */
    void (*end)(uint64_t zone);
    void (*set_size)(double size);
    void (*add_text)(const char *text);
    void (*set_color)(uint32_t rgb);
};

/* One for each executable or library. The profiler finds it through the ELF note below, which survives `strip` and
   needs no symbol, and sets it once. */
extern __attribute__((visibility("hidden"))) const struct linecost_calls *linecost_recorder;
__attribute__((weak, used)) const struct linecost_calls *linecost_recorder; /* NOLINT(misc-definitions-in-headers) */
__asm__(".pushsection .note.linecost, \"a\", @note\n .balign 4\n .long 9, 4, 1\n .asciz \"linecost\"\n .balign 4\n"
        ".long linecost_recorder - .\n .popsection");

#define LINECOST_INLINE static __inline__ __attribute__((always_inline, unused, artificial))
#define LINECOST_CALLS __atomic_load_n(&linecost_recorder, __ATOMIC_RELAXED)
#define LINECOST_IS_ON __builtin_expect(!!LINECOST_CALLS, 0)

LINECOST_INLINE void linecost_leave(const uint64_t *zone) {
    if (__builtin_expect(*zone != 0, 0)) LINECOST_CALLS->end(*zone);
}

#ifdef __cplusplus
}
#endif

#define LINECOST_ZONE(subsystem, name, number) LINECOST_NUMBERED_ZONE(subsystem, name, number)
#define LINECOST_NUMBERED_ZONE(subsystem, name, number)                                                                \
    static struct linecost_site linecost_site_##number = {subsystem, name, __FILE__, __LINE__, 0};                     \
    __attribute__((cleanup(linecost_leave), unused)) const uint64_t linecost_zone_##number =                           \
        LINECOST_IS_ON ? LINECOST_CALLS->begin(&linecost_site_##number) : 0

#define LINECOST_TYPE_set_size double
#define LINECOST_TYPE_add_text const char *
#define LINECOST_TYPE_set_color uint32_t
#define LINECOST_DESCRIBE(call, value)                                                                                 \
    do {                                                                                                               \
        if (LINECOST_IS_ON) LINECOST_CALLS->call(LINECOST_AS(LINECOST_TYPE_##call, value));                            \
    } while (0)

#endif
#endif
