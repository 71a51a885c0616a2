/* Writes JSON-RPC messages to the client. Start a message, fill it through the generator that is returned, and
   send it, which frees the generator. */
#ifndef LC_UI_LSP_RPC_WRITER_H
#define LC_UI_LSP_RPC_WRITER_H

#include <stdbool.h>
#include <yajl/yajl_tree.h>

#include "format/json_output.h"

typedef enum {
    LC_RPC_PARSE_ERROR = -32700,
    LC_RPC_INVALID_REQUEST = -32600,
    LC_RPC_NO_SUCH_METHOD = -32601,
    LC_RPC_NOT_INITIALIZED = -32002,
    LC_RPC_FAILED = -32803,
} lc_rpc_code;

typedef enum { LC_NOTICE_WARNING = 2, LC_NOTICE_INFO = 3 } lc_notice_kind;

typedef struct {
    FILE *stream;
    long long requests;
} lc_rpc_writer;

/* The result comes next. `id` may be NULL. */
yajl_gen lc_rpc_start_reply(yajl_val id);
/* The members of the message itself come next. */
yajl_gen lc_rpc_start_notification(const char *method);
yajl_gen lc_rpc_start_request(lc_rpc_writer *writer, const char *method);
void lc_rpc_send(lc_rpc_writer *writer, yajl_gen message);

void lc_rpc_send_error(lc_rpc_writer *writer, yajl_val id, lc_rpc_code code, const char *text);
/* The editor shows it to the user. */
void lc_rpc_send_notice(lc_rpc_writer *writer, lc_notice_kind kind, const char *text);

/* Bytes that are not UTF-8 are replaced, and NULL is null. */
void lc_put_text(yajl_gen json, const char *text);
void lc_put_position(yajl_gen json, size_t line, size_t column);
void lc_put_range(yajl_gen json, size_t line, size_t from, size_t to);

#endif
