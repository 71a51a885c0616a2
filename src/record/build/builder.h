/* Turns agents' records into a profile's processes, threads, stacks and samples. It serves one thread.
   Its memory grows with the processes and threads that are alive, and not with time. */
#ifndef LC_RECORD_BUILD_BUILDER_H
#define LC_RECORD_BUILD_BUILDER_H

#include "model/profile.h"
#include "record/build/locks/blocking.h"
#include "record/build/metrics/block_sizes.h"
#include "record/build/metrics/heap.h"
#include "record/gpu/gpu_builder.h"
#include "record/zones/zone_builder.h"
#include "wire/session.h"

typedef struct lc_builder lc_builder;

/* Samples go to `samples`, with times counted from `origin` on CLOCK_MONOTONIC. Both outlive the builder. */
lc_builder *lc_builder_new(lc_profile *profile, lc_samples *samples, int64_t origin);
void lc_builder_free(lc_builder *builder);
/* Adds the metric `wall`. Call it before the first record. */
void lc_builder_count_wall(lc_builder *builder, lc_open_wait *open_waits);
/* After that, also tells `blocking`, which outlives the builder, of the locks. */
void lc_builder_count_blocking(lc_builder *builder, lc_blocking *blocking);
/* Charges the tasks that are still suspended: all, or those that have waited long or whose process has ended. Call it
   often, since an ended process is charged until the call that finds it so. */
void lc_builder_settle_waits(lc_builder *builder, bool all);
/* Call it often too. See record/build/metrics/queueing.h. */
void lc_builder_look_at_queues(lc_builder *builder);

/* Allocations are ignored until this is called. The metrics outlive the builder. */
void lc_builder_count_allocations(lc_builder *builder, lc_heap_metrics *metrics);
/* From now on, the sizes of blocks from collected heaps are added up there. It borrows them. */
void lc_builder_count_blocks(lc_builder *builder, lc_block_sizes *sizes);

/* Likewise zones, and GPU work. */
void lc_builder_count_zones(lc_builder *builder, lc_zone_builder *zones);
void lc_builder_count_gpu(lc_builder *builder, lc_gpu_builder *gpu);

/* Processes then keep only the first word of their commands, and the profile gets no instructions. */
void lc_builder_omit_text(lc_builder *builder);

/* Adds the findings in machine code that the samples so far support. Freeing the builder does this too. */
void lc_builder_add_findings(lc_builder *builder);

/* Takes a well-formed record, and takes over `fd`, which is as in lc_drained. */
void lc_builder_add(lc_builder *builder, const lc_wire_head *record, int fd);

/* Frees what it kept for processes that were found to have ended on the two calls before. Also builds the samples
   that have been waiting for a JIT's names, if they can be. Call it about once a second. */
void lc_builder_forget_ended(lc_builder *builder);

/* The samples that were dropped because their process or thread had never been announced. */
uint64_t lc_builder_lost(const lc_builder *builder);

#endif
