#include "record/build/parallel/findings.h"

#include <sched.h>

#include "os/clock.h"
#include "view/wording/units.h"

/* A finding must be about so much time, and so much of the time in which the program ran. */
#define LEAST_STAKE (30.0 * LC_MILLISECOND)
#define LEAST_SHARE 0.05
#define LEAST_SERIAL_SHARE 0.1
/* Of the useful work, what must be in parallel for the rest to be called serial. A region of several
   threads needs less. */
#define LEAST_PARALLEL_WORK 0.2
/* Queueing, as a part of the CPU time, from which timing says more about the machine than about the program. */
#define DISTURBED_FROM 0.15
#define MOSTLY 0.8
/* Of a region's time. */
#define NOTABLE_PART 0.15
#define LOCKED_PART 0.02
#define OVERHEAD_PART 0.33
/* Of the time of the slowest among threads that several lines start. */
#define SIBLING_PART 0.1

typedef struct {
    const lc_parallel_tally *tally;
    lc_profile *profile;
    bool is_disturbed;
    uint32_t widest;    /* the threads of the widest region that has notable work */
    double region_work; /* of those with several threads */
} judge;

/* The threads of one region. */
typedef struct {
    uint32_t width;     /* the most that were there at once */
    double least, most; /* work of one */
    bool are_siblings;  /* each was started by a line of its own */
} team;

typedef struct {
    uint32_t region;
    int64_t time;
    int change;
} membership;

static lc_figure figure(double time) {
    return lc_value_figure(time, "ns");
}

/* Takes over the message. */
static void report_at(const judge *by, lc_string file, uint32_t line, const char *kind, double stake, char *message) {
    lc_profile *profile = by->profile;
    lc_finding finding = {file, line, .stake = (uint32_t)LC_MIN(stake / LC_MILLISECOND + 1, UINT32_MAX)};
    finding.kind = lc_profile_intern(profile, kind);
    finding.message = lc_profile_intern(profile, message);
    free(message);
    lc_profile_add_finding(profile, finding);
    profile->info.is_parallel = true;
}

static void report(const judge *by, lc_frame_id line, const char *kind, double stake, char *message) {
    lc_frame frame = by->profile->frames.items[line];
    report_at(by, frame.file, frame.line, kind, stake, message);
}

static bool matters(const judge *by, double stake, double share) {
    return stake >= LEAST_STAKE && stake >= share * by->tally->running;
}

static int by_region_and_time(const void *left, const void *right) {
    const membership *a = left, *b = right;
    if (a->region != b->region) return a->region < b->region ? -1 : 1;
    return a->time != b->time ? (a->time < b->time ? -1 : 1) : b->change - a->change;
}

/* By region. The caller frees the array. */
static team *find_teams(const lc_region_tallies *tally) {
    team *teams = lc_alloc(tally->sums.count + 1, sizeof *teams);
    for (size_t i = 0; i < tally->sums.count; i++) teams[i].least = tally->sums.items[i].work;
    LC_ARRAY(membership) changes = {0};
    for (size_t i = 0; i < tally->members.count; i++) {
        const lc_member_tally *member = &tally->members.items[i];
        team *of = &teams[member->region];
        /* A thread that only hands out the work is not one of those that do it. */
        if (member->work == 0 && !member->has_spun) continue;
        of->least = LC_MIN(of->least, member->work);
        of->most = LC_MAX(of->most, member->work);
        LC_PUSH(changes, (membership){member->region, member->first, 1});
        LC_PUSH(changes, (membership){member->region, member->last, -1});
    }
    if (changes.count) qsort(changes.items, changes.count, sizeof *changes.items, by_region_and_time);
    int present = 0;
    for (size_t i = 0; i < changes.count; i++) {
        team *of = &teams[changes.items[i].region];
        present += changes.items[i].change;
        of->width = LC_MAX(of->width, (uint32_t)present);
    }
    LC_ARRAY_FREE(changes);
    return teams;
}

