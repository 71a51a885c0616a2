#include "runtimes/mpi/agent/library.h"

#include <stdatomic.h>

#include "agent/support/probe.h"
#include "base/hash.h"

/* From each one's mpi.h. Intel MPI, MVAPICH and Cray's MPI share MPICH's. */
enum { MPICH_WORLD = 0x44000000, MPICH_NO_PEER = -1, MPICH_IN_PLACE = -1 };
enum { OPEN_MPI_NO_PEER = -2, OPEN_MPI_IN_PLACE = 1 };

/* They are called by their profiling names, so that no other tool sees the calls. */
#define QUESTIONS(X)                                                                                                   \
    X(Initialized)                                                                                                     \
    X(Type_size_x)                                                                                                     \
    X(Comm_size)                                                                                                       \
    X(Comm_rank)                                                                                                       \
    X(Comm_test_inter) X(Comm_remote_size) X(Comm_group) X(Comm_remote_group) X(Group_translate_ranks) X(Group_free)

#define DECLARE(name) lc_original name;
static struct {
    QUESTIONS(DECLARE)
    lc_original open_mpi_world, open_mpi_mark, mpich_mark;
} library;

static bool is_known;

static void check_library(void) {
    bool has_all = library.open_mpi_mark.variable ? library.open_mpi_world.variable : library.mpich_mark.variable;
#define CHECK(name) has_all &= library.name.function != NULL;
    QUESTIONS(CHECK)
    is_known = has_all;
}

#define LOOKUP(symbol, field) {.name = (symbol), .original = &library.field, .on_found = check_library},
#define LOOKUP_OF(name) LOOKUP("PMPI_" #name, name)
/* The library must itself have the symbol that tells its kind. One that only passes calls on to another has handles of
   its own. */
#define MARK(symbol, field)                                                                                            \
    {.name = "PMPI_Comm_size", .original = &library.field, .requires_symbol = (symbol), .on_found = check_library},
const lc_hook lc_mpi_lookups[] = {
    LOOKUP("ompi_mpi_comm_world", open_mpi_world) MARK("ompi_mpi_finalize", open_mpi_mark)
        MARK("MPIR_Dup_fn", mpich_mark) QUESTIONS(LOOKUP_OF){0},
};

bool lc_mpi_is_known(void) {
    return is_known;
}

static bool is_open_mpi(void) {
    return library.open_mpi_mark.variable;
}

static lc_mpi_word handle_in(lc_mpi_word word) {
    return is_open_mpi() ? word : (uint32_t)word;
}

static lc_mpi_word world(void) {
    return is_open_mpi() ? (lc_mpi_word)library.open_mpi_world.variable : MPICH_WORLD;
}

bool lc_mpi_is_world(lc_mpi_word communicator) {
    return handle_in(communicator) == world();
}

bool lc_mpi_is_in_place(lc_mpi_word buffer) {
    return (intptr_t)buffer == (is_open_mpi() ? OPEN_MPI_IN_PLACE : MPICH_IN_PLACE);
}

lc_mpi_word lc_mpi_request_at(lc_mpi_word requests, int index) {
    const void *array = lc_pointer_to(requests);
    return is_open_mpi() ? ((const lc_mpi_word *)array)[index] : ((const uint32_t *)array)[index];
}

static void ask(lc_original question, lc_mpi_word handle, void *answer) {
    ((int (*)(lc_mpi_word, void *))question.function)(handle, answer);
}

static int ask_number(lc_original question, lc_mpi_word handle) {
    int answer = 0;
    ask(question, handle, &answer);
    return answer;
}

/* With nothing to send, the type need not be valid. */
uint64_t lc_mpi_bytes(int64_t count, lc_mpi_word type) {
    int64_t size = 0;
    if (count > 0) ask(library.Type_size_x, type, &size);
    return size > 0 ? (uint64_t)count * (uint64_t)size : 0;
}

static bool joins_two_groups(lc_mpi_word communicator) {
    return ask_number(library.Comm_test_inter, communicator);
}

