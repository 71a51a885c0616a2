/* Hooks on MPI's calls, which say with whom a sampled call dealt, and how many bytes. A hook reads no clock and asks
   the library nothing unless a sample landed in the call, or the call is a meeting or starts a request.

   Each call is hooked as MPI_name and as PMPI_name. Fortran's bindings and other tools' wrappers go on to one of them.
 */
#include <errno.h>
#include <stdatomic.h>

#include "agent/features.h"
#include "agent/support/channel.h"
#include "agent/support/probe.h"
#include "base/hash.h"
#include "base/memory.h"
#include "os/clock.h"
#include "runtimes/mpi/agent/report.h"

#define INLINED static inline __attribute__((always_inline))

/* The numbers of model/samples.h. */
#define FIRST_MEETING UINT32_C(1)
#define LAST_MEETING UINT32_MAX

/* Where a call has its arguments, counted from 1. 0 is none. */
typedef struct {
    uint8_t count, type;   /* of the buffer */
    uint8_t counts;        /* in place of `count`: an array, with one for each peer */
    uint8_t count2, type2; /* of a second buffer */
    uint8_t unless_in_place;
    uint8_t peer, peer2; /* with neither, it deals with the whole communicator */
    uint8_t root;
    uint8_t communicator;
    uint8_t request;  /* that it starts */
    uint8_t requests; /* that it waits for: one, or else `request_count` */
    uint8_t request_count;
    bool count_is_for_each_peer, waits_for_root, holds_all_back;
} signature;

#define MESSAGE .count = 2, .type = 3, .peer = 4, .communicator = 6
#define TO_ALL .count = 5, .type = 6, .communicator = 7, .count_is_for_each_peer = true

/* The name, the number of arguments, and the signature. */
#define CALLS(X)                                                                                                       \
    X(Send, 6, MESSAGE)                                                                                                \
    X(Ssend, 6, MESSAGE)                                                                                               \
    X(Recv, 7, MESSAGE)                                                                                                \
    X(Sendrecv, 12, .count = 2, .type = 3, .peer = 4, .count2 = 7, .type2 = 8, .peer2 = 9, .communicator = 11)         \
    X(Probe, 4, .peer = 1, .communicator = 3)                                                                          \
    X(Isend, 7, MESSAGE, .request = 7)                                                                                 \
    X(Issend, 7, MESSAGE, .request = 7)                                                                                \
    X(Irecv, 7, MESSAGE, .request = 7)                                                                                 \
    X(Send_init, 7, MESSAGE, .request = 7)                                                                             \
    X(Recv_init, 7, MESSAGE, .request = 7)                                                                             \
    X(Wait, 2, .requests = 1)                                                                                          \
    X(Waitall, 3, .request_count = 1, .requests = 2)                                                                   \
    X(Waitany, 4, .request_count = 1, .requests = 2)                                                                   \
    X(Waitsome, 5, .request_count = 1, .requests = 2)                                                                  \
    X(Barrier, 1, .communicator = 1, .holds_all_back = true)                                                           \
    X(Allreduce, 6, .count = 3, .type = 4, .communicator = 6, .holds_all_back = true)                                  \
    X(Reduce, 7, .count = 3, .type = 4, .root = 6, .communicator = 7)                                                  \
    X(Bcast, 5, .count = 2, .type = 3, .root = 4, .communicator = 5, .waits_for_root = true)                           \
    X(Allgather, 7, TO_ALL)                                                                                            \
    X(Alltoall, 7, TO_ALL)                                                                                             \
    X(Allgatherv, 8, .counts = 5, .type = 7, .communicator = 8)                                                        \
    X(Alltoallv, 9, .counts = 6, .type = 8, .communicator = 9)                                                         \
    X(Gather, 8, .unless_in_place = 1, .count = 2, .type = 3, .root = 7, .communicator = 8)                            \
    X(Gatherv, 9, .unless_in_place = 1, .count = 2, .type = 3, .root = 8, .communicator = 9)                           \
    X(Scatter, 8, .unless_in_place = 4, .count = 5, .type = 6, .root = 7, .communicator = 8, .waits_for_root = true)   \
    X(Scatterv, 9, .unless_in_place = 5, .count = 6, .type = 7, .root = 8, .communicator = 9, .waits_for_root = true)  \
    X(Ibarrier, 2, .communicator = 1, .request = 2)                                                                    \
    X(Iallreduce, 7, .count = 3, .type = 4, .communicator = 6, .request = 7)

