/* Memory that the agent maps once it needs it. Address space that is merely reserved still counts against the program's
   limits: `ulimit -v`, and `ulimit -l` after mlockall. Whoever gets NULL does without. Signal-safe; keeps errno. */
#ifndef LC_AGENT_SUPPORT_OWN_MEMORY_H
#define LC_AGENT_SUPPORT_OWN_MEMORY_H

#include <stdatomic.h>
#include <stddef.h>

/* Zeroed pages, or NULL. */
void *lc_map_zeroed(size_t bytes);
void lc_unmap(void *start, size_t bytes);

/* What `*place` points at. If that is NULL, pages are mapped for it first, and stay. Any threads may ask at once. */
void *lc_map_once(void *_Atomic *place, size_t bytes);

/* A large array of zeroed items, in pieces of PIECE items that are mapped as they are first written. It defines
   NAME_if_mapped(index) and NAME_mapped(index), which give an item or NULL. Items never move. */
#define LC_DEFINE_SPARSE_ARRAY(name, type, count, piece)                                                               \
    static void *_Atomic name##_pieces[(count) / (piece)];                                                             \
    typedef type name##_item;                                                                                          \
    static inline name##_item *name##_if_mapped(size_t index) {                                                        \
        name##_item *items = atomic_load_explicit(&name##_pieces[index / (piece)], memory_order_acquire);              \
        return items ? items + index % (piece) : NULL;                                                                 \
    }                                                                                                                  \
    static inline name##_item *name##_mapped(size_t index) {                                                           \
        name##_item *items = lc_map_once(&name##_pieces[index / (piece)], (piece) * sizeof *items);                    \
        return items ? items + index % (piece) : NULL;                                                                 \
    }

#endif
