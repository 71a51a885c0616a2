#include "query/job/lateness.h"

#include <math.h>

/* Sums of time, by a pair of numbers. */
typedef struct {
    uint32_t first, second;
    double time;
} pair_time;

typedef struct {
    LC_ARRAY(pair_time) pairs;
    lc_map rows; /* a row, plus one */
} pair_times;

/* An interrupted peer is not running, and was on one line before and afterwards. */
typedef enum { PEERS_IN_CALLS, PEER_ABSENT, PEER_INTERRUPTED, PEER_AT_WORK } peer_state;

typedef struct followed_rank followed_rank;

typedef struct {
    peer_state state;
    followed_rank *rank; /* NULL for PEERS_IN_CALLS */
    uint32_t site;
    double until_call;
} holdup;

struct followed_rank {
    const lc_rank_trace *trace;
    lc_step before, after;    /* the steps around the present moment; past the last, `after` is at INT64_MAX */
    followed_rank *waits_for; /* at its latest step, or NULL */
    double in_calls;          /* without the waiting that was found in long calls */
    double in_short_calls;
    pair_times short_calls; /* by site and peers */
    pair_times blame;       /* by the site that waited for it in short calls, and 0 */
    lc_trace_reader reader;
};

typedef struct {
    LC_ARRAY(followed_rank *) members;
    bool lacks_a_member;
    followed_rank *least_in_calls;
    /* For looking forwards and backwards: the two ranks that hold the set up most, since one may be the rank that asks,
       and when that was worked out. */
    holdup holdups[2][2];
    uint64_t rounds[2];
} peer_set;

typedef struct {
    lc_traces *traces;
    lc_site_costs *costs;
    pair_times by_site, by_rank; /* of a waiting site and a late one; of either and the late rank */
} ledger;

typedef struct {
    ledger *sums;
    followed_rank *ranks; /* in order */
    size_t rank_count;
    LC_ARRAY(peer_set) sets;
    lc_map set_rows;   /* by the text of its peers: a row, plus one */
    double *site_time; /* of all ranks */
    int64_t now;
    uint64_t round; /* counts the moments, from 1 */
} job_sweep;

static void add_time(pair_times *times, uint32_t first, uint32_t second, double time) {
    uint32_t *row = lc_map_at(&times->rows, lc_pair(first, second));
    if (!*row) {
        LC_PUSH(times->pairs, (pair_time){first, second, 0});
        *row = (uint32_t)times->pairs.count;
    }
    times->pairs.items[*row - 1].time += time;
}

static void free_times(pair_times *times) {
    LC_ARRAY_FREE(times->pairs);
    lc_map_free(&times->rows);
}

static void blame(ledger *sums, uint32_t waiting, holdup by, double time) {
    lc_site_costs *call = &sums->costs[waiting], *line = &sums->costs[by.site];
    *(by.state == PEER_AT_WORK ? &call->late : &call->absent) += time;
    if (by.state == PEER_ABSENT) return;
    *(by.state == PEER_AT_WORK ? &line->late : &line->absent) += time;
    call->traced += time;
    line->traced += time;
    add_time(&sums->by_site, waiting, by.site, time);
    add_time(&sums->by_rank, waiting, (uint32_t)by.rank->trace->rank, time);
    add_time(&sums->by_rank, by.site, (uint32_t)by.rank->trace->rank, time);
}

static followed_rank *first_rank_from(const job_sweep *job, unsigned long rank) {
    size_t first = 0;
    for (size_t end = job->rank_count; first < end;) {
        size_t middle = first + (end - first) / 2;
        if ((unsigned long)job->ranks[middle].trace->rank < rank)
            first = middle + 1;
        else
            end = middle;
    }
    return job->ranks + first;
}

static void add_members(const job_sweep *job, peer_set *set, unsigned long first, unsigned long last,
                        unsigned long stride) {
    for (followed_rank *each = first_rank_from(job, first);
         each < job->ranks + job->rank_count && (unsigned long)each->trace->rank <= last; each++)
        if (((unsigned long)each->trace->rank - first) % stride == 0) LC_PUSH(set->members, each);
}

