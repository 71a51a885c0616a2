#include "agent/zones/lane_memory.h"

#include <sys/mman.h>
#include <sys/shm.h>

static lc_lanes *lanes;
/* The first page of each segment, or NULL. The rest can be had through it, even after the program has changed its user,
   and may no longer attach. */
static char *anchors[LC_LANE_SEGMENTS];
static struct {
    uint64_t *words;
    bool is_shared;
} mapped[LC_LANES];

static void *attach(int segment, void *in_place_of) {
    void *memory = shmat(segment, in_place_of, in_place_of ? SHM_REMAP : 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static void replace_with_private(void *start, size_t bytes) {
    (void)!mmap(start, bytes, PROT_READ | PROT_WRITE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

lc_lanes *lc_lane_memory_open(const lc_zone_settings *settings) {
    lc_lanes *attached = attach(settings->lanes, lanes);
    if (!attached) return NULL;
    for (size_t i = 0; i < LC_LANE_SEGMENTS; i++) {
        char *whole = attach(settings->words[i], NULL);
        if (whole) munmap(whole + LC_PAGE, LC_LANES_IN_SEGMENT * sizeof(lc_lane_words) - LC_PAGE);
        if (anchors[i]) munmap(anchors[i], LC_PAGE);
        anchors[i] = whole;
    }
    return lanes = attached;
}

void lc_lane_memory_close(void) {
    if (!lanes) return;
    replace_with_private(lanes, sizeof *lanes);
    for (size_t i = 0; i < LC_LANE_SEGMENTS; i++)
        if (anchors[i]) replace_with_private(anchors[i], LC_PAGE);
    for (size_t i = 0; i < LC_LANES; i++) {
        if (mapped[i].is_shared) replace_with_private(mapped[i].words, sizeof(lc_lane_words));
        mapped[i].is_shared = false;
    }
}

/* With an old size of 0, mremap maps shared memory a second time, and may make it longer. */
static void *map_words(char *anchor, size_t place) {
    size_t before = place * sizeof(lc_lane_words);
    char *start = anchor ? mremap(anchor, 0, before + sizeof(lc_lane_words), MREMAP_MAYMOVE) : MAP_FAILED;
    if (start == MAP_FAILED) return NULL;
    if (before) munmap(start, before);
    madvise(start + before, sizeof(lc_lane_words), MADV_DONTDUMP);
    return start + before;
}

uint64_t *lc_lane_memory_words(uint32_t lane) {
    if (mapped[lane].is_shared) return mapped[lane].words;
    void *words = map_words(anchors[lane / LC_LANES_IN_SEGMENT], lane % LC_LANES_IN_SEGMENT);
    if (!words) return NULL;
    /* An earlier recording's place is used again. */
    if (!mapped[lane].words || mremap(words, sizeof(lc_lane_words), sizeof(lc_lane_words),
                                      MREMAP_MAYMOVE | MREMAP_FIXED, mapped[lane].words) == MAP_FAILED)
        mapped[lane].words = words;
    mapped[lane].is_shared = true;
    return mapped[lane].words;
}