/* When the thread's latest sample was taken. */
static _Thread_local volatile int64_t sampled_at;

static bool is_hooked;
static uint32_t job_size; /* 0 unless the job's start was seen, without which the ranks would count differently */
static uint32_t collectives;

/* The requests that are under way, by a hash of the handle. A collision or a race only loses what one says. */
typedef struct {
    _Atomic lc_mpi_word handle;
    _Atomic uint64_t bytes;
    _Atomic int32_t peer;
} pending_request;

enum { PENDING_REQUESTS = 2048, MOST_AWAITED = 128 };
static pending_request pending[PENDING_REQUESTS];

#define GET(field) atomic_load_explicit(&(field), memory_order_relaxed)
#define SET(field, value) atomic_store_explicit(&(field), value, memory_order_relaxed)

static pending_request *slot_of(lc_mpi_word request) {
    return &pending[lc_hash_word(request) % PENDING_REQUESTS];
}

/* A call that is under way. */
typedef struct {
    int64_t sample_before;
    int64_t start; /* of a meeting */
    uint32_t meeting;
    int awaited_count;
} call_state;

INLINED uint64_t bytes_of(signature of, const lc_mpi_word *arguments) {
    /* Across two groups, those on the root's side give no buffer. */
    if (of.root && (int)arguments[of.root] < 0) return 0;
    if (of.unless_in_place && lc_mpi_is_in_place(arguments[of.unless_in_place])) return 0;
    int64_t count = of.count ? (int)arguments[of.count] : 0;
    int peers = of.counts || of.count_is_for_each_peer ? lc_mpi_peer_count(arguments[of.communicator]) : 1;
    for (int i = 0; of.counts && i < peers; i++) count += ((const int *)lc_pointer_to(arguments[of.counts]))[i];
    return lc_mpi_bytes(of.count_is_for_each_peer ? count * peers : count, arguments[of.type]);
}

static void describe_message(lc_mpi_report *report, lc_mpi_word communicator, int peer, int count, lc_mpi_word type) {
    int32_t rank = lc_mpi_job_rank(communicator, peer);
    lc_mpi_add_peer(report, rank);
    if (rank != LC_MPI_NO_PEER) report->bytes += lc_mpi_bytes(count, type);
}

static void describe_collective(lc_mpi_report *report, signature of, const lc_mpi_word *arguments) {
    lc_mpi_word communicator = arguments[of.communicator];
    int root = (int)arguments[of.root];
    report->bytes = bytes_of(of, arguments);
    if (of.waits_for_root && root >= 0 && root != lc_mpi_own_rank(communicator))
        lc_mpi_add_peer(report, lc_mpi_job_rank(communicator, root));
    else
        lc_mpi_set_peers(report, lc_mpi_members(communicator));
}

/* A request that is not listed is most often a null one. */
static void describe_wait(lc_mpi_report *report, const lc_mpi_word *awaited, int count) {
    report->has_unknown_peer = count > MOST_AWAITED;
    for (int i = 0; i < LC_MIN(count, MOST_AWAITED); i++) {
        pending_request *request = slot_of(awaited[i]);
        if (GET(request->handle) != awaited[i]) continue;
        report->bytes += GET(request->bytes);
        lc_mpi_add_peer(report, GET(request->peer));
    }
}

static __attribute__((noinline)) void report_call(const char *name, signature of, const lc_mpi_word *arguments,
                                                  call_state call, const lc_mpi_word *awaited) {
    int saved = errno;
    lc_mpi_report report = {name, call.meeting ? call.start : call.sample_before, lc_now(), .meeting = call.meeting};
    lc_mpi_word communicator = arguments[of.communicator];
    if (of.requests)
        describe_wait(&report, awaited, call.awaited_count);
    else if (of.peer)
        describe_message(&report, communicator, (int)arguments[of.peer], (int)arguments[of.count], arguments[of.type]);
    else
        describe_collective(&report, of, arguments);
    if (of.peer2)
        describe_message(&report, communicator, (int)arguments[of.peer2], (int)arguments[of.count2],
                         arguments[of.type2]);
    lc_mpi_send_report(&report);
    errno = saved;
}

