#include "cli/render/epoch_detail.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/memory.h"
#include "cli/render/advice.h"
#include "cli/render/intake.h"
#include "output/bundle/manifest.h"
#include "store/records/generations.h"
#include "store/records/tally.h"

enum { BAR_WIDTH = 40, SHOWN_SOURCES = 50 };

static json_t *describe_source(ps_run_state *run, const ps_source *source, bool shown) {
    const ps_source_facts *facts = &source->facts;
    ps_phrase digest = ps_phrase_of("%016" PRIx64 "%016" PRIx64, facts->digest[0], facts->digest[1]);
    ps_phrase first = ps_time_text(facts->first_time), last = ps_time_text(facts->last_time);
    if (shown) {
        ps_say(run, "  ");
        ps_add_file_name(&run->text, source->name);
        ps_say(run, "%s\n    %s, %s (%s skipped, %s rejected), %s to %s, digest %.12s\n",
               source->late     ? "  (late)"
               : source->repeat ? "  (same content as another)"
                                : "",
               ps_counted(source->size_bytes, "byte").text, ps_counted(facts->counts.rows, "row").text,
               ps_grouped(ps_rows_skipped(&facts->counts)).text, ps_grouped(facts->counts.rejected).text,
               first.text, last.text, digest.text);
    }
    json_t *entry =
        json_pack("{so so ss ss ss sb sb}", "name", ps_json_text(source->name), "size",
                  ps_json_count(source->size_bytes), "digest", digest.text, "first_time", first.text,
                  "last_time", last.text, "late", source->late, "repeat", source->repeat);
    json_object_update_new(entry, ps_counts_json(&facts->counts));
    return entry;
}

static void say_hours(ps_run_state *run, const uint64_t *rows, const uint64_t *minutes) {
    uint64_t most = 1;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        most = PS_MAX(most, minutes[hour]);
    ps_say(run, "\n  UTC           rows      minutes\n");
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        ps_say(run, "  %s %12s %12s  %.*s%s\n", ps_hour_text(run->session.genesis, hour).text,
               ps_grouped(rows[hour]).text, ps_grouped(minutes[hour]).text,
               (int)((minutes[hour] * BAR_WIDTH + most - 1) / most),
               "########################################", rows[hour] ? "" : " <- no row starts");
}

ps_status ps_describe_play(ps_run_state *run, uint32_t epoch, json_t *entry, ps_error *error) {
    ps_advise_if_pruned(run, epoch);
    ps_sources sources = {0};
    ps_tally tally = {0};
    ps_status status = ps_store_sources(run->session.store, epoch, &sources, error);
    if (status == PS_OK)
        status = ps_store_tally(run->session.store, epoch, PS_ALL_GENERATIONS, NULL, &(ps_rule){0},
                                &(ps_vault){0}, NULL, &tally, error);
    if (status == PS_OK) {
        uint64_t rows[PS_EPOCH_HOURS];
        json_t *list = json_array();
        ps_sources_sort(&sources);
        ps_sources_rows_by_hour(&sources, rows);
        ps_say(run, "\n%s and %s, from %s\n", ps_counted(tally.players, "player").text,
               ps_counted(tally.game_count, "game").text, ps_counted(sources.count, "source").text);
        for (size_t i = 0; i < sources.count; i++)
            ps_json_push(list, describe_source(run, &sources.items[i], i < SHOWN_SOURCES));
        if (sources.count > SHOWN_SOURCES)
            ps_say(run, "  and %zu more, which --json lists\n", sources.count - SHOWN_SOURCES);
        say_hours(run, rows, tally.minutes_by_hour);
        json_object_update_new(entry, json_pack("{so so so so so}", "players", ps_json_count(tally.players),
                                                "games", ps_json_count(tally.game_count), "sources", list,
                                                "rows_by_hour", ps_hours_json(rows), "minutes_by_hour",
                                                ps_hours_json(tally.minutes_by_hour)));
    }
    ps_tally_free(&tally);
    ps_sources_free(&sources);
    return status;
}
