#include "chain/rpc/rpc.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/memory.h"
#include "chain/rpc/http.h"

enum { FIRST_BATCH_SIZE = 50, LONGEST_WAIT_MS = 30000, SECRET_LEAST_BYTES = 4 };

struct ps_rpc {
    ps_rpc_options options;
    ps_http *http;
    ps_http_reply reply;
    size_t batch_size;
    uint64_t next_id;
    uint64_t request_count;
    bool throttled;
    bool paced;
    bool lost_state;
    int64_t ready_ms;
};

ps_status ps_rpc_open(ps_rpc_options options, ps_rpc **rpc, ps_error *error) {
    *rpc = ps_duplicate(&(ps_rpc){.options = options, .batch_size = FIRST_BATCH_SIZE, .next_id = 1}, 1,
                        sizeof **rpc);
    return ps_http_open(options.url, options.timeout_seconds, &(*rpc)->http, error);
}

void ps_rpc_close(ps_rpc *rpc) {
    if (!rpc)
        return;
    ps_http_close(rpc->http);
    ps_buffer_free(&rpc->reply.body);
    free(rpc);
}

uint64_t ps_rpc_request_count(const ps_rpc *rpc) {
    return rpc->request_count;
}

void ps_rpc_call_free(ps_rpc_call *call) {
    json_decref(call->params);
    json_decref(call->result);
}

static bool mentions(const char *message, const char *words) {
    for (ps_slice rest = ps_slice_of(words), word; ps_slice_split(&rest, '|', &word);)
        if (strcasestr(message, ps_phrase_of("%.*s", (int)word.size, word.data).text))
            return true;
    return false;
}

/* Providers quote a rejected key back, so each word of the URL is struck from what they say. */
static ps_phrase without_secrets(const ps_rpc *rpc, const char *message) {
    static const char separators[] = "/:@?&=#.";
    char *copy = ps_format("%s", message);
    for (const char *word = rpc->options.url; *word; word += strspn(word, separators)) {
        size_t size = strcspn(word, separators);
        for (char *at = copy; size >= SECRET_LEAST_BYTES && (at = memmem(at, strlen(at), word, size));
             at += size)
            memset(at, '*', size);
        word += size;
    }
    ps_buffer shown = {0};
    ps_add_printable(&shown, ps_slice_of(copy), 160);
    ps_phrase phrase = ps_phrase_of("%s", ps_buffer_text(&shown));
    ps_buffer_free(&shown);
    free(copy);
    return phrase;
}

static void take_error(ps_rpc *rpc, ps_rpc_call *call, const json_t *error) {
    const char *message =
        ps_json_slice(json_is_object(error) ? json_object_get(error, "message") : error).data;
    json_t *data = json_object_get(error, "data");
    ps_slice code = ps_json_slice(json_object_get(error, "code"));
    call->fault = without_secrets(rpc, *message ? message : "an error without a message");
    if (ps_slice_is(code, "3") || mentions(message, "revert") ||
        (call->may_run_out_of_gas && (mentions(message, "out of gas") || mentions(message, "OutOfGas") ||
                                      mentions(message, "gas required exceeds")))) {
        call->outcome = PS_RPC_REVERTED;
        call->result = json_incref(json_is_object(data) ? json_object_get(data, "data") : data);
    } else if (call->want == PS_WANT_OBJECT_OR_NULL &&
               mentions(message, "finalized block not found|indexing is in progress")) {
        call->outcome = PS_RPC_NOT_YET;
        call->result = json_null();
    } else if (ps_slice_is(code, "-32601")) {
        call->outcome = PS_RPC_NO_METHOD;
    } else if (ps_slice_is(code, "-32005") || ps_slice_is(code, "-32007") || ps_slice_is(code, "429") ||
               mentions(message, "rate limit|request limit|too many|capacity|throttl")) {
        rpc->throttled = true;
    } else {
        bool gone = mentions(
            message, "missing trie node|historical state|state is not available|state not available|pruned|"
                     "header not found|unknown block|block not found|OutOfRange");
        call->outcome = gone ? PS_RPC_STATE_GONE : PS_RPC_DECLINED;
    }
}