/* The program may free the type and the communicator before it waits, so they are asked about now. */
INLINED void note_request(signature of, const lc_mpi_word *arguments) {
    lc_mpi_word handle = lc_mpi_request_at(arguments[of.request], 0);
    int32_t peer = of.peer ? lc_mpi_job_rank(arguments[of.communicator], (int)arguments[of.peer]) : LC_MPI_UNKNOWN_PEER;
    pending_request *request = slot_of(handle);
    SET(request->bytes, peer == LC_MPI_NO_PEER ? 0 : bytes_of(of, arguments));
    SET(request->peer, peer);
    SET(request->handle, handle);
}

/* A wait overwrites the handles of the requests that it ends, so `awaited` gets a copy. */
INLINED call_state before_call(signature of, const lc_mpi_word *arguments, lc_mpi_word *awaited) {
    call_state call = {.sample_before = sampled_at};
    if (of.requests && arguments[of.requests]) {
        call.awaited_count = of.request_count ? (int)arguments[of.request_count] : 1;
        for (int i = 0; i < LC_MIN(call.awaited_count, MOST_AWAITED); i++)
            awaited[i] = lc_mpi_request_at(arguments[of.requests], i);
    }
    bool is_empty = of.count && (int)arguments[of.count] <= 0;
    if (of.holds_all_back && job_size && !is_empty && lc_mpi_is_world(arguments[of.communicator])) {
        /* The 1st, 2nd, 4th, 8th and so on: few, and yet one is in the second half of any job. */
        uint32_t earlier = collectives;
        collectives += collectives < LAST_MEETING - 1;
        if (!(collectives & earlier)) {
            call.meeting = FIRST_MEETING + collectives;
            call.start = lc_now();
        }
    }
    return call;
}

INLINED void after_call(const char *name, signature of, const lc_mpi_word *arguments, call_state call,
                        const lc_mpi_word *awaited) {
    if (of.request) note_request(of, arguments);
    if (sampled_at != call.sample_before || call.meeting) report_call(name, of, arguments, call, awaited);
    for (int i = 0; of.requests && i < LC_MIN(call.awaited_count, MOST_AWAITED); i++) {
        pending_request *request = slot_of(awaited[i]);
        if (lc_mpi_request_at(arguments[of.requests], i) != awaited[i]) SET(request->handle, 0);
    }
}

static void report_meeting(const char *name, uint32_t meeting, int64_t start) {
    int saved = errno;
    lc_mpi_report report = {name, start, lc_now(), .meeting = meeting};
    if (meeting == FIRST_MEETING) job_size = lc_mpi_job_size();
    lc_mpi_set_peers(&report, (lc_rank_range){0, 1, job_size});
    if (job_size) lc_mpi_send_report(&report);
    errno = saved;
}

