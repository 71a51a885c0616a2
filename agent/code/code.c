#include "agent/code/code.h"

#include <string.h>
#include <unistd.h>

#include "agent/support/channel.h"
#include "base/memory.h"

enum { RULE_SLOTS = 1 << 15, BYTES_IN_A_RECORD = 64 << 10 };

static lc_rule_slot rule_slots[RULE_SLOTS];
static lc_rule_cache rules = {.slots = rule_slots, .slot_count = RULE_SLOTS};
/* The position in the ring after the last file that was announced, or 0 once that is known to have been read. */
static _Atomic uint64_t files_end;

lc_rule_cache *lc_code_rules(void) {
    return &rules;
}

void lc_code_begin_image(void) {
    /* Code is announced when a rule is missing, so no rule may outlive the announcement. */
    lc_rule_cache_forget(&rules);
    lc_libraries_begin_image();
    lc_jit_begin_image();
}

bool lc_code_find(lc_code_search *search, uint64_t address, lc_unwind_code *code) {
    return lc_libraries_find_known(search, address, code) || lc_jit_find_known(&search->thread, address, code) ||
           lc_libraries_find_new(search, address, code) || lc_jit_find_new(&search->thread, address, code) ||
           lc_libraries_find_unlisted(search, address, code);
}

bool lc_code_announce(const lc_code_thread *thread, const lc_wire_code *code, const char *path, const void *bytes) {
    size_t length = strlen(path) + 1;
    lc_wire_code *record = lc_channel_reserve_patiently(LC_WIRE_CODE, sizeof *record + length, thread->tid);
    if (!record) return false;
    lc_wire_head head = record->head;
    *record = *code;
    record->head = head;
    record->pid = (uint32_t)getpid();
    memcpy(record->path, path, length);
    lc_channel_send(record);

    for (uint64_t offset = 0; offset < code->byte_count; offset += BYTES_IN_A_RECORD) {
        size_t size = LC_MIN(code->byte_count - offset, (uint64_t)BYTES_IN_A_RECORD);
        lc_wire_code_bytes *part = lc_channel_reserve_patiently(LC_WIRE_CODE_BYTES, sizeof *part + size, thread->tid);
        if (!part) return false;
        part->start = code->start;
        part->offset = offset;
        part->length = size;
        memcpy(part->bytes, (const char *)bytes + offset, size);
        lc_channel_send(part);
    }
    /* The recorder should open the file before anyone can delete it. */
    if (code->kind != LC_CODE_FILE) return true;
    files_end = lc_channel_session()->ring.head;
    lc_session_ring_doorbell(lc_channel_session());
    return true;
}

bool lc_code_has_unopened_files(void) {
    return files_end;
}

void lc_code_wait_until_opened(void) {
    uint64_t end = files_end;
    if (lc_channel_session()->ring.tail < end) lc_channel_wait_until_read();
    atomic_compare_exchange_strong(&files_end, &end, 0);
}