static bool is_wanted(const json_t *result, ps_rpc_want want) {
    ps_slice text = ps_json_slice(result);
    if (want >= PS_WANT_OBJECT)
        return want == PS_WANT_ANYTHING
                   ? !json_is_null(result)
                   : json_is_object(result) || (want == PS_WANT_OBJECT_OR_NULL && json_is_null(result));
    return ps_slice_starts(text, "0x") && strspn(text.data + 2, "0123456789abcdefABCDEF") == text.size - 2 &&
           (want == PS_WANT_DATA || text.size > 2) &&
           (want == PS_WANT_QUANTITY ? text.size <= 66 : text.size % 2 == 0);
}

static void take_answer(ps_rpc *rpc, ps_rpc_call *call, const json_t *answer) {
    json_t *error = json_object_get(answer, "error"), *result = json_object_get(answer, "result");
    json_decref(call->result);
    call->result = NULL;
    call->outcome = PS_RPC_FAULT;
    if (error && !json_is_null(error)) {
        take_error(rpc, call, error);
    } else if (result && is_wanted(result, call->want)) {
        call->outcome = PS_RPC_ANSWERED;
        call->result = json_incref(result);
    } else {
        call->fault = ps_phrase_of("an empty or malformed result");
    }
}

static void take_answers(ps_rpc *rpc, ps_rpc_call *calls, size_t count, uint64_t first_id,
                         const json_t *document) {
    for (size_t i = 0; i < (json_is_array(document) ? json_array_size(document) : 1); i++) {
        const json_t *answer = json_is_array(document) ? json_array_get(document, i) : document;
        uint64_t id;
        if (ps_json_to_u64(json_object_get(answer, "id"), &id) && id - first_id < count) {
            take_answer(rpc, &calls[id - first_id], answer);
        } else if (json_object_get(answer, "error")) {
            /* An error for no call in particular is a reason, but never a revert. */
            ps_rpc_call whole = {0};
            take_answer(rpc, &whole, answer);
            for (size_t j = 0; j < count; j++)
                calls[j].fault = calls[j].outcome == PS_RPC_FAULT ? whole.fault : calls[j].fault;
            ps_rpc_call_free(&whole);
        }
    }
}

static void post(ps_rpc *rpc, const ps_rpc_call *calls, size_t count) {
    json_t *requests = json_array();
    for (size_t i = 0; i < count; i++)
        ps_json_push(requests,
                     json_pack("{ss so ss sO}", "jsonrpc", "2.0", "id", ps_json_count(rpc->next_id++),
                               "method", calls[i].method, "params", calls[i].params));
    ps_buffer body = {0};
    ps_json_add(&body, json_incref(count == 1 ? json_array_get(requests, 0) : requests), false);
    json_decref(requests);
    int64_t wait_ms = rpc->ready_ms - ps_monotonic_ms();
    rpc->paced |= rpc->throttled;
    rpc->throttled = false;
    if (rpc->paced && wait_ms > 0)
        ps_sleep_ms((uint64_t)wait_ms);
    /* The calls inside a batch count against the limit too. */
    rpc->ready_ms = ps_monotonic_ms() + (int64_t)(count * 1000 / rpc->options.requests_per_second);
    rpc->request_count++;
    ps_http_post(rpc->http, ps_buffer_slice(&body), &rpc->reply);
    ps_buffer_free(&body);
}

