#include "ui/lsp/rpc_writer.h"

#include "base/buffer.h"
#include "view/wording/utf8.h"

/* yajl would pass on bytes that are not UTF-8. */
static void put_valid_text(yajl_gen json, const char *text) {
    lc_buffer valid = {0};
    while (*text) {
        const char *start = text;
        if (lc_is_unfit_for_json(lc_utf8_next(&text)))
            lc_buffer_add_text(&valid, LC_REPLACEMENT_TEXT);
        else
            lc_buffer_add(&valid, start, (size_t)(text - start));
    }
    yajl_gen_string(json, (const unsigned char *)lc_buffer_text(&valid), valid.count);
    LC_ARRAY_FREE(valid);
}

void lc_put_text(yajl_gen json, const char *text) {
    if (text)
        put_valid_text(json, text);
    else
        yajl_gen_null(json);
}

void lc_put_position(yajl_gen json, size_t line, size_t column) {
    yajl_gen_map_open(json);
    yajl_gen_integer(lc_json_key(json, "line"), (long long)line);
    yajl_gen_integer(lc_json_key(json, "character"), (long long)column);
    yajl_gen_map_close(json);
}

void lc_put_range(yajl_gen json, size_t line, size_t from, size_t to) {
    yajl_gen_map_open(json);
    lc_put_position(lc_json_key(json, "start"), line, from);
    lc_put_position(lc_json_key(json, "end"), line, to);
    yajl_gen_map_close(json);
}

static yajl_gen start(void) {
    yajl_gen json = yajl_gen_alloc(NULL);
    yajl_gen_map_open(json);
    lc_json_put_text(json, "jsonrpc", "2.0");
    return json;
}

static yajl_gen start_answer(yajl_val id) {
    yajl_gen json = lc_json_key(start(), "id");
    if (YAJL_IS_NUMBER(id))
        yajl_gen_number(json, id->u.number.r, strlen(id->u.number.r));
    else
        lc_put_text(json, YAJL_GET_STRING(id));
    return json;
}

yajl_gen lc_rpc_start_reply(yajl_val id) {
    return lc_json_key(start_answer(id), "result");
}

yajl_gen lc_rpc_start_notification(const char *method) {
    yajl_gen json = start();
    lc_json_put_text(json, "method", method);
    return json;
}

yajl_gen lc_rpc_start_request(lc_rpc_writer *writer, const char *method) {
    yajl_gen json = lc_rpc_start_notification(method);
    yajl_gen_integer(lc_json_key(json, "id"), ++writer->requests);
    return json;
}

void lc_rpc_send(lc_rpc_writer *writer, yajl_gen message) {
    const unsigned char *bytes;
    size_t length;
    yajl_gen_map_close(message);
    yajl_gen_get_buf(message, &bytes, &length);
    (void)fprintf(writer->stream, "Content-Length: %zu\r\n\r\n", length);
    (void)fwrite(bytes, 1, length, writer->stream);
    (void)fflush(writer->stream);
    yajl_gen_free(message);
}

void lc_rpc_send_error(lc_rpc_writer *writer, yajl_val id, lc_rpc_code code, const char *text) {
    yajl_gen json = start_answer(id);
    yajl_gen_map_open(lc_json_key(json, "error"));
    yajl_gen_integer(lc_json_key(json, "code"), code);
    lc_put_text(lc_json_key(json, "message"), text);
    yajl_gen_map_close(json);
    lc_rpc_send(writer, json);
}

void lc_rpc_send_notice(lc_rpc_writer *writer, lc_notice_kind kind, const char *text) {
    yajl_gen json = lc_rpc_start_notification("window/showMessage");
    char *signed_text = lc_format("linecost: %s", text);
    yajl_gen_map_open(lc_json_key(json, "params"));
    yajl_gen_integer(lc_json_key(json, "type"), kind);
    lc_put_text(lc_json_key(json, "message"), signed_text);
    yajl_gen_map_close(json);
    lc_rpc_send(writer, json);
    free(signed_text);
}
