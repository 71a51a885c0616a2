/* The file is one marshalled dictionary, with times in seconds:

       (file, line, name): (calls that are not recursive, calls, own time, time with callees, callers)

   `callers` has such keys too. For each, cProfile gives the four figures of those calls, and profile only a count. */
#include "format/common/text.h"
#include "format/pstats/marshal.h"
#include "format/pstats/pstats.h"

enum { KEY_FILE, KEY_LINE, KEY_NAME, KEY_FIELDS };
enum { CALLS = 1, OWN_TIME, TOTAL_TIME, FIGURES, CALLERS = FIGURES, ENTRY_FIELDS };

typedef struct {
    lc_profile *profile;
    const lc_marshal_value *values;
    lc_metric_id time, calls;
    bool is_sampled, shares_by_count;
    size_t misfits;
} reader;

bool lc_is_pstats(const void *bytes, size_t length) {
    /* A dictionary whose first key is a tuple of three. Each type may have its top bit set. */
    const unsigned char *start = bytes;
    if (length == 2) return start[0] == ('{' | 0x80) && start[1] == '0';
    return length >= 3 && (start[0] & 0x7f) == '{' && ((start[1] & 0x7f) == ')' || (start[1] & 0x7f) == '(') &&
           start[2] == KEY_FIELDS;
}

static bool unpack(const reader *in, uint32_t row, size_t count, const lc_marshal_value **fields) {
    if (in->values[row].kind != LC_MARSHAL_SEQUENCE || in->values[row].count != count) return false;
    row = in->values[row].first;
    for (size_t i = 0; i < count; i++, row = in->values[row].next) fields[i] = &in->values[row];
    return true;
}

static bool unpack_figures(const reader *in, uint32_t row, size_t count, const lc_marshal_value **fields) {
    if (!unpack(in, row, count, fields)) return false;
    for (size_t i = 0; i < FIGURES; i++)
        if (fields[i]->kind != LC_MARSHAL_NUMBER) return false;
    return true;
}

/* 0 if the key names no function. */
static lc_frame_id frame_of(const reader *in, uint32_t key) {
    const lc_marshal_value *fields[KEY_FIELDS];
    if (!unpack(in, key, KEY_FIELDS, fields) || fields[KEY_FILE]->kind != LC_MARSHAL_TEXT ||
        fields[KEY_LINE]->kind != LC_MARSHAL_NUMBER)
        return 0;
    lc_import_place place = {.name = lc_text_of("<code object>"), .file = fields[KEY_FILE]->text};
    if (fields[KEY_NAME]->kind == LC_MARSHAL_TEXT) place.name = fields[KEY_NAME]->text;
    double line = fields[KEY_LINE]->number;
    place.line = place.function_line = line > 0 && line <= INT32_MAX ? (uint32_t)line : 0;
    if (lc_text_is(place.file, "~")) place.file.length = 0; /* a built-in */
    return lc_import_frame(in->profile, place);
}

/* What the calls from one caller took. With only their count, that is their share of the callee's time. */
static double time_of_calls(reader *in, uint32_t row, const lc_marshal_value *const *callee) {
    const lc_marshal_value *figures[FIGURES];
    if (unpack_figures(in, row, FIGURES, figures)) return figures[TOTAL_TIME]->number;
    if (in->values[row].kind != LC_MARSHAL_NUMBER || callee[CALLS]->number < 1) return 0;
    in->shares_by_count = true;
    double share = in->values[row].number / LC_MAX(callee[0]->number, 1);
    return callee[TOTAL_TIME]->number * LC_MIN(share, 1);
}

static bool add_function(reader *in, uint32_t key, uint32_t entry) {
    const lc_marshal_value *fields[ENTRY_FIELDS];
    if (!unpack_figures(in, entry, ENTRY_FIELDS, fields) || fields[CALLERS]->kind != LC_MARSHAL_DICTIONARY)
        return false;
    lc_frame_id frame = frame_of(in, key);
    if (!frame) return false;
    lc_weight weights[] = {{in->time, fields[OWN_TIME]->number * 1e9}, {in->calls, fields[CALLS]->number}};
    lc_sample sample = {.stack = lc_profile_add_stack(in->profile, 0, frame)};
    lc_samples_add(&in->profile->samples, sample, weights, in->is_sampled ? 1 : 2);
    for (uint32_t caller = fields[CALLERS]->first; in->values[caller].next;) {
        uint32_t figures = in->values[caller].next;
        lc_edge edge = {frame_of(in, caller), frame, 0, in->time,
                        lc_import_edge_cost(time_of_calls(in, figures, fields) * 1e9)};
        if (edge.caller && edge.cost) LC_PUSH(in->profile->edges, edge);
        caller = in->values[figures].next;
    }
    return true;
}

/* Python's sampling profiler adds the key ("__sampled__",). Its counts are not of calls. */
static bool marks_sampling(const reader *in, uint32_t key) {
    const lc_marshal_value *word;
    return unpack(in, key, 1, &word) && word->kind == LC_MARSHAL_TEXT && lc_text_is(word->text, "__sampled__");
}

static void add_functions(reader *in) {
    const lc_marshal_value *values = in->values;
    for (uint32_t key = values[1].first; values[key].next; key = values[values[key].next].next)
        in->is_sampled |= marks_sampling(in, key);
    lc_profile_add_metric(in->profile, "time", "ns", &in->time);
    if (!in->is_sampled) {
        lc_profile_add_metric(in->profile, "calls", "count", &in->calls);
        in->profile->metrics.items[in->time].flags |= LC_METRIC_EXACT;
        in->profile->metrics.items[in->calls].flags |= LC_METRIC_EXACT;
    }
    for (uint32_t key = values[1].first; values[key].next; key = values[values[key].next].next)
        in->misfits += !marks_sampling(in, key) && !add_function(in, key, values[key].next);
}

bool lc_read_pstats(lc_profile *profile, const void *bytes, size_t length, lc_error *error) {
    lc_marshal_values values;
    lc_error fault;
    bool is_whole = lc_unmarshal((lc_text){bytes, length}, &values, &fault);
    reader in = {profile, values.items, .misfits = 0};
    add_functions(&in);
    LC_ARRAY_FREE(values);
    if (!profile->samples.count) return lc_fail(error, "%s", is_whole ? "it lists no function" : fault.message);
    /* Python's own modules, wherever it is installed, and code that was compiled from a string. */
    static const char *const libraries[] = {"lib/python2.*", "lib/python3.*", "lib64/python3.*", "<frozen *",
                                            "<string>"};
    for (size_t i = 0; i < LC_COUNT_OF(libraries); i++) lc_profile_add_library_root(profile, libraries[i]);
    lc_import_lacks_stacks(profile);
    if (in.shares_by_count)
        lc_profile_add_note(profile, "This file only counts the calls from each caller, so totals take a function's "
                                     "calls to be equally long. cProfile times them.");
    if (in.misfits) lc_import_damage(profile, "Entries that are no function's, and are left out: %zu.", in.misfits);
    if (!is_whole) lc_import_damage(profile, "The pstats file was read only up to %s.", fault.message);
    return true;
}
