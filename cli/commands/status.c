#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "cli/render/epoch_detail.h"
#include "cli/render/notices.h"
#include "cli/render/summary.h"
#include "engine/plan/amount.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "store/records/journal.h"
#include "store/records/watch.h"
#include "workflow/chain/state.h"

static ps_status describe_sources(ps_run_state *run, uint32_t epoch, json_t *entry, ps_buffer *notes,
                                  ps_error *error) {
    ps_sources sources = {0};
    ps_status status = ps_store_sources(run->session.store, epoch, &sources, error);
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

static void describe_settlement(const ps_epoch_status *epoch_status, json_t *entry, ps_buffer *notes) {
    const ps_settlement *settled = epoch_status->settled;
    mpz_t unclaimed_wei, dust_wei;
    mpz_inits(unclaimed_wei, dust_wei, NULL);
    ps_settlement_remainder(settled, unclaimed_wei, dust_wei);
    int64_t sweepable_at = settled->settled_at + PS_SWEEP_SECONDS;
    if (epoch_status->differs)
        ps_buffer_add_text(notes, "; NOT AS PLANNED");
    if (!settled->swept_at)
        ps_buffer_printf(notes, "; %s ETH unclaimed, can be swept from %s", ps_eth_text(unclaimed_wei).text,
                         ps_date_text(sweepable_at).text);
    json_object_update_new(
        entry, json_pack("{so so sI sI sb}", "unclaimed", ps_json_big(unclaimed_wei), "dust",
                         ps_json_big(dust_wei), "settled_at", (json_int_t)settled->settled_at, "sweepable_at",
                         (json_int_t)sweepable_at, "differs_from_plan", epoch_status->differs));
    mpz_clears(unclaimed_wei, dust_wei, NULL);
}

static ps_status show_epoch(ps_run_state *run, const ps_chain_state *chain, uint32_t epoch, json_t *entry,
                            ps_error *error) {
    ps_epoch_status epoch_status;
    ps_epoch_status_init(&epoch_status);
    ps_buffer notes = {0};
    ps_status status = ps_store_epoch_status(run->session.store, chain, epoch, &epoch_status, error);
    ps_phrase date = ps_date_text(ps_epoch_start(run->session.genesis, epoch));
    const ps_call *call = ps_epoch_status_call(&epoch_status);
    ps_say(run, "  %6" PRIu32 "  %s  %-8s", epoch, date.text, ps_stage_name(epoch_status.stage));
    json_object_update_new(entry, json_pack("{sI ss ss so}", "epoch", (json_int_t)epoch, "date", date.text,
                                            "status", ps_stage_name(epoch_status.stage), "amount",
                                            call ? ps_json_big(call->amount_wei) : json_null()));
    if (call)
        ps_buffer_printf(&notes, "; %s ETH to %s", ps_eth_text(call->amount_wei).text,
                         ps_counted(call->count, "game").text);
    if (epoch_status.settled)
        describe_settlement(&epoch_status, entry, &notes);
    if (epoch_status.differs)
        ps_alarm_other_figures(run, &epoch_status);
    if (epoch_status.stage == PS_STAGE_SENT)
        ps_buffer_printf(&notes, "; nonce %" PRIu64, epoch_status.epoch_record.nonce);
    if (status == PS_OK)
        status = describe_sources(run, epoch, entry, &notes, error);
    ps_say(run, " %s\n", notes.size ? notes.data + 1 : "");
    ps_buffer_free(&notes);
    ps_epoch_status_free(&epoch_status);
    return status;
}

static ps_status show_epochs(ps_run_state *run, const ps_chain_state *chain, const uint32_t *epochs,
                             size_t count, ps_error *error) {
    json_t *list = json_array();
    ps_json_set(run->json, "epochs", list);
    ps_say(run, count ? "\n   epoch  date        status          rows  hours with rows\n"
                      : "\nThere are no epochs in the store.\n");
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_object();
        ps_json_push(list, entry);
        PS_TRY(show_epoch(run, chain, epochs[i], entry, error));
        if (ps_given(run, PS_OPT_EPOCH))
            PS_TRY(ps_describe_play(run, epochs[i], entry, error));
    }
    if (count && !ps_given(run, PS_OPT_EPOCH))
        ps_say(run, "\nstatus --epoch N shows an epoch's sources and its play by hour.\n");
    return PS_OK;
}

typedef struct {
    ps_run_state *run;
    uint32_t epoch; /* Or PS_NO_EPOCH, for all. */
    json_t *list;
} journal_listing;

static void show_entry(void *context, const ps_journal_entry *entry) {
    journal_listing *listing = context;
    ps_run_state *run = listing->run;
    if (listing->epoch != PS_NO_EPOCH && listing->epoch != entry->epoch)
        return;
    char *detail = ps_copy_text(entry->detail.data, entry->detail.size);
    ps_phrase event = ps_printable(entry->event, 20);
    ps_say(run, "%s  %6s  %-10s ", ps_time_text(entry->time).text,
           entry->epoch == PS_NO_EPOCH ? "" : ps_phrase_of("%u", entry->epoch).text, event.text);
    ps_add_printable(&run->text, entry->detail, SIZE_MAX);
    ps_say(run, "\n");
    ps_json_push(listing->list,
                 json_pack("{ss so ss so}", "time", ps_time_text(entry->time).text, "epoch",
                           entry->epoch == PS_NO_EPOCH ? json_null() : ps_json_count(entry->epoch), "event",
                           event.text, "detail", ps_json_text(detail)));
    free(detail);
}

static ps_status show(ps_run_state *run, ps_chain_state *chain, ps_error *error) {
    uint32_t epoch = PS_NO_EPOCH;
    if (ps_given(run, PS_OPT_EPOCH))
        PS_TRY(ps_epoch_option(run, &epoch, error));
    if (ps_given(run, PS_OPT_AUDIT)) {
        journal_listing listing = {run, epoch, json_array()};
        ps_json_set(run->json, "audit", listing.list);
        return ps_journal_visit(run->session.store, show_entry, &listing, error);
    }
    PS_TRY(ps_chain_state_offline(&run->session, chain, error));
    ps_check_reconciled(&run->session, chain);
    ps_alarm_record alarm = {0};
    PS_TRY(ps_store_next_alarm(run->session.store, &alarm, error));
    if (alarm.state)
        ps_render_notice(run, &(ps_notice){PS_NOTICE_FOREIGN_SETTLEMENT, .epoch = alarm.epoch});
    if (chain->origin != PS_FROM_NOWHERE) {
        PS_TRY(ps_summarise_vault(run, chain, error));
    } else {
        ps_say(run, "The store %s has no vault state yet.\n", ps_store_option(run));
        ps_json_set(run->json, "vault", json_null());
    }
    if (ps_given(run, PS_OPT_EPOCH))
        return show_epochs(run, chain, &epoch, 1, error);
    size_t count;
    uint32_t *epochs = ps_store_known_epochs(run->session.store, &chain->vault, &count);
    ps_status status = show_epochs(run, chain, epochs, count, error);
    free(epochs);
    return status;
}

ps_status ps_command_status(ps_run_state *run, ps_error *error) {
    run->is_answer = true;
    PS_TRY(ps_open_store(run, false, error));
    return ps_with_chain_state(run, show, error);
}
