/* Tuning our own heap. */
#ifndef LC_OS_HEAP_H
#define LC_OS_HEAP_H

/* Queries on a large profile would spend a third of their time in page faults. From now on memory that is freed is kept
   for the next table. */
void lc_prepare_heap_for_queries(void);
/* Under `ulimit -v`, has all threads share one heap. Each would otherwise reserve 64 MB. Call it before any starts. */
void lc_prepare_heap_for_threads(void);

#endif
