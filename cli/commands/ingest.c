#include <inttypes.h>
#include <stdlib.h>

#include "aggregate/tally_epoch.h"
#include "cli/commands.h"
#include "cli/render/intake.h"
#include "cli/settings/workflows.h"
#include "store/records/plans.h"
#include "workflow/intake.h"

enum { SHOWN_EPOCHS = 10 };

static json_t *preview_samples(ps_run_state *run, const ps_report *report) {
    json_t *samples = json_array();
    for (size_t i = 0; i < report->sample_count; i++) {
        const ps_sample *sample = &report->samples[i];
        ps_say(run, "  line %-6" PRIu64 "%s  %6" PRIu32 " s  game %-6" PRIu32 " player %s\n", sample->line,
               ps_time_text(sample->time).text, sample->duration_seconds, sample->game,
               ps_quoted(ps_slice_of(sample->player)).text);
        ps_json_push(samples, json_pack("{sI ss so sI sI}", "line", (json_int_t)sample->line, "time",
                                        ps_time_text(sample->time).text, "player",
                                        ps_json_text(sample->player), "game_id", (json_int_t)sample->game,
                                        "duration", (json_int_t)sample->duration_seconds));
    }
    return samples;
}

static void say_fact(ps_run_state *run, const char *label, const ps_buffer *text) {
    ps_say(run, "  %-10s ", label);
    ps_add_printable(&run->text, ps_buffer_slice(text), PS_MESSAGE_BYTES);
    ps_say(run, "\n");
}

static json_t *preview_file(ps_run_state *run, const char *name, const ps_report *report) {
    static const char *const labels[PS_FIELDS] = {"time", "player", "game", "duration", "event", "fallback"};
    const ps_source_facts *facts = &report->facts;
    json_t *file = ps_counts_json(&facts->counts), *fields = json_object(), *rejects = json_object();
    ps_add_file_name(&run->text, name);
    ps_say(run, "\n");
    say_fact(run, "format", &report->format);
    for (size_t field = 0; field < PS_FIELDS; field++) {
        if (report->fields[field].size) {
            say_fact(run, labels[field], &report->fields[field]);
            ps_json_set(fields, labels[field], ps_json_text(report->fields[field].data));
        } else if (field == PS_DURATION) {
            ps_say(run, "  duration   none: each row lasts input.default_duration\n");
        }
    }
    ps_json_set(file, "first_rows", preview_samples(run, report));
    if (ps_rows_accepted(&facts->counts)) {
        ps_say(run, "  time span  %s to %s\n", ps_time_text(facts->first_time).text,
               ps_time_text(facts->last_time).text);
        ps_json_set(file, "first_time", json_string(ps_time_text(facts->first_time).text));
        ps_json_set(file, "last_time", json_string(ps_time_text(facts->last_time).text));
    }
    for (ps_reject_kind kind = 0; kind < PS_REJECT_KINDS; kind++) {
        if (report->rejected_by[kind]) {
            ps_say(run, "  rejected   %s: %s\n", ps_counted(report->rejected_by[kind], "row").text,
                   ps_reject_kind_name(kind));
            ps_json_set(rejects, ps_reject_kind_name(kind), ps_json_count(report->rejected_by[kind]));
        }
    }
    ps_say(run, "\n");
    json_object_update_new(file, json_pack("{so so so so}", "name", ps_json_text(name), "format",
                                           ps_json_text(report->format.data), "fields", fields,
                                           "rejected_by_reason", rejects));
    return file;
}

static void preview(ps_run_state *run, const ps_ingest *ingest) {
    json_t *files = json_array();
    for (size_t i = 0; i < ingest->file_count; i++)
        if (ingest->reports[i].format.size)
            ps_json_push(files, preview_file(run, ingest->files[i].name, &ingest->reports[i]));
    ps_json_set(run->json, "files", files);
}

/* Without a registry every pair is dropped, which still counts the players, games and minutes. */
static json_t *count_epoch(ps_run_state *run, const ps_staged *staged, uint32_t epoch, bool shown) {
    ps_blocks blocks = {0};
    ps_tally tally;
    uint64_t minutes = 0;
    ps_blocks_add_epoch(&blocks, &staged->blocks, epoch);
    ps_tally_epoch(&blocks, staged->seed, &(ps_rule){0}, &(ps_vault){0}, NULL, NULL, &tally);
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        minutes += tally.minutes_by_hour[hour];
    if (shown)
        ps_say(run, "  %s: %s, %s, %s\n", ps_epoch_name(run, epoch).text,
               ps_counted(tally.players, "player").text, ps_counted(tally.game_count, "game").text,
               ps_counted(minutes, "minute").text);
    ps_tally_free(&tally);
    ps_blocks_free(&blocks);
    return json_pack("{sI so so so sb}", "epoch", (json_int_t)epoch, "players", ps_json_count(tally.players),
                     "games", ps_json_count(tally.game_count), "minutes", ps_json_count(minutes), "frozen",
                     ps_store_has_plan(run->session.store, epoch));
}

static void count_epochs(ps_run_state *run, const ps_staged *staged) {
    json_t *epochs = json_array();
    size_t count = 0;
    for (size_t i = 0; i < staged->sources.count; i++) {
        uint32_t epoch = staged->sources.items[i].epoch;
        if (i > 0 && epoch == staged->sources.items[i - 1].epoch)
            continue;
        bool shown = count++ < SHOWN_EPOCHS && (!run->quiet || run->is_answer);
        if (shown || ps_given(run, PS_OPT_JSON))
            ps_json_push(epochs, count_epoch(run, staged, epoch, shown));
    }
    if (count > SHOWN_EPOCHS)
        ps_say(run, "  and %s\n", ps_counted(count - SHOWN_EPOCHS, "more epoch").text);
    ps_json_set(run->json, "epochs", epochs);
}

static ps_status ingest(ps_run_state *run, ps_intake *intake, ps_error *error) {
    bool dry_run = ps_given(run, PS_OPT_DRY_RUN);
    PS_TRY(ps_open_store(run, !dry_run, error));
    PS_TRY(ps_configure_intake(run, intake, error));
    ps_status status = ps_intake_read(&run->session, intake, intake->files.items, intake->files.count, error);
    if (dry_run && (status == PS_OK || status == PS_BAD_INPUT))
        preview(run, &intake->ingest);
    PS_TRY(status);
    if (!dry_run)
        PS_TRY(ps_commit_staged(&run->session, &intake->ingest.staged, error));
    ps_intake_summarise(run, intake);
    count_epochs(run, &intake->ingest.staged);
    ps_say(run, dry_run ? "Dry run: nothing was stored in %s.\n" : "Stored in %s.\n", ps_store_option(run));
    return PS_OK;
}

ps_status ps_command_ingest(ps_run_state *run, ps_error *error) {
    ps_intake intake = {0};
    ps_status status = ingest(run, &intake, error);
    ps_intake_free(&intake);
    return status;
}