/* Every argument of these calls is an int, a handle or a pointer, so a word passes any of them on unchanged. */
#define EACH_1(X) X(1)
#define EACH_2(X) EACH_1(X), X(2)
#define EACH_3(X) EACH_2(X), X(3)
#define EACH_4(X) EACH_3(X), X(4)
#define EACH_5(X) EACH_4(X), X(5)
#define EACH_6(X) EACH_5(X), X(6)
#define EACH_7(X) EACH_6(X), X(7)
#define EACH_8(X) EACH_7(X), X(8)
#define EACH_9(X) EACH_8(X), X(9)
#define EACH_12(X) EACH_9(X), X(10), X(11), X(12)
#define PARAMETER(n) lc_mpi_word argument##n
#define ARGUMENT(n) argument##n
#define CALL_ORIGINAL(symbol, arity)                                                                                   \
    ((int (*)(EACH_##arity(PARAMETER)))original_##symbol.function)(EACH_##arity(ARGUMENT))

#define DEFINE_HOOK(symbol, name, arity, ...)                                                                          \
    static lc_original original_##symbol;                                                                              \
    static int hooked_##symbol(EACH_##arity(PARAMETER)) {                                                              \
        if (!lc_mpi_is_known()) return CALL_ORIGINAL(symbol, arity);                                                   \
        const lc_mpi_word arguments[] = {0, EACH_##arity(ARGUMENT)};                                                   \
        lc_mpi_word awaited[MOST_AWAITED];                                                                             \
        call_state call = before_call((signature){__VA_ARGS__}, arguments, awaited);                                   \
        int failure = CALL_ORIGINAL(symbol, arity);                                                                    \
        if (!failure) after_call("MPI_" #name, (signature){__VA_ARGS__}, arguments, call, awaited);                    \
        return failure;                                                                                                \
    }

#define DEFINE_START_HOOK(symbol, name, arity)                                                                         \
    static lc_original original_##symbol;                                                                              \
    static int hooked_##symbol(EACH_##arity(PARAMETER)) {                                                              \
        int64_t start = lc_now();                                                                                      \
        int failure = CALL_ORIGINAL(symbol, arity);                                                                    \
        if (!failure && lc_mpi_is_known()) report_meeting("MPI_" #name, FIRST_MEETING, start);                         \
        return failure;                                                                                                \
    }

#define DEFINE_END_HOOK(symbol, name)                                                                                  \
    static lc_original original_##symbol;                                                                              \
    static int hooked_##symbol(void) {                                                                                 \
        int64_t start = lc_now();                                                                                      \
        int failure = ((int (*)(void))original_##symbol.function)();                                                   \
        report_meeting("MPI_" #name, LAST_MEETING, start);                                                             \
        return failure;                                                                                                \
    }

#define DEFINE_FREE_HOOK(symbol)                                                                                       \
    static lc_original original_##symbol;                                                                              \
    static int hooked_##symbol(PARAMETER(1)) {                                                                         \
        int failure = CALL_ORIGINAL(symbol, 1);                                                                        \
        lc_mpi_forget_communicators();                                                                                 \
        return failure;                                                                                                \
    }

#define DEFINE_HOOKS(name, ...) DEFINE_HOOK(MPI_##name, name, __VA_ARGS__) DEFINE_HOOK(PMPI_##name, name, __VA_ARGS__)
CALLS(DEFINE_HOOKS)
DEFINE_START_HOOK(MPI_Init, Init, 2)
DEFINE_START_HOOK(PMPI_Init, Init, 2)
DEFINE_START_HOOK(MPI_Init_thread, Init_thread, 4)
DEFINE_START_HOOK(PMPI_Init_thread, Init_thread, 4)
DEFINE_END_HOOK(MPI_Finalize, Finalize)
DEFINE_END_HOOK(PMPI_Finalize, Finalize)
DEFINE_FREE_HOOK(MPI_Comm_free)
DEFINE_FREE_HOOK(PMPI_Comm_free)
DEFINE_FREE_HOOK(MPI_Comm_disconnect)
DEFINE_FREE_HOOK(PMPI_Comm_disconnect)

/* Another tool's wrapper has no profiling names beside it, and is left alone. */
#define ROW(symbol)                                                                                                    \
    {.name = #symbol,                                                                                                  \
     .replacement = (lc_any_function *)hooked_##symbol,                                                                \
     .original = &original_##symbol,                                                                                   \
     .requires_symbol = "PMPI_Comm_size"},
#define ROWS(name, ...) ROW(MPI_##name) ROW(PMPI_##name)

static const lc_hook hooks[] = {
    CALLS(ROWS) ROWS(Init, ) ROWS(Init_thread, ) ROWS(Finalize, ) ROWS(Comm_free, ) ROWS(Comm_disconnect, ){0},
};

/* Other processes are spared the search for these names. */
static void hook_a_rank(void) {
    is_hooked = lc_channel_rank() >= 0;
    if (is_hooked) lc_hooks_install((const lc_hook *[]){lc_mpi_lookups, hooks, NULL});
}

static void note_sample(void) {
    if (is_hooked) sampled_at = lc_now();
}

const lc_feature lc_mpi_feature = {.on = {[LC_ON_START] = hook_a_rank, [LC_ON_SAMPLE] = note_sample}};
