/* A ring of records in shared memory, with any number of writers in any number of processes, and one reader.
   Everything here is signal-safe, and no writer ever waits for another or for the reader.

   A record is claimed by replacing the "free" mark at the head with a header that holds its size and its writer.
   That one step means that a writer killed at any moment leaves either nothing, or a record that the reader can
   step over. The free mark differs from lap to lap, so a writer that slept through a lap cannot claim by mistake. */
#ifndef LC_WIRE_RING_H
#define LC_WIRE_RING_H

#include <stdalign.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { LC_RING_LARGEST_RECORD = (256 << 10) - 8 };

/* Positions count 8-byte words since the ring was made. The words follow this struct in memory. */
typedef struct {
    alignas(64) _Atomic uint64_t head;
    alignas(64) _Atomic uint64_t tail;
    alignas(64) uint64_t word_count;
} lc_ring;

/* `bytes` is the room after the struct: a power of two, and at least twice the largest record that will be written. */
void lc_ring_init(lc_ring *ring, size_t bytes);

/* Room for a record, aligned to 8 bytes, or NULL if the ring is full. Commit it soon: the reader waits for it. */
void *lc_ring_reserve(lc_ring *ring, size_t bytes, uint32_t writer);
void lc_ring_commit(void *record);

/* From 0 to 100. */
unsigned lc_ring_percent_full(const lc_ring *ring);

typedef enum { LC_RING_EMPTY, LC_RING_READY, LC_RING_UNFINISHED, LC_RING_DAMAGED } lc_ring_state;

typedef struct {
    const void *bytes;
    size_t size; /* rounded up to 8 */
    uint32_t writer;
} lc_ring_record;

/* Looks at the oldest record. The ring is damaged if a program has written over it; nothing more can then be read. */
lc_ring_state lc_ring_peek(lc_ring *ring, lc_ring_record *record);
/* Frees the record that was last looked at: a ready one, or an unfinished one whose writer is dead. */
void lc_ring_release(lc_ring *ring, const lc_ring_record *record);

#endif
