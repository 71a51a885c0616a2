/* Splits the client's byte stream into JSON-RPC messages, and reads their members. After a malformed message it
   resumes at the next Content-Length header. A zeroed reader is empty; its owner frees `bytes`. */
#ifndef LC_UI_LSP_RPC_READER_H
#define LC_UI_LSP_RPC_READER_H

#include <stdbool.h>
#include <yajl/yajl_tree.h>

#include "base/buffer.h"
#include "base/error.h"

enum { LC_LARGEST_MESSAGE = 64 << 20, LC_DEEPEST_MESSAGE = 100 };

typedef struct {
    lc_buffer bytes;
    size_t taken;
    bool has_length, in_body;
    size_t length;
} lc_rpc_reader;

typedef enum { LC_RPC_READ_EMPTY, LC_RPC_READ_MESSAGE, LC_RPC_READ_FAULT } lc_rpc_reader_result;

void lc_rpc_reader_add(lc_rpc_reader *reader, const char *bytes, size_t length);
/* The caller frees a message with yajl_tree_free. Its texts are UTF-8: `?` stands for a byte that was not, a null
   character or half a surrogate pair, so that columns hold. */
lc_rpc_reader_result lc_rpc_reader_take(lc_rpc_reader *reader, yajl_val *message, lc_error *error);

/* Puts `?` for each byte of a terminated text that is no part of a character. */
void lc_replace_bad_bytes(char *text, size_t length);

/* What lies at a dotted path, as in "textDocument.uri", or NULL. `object` may be NULL. */
yajl_val lc_member(yajl_val object, const char *path);
const char *lc_text_member(yajl_val object, const char *path);
/* False unless it is a whole number from 0 up. */
bool lc_read_index(yajl_val value, size_t *index);
/* NULL past the end, and of what is no array. */
yajl_val lc_item(yajl_val array, size_t index);

#endif
