/* Says what an instruction was waiting for, from the samples so far. docs/numeric.md has the rules. */
#ifndef LC_MACHINE_STALLS_DIAGNOSIS_H
#define LC_MACHINE_STALLS_DIAGNOSIS_H

#include "machine/skid.h"
#include "machine/stalls/evidence.h"
#include "machine/stalls/sharing.h"
#include "model/profile.h"

/* What the samples of one process have shown, across its functions. Zeroed to start with. */
typedef struct {
    lc_written_lines written;
    uint32_t last_thread;
    int64_t switched_at;        /* when a sample last came from another thread than the one before */
    lc_address_sample streamed; /* the latest addresses of loops that go through memory in order */
} lc_process_evidence;

void lc_process_evidence_free(lc_process_evidence *process);

/* One sample of running code. */
typedef struct {
    lc_stall stall;
    lc_sampled_state state;
    uint32_t subnormals; /* as in lc_registers */
    uint32_t thread;     /* not 0 */
    int64_t time;        /* ns */
    lc_process_evidence *process;
    lc_cache_sizes caches;
} lc_stall_sample;

/* Adds the sample to the evidence. The first few in a loop may get no answer. */
lc_stall_kind lc_diagnose(lc_function_evidence *function, const lc_stall_sample *sample);

/* The arrays that a loop goes through in order. */
typedef struct {
    uint64_t bytes;
    bool is_too_slow; /* the loop wants them faster than the level of memory that holds them can give */
    bool may_be_slow; /* it would be, unless the loop comes back to blocks that are still cached */
} lc_streams;

lc_streams lc_streams_of(lc_function_evidence *function, lc_loop_number loop, lc_cache_sizes caches);

/* Whether it has had `factor` times the samples of the average other instruction in its loop. */
bool lc_stands_out(const lc_function_evidence *function, lc_loop_number loop, uint32_t samples, double factor);

#endif
