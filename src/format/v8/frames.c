#include "format/v8/frames.h"

#include "base/buffer.h"

lc_frame_id lc_v8_frame(lc_profile *profile, lc_v8_function function) {
    const char *name = lc_profile_text(profile, function.name), *url = lc_profile_text(profile, function.url);
    if (strcmp(name, "(root)") == 0) return 0;
    /* Node's own modules have lines, and are not the user's. */
    if (lc_starts_with(url, "node:")) lc_profile_add_library_root(profile, "node:*");
    lc_buffer path = {0};
    lc_import_place place = {.name = lc_text_of(*name ? name : "(anonymous)"),
                             .file = lc_path_of_url(url, &path),
                             .function_line = function.line};
    lc_frame_id frame = lc_import_frame(profile, place);
    LC_ARRAY_FREE(path);
    return frame;
}

lc_stack_id lc_v8_stack_at_line(lc_profile *profile, lc_stack_id stack, uint32_t line) {
    lc_stack leaf = profile->stacks.items[stack];
    lc_frame frame = profile->frames.items[leaf.frame];
    if (!line || !frame.file) return stack;
    frame.line = line;
    return lc_profile_add_stack(profile, leaf.parent, lc_profile_add_frame(profile, frame));
}
