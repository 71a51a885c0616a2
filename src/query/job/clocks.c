#include "query/job/clocks.h"

#include <math.h>
#include <string.h>

#include "base/hash.h"

/* In ns. The starts of a job's ranks, and clocks that a cluster keeps in step, differ by less. */
#define LONGEST_GAP_IN_A_JOB 1e10
/* In ns: how far off a recording's start may be, and a line that is drawn through two meetings. */
#define ERROR_OF_START 2e5
#define ERROR_OF_DRIFT 2e7
#define CORRECTION_WORTH_A_NOTE 1e7
/* Twice what the kernel lets NTP correct. */
#define LARGEST_DRIFT 1e-3

/* An input is only tried against the latest jobs, so that time stays linear. */
enum { JOBS_TRIED = 32, MOST_MEETINGS = 40 };

typedef struct {
    uint32_t number;
    double start, end;
} meeting;

/* What one input says about its clock. Texts are hashed. */
typedef struct {
    int64_t started_at;
    double length;
    uint64_t host, members;
    LC_ARRAY(meeting) meetings;
} witness;

typedef struct lc_surveyed_job {
    witness first;       /* whose clock the others are set by */
    int64_t start, end;  /* of all its inputs, on that clock */
    int64_t merged_zero; /* where that clock's 0 lies in the merged profile */
} surveyed_job;

/* A file may hold any number. */
static int64_t bounded(double time) {
    return (int64_t)LC_MIN(LC_MAX(time, (double)-LC_LATEST_SPAN), (double)LC_LATEST_SPAN);
}

static int64_t within_bounds(int64_t time) {
    return LC_MIN(LC_MAX(time, -LC_LATEST_SPAN), LC_LATEST_SPAN);
}

int64_t lc_place_time(lc_placement placement, int64_t time) {
    if (!placement.shift && placement.drift == 0) return time;
    return within_bounds(within_bounds(time) + placement.shift + bounded(placement.drift * (double)time));
}

int64_t lc_length_of(const lc_profile *profile) {
    int64_t length = LC_MAX(profile->info.duration, 0);
    for (size_t row = 0; row < profile->samples.count; row++) length = LC_MAX(length, profile->samples.times[row]);
    return within_bounds(length);
}

static uint64_t hash_of(const lc_profile *profile, lc_string id) {
    const char *text = lc_profile_text(profile, id);
    return lc_hash_bytes(text, strlen(text));
}

/* The threads of one input share a clock, so the meetings of one of them will do. */
static witness witness_of(const lc_profile *input) {
    witness found = {.started_at = within_bounds(input->info.started_at),
                     .length = (double)lc_length_of(input),
                     .host = hash_of(input, input->info.host)};
    lc_process_id process = 0;
    for (size_t i = 0; i < input->samples.communications.count && found.meetings.count < MOST_MEETINGS; i++) {
        const lc_communication *call = &input->samples.communications.items[i];
        lc_process_id caller = input->threads.items[input->contexts.items[call->context].thread].process;
        if (!call->meeting || (process && caller != process)) continue;
        process = caller;
        found.members = hash_of(input, call->peers);
        LC_PUSH(found.meetings, (meeting){call->meeting, (double)call->start, (double)call->end});
    }
    return found;
}

/* What one meeting says of the shift from a clock to the job's: it is from `least` to `most`, and `likely` if both
   ranks left at once. */
typedef struct {
    double time, least, most, likely;
} clue;

/* Only collectives are sure to hold every rank back, so the job's start and end count only where there is none. */
static size_t find_clues(const witness *first, const witness *input, bool of_collectives, clue clues[MOST_MEETINGS]) {
    size_t count = 0;
    for (size_t i = 0; i < input->meetings.count; i++) {
        const meeting *own = &input->meetings.items[i];
        if (of_collectives == (own->number == LC_FIRST_MEETING || own->number == LC_LAST_MEETING)) continue;
        for (size_t j = 0; j < first->meetings.count; j++) {
            const meeting *other = &first->meetings.items[j];
            if (other->number != own->number) continue;
            clues[count++] = (clue){own->end, other->start - own->end - ERROR_OF_START,
                                    other->end - own->start + ERROR_OF_START, other->end - own->end};
            break;
        }
    }
    return count;
}

static int least_likely_shift_first(const void *left, const void *right) {
    const clue *a = left, *b = right;
    return (a->likely > b->likely) - (a->likely < b->likely);
}

static bool fit_drift(const clue *clues, size_t count, lc_placement *placement) {
    const clue *last = &clues[count - 1];
    double drift = (last->likely - clues->likely) / LC_MAX(last->time - clues->time, 1);
    double shift = clues->likely - drift * clues->time;
    for (const clue *each = clues; each <= last; each++) {
        double there = shift + drift * each->time;
        if (there < each->least - ERROR_OF_DRIFT || there > each->most + ERROR_OF_DRIFT) return false;
    }
    *placement = (lc_placement){.shift = bounded(shift), .drift = drift};
    return fabs(drift) <= LARGEST_DRIFT;
}

/* `placement` comes with the shift that the hosts' own clocks give. False if no clock could explain the clues. */
static bool fit_clues(clue *clues, size_t count, bool prefers_clocks, lc_placement *placement) {
    double least = -INFINITY, most = INFINITY, by_clocks = (double)placement->shift;
    for (size_t i = 0; i < count; i++) {
        least = LC_MAX(least, clues[i].least);
        most = LC_MIN(most, clues[i].most);
    }
    if (least > most) return fit_drift(clues, count, placement);
    if (prefers_clocks && by_clocks >= least && by_clocks <= most) return true;
    qsort(clues, count, sizeof *clues, least_likely_shift_first);
    placement->shift = bounded(LC_MIN(LC_MAX(clues[count / 2].likely, least), most));
    return true;
}

