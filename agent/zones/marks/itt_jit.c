/* ITT's other half, by which a JIT names the code that it generates. */
#include <string.h>

#include "agent/sample/threads.h"
#include "agent/support/channel.h"
#include "agent/zones/marks/marks.h"
#include "base/memory.h"
#include "wire/method.h"

/* Code that is unloaded is replaced by whatever is loaded there next. Inlined code keeps its parent's name. */
enum { LOAD = 13, UPDATE = 15, LOAD_V2 = 21, LOAD_V3 = 22, MOST_LINES = 8192 };

typedef struct {
    uint32_t id;
    const char *name;
    uint64_t start;
    uint32_t size, line_count;
    const lc_wire_method_line *lines;
    const char *texts[3]; /* the source file is the second, but for the first version, where it is the third */
} method;

LC_MARKS_ENTRY(int, Initialize, void) {
    return 1;
}

static void copy_text(char *to, size_t room, const char *text) {
    size_t length = text ? strnlen(text, room - 1) : 0;
    if (length) memcpy(to, text, length);
    to[length] = '\0';
}

LC_MARKS_ENTRY(int, NotifyEvent, int event, const method *loaded) {
    bool is_first_version = event == LOAD || event == UPDATE;
    if (!loaded || !(is_first_version || event == LOAD_V2 || event == LOAD_V3) || !lc_channel_pin()) return 1;
    uint32_t count = loaded->lines ? LC_MIN(loaded->line_count, (uint32_t)MOST_LINES) : 0;
    lc_wire_method *record =
        lc_channel_reserve_patiently(LC_WIRE_METHOD, sizeof *record + count * sizeof *record->lines, lc_own_tid());
    if (record) {
        record->start = loaded->start;
        record->size = loaded->size;
        record->line_count = count;
        copy_text(record->name, sizeof record->name, loaded->name);
        copy_text(record->file, sizeof record->file, loaded->texts[is_first_version ? 2 : 1]);
        if (count) memcpy(record->lines, loaded->lines, count * sizeof *record->lines);
        lc_channel_send(record);
    }
    lc_channel_unpin();
    return 1;
}