/* Where the peers are not known, any rank may be one. */
static peer_set read_peers(const job_sweep *job, const char *text) {
    peer_set set = {0};
    if (!*text) add_members(job, &set, 0, INT32_MAX, 1);
    for (char *end; *text && set.members.count <= job->rank_count; text = end + (*end != '\0')) {
        unsigned long first = strtoul(text, &end, 10), last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        unsigned long stride = *end == '/' ? strtoul(end + 1, &end, 10) : 1;
        size_t before = set.members.count;
        if (stride) add_members(job, &set, first, last, stride);
        set.lacks_a_member |= !stride || set.members.count - before <= (last - first) / stride;
    }
    return set;
}

static peer_set *set_of(job_sweep *job, lc_string peers) {
    uint32_t *row = lc_map_at(&job->set_rows, peers);
    if (!*row) {
        LC_PUSH(job->sets, read_peers(job, lc_profile_text(job->sums->traces->merged, peers)));
        *row = (uint32_t)job->sets.count;
    }
    return &job->sets.items[*row - 1];
}

/* A rank's state is known only at its samples. In the first half of a call the peer's next sample is asked, and in the
   second half its last one, so that either was taken during the call. */
static holdup state_of(const job_sweep *job, followed_rank *rank, bool looks_back) {
    const lc_step *before = &rank->before, *after = &rank->after;
    if (after->time == INT64_MAX) return (holdup){0};
    bool is_covered = (double)(after->time - job->now) <= after->length;
    bool has_gap = (double)(after->time - before->time) > 2 * after->length + rank->trace->period;
    bool is_away = has_gap && !is_covered;
    if (is_away && (after->flags & LC_STEP_IN_CALL || before->site != after->site || !after->site))
        return (holdup){.state = PEER_ABSENT, .rank = rank};
    const lc_step *step = looks_back && !has_gap && !(after->flags & LC_STEP_BLOCKED) ? before : after;
    if (step->flags & LC_STEP_IN_CALL) return (holdup){0};
    return (holdup){is_away ? PEER_INTERRUPTED : PEER_AT_WORK, rank, step->site,
                    (double)(step->time - job->now) + step->until_call};
}

/* Of several peers that have work left, the one that arrives last is the late one. */
static bool is_later(holdup a, holdup b) {
    if (a.state >= PEER_INTERRUPTED && b.state >= PEER_INTERRUPTED) return a.until_call > b.until_call;
    return a.state > b.state;
}

static holdup holdup_of(const job_sweep *job, peer_set *set, const followed_rank *asker, bool looks_back) {
    holdup *worst = set->holdups[looks_back];
    if (set->rounds[looks_back] != job->round) {
        set->rounds[looks_back] = job->round;
        worst[0] = worst[1] = (holdup){0};
        for (size_t i = 0; i < set->members.count; i++) {
            followed_rank *peer = set->members.items[i];
            holdup found = state_of(job, peer, looks_back);
            holdup further = peer->waits_for ? state_of(job, peer->waits_for, looks_back) : found;
            if (further.state > found.state) found = further;
            if (found.rank == worst[0].rank || !is_later(found, worst[1])) continue;
            bool leads = is_later(found, worst[0]);
            worst[1] = leads ? worst[0] : found;
            if (leads) worst[0] = found;
        }
    }
    return worst[worst[0].rank == asker];
}

static void judge_step(job_sweep *job, followed_rank *rank, lc_step step) {
    double time = step.flags & LC_STEP_BLOCKED ? 0 : step.length;
    job->site_time[step.site] += step.length;
    rank->waits_for = NULL;
    if (!(step.flags & LC_STEP_IN_CALL)) return;
    if (!(step.flags & LC_STEP_IN_LONG_CALL)) {
        rank->in_calls += time;
        rank->in_short_calls += time;
        add_time(&rank->short_calls, step.site, step.peers, time);
        return;
    }
    peer_set *set = set_of(job, step.peers);
    holdup found = holdup_of(job, set, rank, step.flags & LC_STEP_IN_SECOND_HALF);
    lc_site_costs *costs = &job->sums->costs[step.site];
    if (!found.rank) {
        rank->in_calls += time;
        *(set->lacks_a_member ? &costs->unknown : &costs->transfer) += time;
        return;
    }
    rank->waits_for = found.rank;
    blame(job->sums, step.site, found, time);
}

