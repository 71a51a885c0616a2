#include "view/wording/query_flags.h"

#include <string.h>

static void write_flag(lc_buffer *flags, const char *name, const char *value) {
    lc_buffer_format(flags, " --%s ", name);
    lc_write_shell_word(flags, value);
}

void lc_write_flags(const lc_query *query, lc_buffer *flags) {
    if (query->metric) write_flag(flags, "metric", query->metric);
    if (query->all) lc_buffer_add_text(flags, " --all");
    for (size_t i = 0; i < query->filters.count; i++)
        write_flag(flags, lc_filter_name(query->filters.items[i].kind), query->filters.items[i].text);
    if (query->by_time) lc_buffer_format(flags, " --time %.9g:", (double)query->from / 1e9);
    if (query->by_time && query->to != INT64_MAX) lc_buffer_format(flags, "%.9g", (double)query->to / 1e9);
    if (query->order.column) write_flag(flags, "sort", lc_sort_name(query->order.column));
    if (query->order.reversed) lc_buffer_add_text(flags, " --reverse");
}

/* A name that starts with a colon would make the prefix read as a C++ namespace, so a regex matches it. */
static const char *regex_for_name(lc_arena *arena, const char *name) {
    lc_buffer escaped = {0};
    for (; *name; name++) lc_buffer_format(&escaped, "%s%c", strchr("\\^$.|?*+()[{", *name) ? "\\" : "", *name);
    const char *pattern = lc_arena_format(arena, "/^%s$/", lc_buffer_text(&escaped));
    LC_ARRAY_FREE(escaped);
    return pattern;
}

const char *lc_pattern_for(lc_arena *arena, const lc_label *label, lc_grouping by) {
    if (label->is_rest) return NULL;
    const char *path = label->container ? label->container : label->file;
    if (by == LC_BY_FILE) return label->file ? lc_arena_format(arena, "file:%s", path) : NULL;
    if (by == LC_BY_LOOP && label->last_line)
        return lc_arena_format(arena, "file:%s:%u-%u", path, label->line, label->last_line);
    if (label->is_line) return lc_arena_format(arena, "file:%s:%u", path, label->line);
    if (by == LC_BY_MODULE) return label->module ? lc_arena_format(arena, "module:%s", label->module) : NULL;
    if (!label->function) return NULL;
    if (*label->function == ':') return regex_for_name(arena, label->function);
    return lc_arena_format(arena, "%s:%s%s%s", label->is_compiling ? "compiling" : "function", label->function,
                           label->container ? "@" : "", label->container ? label->container : "");
}
