/* Messages to and from the Julia session that started the server, on standard output and input.
   A message is a line with a word and a length, then that many bytes. docs/serve.md lists the words. */
#ifndef LC_UI_SERVE_PARENT_CHANNEL_H
#define LC_UI_SERVE_PARENT_CHANNEL_H

#include <stdbool.h>

#include "base/buffer.h"

typedef void lc_message_handler(void *context, const char *word, const char *body);

void lc_parent_channel_send(const char *word, const char *body);
/* Reads once, and handles each message that is whole; `unread` keeps the rest. False once the session has gone. */
bool lc_parent_channel_receive(lc_buffer *unread, lc_message_handler *handle, void *context);

#endif
