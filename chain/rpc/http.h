/* HTTP POST, through libcurl. The URL may hold a key, so no message ever has it. */
#ifndef PS_CHAIN_RPC_HTTP_H
#define PS_CHAIN_RPC_HTTP_H

#include "base/buffer.h"

typedef struct ps_http ps_http;

typedef struct {
    long status; /* 0 if no whole reply came. */
    const char *fault;
    bool too_large;
    ps_buffer body;
} ps_http_reply;

ps_status ps_http_open(const char *url, unsigned timeout_seconds, ps_http **http, ps_error *error);
/* `reply` starts zeroed, and can be used again. Free its body in the end. */
void ps_http_post(ps_http *http, ps_slice json, ps_http_reply *reply);
void ps_http_close(ps_http *http);

#endif
