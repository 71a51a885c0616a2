/* A libFuzzer target for each readable format, and one each for the wrappers, lint, Tracy's stream and an editor's.
   LINECOST_FUZZ_TARGET names the one to run; without it the program lists them. What a reader accepts is also queried,
   since queries trust the profile. */
#include <string.h>

#include "chunk/chunk.h"
#include "format/format.h"
#include "format/lint.h"
#include "format/perf/perf.h"
#include "format/wrapper.h"
#include "query/calls/callers.h"
#include "query/groups/group.h"
#include "store/store.h"
#include "support/tracy.h"
#include "ui/lsp/document.h"
#include "ui/lsp/rpc_reader.h"
#include "view/source/assembly.h"

int LLVMFuzzerInitialize(int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

static const lc_file_format *target; /* or NULL for the others */
static bool fuzzes_lint, fuzzes_tracy, fuzzes_lsp;

int LLVMFuzzerInitialize(int *count __attribute__((unused)), char ***arguments __attribute__((unused))) {
    const char *name = getenv("LINECOST_FUZZ_TARGET");
    fuzzes_lint = name && strcmp(name, "lint") == 0;
    fuzzes_tracy = name && strcmp(name, "tracy") == 0;
    fuzzes_lsp = name && strcmp(name, "lsp") == 0;
    if (fuzzes_lint || fuzzes_tracy || fuzzes_lsp || (name && strcmp(name, "wrappers") == 0)) return 0;
    for (size_t i = 0; (target = lc_file_format_at(i)); i++) {
        /* The parser of perf.data is perf's, and that of a .tracy file is Tracy's. */
        if (!target->read || target->read == lc_read_perf_data || strcmp(target->name, "tracy") == 0) continue;
        if (!name) (void)puts(target->name);
        if (name && strcmp(name, target->name) == 0) return 0;
    }
    (void)puts(name ? "There is no such target." : "wrappers\nlint\ntracy\nlsp");
    exit(name != NULL);
}

static void query(const lc_profile *profile) {
    lc_selection selection;
    lc_error error;
    if (!lc_select(profile, &(lc_query){0}, &selection, &error)) return;
    const lc_grouping groupings[] = {LC_BY_LINE, LC_BY_FILE, LC_BY_THREAD, LC_BY_LOOP};
    for (size_t i = 0; i < LC_COUNT_OF(groupings); i++) free(lc_group_by(&selection, groupings[i]).items);
    bool *matches = lc_alloc(profile->frames.count, sizeof *matches);
    matches[profile->frames.count / 2] = true;
    lc_neighbourhood found = lc_find_neighbours(&selection, matches);
    LC_ARRAY_FREE(found.callers);
    LC_ARRAY_FREE(found.callees);
    free(matches);
    lc_frame line = profile->frames.items[profile->frames.count / 2];
    lc_assembly_view assembly = lc_view_assembly_of_line(&selection, line.file, line.line, 0);
    lc_assembly_view_free(&assembly);
    lc_selection_free(&selection);
}

static void read_lint(lc_text document) {
    lc_lint lint = {0};
    lc_error error;
    lc_profile *profile = lc_profile_new();
    lc_profile_add_frame(profile, (lc_frame){.file = lc_profile_intern(profile, "/home/me/app/src/main.c"), .line = 1});
    if (lc_lint_read(&lint, document, &error)) lc_lint_attach(&lint, profile);
    lc_profile_free(profile);
    lc_lint_free(&lint);
}

/* The stream comes in two parts. It is also the text that was profiled, and that its messages edit. */
static void read_editor(const char *bytes, size_t length) {
    lc_rpc_reader reader = {0};
    lc_document document = {0};
    lc_document_set_text(&document, (lc_text){bytes, length});
    lc_document_set_profiled(&document, 1, (lc_text){bytes, length}, false);
    for (size_t from = 0, to = length / 2; from < length; from = to, to = length) {
        lc_rpc_reader_add(&reader, bytes + from, to - from);
        lc_error error;
        yajl_val message;
        for (lc_rpc_reader_result taken; (taken = lc_rpc_reader_take(&reader, &message, &error));) {
            if (taken == LC_RPC_READ_FAULT) continue;
            lc_document_change(&document, lc_item(lc_member(message, "contentChanges"), 0));
            yajl_tree_free(message);
        }
    }
    for (uint32_t number = 0; number <= document.profiled_lines.count; number++)
        lc_document_find(&document, number, &(lc_line_position){0});
    lc_document_free(&document);
    LC_ARRAY_FREE(reader.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    if (!length) return 0;
    lc_error error;
    if (fuzzes_lint) {
        read_lint((lc_text){(const char *)bytes, length});
        return 0;
    }
    if (fuzzes_lsp) {
        read_editor((const char *)bytes, length);
        return 0;
    }
    if (fuzzes_tracy) {
        lc_profile *captured = capture_any_tracy((const char *)bytes, length);
        query(captured);
        lc_profile_free(captured);
        return 0;
    }
    if (!target) {
        lc_unwrapped inner;
        if (lc_unwrap((lc_text){(const char *)bytes, length}, (lc_unwrap_limits){4, 1 << 20, 1}, &inner, &error))
            LC_ARRAY_FREE(inner.storage);
        return 0;
    }
    lc_profile *profile = lc_profile_new();
    /* Hardly a mutation gets past the checksums of a .lcp file, so bytes that are no such file serve as a chunk. */
    bool read = target->recognises(bytes, length)
                    ? target->read(profile, bytes, length, &error)
                    : target->read == lc_store_read && lc_chunk_decode(profile, bytes, length, &error);
    if (read) query(profile);
    lc_profile_free(profile);
    return 0;
}
