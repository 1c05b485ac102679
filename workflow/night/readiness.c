/* Gathers the facts that say whether an epoch's telemetry is all there. */

#include "base/files.h"
#include "store/records/generations.h"
#include "store/records/plans.h"
#include "workflow/night/steps.h"

enum { FURTHEST_COMPARED_EPOCH = 28 };

static ps_awaited_file look_for(const char *path) {
    return !*path ? PS_FILE_UNSET : ps_path_exists(path) ? PS_FILE_THERE : PS_FILE_MISSING;
}

/* The rows that start in the epoch, and the latest time of any row that has a part in it or in a later one.
 */
static ps_status survey(ps_store *store, uint32_t epoch, uint64_t *rows, int64_t *latest, ps_error *error) {
    ps_status status = PS_OK;
    for (ps_key key = {PS_RECORD_SOURCES, epoch, 0}; status == PS_OK && ps_store_seek(store, &key);
         key = (ps_key){key.kind, key.major + 1, 0}) {
        ps_sources sources = {0};
        status = ps_store_sources(store, (uint32_t)key.major, &sources, error);
        for (size_t i = 0; i < sources.count; i++) {
            *latest = PS_MAX(*latest, sources.items[i].facts.last_past_time);
            for (size_t hour = 0; key.major == epoch && hour < PS_EPOCH_HOURS; hour++)
                *rows += sources.items[i].rows_by_hour[hour];
        }
        ps_sources_free(&sources);
    }
    return status;
}

/* An epoch that was skipped, or whose own end is in doubt, shows nothing usual. */
static ps_status load_usual(ps_night *night, uint32_t epoch, ps_presence *presence, ps_error *error) {
    ps_store *store = night->session->store;
    ps_epoch_record record = {0};
    ps_status status = ps_store_epoch_record(store, epoch, &record, error);
    const bool accepted = record.approval.deadline || ps_vault_is_settled(&night->chain.vault, epoch);
    const bool doubted =
        record.notes.shortfall.minutes || (epoch >= night->range.first && !ps_store_has_plan(store, epoch) &&
                                           ps_incidents_find(&night->waits, PS_EVENT_WAITING, epoch, 0));
    presence->players = 0;
    if (status == PS_OK && !record.skipped && (accepted || !doubted))
        status = ps_store_presence(store, epoch, presence, error);
    ps_epoch_record_free(&record);
    return status;
}

static ps_status find_shortfall(ps_night *night, uint32_t epoch, ps_readiness_facts *facts, ps_error *error) {
    ps_store *store = night->session->store;
    ps_presence *own = ps_alloc(1 + PS_MOST_COMPARED_DAYS, sizeof *own), *earlier = own + 1;
    size_t count = 0;
    ps_status status;
    PS_CHECK(ps_store_presence(store, epoch, own, error));
    for (uint32_t back = 1; back <= PS_MIN(epoch, FURTHEST_COMPARED_EPOCH) && count < PS_MOST_COMPARED_DAYS;
         back++) {
        PS_CHECK(load_usual(night, epoch - back, &earlier[count], error));
        count += !ps_is_stray(earlier[count].players, own->players);
    }
    for (size_t i = 0; i < count; i++)
        facts->is_lone |= own->players == 1 && earlier[i].players >= 3;
    facts->shortfall = ps_find_shortfall(own, earlier, count, facts->tail_minutes);
    for (uint32_t later = epoch + 1; facts->shortfall.minutes && later <= night->range.end; later++) {
        PS_CHECK(ps_store_presence(store, later, own, error));
        facts->later_players = PS_MAX(facts->later_players, own->players);
    }
done:
    free(own);
    return status;
}

ps_status ps_night_check_ready(ps_night *night, uint32_t epoch, ps_shortfall *doubt, ps_error *error) {
    char *weights = ps_night_path(night, night->options.weights, epoch),
         *ready_file = ps_night_path(night, night->options.ready_file, epoch);
    ps_readiness_facts facts = {look_for(weights), look_for(ready_file),
                                .end_time = ps_epoch_start(night->session->genesis, epoch + 1),
                                .tail_minutes = night->options.tail_minutes,
                                .out_of_patience =
                                    night->chain.vault.timestamp >= ps_night_patience_ends(night, epoch)};
    ps_status status;
    *doubt = (ps_shortfall){0};
    PS_CHECK(survey(night->session->store, epoch, &facts.rows, &facts.latest_time, error));
    if (facts.rows && facts.tail_minutes && !facts.weights && !facts.ready_file)
        PS_CHECK(find_shortfall(night, epoch, &facts, error));
    switch (ps_judge_readiness(&facts)) {
    case PS_READY:
        break;
    case PS_READY_IN_DOUBT:
        *doubt = facts.shortfall;
        break;
    case PS_AWAITS_WEIGHTS:
        status = ps_fail(error, PS_LATER, "it waits for %s (nightly.weights)", weights);
        break;
    case PS_AWAITS_ANY_ROW:
        status = ps_fail(error, PS_NOTHING, "no row starts in it. Check that the exporter is alive");
        break;
    case PS_AWAITS_OTHER_PLAYERS:
        status = ps_fail(
            error, PS_NOTHING,
            "only one player has rows in it, whose clock may be wrong. Check that the exporter is alive");
        break;
    case PS_AWAITS_READY_FILE:
        status = ps_fail(error, PS_LATER, "it waits for %s (nightly.ready_file)", ready_file);
        break;
    case PS_AWAITS_LAST_PLAYERS:
        status = ps_fail(error, PS_LATER,
                         "it waits for the rest of its telemetry: the last %u minutes have %s, where %s are "
                         "usual (nightly.tail_minutes)",
                         facts.shortfall.minutes, ps_counted(facts.shortfall.players, "player").text,
                         ps_grouped(facts.shortfall.usual_players).text);
        break;
    case PS_AWAITS_LAST_ROWS:
        status = ps_fail(
            error, PS_LATER,
            "it waits for the rest of its telemetry: the latest row is from %s (nightly.tail_minutes)",
            ps_time_text(facts.latest_time).text);
        break;
    }
done:
    free(weights);
    free(ready_file);
    return status;
}
