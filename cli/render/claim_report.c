#include "cli/render/claim_report.h"

#include <stdlib.h>

#include "base/memory.h"

static json_t *show_call(ps_run_state *run, const ps_buffer *calldata, const ps_reward **next, bool sent) {
    uint32_t epoch, *games;
    size_t count;
    mpz_t total_wei;
    json_t *ids = json_array();
    const bool decoded = ps_claim_many_decode(ps_buffer_slice(calldata), &epoch, &games, &count);
    PS_ASSERT(decoded);
    mpz_init(total_wei);
    for (size_t i = 0; i < count; i++) {
        mpz_add(total_wei, total_wei, (*next)++->share_wei);
        ps_json_push(ids, ps_json_count(games[i]));
    }
    ps_say(run, "%s: %s %s ETH for %s.\n", ps_epoch_name(run, epoch).text, sent ? "claimed" : "would claim",
           ps_eth_text(total_wei).text, ps_counted(count, "game").text);
    json_t *call = json_pack("{sI so so so sb}", "epoch", (json_int_t)epoch, "games", ids, "amount",
                             ps_json_big(total_wei), "calldata", ps_json_hex(calldata->data, calldata->size),
                             "sent", sent);
    mpz_clear(total_wei);
    free(games);
    return call;
}

void ps_report_claims(ps_run_state *run, const ps_vault *vault, const ps_claiming *claiming) {
    json_t *calls = json_array(), *left_out = json_array();
    const ps_reward *next = claiming->paid.items;
    uint32_t *games = ps_alloc(claiming->unpayable.count, sizeof *games);
    for (size_t i = 0; i < claiming->call_count; i++)
        ps_json_push(calls, show_call(run, &claiming->calls[i], &next, claiming->sending != NULL));
    for (size_t i = 0; i < claiming->unpayable.count; i++) {
        const ps_reward *reward = &claiming->unpayable.items[i];
        games[i] = reward->game;
        ps_json_push(left_out, json_pack("{sI sI so}", "epoch", (json_int_t)reward->epoch, "game_id",
                                         (json_int_t)reward->game, "share", ps_json_big(reward->share_wei)));
    }
    for (size_t i = 0, count = ps_sort_unique_u32(games, claiming->unpayable.count); i < count; i++)
        ps_alarm(run, "%s", ps_unpayable_text(vault, games[i]).text);
    if (claiming->too_small)
        ps_say(run, "Left out as less than claim.min_share: %s.\n",
               ps_counted(claiming->too_small, "share").text);
    json_object_update_new(run->json, json_pack("{so so so}", "claims", calls, "left_out", left_out,
                                                "too_small", ps_json_count(claiming->too_small)));
    free(games);
}