void ps_rpc_exchange(ps_rpc *rpc, ps_rpc_call *calls, size_t count) {
    uint64_t first_id = rpc->next_id;
    post(rpc, calls, count);
    const ps_http_reply *reply = &rpc->reply;
    json_t *document = NULL;
    ps_error ignored;
    if (reply->status)
        ps_json_parse(ps_buffer_slice(&reply->body), &document, &ignored);
    rpc->throttled |= reply->status == 429 || reply->status == 403;
    for (size_t i = 0; i < count; i++) {
        calls[i].outcome = PS_RPC_FAULT;
        calls[i].fault = reply->fault ? ps_phrase_of("%s", reply->fault)
                         : reply->status != 200
                             ? ps_phrase_of("HTTP status %ld", reply->status)
                             : ps_phrase_of(document ? "the reply lacks an answer" : "the reply is not JSON");
    }
    if (document && reply->status != 429)
        take_answers(rpc, calls, count, first_id, document);
    json_decref(document);
}

bool ps_rpc_back_off(ps_rpc *rpc, unsigned attempt) {
    if (attempt >= rpc->options.retries)
        return false;
    ps_sleep_ms(PS_MIN((uint64_t)rpc->options.backoff_ms << PS_MIN(attempt, 20), LONGEST_WAIT_MS));
    return true;
}

ps_status ps_rpc_give_up(ps_rpc *rpc, const ps_rpc_call *call, ps_error *error) {
    rpc->lost_state = call->outcome == PS_RPC_STATE_GONE;
    return ps_fail(error, PS_LATER, "%s gave no usable answer to %s: %s. Try again later", rpc->options.name,
                   call->method, call->fault.text);
}

bool ps_rpc_was_throttled(const ps_rpc *rpc) {
    return rpc->throttled;
}

bool ps_rpc_lost_state(ps_rpc *rpc) {
    bool lost = rpc->lost_state;
    rpc->lost_state = false;
    return lost;
}

static bool is_done(const ps_rpc_call *call) {
    return call->outcome == PS_RPC_ANSWERED || call->outcome == PS_RPC_REVERTED ||
           call->outcome == PS_RPC_NOT_YET;
}

/* Sends the first calls that are not done. Returns how many it sent, and sets how many of those are done now.
 */
static size_t send_some(ps_rpc *rpc, ps_rpc_call *calls, size_t count, size_t *done) {
    ps_rpc_call batch[FIRST_BATCH_SIZE];
    size_t places[FIRST_BATCH_SIZE], size = 0;
    for (size_t i = 0; i < count && size < rpc->batch_size; i++) {
        places[size] = i;
        batch[size] = calls[i];
        size += !is_done(&calls[i]);
    }
    ps_rpc_exchange(rpc, batch, size);
    *done = 0;
    for (size_t i = 0; i < size; i++) {
        calls[places[i]] = batch[i];
        *done += is_done(&batch[i]);
    }
    return size;
}

ps_status ps_rpc_ask(ps_rpc *rpc, ps_rpc_call *calls, size_t count, ps_error *error) {
    for (unsigned failures = 0; count > 0;) {
        size_t done, sent = send_some(rpc, calls, count, &done);
        for (; count > 0 && is_done(calls); count--)
            calls++;
        failures = done > 0 ? 0 : failures;
        if (done == sent)
            continue;
        if (calls->outcome == PS_RPC_STATE_GONE && failures > 0)
            return ps_rpc_give_up(rpc, calls, error);
        /* Shrinking is no retry: there are only so many halvings. */
        if (sent > 1 && calls->outcome != PS_RPC_STATE_GONE && rpc->reply.status != 0 && done * 2 <= sent) {
            rpc->batch_size = sent / 2;
            ps_rpc_back_off(rpc, 0);
        } else if (!ps_rpc_back_off(rpc, failures++)) {
            return ps_rpc_give_up(rpc, calls, error);
        } else if (done == 0 && calls->outcome == PS_RPC_FAULT) {
            rpc->batch_size = sent > 1 ? PS_MAX(sent / 4, 1) : rpc->batch_size;
        }
    }
    return PS_OK;
}
