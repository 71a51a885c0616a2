#include "record/build/image.h"

#include <string.h>

#include "record/build/pools.h"
#include "record/build/stacks/tail_calls.h"
#include "record/launch/credentials.h"

lc_string lc_intern_kernel_name(lc_profile *profile, const char name[16]) {
    char *whole = lc_format("%.16s", name), *masked = lc_mask_name(whole, strlen(whole) >= 15);
    lc_string interned = lc_profile_intern(profile, masked);
    free(masked);
    free(whole);
    return interned;
}

lc_followed_thread *lc_image_find_thread(const lc_image *in, uint32_t serial) {
    uint32_t entry = lc_map_get(&in->thread_by_serial, serial);
    return entry ? &in->threads.items[entry - 1] : NULL;
}

/* An agent and a sampler outside may both announce one thread, and then share its row. If the same one announces a tid
   twice, the kernel has given that id to a new thread. */
static lc_thread_id row_of_thread(lc_profile *profile, lc_image *in, const lc_wire_thread *record, lc_string name) {
    uint32_t *row = lc_map_at(&in->rows, record->tid), *announcer = lc_map_at(&in->announcers, record->tid);
    if (!*row || *announcer == record->head.image) {
        *row = lc_profile_add_thread(profile, (lc_thread){in->id, record->tid, name});
        *announcer = record->head.image;
    }
    if (name) profile->threads.items[*row].name = name;
    return *row;
}

void lc_image_add_thread(lc_profile *profile, lc_image *in, const lc_wire_thread *record) {
    lc_string name = lc_intern_kernel_name(profile, record->name);
    const lc_followed_thread *known = lc_image_find_thread(in, record->thread);
    if (known) {
        profile->threads.items[known->id].name = name;
        return;
    }
    lc_followed_thread added = {.serial = record->thread, .id = row_of_thread(profile, in, record, name)};
    added.context = lc_profile_add_context(profile, (lc_context){.thread = added.id});
    LC_PUSH(in->threads, added);
    *lc_map_at(&in->thread_by_serial, added.serial) = (uint32_t)in->threads.count;
}

void lc_image_note_start(lc_image *in, const lc_wire_thread_start *record) {
    if (record->origin)
        *lc_map_at(&in->starters, record->tid) = record->origin;
    else
        lc_map_remove(&in->starters, record->tid);
}

void lc_image_remove_thread(lc_image *in, uint32_t serial) {
    lc_followed_thread *removed = lc_image_find_thread(in, serial);
    if (!removed) return;
    LC_ARRAY_FREE(removed->levels);
    *lc_map_at(&in->thread_by_serial, LC_LAST(in->threads).serial) = (uint32_t)(removed - in->threads.items) + 1;
    lc_map_remove(&in->thread_by_serial, serial);
    *removed = in->threads.items[--in->threads.count];
}

lc_stack_id lc_image_origin(const lc_image *in, uint16_t origin) {
    return origin < in->origins.count ? in->origins.items[origin] : 0;
}

/* `caller` is the address of the frame before, or 0 for the outermost. */
static lc_stack_id push_frame(lc_image *in, lc_stack_id stack, uint64_t caller, uint64_t address, bool is_whole,
                              const lc_wire_sample *sample) {
    if (caller) stack = lc_push_tail_calls(&in->space, stack, caller, address, sample);
    return lc_address_space_push(&in->space, stack, address, !caller && is_whole);
}

void lc_image_add_origin(lc_image *in, const lc_wire_origin *record) {
    lc_stack_id stack = lc_image_origin(in, record->parent);
    for (size_t i = record->count; i-- > 0;)
        stack = push_frame(in, stack, i + 1 < record->count ? record->frames[i + 1] : 0, record->frames[i], true, NULL);
    LC_EXTEND(in->origins, (size_t)record->origin + 1);
    in->origins.items[record->origin] =
        record->starts_thread && lc_starts_pool(in->space.symbols->profile, stack) ? 0 : stack;
}

static lc_origin_kind pool_of(const lc_profile *profile, lc_image *in, const lc_followed_thread *of) {
    lc_origin_kind pool = LC_ORIGIN_TASK;
    for (size_t i = 0; i < LC_MIN(of->levels.count, (size_t)LC_POOL_ROOT_FRAMES) && pool == LC_ORIGIN_TASK; i++)
        pool = lc_pool_run_by(profile, lc_address_space_locate(&in->space, of->levels.items[i].address));
    return pool;
}