static void judge_oversubscription(const judge *by, const lc_region *region, const lc_region_tally *sums,
                                   team threads) {
    uint32_t cores = by->profile->info.cores;
    bool is_nested = region->inner && sums->nested > NOTABLE_PART * sums->work;
    double stake = sums->waste / cores;
    if (!region->rule || !matters(by, stake, LEAST_SHARE)) return;
    report(by, region->line, "oversubscribed", stake,
           lc_format("%s%u threads share %u core%s, and spend %s of CPU time on waiting for each other. %s",
                     is_nested ? "Its threads start threads of their own, so " : "", threads.width, cores,
                     cores == 1 ? "" : "s", figure(sums->waste).text,
                     (is_nested ? region->inner : region->rule)->for_too_many));
}

static bool judge_size(const judge *by, const lc_region *region, const lc_region_tally *sums) {
    double whole = sums->elapsed + sums->overhead;
    if (!region->rule || by->is_disturbed || sums->overhead < OVERHEAD_PART * whole || whole < MOSTLY * sums->work ||
        sums->locked > NOTABLE_PART * sums->waste || !matters(by, sums->overhead, LEAST_SHARE))
        return false;
    report(by, region->line, "small-region", sums->overhead,
           lc_format("It takes %s for %s of work, too little each time to repay starting and joining its threads. %s",
                     figure(whole).text, figure(sums->work).text,
                     region->rule->is_library_work ? region->rule->for_too_many
                                                   : "Run it on one thread, or make an outer loop the parallel one."));
    return true;
}

/* Where the large piece falls to another thread each time, their sums are alike, and only the clock shows the wait.
   Locks, a busy machine and the cost of starting look the same on it, and must be ruled out. */
static bool takes_turns_at_being_late(const judge *by, const lc_region *region, const lc_region_tally *sums,
                                      team threads) {
    return !by->is_disturbed && (region->rule || sums->members > threads.width) &&
           sums->locked < LOCKED_PART * sums->work && sums->full_handed > 0 &&
           2 * sums->long_short_handed >= sums->elapsed - sums->full_handed;
}

static void judge_balance(const judge *by, const lc_region_piece *piece, const lc_region_tally *sums, team threads) {
    const lc_region *region = &by->tally->roles.regions.items[piece->region];
    double mean = sums->work / threads.width;
    if (sums->members > threads.width + 1) threads.most = 0; /* they came and went */
    if (threads.most < MOSTLY * sums->elapsed && takes_turns_at_being_late(by, region, sums, threads)) {
        threads.most = sums->elapsed;
        threads.least = LC_MIN(sums->full_handed, mean);
    }
    double saving = threads.most - mean;
    /* Where other work fills the wait, the clock shows none. */
    if (piece->sharing.may_overlap && sums->elapsed - mean < saving / 2) return;
    const char *cure = region->rule ? region->rule->for_uneven : LC_CUT_INTO_PIECES;
    if (piece->sharing.for_uneven) cure = piece->sharing.for_uneven;
    uint32_t line = piece->sharing.line ? piece->sharing.line : by->profile->frames.items[region->line].line;
    if (!cure || saving < NOTABLE_PART * threads.most || !matters(by, saving, LEAST_SHARE)) return;
    report_at(
        by, piece->file, line, "imbalance", saving,
        lc_format("%s %u threads work %s at least, %s on average and %s at most. Evening them out would save %s%s. %s",
                  threads.are_siblings ? "The thread that it starts is the slowest of those started with it. The"
                                       : "Its",
                  threads.width, figure(threads.least).text, figure(mean).text, figure(threads.most).text,
                  figure(saving).text, threads.most < MOSTLY * sums->elapsed ? " or more" : "", cure));
}

/* Returns whether its balance is left to judge. */
static bool judge_region(judge *by, const lc_region *region, const lc_region_tally *sums, team threads) {
    if (threads.width < 2) return false;
    by->region_work += sums->work;
    if (sums->work >= LEAST_STAKE) by->widest = LC_MAX(by->widest, threads.width);
    if (!by->profile->frames.items[region->line].line) return false;
    if (threads.width <= by->profile->info.cores) return !judge_size(by, region, sums);
    judge_oversubscription(by, region, sums, threads);
    return false;
}

