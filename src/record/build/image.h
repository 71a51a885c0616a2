/* What the builder keeps for one image, which is a process until it execs: its threads, their latest stacks, and the
   origins that those continue into. */
#ifndef LC_RECORD_BUILD_IMAGE_H
#define LC_RECORD_BUILD_IMAGE_H

#include "machine/stalls/diagnosis.h"
#include "record/build/backlog.h"
#include "record/build/metrics/collections.h"
#include "record/build/metrics/heap.h"
#include "record/build/stacks/address_space.h"
#include "record/build/stacks/charged_instruction.h"
#include "record/build/stacks/stack_folding.h"
#include "record/gpu/gpu_builder.h"
#include "record/zones/events.h"
#include "wire/locks.h"

/* Who sent a record. Besides its agent, up to three samplers outside may describe one process: for its CPU time, for
   its system calls, and for its waits. */
typedef enum { LC_FROM_AGENT, LC_FROM_OUTSIDE, LC_FROM_LAST_FEED = LC_FROM_OUTSIDE + 2, LC_SOURCES } lc_image_source;

typedef struct {
    uint32_t serial;
    lc_thread_id id;
    lc_context_id context;
    int64_t unweighed; /* ns left over from rounding */
    /* Its last stack, outermost first, and what that was worked out under. */
    LC_ARRAY(lc_stack_level) levels;
    uint32_t space_version;
    lc_stack_id base;
    lc_origin_kind pool;
    lc_charged_instruction charged; /* of its last stack; or zeroed */
    lc_wire_locks locks;            /* for its next sample */
} lc_followed_thread;

typedef struct {
    /* Each source that describes the image has a serial of its own. They share all that is here. */
    uint32_t serials[LC_SOURCES], rounds_ended;
    uint64_t mark;
    lc_map rows, announcers; /* by tid: its latest row in the profile, and the serial of the source that added that */
    lc_process_id id;
    bool measured; /* later samples are the lint's */
    bool gone;
    uint32_t looked_at; /* the settlement of open waits that last asked whether it is gone */
    lc_address_space space;
    lc_stack_folder folder;
    lc_heap heap;
    lc_collections collections;
    lc_image_zones zones;
    lc_image_gpu gpu;
    lc_backlog backlog;
    lc_process_evidence stalls;
    LC_ARRAY(lc_stack_id) origins;
    lc_map starters; /* by tid: the origin that started the thread */
    LC_ARRAY(lc_followed_thread) threads;
    lc_map thread_by_serial; /* an index, plus one */
} lc_image;

/* Of a process or a thread, which need not be terminated. */
lc_string lc_intern_kernel_name(lc_profile *profile, const char name[16]);

/* NULL if it was never announced. It holds until a thread is added or removed. */
lc_followed_thread *lc_image_find_thread(const lc_image *in, uint32_t serial);
/* For a thread that is known, only its name changes. */
void lc_image_add_thread(lc_profile *profile, lc_image *in, const lc_wire_thread *record);
void lc_image_note_start(lc_image *in, const lc_wire_thread_start *record);
void lc_image_remove_thread(lc_image *in, uint32_t serial);

lc_stack_id lc_image_origin(const lc_image *in, uint16_t origin);
void lc_image_add_origin(lc_image *in, const lc_wire_origin *record);

/* The sample's whole stack. It must keep no more frames than the thread has levels. */
lc_stack_id lc_image_follow_stack(lc_profile *profile, lc_image *in, lc_followed_thread *of,
                                  const lc_wire_sample *sample);

/* Ends its open ranges at that time, and frees its memory. `zone_builder` is NULL if zones are not recorded. */
void lc_image_close(lc_image *in, lc_zone_builder *zone_builder, int64_t time);

#endif
