#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#include "cli/commands.h"
#include "cli/epoch_detail.h"
#include "cli/summary.h"
#include "cli/vault_source.h"
#include "engine/amount.h"
#include "engine/base/memory.h"
#include "engine/store/books.h"
#include "engine/store/generations.h"
#include "output/manifest.h"

static ps_status show_vault(ps_run_state *run, const ps_vault *vault, ps_error *error) {
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_status status = ps_store_ledger(run->store, vault, PS_NO_EPOCH, &ledger, error);
    int64_t age = time(NULL) - vault->timestamp;
    ps_say(run, "Vault %s on chain %" PRIu64 "%s, with %s\n  as of block %" PRIu64 ", %s, %s ago\n",
           ps_address_text(vault->contract).text, vault->chain_id, vault->paused ? ", PAUSED" : "",
           ps_counted(vault->game_count, "game").text, vault->block, ps_time_text(vault->timestamp).text,
           ps_duration_text((uint64_t)PS_MAX(age, 0)).text);
    ps_say_ledger(run, &ledger, NULL);
    json_t *entry = json_pack("{so ss so sI sb}", "chain_id", ps_json_count(vault->chain_id), "contract",
                              ps_address_text(vault->contract).text, "block", ps_json_count(vault->block),
                              "timestamp", (json_int_t)vault->timestamp, "paused", vault->paused);
    json_object_update_new(entry, ps_ledger_json(&ledger));
    ps_json_set(run->json, "vault", entry);
    ps_ledger_free(&ledger);
    return status;
}

static ps_status describe_sources(ps_run_state *run, uint32_t epoch, json_t *entry, ps_buffer *notes,
                                  ps_error *error) {
    ps_sources sources = {0};
    ps_status status = ps_store_sources(run->store, epoch, &sources, error);
    uint64_t by_hour[PS_EPOCH_HOURS], rows = 0, late = 0, empty_hours = 0;
    char strip[PS_EPOCH_HOURS + 1] = {0};
    ps_sources_rows_by_hour(&sources, by_hour);
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++) {
        rows += by_hour[hour];
        empty_hours += by_hour[hour] == 0;
        strip[hour] = by_hour[hour] ? '#' : '.';
    }
    for (size_t i = 0; i < sources.count; i++)
        late += sources.items[i].late;
    ps_say(run, "%12s  %s", ps_grouped(rows).text, strip);
    if (sources.count)
        ps_buffer_printf(notes, "; %s",
                         sources.count == 1 ? ps_printable(ps_slice_of(sources.items[0].name), 60).text
                                            : ps_counted(sources.count, "source").text);
    if (late)
        ps_buffer_printf(notes, "; %s", ps_counted(late, "late source").text);
    json_object_update_new(entry, json_pack("{so so so so}", "rows", ps_json_count(rows), "source_count",
                                            ps_json_count(sources.count), "late_sources", ps_json_count(late),
                                            "empty_hours", ps_json_count(empty_hours)));
    ps_sources_free(&sources);
    return status;
}

static ps_status show_epoch(ps_run_state *run, const ps_vault *vault, uint32_t epoch, json_t *entry,
                            ps_error *error) {
    ps_book book;
    ps_book_init(&book);
    ps_buffer notes = {0};
    ps_status status = ps_store_book(run->store, vault, epoch, &book, error);
    ps_phrase date = ps_date_text(ps_epoch_start(run->genesis, epoch));
    const ps_call *call = ps_book_call(&book);
    ps_say(run, "  %6" PRIu32 "  %s  %-8s", epoch, date.text, ps_stage_name(book.stage));
    json_object_update_new(entry, json_pack("{sI ss ss so}", "epoch", (json_int_t)epoch, "date", date.text,
                                            "status", ps_stage_name(book.stage), "amount",
                                            call ? ps_json_big(call->amount_wei) : json_null()));
    if (call)
        ps_buffer_printf(&notes, "; %s ETH to %s", ps_eth_text(call->amount_wei).text,
                         ps_counted(call->count, "game").text);
    if (status == PS_OK)
        status = describe_sources(run, epoch, entry, &notes, error);
    ps_say(run, " %s\n", notes.size ? notes.data + 1 : "");
    ps_buffer_free(&notes);
    ps_book_free(&book);
    return status;
}

static ps_status show_epochs(ps_run_state *run, const ps_vault *vault, const uint32_t *epochs, size_t count,
                             ps_error *error) {
    json_t *list = json_array();
    ps_json_set(run->json, "epochs", list);
    ps_say(run, count ? "\n   epoch  date        status          rows  hours with rows\n"
                      : "\nThere are no epochs in the store.\n");
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_object();
        ps_json_push(list, entry);
        PS_TRY(show_epoch(run, vault, epochs[i], entry, error));
        if (ps_given(run, PS_OPT_EPOCH))
            PS_TRY(ps_describe_play(run, epochs[i], entry, error));
    }
    if (count && !ps_given(run, PS_OPT_EPOCH))
        ps_say(run, "\nstatus --epoch N shows an epoch's sources and its play by hour.\n");
    return PS_OK;
}

static ps_status show(ps_run_state *run, ps_vault *vault, ps_error *error) {
    bool has_vault;
    uint32_t epoch = 0;
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_epoch_option(run, &epoch, error));
    PS_TRY(ps_load_vault(run, vault, &has_vault, error));
    if (has_vault) {
        PS_TRY(show_vault(run, vault, error));
    } else {
        ps_say(run, "The store %s has no vault state yet.\n", ps_store_option(run));
        ps_json_set(run->json, "vault", json_null());
    }
    if (ps_given(run, PS_OPT_EPOCH))
        return show_epochs(run, vault, &epoch, 1, error);
    size_t count;
    uint32_t *epochs = ps_books_epochs(run->store, vault, &count);
    ps_status status = show_epochs(run, vault, epochs, count, error);
    free(epochs);
    return status;
}

ps_status ps_command_status(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    PS_TRY(ps_open_store(run, false, error));
    ps_vault vault;
    ps_vault_init(&vault);
    ps_status status = show(run, &vault, error);
    ps_vault_free(&vault);
    return status;
}
