#include "format/common/importer.h"

#include <ctype.h>

#include "query/source_files.h"

lc_string lc_import_text(lc_profile *profile, lc_text text) {
    return text.length ? lc_intern_bytes(&profile->strings, text.text, text.length) : 0;
}

lc_text lc_path_of_url(const char *url, lc_buffer *storage) {
    if (!lc_starts_with(url, "file:///")) return lc_text_of(url);
    for (const char *at = url + strlen("file://"); *at; at++) {
        bool escaped = *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        LC_PUSH(*storage, (char)(escaped ? strtol((char[]){at[1], at[2], 0}, NULL, 16) : *at));
        if (escaped) at += 2;
    }
    return lc_text_of(lc_buffer_text(storage));
}

lc_function_id lc_import_function(lc_profile *profile, lc_import_place place) {
    lc_function function = {.name = lc_import_text(profile, place.name), .line = place.function_line};
    function.signature = lc_import_text(profile, place.signature);
    function.file = lc_import_text(profile, place.file);
    function.binary = lc_import_text(profile, place.binary);
    if (!place.module.length) place.module = lc_text_of(lc_base_name(lc_profile_text(profile, function.binary)));
    function.module = lc_import_text(profile, place.module);
    function.language = lc_language_of_source(lc_profile_text(profile, function.file));
    return lc_profile_add_function(profile, function);
}

lc_frame_id lc_import_frame(lc_profile *profile, lc_import_place place) {
    lc_function_id function = lc_import_function(profile, place);
    lc_frame frame = {function, profile->functions.items[function].file, place.line, place.flags};
    return lc_profile_add_frame(profile, frame);
}

bool lc_import_metric(lc_profile *profile, const char *name, const char *unit, lc_metric_id *id, lc_error *error) {
    return lc_profile_add_metric(profile, name, unit, id) ||
           lc_fail(error, "it has more than %d metrics", LC_MAX_METRICS);
}

static lc_process_id process_of(lc_profile *profile, uint32_t pid) {
    for (size_t id = profile->processes.count - 1; id > 0; id--)
        if (profile->processes.items[id].pid == pid) return (lc_process_id)id;
    return lc_profile_add_process(profile, (lc_process){.pid = pid, .rank = -1});
}

lc_context_id lc_import_thread(lc_profile *profile, uint32_t pid, uint32_t tid, lc_text name) {
    lc_process_id process = process_of(profile, pid);
    lc_thread_id id = (lc_thread_id)profile->threads.count - 1;
    while (id && (profile->threads.items[id].tid != tid || profile->threads.items[id].process != process)) id--;
    if (!id) id = lc_profile_add_thread(profile, (lc_thread){.process = process, .tid = tid});
    if (name.length) profile->threads.items[id].name = lc_import_text(profile, name);
    return lc_profile_add_context(profile, (lc_context){.thread = id});
}

void lc_import_lacks_stacks(lc_profile *profile) {
    lc_profile_add_note(
        profile,
        "This format has no full stacks, so a row's self leaves out the library code that it called, and tree and "
        "flame have one level.%s",
        profile->edges.count ? " The totals of top include calls; under recursion they are upper bounds." : "");
}
