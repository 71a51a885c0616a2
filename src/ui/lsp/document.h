/* A text that the editor has open, and where the lines that were profiled are in it now. That is worked out from the
   two texts alone, so it holds however the edits were made, and an undo brings a line back. It owns all it points to.
 */
#ifndef LC_UI_LSP_DOCUMENT_H
#define LC_UI_LSP_DOCUMENT_H

#include <yajl/yajl_tree.h>

#include "base/buffer.h"
#include "base/lines.h"

typedef struct {
    char *uri;
    long long version;
    lc_buffer text;
    lc_lines lines; /* without their ends; a text that ends with one has an empty last line */

    lc_string file;     /* of the profile, or 0 */
    lc_buffer profiled; /* the text that the profile's numbers refer to */
    lc_lines profiled_lines;
    bool is_doubtful;  /* that text may be newer than the code that ran */
    uint32_t *numbers; /* as lc_match_lines gives them; NULL until they are needed */
    bool has_diagnostics;
} lc_document;

/* Where a profiled line is now. Its columns leave out the indentation. */
typedef struct {
    size_t line, start, end;
    bool is_edited;
    bool is_stale; /* edited, or in a doubtful text */
} lc_line_position;

void lc_document_set_text(lc_document *document, lc_text text);
/* Applies a TextDocumentContentChangeEvent. False, with no change, if it is malformed. */
bool lc_document_change(lc_document *document, yajl_val change);

void lc_document_set_profiled(lc_document *document, lc_string file, lc_text text, bool is_doubtful);
/* False if the line is gone. */
bool lc_document_find(lc_document *document, uint32_t profiled_number, lc_line_position *position);
/* The share of the profiled text's letters that are in lines that the document still has. */
double lc_document_likeness(lc_document *document);

void lc_document_free(lc_document *document);

#endif