static lc_stack_id origin_of_sample(const lc_profile *profile, const lc_image *in, const lc_followed_thread *of,
                                    const lc_wire_sample *sample) {
    uint16_t origin = sample->origins[of->pool];
    if (!origin) origin = (uint16_t)lc_map_get(&in->starters, profile->threads.items[of->id].tid);
    return lc_image_origin(in, origin);
}

/* A blocked thread's stack cannot be walked through the code that starts a team, whose frame varies in size. But the
   agent walked it when the region was opened. */
static lc_stack_id root_of_cut_stack(lc_profile *profile, const lc_image *in, const lc_followed_thread *of,
                                     const lc_wire_sample *sample) {
    bool is_outside = sample->head.flags & LC_WIRE_FROM_OUTSIDE && of->levels.count;
    const lc_code_range *cut_in =
        is_outside ? lc_address_space_range_at(&in->space, of->levels.items[0].address) : NULL;
    lc_stack_id opener = cut_in && cut_in->threading ? lc_image_origin(in, sample->origins[LC_ORIGIN_TASK]) : 0;
    return opener ? opener : lc_profile_truncated_root(profile);
}

/* Only the frames that differ from the thread's last stack cost anything. */
lc_stack_id lc_image_follow_stack(lc_profile *profile, lc_image *in, lc_followed_thread *of,
                                  const lc_wire_sample *sample) {
    of->levels.count = sample->kept;
    for (size_t i = sample->added; i-- > 0;) LC_PUSH(of->levels, (lc_stack_level){.address = sample->frames[i]});
    if (sample->kept < LC_POOL_ROOT_FRAMES) of->pool = pool_of(profile, in, of);

    lc_stack_level *levels = of->levels.items;
    lc_folding folding = lc_fold_stack(&in->folder, &in->space, levels, of->levels.count);
    bool truncated = sample->head.flags & LC_STACK_TRUNCATED || folding.is_cut;
    lc_stack_id stack =
        truncated ? root_of_cut_stack(profile, in, of, sample) : origin_of_sample(profile, in, of, sample);
    size_t still_right = of->base == stack && of->space_version == in->space.version ? sample->kept : 0;
    of->base = stack;
    of->space_version = in->space.version;
    /* The interrupted frame is never cached: which instruction it is charged to also depends on the processor's flags.
     */
    size_t plain = of->levels.count - (sample->leaf_flags && of->levels.count);
    still_right = LC_MIN(LC_MIN(still_right, plain), folding.first_change);
    if (still_right && !levels[still_right - 1].stack) still_right--;
    if (still_right) stack = levels[still_right - 1].stack;
    for (size_t i = still_right; i < plain; i++) {
        if (!levels[i].is_left_out)
            stack = push_frame(in, stack, i ? levels[i - 1].address : 0, levels[i].address, !truncated, sample);
        levels[i].stack = stack;
    }
    of->charged = (lc_charged_instruction){0};
    if (plain < of->levels.count) {
        uint64_t caller = plain ? levels[plain - 1].address : 0;
        lc_charged_instruction charged = lc_find_charged_instruction(&in->space, sample, levels[plain].address, caller);
        levels[plain].stack = 0;
        of->charged = charged;
        if (!charged.address && caller) lc_note_callee(&in->space, stack, caller, levels[plain].address);
        if (charged.address && caller) stack = lc_push_tail_calls(&in->space, stack, caller, charged.address, sample);
        stack = lc_address_space_push_frames(&in->space, stack, charged.address, charged.frames, !caller && !truncated);
    }
    if (!(sample->head.flags & LC_SAMPLE_IN_KERNEL)) return stack;
    return lc_profile_add_stack(profile, stack, lc_profile_kernel_frame(profile));
}

void lc_image_close(lc_image *in, lc_zone_builder *zone_builder, int64_t time) {
    for (size_t i = 0; i < in->threads.count; i++) LC_ARRAY_FREE(in->threads.items[i].levels);
    LC_ARRAY_FREE(in->threads);
    LC_ARRAY_FREE(in->origins);
    LC_ARRAY_FREE(in->heap.sites);
    lc_image_zones_close(&in->zones, zone_builder, time);
    lc_image_gpu_free(&in->gpu);
    lc_map_free(&in->thread_by_serial);
    lc_address_space_free(&in->space);
    lc_stack_folder_free(&in->folder);
    lc_process_evidence_free(&in->stalls);
    lc_map_free(&in->starters);
    lc_map_free(&in->rows);
    lc_map_free(&in->announcers);
}