static void advance(job_sweep *job, followed_rank *rank) {
    rank->before = rank->after;
    if (!lc_trace_next(job->sums->traces, &rank->reader, &rank->after)) rank->after = (lc_step){.time = INT64_MAX};
}

typedef struct {
    followed_rank *rank;
    lc_step step;
} passed_step;

/* Steps that lie within a quarter of a period count as one moment, so a set of peers is asked once for all of them. */
static void sweep(job_sweep *job) {
    double period = INFINITY;
    int64_t *next_times = lc_alloc(job->rank_count, sizeof *next_times), earliest = INT64_MAX;
    for (size_t i = 0; i < job->rank_count; i++) {
        followed_rank *rank = &job->ranks[i];
        lc_trace_rewind(&rank->reader, rank->trace);
        advance(job, rank);
        period = LC_MIN(period, rank->trace->period);
        next_times[i] = rank->after.time;
        earliest = LC_MIN(earliest, next_times[i]);
    }
    LC_ARRAY(passed_step) passed = {0};
    while (earliest < INT64_MAX) {
        job->now = earliest + (int64_t)(period / 4);
        job->round++;
        earliest = INT64_MAX;
        passed.count = 0;
        for (size_t i = 0; i < job->rank_count; i++) {
            for (followed_rank *rank = &job->ranks[i]; next_times[i] <= job->now; next_times[i] = rank->after.time) {
                LC_PUSH(passed, (passed_step){rank, rank->after});
                advance(job, rank);
            }
            earliest = LC_MIN(earliest, next_times[i]);
        }
        for (size_t i = 0; i < passed.count; i++) judge_step(job, passed.items[i].rank, passed.items[i].step);
    }
    LC_ARRAY_FREE(passed);
    free(next_times);
}

static followed_rank *least_in_calls(peer_set *set) {
    for (size_t i = 0, count = set->least_in_calls ? 0 : set->members.count; i < count; i++)
        if (!i || set->members.items[i]->in_calls < set->least_in_calls->in_calls)
            set->least_in_calls = set->members.items[i];
    return set->least_in_calls;
}

/* The least of many noisy totals is low by chance, so the difference must be the larger, the more peers there are. */
static double share_of_waiting(const followed_rank *rank, const followed_rank *peer, size_t peer_count) {
    double excess = rank->in_calls - peer->in_calls;
    double noise = sqrt(rank->in_calls * rank->trace->period + peer->in_calls * peer->trace->period);
    if (excess <= (1.5 + sqrt(2 * log((double)peer_count))) * noise) return 0;
    return excess < rank->in_short_calls ? excess / rank->in_short_calls : 1;
}

static void judge_short_calls(job_sweep *job, const followed_rank *rank) {
    for (size_t i = 0; i < rank->short_calls.pairs.count; i++) {
        pair_time calls = rank->short_calls.pairs.items[i];
        peer_set *set = set_of(job, calls.second);
        followed_rank *peer = least_in_calls(set);
        double waiting = peer ? calls.time * share_of_waiting(rank, peer, set->members.count) : 0;
        if (peer && waiting > 0) add_time(&peer->blame, calls.first, 0, waiting);
        lc_site_costs *costs = &job->sums->costs[calls.first];
        *(set->lacks_a_member ? &costs->unknown : &costs->brief) += calls.time - waiting;
    }
}

