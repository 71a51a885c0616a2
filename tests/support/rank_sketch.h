/* The recording of one rank, made step by step. It has a sample at the end of each millisecond that it ran. */
#ifndef LC_TESTS_SUPPORT_RANK_SKETCH_H
#define LC_TESTS_SUPPORT_RANK_SKETCH_H

#include "support/sketch.h"

#define ONE_MILLISECOND INT64_C(1000000)

typedef struct {
    lc_profile *profile;
    lc_context_id context;
} rank_sketch;

/* `start` is in ms, by its host's clock. */
static inline rank_sketch sketch_rank(int32_t rank, const char *host, int64_t start) {
    lc_profile *profile = lc_profile_new();
    profile->info = (lc_info){.host = lc_profile_intern(profile, host), .asked_rate = 1000, .complete = true};
    profile->info.started_at = (INT64_C(1700000000000) + start) * ONE_MILLISECOND;
    lc_process_id process = lc_profile_add_process(profile, (lc_process){.pid = 7, .rank = rank});
    lc_thread_id thread = lc_profile_add_thread(profile, (lc_thread){.process = process, .tid = 7});
    return (rank_sketch){profile, lc_profile_add_context(profile, (lc_context){.thread = thread})};
}

static inline void rank_sleeps(rank_sketch rank, int64_t milliseconds) {
    rank.profile->info.duration += milliseconds * ONE_MILLISECOND;
}

static inline void rank_runs(rank_sketch rank, const char *stack, int milliseconds) {
    lc_stack_id id = sketch_stack(rank.profile, 0, stack);
    for (int i = 0; i < milliseconds; i++) {
        rank_sleeps(rank, 1);
        sketch_sample(rank.profile, (lc_sample){rank.profile->info.duration, id, rank.context, 1, 0});
    }
}

/* The call is the stack's last frame, and moves 8 bytes. */
static inline void rank_calls(rank_sketch rank, const char *stack, int milliseconds, const char *peers,
                              uint32_t meeting) {
    lc_communication call = {rank.profile->info.duration, .bytes = 8, .context = rank.context, .meeting = meeting};
    rank_runs(rank, stack, milliseconds);
    call.end = rank.profile->info.duration;
    call.name = lc_profile_intern(rank.profile, strrchr(stack, ';') + 1);
    call.peers = lc_profile_intern(rank.profile, peers);
    LC_PUSH(rank.profile->samples.communications, call);
}

#endif
