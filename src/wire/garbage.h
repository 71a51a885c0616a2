/* What the recorder needs to share Julia's collections among the lines that made the garbage. Each is a sample that
   also has LC_SAMPLE_NAMES_SITE, and so costs nothing itself. */
#ifndef LC_WIRE_GARBAGE_H
#define LC_WIRE_GARBAGE_H

enum {
    LC_SAMPLE_IS_ALLOCATION = 1 << 13, /* its weight is the bytes that it stands for */
    LC_SAMPLE_IS_COLLECTION = 1 << 12, /* from the thread that collects; its weight is an lc_collection_event */
};

typedef enum {
    LC_COLLECTION_AUTOMATIC, /* one begins, because enough has been allocated */
    LC_COLLECTION_EXPLICIT,  /* one begins, because the program asked for it */
    LC_COLLECTION_ENDS,
} lc_collection_event;

#endif