/* A rank that is late without having run more than the others was asleep, or had no processor. */
static void blame_lines(job_sweep *job, followed_rank *rank) {
    ledger *sums = job->sums;
    pair_times own = {0};
    lc_trace_rewind(&rank->reader, rank->trace);
    for (lc_step step; lc_trace_next(sums->traces, &rank->reader, &step);)
        if (!(step.flags & LC_STEP_IN_CALL)) add_time(&own, step.site, 0, step.length);
    double ahead = 0, net = 0, expected = 0;
    for (pair_time *line = own.pairs.items; line < own.pairs.items + own.pairs.count; line++) {
        line->time -= job->site_time[line->first] / (double)job->rank_count;
        ahead += LC_MAX(line->time, 0);
        net += line->time;
    }
    for (size_t i = 0; i < rank->blame.pairs.count; i++) expected += rank->blame.pairs.items[i].time;
    /* Work of its own explains the waiting if it makes up half of it, for each rank of the job. */
    bool is_explained = 2 * net >= expected / (double)job->rank_count;
    for (size_t i = 0; i < rank->blame.pairs.count; i++) {
        pair_time waited = rank->blame.pairs.items[i];
        if (!is_explained) sums->costs[waited.first].absent += waited.time;
        for (pair_time *line = own.pairs.items; is_explained && line < own.pairs.items + own.pairs.count; line++)
            if (line->time > 0)
                blame(sums, waited.first, (holdup){PEER_AT_WORK, rank, line->first, 0},
                      waited.time * line->time / ahead);
    }
    free_times(&own);
}

static void judge_job(ledger *sums, const lc_rank_trace *traces, size_t count) {
    job_sweep job = {sums, lc_alloc(count, sizeof *job.ranks), count,
                     .site_time = lc_alloc(sums->traces->sites.count, sizeof *job.site_time)};
    for (size_t i = 0; i < count; i++) job.ranks[i].trace = &traces[i];
    sweep(&job);
    for (size_t i = 0; i < count; i++) judge_short_calls(&job, &job.ranks[i]);
    for (size_t i = 0; i < count; i++) {
        if (job.ranks[i].blame.pairs.count) blame_lines(&job, &job.ranks[i]);
        free_times(&job.ranks[i].short_calls);
        free_times(&job.ranks[i].blame);
    }
    for (size_t i = 0; i < job.sets.count; i++) LC_ARRAY_FREE(job.sets.items[i].members);
    LC_ARRAY_FREE(job.sets);
    lc_map_free(&job.set_rows);
    free(job.site_time);
    free(job.ranks);
}

static int by_job_and_rank(const void *left, const void *right) {
    const lc_rank_trace *a = left, *b = right;
    if (a->job != b->job) return a->job < b->job ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

static void keep_larger(lc_largest_part *largest, uint32_t id, double time) {
    if (time > largest->time) *largest = (lc_largest_part){id, time};
}

lc_site_costs *lc_find_lateness(lc_traces *traces) {
    ledger sums = {traces, .costs = lc_alloc(traces->sites.count, sizeof *sums.costs)};
    lc_rank_trace *ranks = traces->ranks.items;
    if (traces->ranks.count) qsort(ranks, traces->ranks.count, sizeof *ranks, by_job_and_rank);
    for (size_t first = 0, end = 0; first < traces->ranks.count; first = end) {
        while (end < traces->ranks.count && ranks[end].job == ranks[first].job) end++;
        if (end - first > 1) judge_job(&sums, ranks + first, end - first);
    }
    for (size_t i = 0; i < sums.by_site.pairs.count; i++) {
        pair_time pair = sums.by_site.pairs.items[i];
        keep_larger(&sums.costs[pair.first].other, pair.second, pair.time);
        keep_larger(&sums.costs[pair.second].other, pair.first, pair.time);
    }
    for (size_t i = 0; i < sums.by_rank.pairs.count; i++) {
        pair_time pair = sums.by_rank.pairs.items[i];
        keep_larger(&sums.costs[pair.first].rank, pair.second, pair.time);
    }
    free_times(&sums.by_site);
    free_times(&sums.by_rank);
    return sums.costs;
}
