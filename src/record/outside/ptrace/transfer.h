/* A read or a write that a stop has cut short, and what is left of it.

   To the kernel a stop is a signal, and a blocking call that has moved some bytes returns their count at a signal. A
   program that handles no signal need not expect that. So the thread is made to move the rest, piece by piece, and its
   call then returns the sum. All of these need the thread to be stopped by the caller. */
#ifndef LC_RECORD_OUTSIDE_PTRACE_TRANSFER_H
#define LC_RECORD_OUTSIDE_PTRACE_TRANSFER_H

#include "arch/rerun.h"

typedef struct {
    pid_t tid;
    const struct lc_transfer_kind *kind;
    lc_saved_call call;
    uint64_t done, wanted; /* bytes, or the messages of sendmmsg and recvmmsg */
    bool is_in_call;       /* for the caller: the thread has entered the call for a piece */
} lc_transfer;

/* Whether a call with this number can be one. */
bool lc_is_transfer(long call);
/* False unless the thread is returning from a call that, left alone, would have gone on. */
bool lc_find_cut_transfer(pid_t tid, lc_transfer *transfer);
/* Sets the thread up to move the next piece. False if there is none. */
bool lc_transfer_prepare_piece(const lc_transfer *transfer);
/* Takes in what the call for a piece has returned, if that is above 0. */
void lc_transfer_count_piece(lc_transfer *transfer, uint64_t result);
/* Sets the thread up to return from its call, with the bytes that are done. */
void lc_transfer_finish(const lc_transfer *transfer);

#endif
