#include "chain/rpc/http.h"

#include <curl/curl.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { REPLY_MOST_BYTES = 16 << 20 };

/* libcurl brings some thirty libraries with it. It is loaded on first use, so that commands without a node
 * start at once, and the parser's process never holds it. */
static struct {
    CURL *(*init)(void);
    CURLcode (*setopt)(CURL *, CURLoption, ...);
    CURLcode (*perform)(CURL *);
    CURLcode (*getinfo)(CURL *, CURLINFO, ...);
    const char *(*strerror)(CURLcode);
    void (*cleanup)(CURL *);
} curl;

struct ps_http {
    CURL *handle;
    struct curl_slist header;
};

static bool load_symbol(void *library, const char *name, void *function) {
    void *symbol = dlsym(library, name);
    memcpy(function, &symbol, sizeof symbol);
    return symbol != NULL;
}

#define LOAD(library, name) load_symbol(library, "curl_easy_" #name, &curl.name)

static bool load_curl(void) {
    void *library = dlopen("libcurl.so.4", RTLD_NOW);
    return library && LOAD(library, init) && LOAD(library, setopt) && LOAD(library, perform) &&
           LOAD(library, getinfo) && LOAD(library, strerror) && LOAD(library, cleanup);
}

static size_t take_bytes(char *bytes, size_t size, size_t count, void *context) {
    ps_http_reply *reply = context;
    reply->too_large = reply->body.size + size * count > REPLY_MOST_BYTES;
    if (reply->too_large)
        return 0;
    ps_buffer_add(&reply->body, bytes, size * count);
    return size * count;
}

/* libcurl would hand even a request for a signer on this machine to http_proxy. The option replaces no_proxy.
 */
static void keep_loopback_direct(CURL *handle) {
    const char *lower = getenv("no_proxy"), *own = lower && *lower ? lower : getenv("NO_PROXY");
    char *hosts = own && strcmp(own, "*") == 0
                      ? ps_format("*")
                      : ps_format("localhost,127.0.0.1,127.0.0.0/8,::1,%s", own ? own : "");
    curl.setopt(handle, CURLOPT_NOPROXY, hosts);
    free(hosts);
}

ps_status ps_http_open(const char *url, unsigned timeout_seconds, ps_http **http, ps_error *error) {
    static char content_type[] = "Content-Type: application/json";
    CURL *handle = load_curl() ? curl.init() : NULL;
    if (!handle)
        return ps_fail(error, PS_FAILED,
                       "cannot load libcurl.so.4, which talking to a node needs. Install libcurl4");
    *http = ps_duplicate(&(ps_http){handle, {content_type, NULL}}, 1, sizeof **http);
    curl.setopt(handle, CURLOPT_URL, url);
    keep_loopback_direct(handle);
    curl.setopt(handle, CURLOPT_HTTPHEADER, &(*http)->header);
    curl.setopt(handle, CURLOPT_USERAGENT, "playshare");
    curl.setopt(handle, CURLOPT_ACCEPT_ENCODING, "");
    curl.setopt(handle, CURLOPT_TIMEOUT, (long)timeout_seconds);
    curl.setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl.setopt(handle, CURLOPT_WRITEFUNCTION, take_bytes);
    return PS_OK;
}

void ps_http_post(ps_http *http, ps_slice json, ps_http_reply *reply) {
    ps_buffer_clear(&reply->body);
    *reply = (ps_http_reply){.body = reply->body};
    curl.setopt(http->handle, CURLOPT_POSTFIELDS, json.data);
    curl.setopt(http->handle, CURLOPT_POSTFIELDSIZE, (long)json.size);
    curl.setopt(http->handle, CURLOPT_WRITEDATA, reply);
    CURLcode code = curl.perform(http->handle);
    if (code == CURLE_OK)
        curl.getinfo(http->handle, CURLINFO_RESPONSE_CODE, &reply->status);
    else
        reply->fault = reply->too_large ? "the reply is larger than 16 MiB" : curl.strerror(code);
}

void ps_http_close(ps_http *http) {
    if (http)
        curl.cleanup(http->handle);
    free(http);
}
