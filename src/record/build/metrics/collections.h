/* Shares the time of garbage collections among the stacks that made the garbage.

   A sample in the collector keeps the collector's own frames, and gets new callers: those of an allocation since the
   collection before, chosen by its bytes. That goes for every thread, including one that has only stopped. A collection
   that the program asked for, or that began in the compiler, goes wholly to the stack that set it off. */
#ifndef LC_RECORD_BUILD_METRICS_COLLECTIONS_H
#define LC_RECORD_BUILD_METRICS_COLLECTIONS_H

#include "base/map.h"
#include "record/build/metrics/collector_frames.h"
#include "record/zones/zone_builder.h"
#include "wire/collections.h"

/* What the images of a recording share. Zeroed, apart from the first two fields, to start with. */
typedef struct {
    lc_profile *profile;
    lc_samples *samples;
    lc_zone_builder *zone_builder; /* or NULL */
    lc_collector_frames frames;
} lc_collection_output;

typedef struct {
    lc_stack_id stack, zones;
    double bytes;
} lc_garbage_maker;

typedef LC_ARRAY(lc_garbage_maker) lc_garbage_makers;

typedef struct {
    int64_t end;              /* INT64_MAX while it lasts */
    lc_thread_id thread;      /* that collects */
    bool is_shared;           /* or else its one maker is the stack that set it off */
    bool leaves_gc_threads;   /* whose stacks continue into that one already */
    lc_garbage_makers makers; /* whose `bytes` include those of the ones before; never empty */
} lc_collection;

enum { LC_RECENT_COLLECTIONS = 32 };

/* Of one image. Zeroed to start with. Times are the profile's. */
typedef struct {
    lc_garbage_makers makers; /* since the last collection began */
    lc_map maker_by_place;    /* an index, plus one */
    uint64_t count;
    lc_collection recent[LC_RECENT_COLLECTIONS]; /* since a wait is reported late */
    lc_stack_id collecting;                      /* for lc_collections_infer: the stack that set off the last one */
    LC_ARRAY(lc_held_sample) early; /* of threads that have stopped for a collection which has yet to begin */
    double turn;                    /* from 0 to 1: whose byte the next sample goes to */
} lc_collections;

/* `at` gives the time, the stack and the context with its zones. */
void lc_collections_add_allocation(lc_collections *all, lc_collection_output *output, lc_sample at, double bytes);
void lc_collections_add_event(lc_collections *all, lc_collection_output *output, lc_sample at,
                              lc_collection_event event);

/* For each CPU sample of a process that has no agent to send those two, before lc_collections_take. */
void lc_collections_infer(lc_collections *all, lc_collection_output *output, const lc_held_sample *held);

/* True if the sample is a collection's, which then adds it to the output, now or later. */
bool lc_collections_take(lc_collections *all, lc_collection_output *output, const lc_held_sample *held);

/* Adds the samples that are left, and frees the memory. */
void lc_collections_close(lc_collections *all, lc_collection_output *output);

#endif
