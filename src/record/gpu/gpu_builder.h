/* Turns kernels and copies into the metric `gpu`, charged to the stacks that launched them, and into spans on a
   stand-in thread for each queue. It runs on the thread that builds the profile. */
#ifndef LC_RECORD_GPU_GPU_BUILDER_H
#define LC_RECORD_GPU_GPU_BUILDER_H

#include "base/map.h"
#include "model/profile.h"
#include "record/zones/zone_builder.h"
#include "wire/gpu.h"

typedef struct lc_gpu_builder lc_gpu_builder;

/* Both outlive the builder. Times count from `origin` on CLOCK_MONOTONIC. */
lc_gpu_builder *lc_gpu_builder_new(lc_profile *profile, lc_samples *samples, int64_t origin);
/* Work then waits until the zones of its launch are known. Close those before this builder is concluded or freed. */
void lc_gpu_builder_follow_zones(lc_gpu_builder *builder, lc_zone_builder *zones);
/* Adds the work that need wait no longer. */
void lc_gpu_builder_settle(lc_gpu_builder *builder);
/* Adds the rest, and notes in the profile what fell short. */
void lc_gpu_builder_conclude(lc_gpu_builder *builder, const lc_gpu_settings *settings);
void lc_gpu_builder_free(lc_gpu_builder *builder);

typedef struct {
    lc_stack_id stack;
    lc_context_id context;
    int64_t time;
    uint64_t ticket; /* the builder's: the number of its question about zones, or 0 */
} lc_gpu_launch;

/* One image's; zeroed to start with. Nothing says when a graph's last record has come, so launches are kept in two
   generations, and the older is forgotten when the newer is full. */
typedef struct {
    struct {
        LC_ARRAY(lc_gpu_launch) launches;
        lc_map by_id; /* an index, plus one */
    } newer, older;
    lc_map queues; /* to a thread */
} lc_image_gpu;

void lc_gpu_add_launch(lc_gpu_builder *builder, lc_image_gpu *image, uint64_t id, lc_gpu_launch launch, uint64_t task);
void lc_gpu_add_work(lc_gpu_builder *builder, lc_image_gpu *image, lc_process_id process,
                     const lc_wire_gpu_work *record);
void lc_image_gpu_free(lc_image_gpu *image);

#endif