static void judge_regions(judge *by, const team *teams) {
    const lc_parallel_tally *tally = by->tally;
    bool *is_left = lc_alloc(tally->by_region.sums.count + 1, sizeof *is_left);
    for (size_t i = 1; i < tally->by_region.sums.count; i++)
        is_left[i] = judge_region(by, &tally->roles.regions.items[i], &tally->by_region.sums.items[i], teams[i]);
    team *of_piece = find_teams(&tally->by_piece);
    for (size_t i = 1; i < tally->by_piece.sums.count; i++) {
        const lc_region_piece *piece = &tally->pieces.all.items[i];
        if (!is_left[piece->region] || piece->sharing.is_serial) continue;
        /* A thread that has no sample in the piece got none of its work. */
        team threads = of_piece[i];
        threads.width = teams[piece->region].width;
        if (tally->by_piece.sums.items[i].members < threads.width) threads.least = 0;
        judge_balance(by, piece, &tally->by_piece.sums.items[i], threads);
    }
    free(of_piece);
    free(is_left);
}

/* The function in which a line started this one thread and no other; or 0. */
static lc_function_id starter_of(const judge *by, const lc_member_tally *member) {
    lc_region region = by->tally->roles.regions.items[member->region];
    lc_frame line = by->profile->frames.items[region.line];
    return !region.rule && line.line && by->tally->by_region.sums.items[member->region].members == 1 ? line.function
                                                                                                     : 0;
}

/* A thread that does little and mostly sleeps, as a logger does, is not there to share the work. */
static bool is_sibling(const judge *by, const lc_member_tally *member, const lc_member_tally *of) {
    return starter_of(by, member) == starter_of(by, of) && member->last > of->first &&
           (double)llabs(member->first - of->first) <= SIBLING_PART * (double)(of->last - of->first) &&
           (member->work >= SIBLING_PART * of->work ||
            (member->last > member->first && 2 * member->work >= (double)(member->last - member->first)));
}

/* Threads that one function starts together, each on a line of its own, are a team too. The slowest stands for it. */
static void judge_siblings(judge *by, const lc_member_tally *slowest, team *teams) {
    const lc_region_tallies *tallies = &by->tally->by_region;
    team threads = {.least = slowest->work, .most = slowest->work, .are_siblings = true};
    lc_region_tally sums = {0};
    for (const lc_member_tally *each = tallies->members.items; each < tallies->members.items + tallies->members.count;
         each++) {
        if (!is_sibling(by, each, slowest)) continue;
        if (each != slowest && each->thread == slowest->thread) continue; /* tasks that take turns on it */
        if (each->work > slowest->work) return;
        threads.width++;
        threads.least = LC_MIN(threads.least, each->work);
        sums.work += each->work;
        sums.elapsed += tallies->sums.items[each->region].elapsed;
    }
    if (threads.width < 2 || threads.width > by->profile->info.cores) return;
    teams[slowest->region] = threads;
    lc_frame line = by->profile->frames.items[by->tally->roles.regions.items[slowest->region].line];
    judge_balance(by, &(lc_region_piece){.region = slowest->region, .file = line.file}, &sums, threads);
}

typedef struct {
    lc_frame_id frame;
    double work, alone;
    bool is_reported;
} line_sum;

typedef struct {
    LC_ARRAY(line_sum) sums;
    lc_map rows; /* by file and line, plus one */
} line_sums;

static line_sum *sum_of_line(line_sums *lines, const lc_profile *profile, lc_frame_id frame) {
    uint32_t *row =
        lc_map_at(&lines->rows, lc_pair(profile->frames.items[frame].file, profile->frames.items[frame].line));
    if (!*row) {
        LC_PUSH(lines->sums, (line_sum){.frame = frame});
        *row = (uint32_t)lines->sums.count;
    }
    return &lines->sums.items[*row - 1];
}