int lc_mpi_peer_count(lc_mpi_word communicator) {
    return ask_number(joins_two_groups(communicator) ? library.Comm_remote_size : library.Comm_size, communicator);
}

int lc_mpi_own_rank(lc_mpi_word communicator) {
    return joins_two_groups(communicator) ? LC_MPI_NO_PEER : ask_number(library.Comm_rank, communicator);
}

/* A program that only opens sessions has no world. */
static bool has_world(void) {
    int answer = 0;
    ((int (*)(int *))library.Initialized.function)(&answer);
    return answer;
}

uint32_t lc_mpi_job_size(void) {
    return (uint32_t)ask_number(library.Comm_size, world());
}

static int32_t translate(lc_mpi_word communicator, int peer) {
    if (!has_world()) return LC_MPI_UNKNOWN_PEER;
    union {
        lc_mpi_word pointer;
        uint32_t number;
    } groups[2] = {{0}, {0}};
    ask(joins_two_groups(communicator) ? library.Comm_remote_group : library.Comm_group, communicator, &groups[0]);
    ask(library.Comm_group, world(), &groups[1]);
    int found = LC_MPI_UNKNOWN_PEER;
    ((int (*)(lc_mpi_word, int, const int *, lc_mpi_word, int *))library.Group_translate_ranks.function)(
        is_open_mpi() ? groups[0].pointer : groups[0].number, 1, &peer,
        is_open_mpi() ? groups[1].pointer : groups[1].number, &found);
    for (size_t i = 0; i < 2; i++) ((int (*)(void *))library.Group_free.function)(&groups[i]);
    return found < 0 ? LC_MPI_UNKNOWN_PEER : found;
}

/* Each has the upper half of a hash, and then a rank of the job. One word is read whole by any thread. */
enum { TRANSLATIONS = 1024 };
static _Atomic uint64_t translations[TRANSLATIONS];
static _Atomic uint32_t communicators_freed;

void lc_mpi_forget_communicators(void) {
    communicators_freed++;
}

int32_t lc_mpi_job_rank(lc_mpi_word communicator, int peer) {
    if (peer == (is_open_mpi() ? OPEN_MPI_NO_PEER : MPICH_NO_PEER)) return LC_MPI_NO_PEER;
    if (peer < 0) return LC_MPI_UNKNOWN_PEER;
    if (lc_mpi_is_world(communicator)) return peer;
    uint64_t hash =
        lc_hash_word(lc_hash_word(handle_in(communicator)) + ((uint64_t)communicators_freed << 32) + (uint64_t)peer);
    _Atomic uint64_t *slot = &translations[hash % TRANSLATIONS];
    uint64_t known = atomic_load_explicit(slot, memory_order_relaxed);
    if (known >> 32 == hash >> 32) return (int32_t)known;
    int32_t rank = translate(communicator, peer);
    atomic_store_explicit(slot, hash >> 32 << 32 | (uint32_t)rank, memory_order_relaxed);
    return rank;
}

/* To translate every member would take time that grows with the square of the job, so a few stand for all. */
lc_rank_range lc_mpi_members(lc_mpi_word communicator) {
    enum { CHECKS = 8 };
    int64_t count = lc_mpi_peer_count(communicator);
    if (count < 1) return (lc_rank_range){0};
    if (has_world() && count == lc_mpi_job_size()) return (lc_rank_range){0, 1, (uint32_t)count};
    int64_t first = lc_mpi_job_rank(communicator, 0);
    int64_t stride = count > 1 ? lc_mpi_job_rank(communicator, 1) - first : 1;
    for (int64_t check = 0; check <= CHECKS; check++) {
        int64_t member = (count - 1) * check / CHECKS, rank = lc_mpi_job_rank(communicator, (int)member);
        if (rank < 0 || rank != first + member * stride) return (lc_rank_range){0};
    }
    if (stride < 0)
        return (lc_rank_range){(uint32_t)(first + (count - 1) * stride), (uint32_t)-stride, (uint32_t)count};
    return (lc_rank_range){(uint32_t)first, (uint32_t)stride, (uint32_t)count};
}
