/* The handlers of the client's requests. Each writes one JSON value as its result, or fails. */
#ifndef LC_UI_LSP_FEATURES_H
#define LC_UI_LSP_FEATURES_H

#include "ui/lsp/rpc_reader.h"
#include "ui/lsp/state.h"
#include "view/wording/precision.h"

typedef struct {
    lc_lsp_state *state;
    yajl_val params;       /* or NULL */
    lc_document *document; /* the one that they name, if it is open */
    yajl_gen result;       /* NULL for a notification */
} lc_lsp_call;

typedef bool lc_lsp_answer(const lc_lsp_call *call, lc_error *error);

lc_lsp_answer lc_answer_hints, lc_answer_lenses, lc_answer_lines, lc_answer_hover, lc_answer_instructions;
lc_lsp_answer lc_answer_command, lc_answer_actions, lc_answer_moved_line;

/* As an array. */
void lc_put_command_names(yajl_gen json);

/* Adds the costliest of them after an empty line, if any has a cost. */
void lc_write_hover_instructions(lc_buffer *text, const lc_lsp_state *state, const lc_annotated_line *line);

void lc_publish_findings(lc_lsp_state *state, lc_document *document);

static inline bool lc_read_line(const lc_lsp_call *call, const char *path, size_t *line, lc_error *error) {
    return lc_read_index(lc_member(call->params, path), line) || lc_fail(error, "%s must be a line number", path);
}

#endif
