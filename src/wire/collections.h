/* What the recorder needs to share the time of garbage collections among the lines that made the garbage: samples with
   LC_VALUE_ALLOCATED_BYTES, and samples with LC_VALUE_COLLECTION, which is one of these. */
#ifndef LC_WIRE_COLLECTIONS_H
#define LC_WIRE_COLLECTIONS_H

typedef enum {
    LC_COLLECTION_AUTOMATIC, /* one begins, because enough has been allocated */
    LC_COLLECTION_EXPLICIT,  /* one begins, because the program asked for it */
    LC_COLLECTION_ENDS,
} lc_collection_event;

#endif