typedef struct {
    lc_placement placement;
    double correction; /* to the hosts' own clocks, at most */
    bool has_met;
} alignment;

/* False if the input cannot be of this job. */
static bool align(const surveyed_job *job, const witness *input, alignment *found) {
    const witness *first = &job->first;
    int64_t by_clocks = first->started_at && input->started_at ? input->started_at - first->started_at : 0;
    *found = (alignment){.placement.shift = within_bounds(by_clocks)};
    if (first->meetings.count && input->meetings.count && first->members != input->members) return false;
    clue clues[MOST_MEETINGS];
    size_t collectives = find_clues(first, input, true, clues);
    size_t count = collectives ? collectives : find_clues(first, input, false, clues);
    if (!count)
        return (double)by_clocks < (double)job->end + LONGEST_GAP_IN_A_JOB &&
               (double)by_clocks + input->length > (double)job->start - LONGEST_GAP_IN_A_JOB;
    if (!fit_clues(clues, count, !collectives || first->host == input->host, &found->placement)) return false;
    found->has_met = true;
    found->correction =
        fabs((double)found->placement.shift - (double)by_clocks) + fabs(found->placement.drift) * input->length;
    return true;
}

static bool has_a_rank(const lc_profile *input) {
    for (size_t id = 1; id < input->processes.count; id++)
        if (input->processes.items[id].rank >= 0) return true;
    return false;
}

static bool shares_a_rank(const lc_clocks *clocks, uint32_t job, const lc_profile *input) {
    for (size_t id = 1; id < input->processes.count; id++) {
        int32_t rank = input->processes.items[id].rank;
        if (rank >= 0 && lc_map_get(&clocks->members, lc_pair(job, (uint32_t)rank))) return true;
    }
    return false;
}

/* Of the jobs that it could be of, the one that asks least of the clocks. The job is 0 if there is none. */
static alignment find_job(const lc_clocks *clocks, const lc_profile *input, const witness *own) {
    alignment best = {0}, tried;
    double least = INFINITY;
    for (uint32_t job = (uint32_t)clocks->jobs.count; job && clocks->jobs.count - job < JOBS_TRIED; job--) {
        if (shares_a_rank(clocks, job, input) || !align(&clocks->jobs.items[job - 1], own, &tried)) continue;
        double distance = tried.correction + fabs((double)tried.placement.shift);
        if (distance >= least) continue;
        least = distance;
        best = tried;
        best.placement.job = job;
    }
    return best;
}

void lc_clocks_survey(lc_clocks *clocks, const lc_profile *input) {
    if (!has_a_rank(input)) {
        LC_PUSH(clocks->inputs, (lc_placement){0});
        return;
    }
    witness own = witness_of(input);
    alignment found = find_job(clocks, input, &own);
    if (found.placement.job) {
        LC_ARRAY_FREE(own.meetings);
    } else {
        LC_PUSH(clocks->jobs, (surveyed_job){.first = own});
        found.placement.job = (uint32_t)clocks->jobs.count;
    }
    surveyed_job *job = &clocks->jobs.items[found.placement.job - 1];
    job->start = LC_MIN(job->start, found.placement.shift);
    job->end = LC_MAX(job->end, lc_place_time(found.placement, (int64_t)own.length));
    clocks->largest_correction = LC_MAX(clocks->largest_correction, bounded(found.correction));
    clocks->trusts_hosts |= !found.has_met && own.host != job->first.host;
    for (size_t id = 1; id < input->processes.count; id++)
        *lc_map_at(&clocks->members, lc_pair(found.placement.job, (uint32_t)input->processes.items[id].rank)) = true;
    LC_PUSH(clocks->inputs, found.placement);
}

static void lay_out_jobs(lc_clocks *clocks) {
    for (size_t i = 0; i < clocks->jobs.count; i++) {
        surveyed_job *job = &clocks->jobs.items[i];
        job->merged_zero = within_bounds(clocks->end - job->start);
        clocks->end = within_bounds(job->merged_zero + job->end);
    }
}

lc_placement lc_clocks_place(lc_clocks *clocks, const lc_profile *input) {
    if (!clocks->placed) lay_out_jobs(clocks);
    lc_placement placement = clocks->inputs.items[clocks->placed++];
    if (placement.job) {
        placement.shift = within_bounds(placement.shift + clocks->jobs.items[placement.job - 1].merged_zero);
    } else {
        placement.shift = clocks->end;
        clocks->end = lc_place_time(placement, lc_length_of(input));
    }
    /* Whole microseconds take fewer bytes in the file. */
    if (placement.job) placement.shift -= placement.shift % 1000;
    return placement;
}

void lc_clocks_add_notes(const lc_clocks *clocks, lc_profile *merged) {
    if (clocks->jobs.count > 1)
        lc_profile_add_note(merged, "The ranks seem to be of %zu different jobs, which lie one after another in time.",
                            clocks->jobs.count);
    if ((double)clocks->largest_correction >= CORRECTION_WORTH_A_NOTE)
        lc_profile_add_note(merged,
                            "The ranks' clocks differed by up to %.3f s. They were aligned on calls in which all "
                            "ranks met.",
                            (double)clocks->largest_correction / 1e9);
    if (clocks->trusts_hosts)
        lc_profile_add_note(merged, "No call was recorded in which all ranks met, so their times agree only as well as "
                                    "the clocks of their hosts do.");
}

void lc_clocks_free(lc_clocks *clocks) {
    for (size_t i = 0; i < clocks->jobs.count; i++) LC_ARRAY_FREE(clocks->jobs.items[i].first.meetings);
    LC_ARRAY_FREE(clocks->jobs);
    LC_ARRAY_FREE(clocks->inputs);
    lc_map_free(&clocks->members);
}