static bool judge_line(const judge *by, line_sum *line, double alone, double work, double all_work) {
    if (!by->profile->frames.items[line->frame].line || alone < MOSTLY * work ||
        !matters(by, alone, LEAST_SERIAL_SHARE))
        return false;
    if (line->is_reported) return true;
    uint32_t cores = LC_MIN(by->widest, by->profile->info.cores);
    double saving = alone - alone / cores;
    report(by, line->frame, "serial", saving,
           lc_format("It ran alone for %s, which limits the speed-up to %.1f times on any number of cores. Sharing it "
                     "among %u cores would save %s.",
                     figure(alone).text, all_work / alone, cores, figure(saving).text));
    return line->is_reported = true;
}

/* A line that is serial by itself comes first. What is spread over many goes to the innermost call that holds enough.
 */
static void judge_serial_lines(const judge *by, const team *teams) {
    const lc_parallel_tally *tally = by->tally;
    const lc_profile *profile = by->profile;
    size_t count = tally->stacks.count;
    lc_stack_tally *totals = lc_alloc(count, sizeof *totals);
    line_sums lines = {0};
    double work = 0, alone = 0;
    for (size_t id = 1; id < count; id++) {
        lc_stack_role role = tally->roles.of.items[id];
        totals[id] = tally->stacks.items[id];
        if (totals[id].work == 0) continue;
        /* The last thread to finish a region runs alone too, and that is imbalance. */
        const lc_region_piece *piece = &tally->pieces.all.items[tally->pieces.of.items[id]];
        if (teams[piece->region].width > 1 && !piece->sharing.is_serial) totals[id].alone = 0;
        line_sum *line = sum_of_line(&lines, profile, role.line);
        line->work += totals[id].work;
        line->alone += totals[id].alone;
        work += totals[id].work;
        alone += totals[id].alone;
    }
    bool is_parallel = work - alone >= LEAST_PARALLEL_WORK * work || matters(by, by->region_work, LEAST_SHARE);
    for (line_sum *line = lines.sums.items; is_parallel && line < lines.sums.items + lines.sums.count; line++)
        judge_line(by, line, line->alone, line->work, work);
    for (size_t id = count - 1; is_parallel && id > 0; id--) {
        if (totals[id].work == 0) continue;
        lc_stack stack = profile->stacks.items[id];
        line_sum *line = sum_of_line(&lines, profile, tally->roles.of.items[id].line);
        bool is_call_of_mine = tally->roles.of.items[id].line == stack.frame;
        if (line->is_reported || (is_call_of_mine && judge_line(by, line, totals[id].alone, totals[id].work, work)))
            totals[id].alone = 0;
        totals[stack.parent].work += totals[id].work;
        totals[stack.parent].alone += totals[id].alone;
    }
    LC_ARRAY_FREE(lines.sums);
    lc_map_free(&lines.rows);
    free(totals);
}

void lc_add_parallel_findings(const lc_parallel_tally *tally, lc_profile *profile) {
    if (!tally->has_several_threads) return;
    /* A short program may end while its first samples are being named, before its threads were looked at. It most
       likely had the recorder's cores, and it may have queued for them. */
    bool was_seen = profile->info.cores;
    cpu_set_t own;
    if (!was_seen && sched_getaffinity(0, sizeof own, &own) == 0) profile->info.cores = (uint32_t)CPU_COUNT(&own);
    if (!profile->info.cores) return;
    profile->info.is_parallel = tally->running >= LEAST_STAKE && tally->cpu_time >= LC_PARALLEL_FROM * tally->running;
    judge by = {tally, profile, .is_disturbed = !was_seen || lc_queueing_per_cpu_time(profile) > DISTURBED_FROM};
    team *teams = find_teams(&tally->by_region);
    judge_regions(&by, teams);
    for (size_t i = 0; i < tally->by_region.members.count; i++) {
        const lc_member_tally *member = &tally->by_region.members.items[i];
        if (member->work >= LEAST_STAKE && starter_of(&by, member)) judge_siblings(&by, member, teams);
    }
    /* Child processes are in no region. */
    if (profile->info.is_parallel && by.widest < 2) by.widest = profile->info.cores;
    /* On a busy machine any line may seem to run alone. Outside a team's regions it is sure to. */
    if (by.widest > 1 && profile->info.cores > 1 && (!by.is_disturbed || tally->roles.has_teams))
        judge_serial_lines(&by, teams);
    free(teams);
}
