#include "workflow/intake.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "cli/settings/configure.h"
#include "ingest/rows/rejects.h"
#include "store/records/generations.h"
#include "store/records/plans.h"

enum { SHOWN_REJECTS = 10, SECONDS_OF_1970 = 365 * PS_EPOCH_SECONDS };

ps_status ps_intake_prepare(ps_run_state *run, ps_intake *intake, ps_error *error) {
    PS_TRY(ps_configure_job(&run->settings, &intake->job, error));
    intake->job.preview = ps_given(run, PS_OPT_DRY_RUN);
    for (size_t i = 0; i < run->arguments.word_count; i++)
        PS_TRY(ps_paths_add(&intake->files, run->arguments.words[i], error));
    if (run->arguments.word_count > 0 && intake->files.count == 0)
        ps_advise(run, "there is no file to read in %s", run->arguments.words[0]);
    return PS_OK;
}

static void list_rejects(ps_run_state *run, const ps_ingest *ingest) {
    bool failed = ingest->failed_file < ingest->file_count;
    ps_buffer line = {0};
    for (size_t i = 0, shown = 0; i < ingest->reject_count && shown < SHOWN_REJECTS; i++) {
        if (failed && ingest->rejects[i].source != ingest->failed_file)
            continue;
        ps_buffer_clear(&line);
        ps_reject_add_line(&line, ingest, &ingest->rejects[i]);
        (failed ? ps_alarm : ps_advise)(run, "rejected %s", line.data);
        shown++;
    }
    ps_buffer_free(&line);
}

static ps_status save_rejects(ps_run_state *run, const ps_ingest *ingest, ps_error *error) {
    const char *store = ps_store_option(run);
    size_t size = strlen(store);
    while (size > 1 && store[size - 1] == '/')
        size--;
    char *folder = ps_setting_given(&run->settings, PS_OUTPUT_REJECTS)
                       ? ps_format("%s", ps_setting_text(&run->settings, PS_OUTPUT_REJECTS))
                       : ps_format("%.*s-rejects", (int)size, store);
    ps_buffer first = {0};
    ps_status status = ps_rejects_save(ingest, folder, &first, error);
    if (status == PS_OK && first.size) {
        bool several = ingest->rejects[0].source != ingest->rejects[ingest->reject_count - 1].source;
        ps_advise(run, "%s rejected. To mend and ingest, with the reasons beside: %s",
                  ps_counted(ingest->counts.rejected, "row").text, several ? folder : first.data);
        ps_json_set(run->json, "rejects", ps_json_text(several ? folder : first.data));
    }
    ps_buffer_free(&first);
    free(folder);
    return status;
}

static void advise_on_files(ps_run_state *run, const ps_ingest *ingest) {
    const char *floats = NULL, *ancient = NULL, *unplayed = NULL;
    for (size_t i = ingest->file_count; i-- > 0;) {
        const ps_source_facts *facts = &ingest->reports[i].facts;
        bool any = ps_rows_accepted(&facts->counts) > 0;
        floats = ingest->reports[i].float_players ? ingest->files[i].name : floats;
        ancient = any && facts->first_time < SECONDS_OF_1970 ? ingest->files[i].name : ancient;
        unplayed = any ? unplayed : ingest->files[i].name;
    }
    if (floats)
        ps_advise(run, "%s has players such as 12.0. They are compared as text, so 12.0 is not the player 12",
                  floats);
    if (ancient)
        ps_advise(
            run, "%s has times in 1970. A spreadsheet's day numbers are not Unix times: export them as dates",
            ancient);
    if (unplayed)
        ps_advise(run, "%s has no row of play", unplayed);
}

ps_status ps_intake_read(ps_run_state *run, ps_intake *intake, size_t first, size_t count, ps_error *error) {
    ps_ingest *ingest = &intake->ingest;
    ps_ingest_free(ingest);
    intake->job.seed = ps_store_seed(run->store);
    ps_status status = count ? ps_ingest_run(ingest, &intake->job, intake->files.items + first, count,
                                             ps_show_progress, run, error)
                             : PS_OK;
    ps_clear_progress();
    if (status != PS_OK && status != PS_BAD_INPUT)
        return status;
    if (ingest->lacking_confinement.size && !intake->told_of_confinement) {
        ps_advise(run,
                  "this kernel lacks %s, so the parser is not fully confined. limits.require_confinement "
                  "makes that an error",
                  ps_printable(ingest->lacking_confinement, 40).text);
        intake->told_of_confinement = true;
    }
    list_rejects(run, ingest);
    ps_error saving;
    if (!ps_given(run, PS_OPT_DRY_RUN) && save_rejects(run, ingest, &saving) != PS_OK && status == PS_OK)
        return ps_fail(error, PS_FAILED,
                       "%s. Set output.rejects to a folder where the rejected rows can be kept",
                       saving.message);
    if (status == PS_OK)
        advise_on_files(run, ingest);
    return status;
}

json_t *ps_counts_json(const ps_row_counts *counts) {
    return json_pack("{so so so so so}", "rows", ps_json_count(counts->rows), "accepted",
                     ps_json_count(ps_rows_accepted(counts)), "skipped",
                     ps_json_count(ps_rows_skipped(counts)), "rejected", ps_json_count(counts->rejected),
                     "seconds_before_genesis", ps_json_count(PS_MIN(counts->early_seconds, INT64_MAX)));
}

void ps_intake_summarise(ps_run_state *run, const ps_intake *intake) {
    const ps_ingest *ingest = &intake->ingest;
    const ps_row_counts *counts = &ingest->counts;
    bool zone_assumed = false;
    for (size_t i = 0; i < ingest->file_count; i++)
        zone_assumed |= ingest->reports[i].zone_assumed;
    ps_say(run, "Read %s from %s: %s skipped, %s rejected.\n", ps_counted(counts->rows, "row").text,
           ps_counted(ingest->file_count, "file").text, ps_grouped(ps_rows_skipped(counts)).text,
           ps_grouped(counts->rejected).text);
    if (intake->files.passed_over)
        ps_say(run, "Passed over %s that are hidden or manifests.\n",
               ps_counted(intake->files.passed_over, "name").text);
    if (counts->early_seconds)
        ps_say(run, "Skipped %s of play before epoch.genesis.\n",
               ps_counted(counts->early_seconds, "second").text);
    if (zone_assumed)
        ps_say(run, "Times without a zone were taken as %s (input.timezone).\n", intake->job.input.zone_name);
    json_t *summary = ps_counts_json(counts);
    ps_json_set(summary, "files", ps_json_count(ingest->file_count));
    ps_json_set(summary, "assumed_timezone",
                zone_assumed ? ps_json_text(intake->job.input.zone_name) : json_null());
    ps_json_set(run->json, "input", summary);
}

void ps_intake_free(ps_intake *intake) {
    ps_ingest_free(&intake->ingest);
    ps_paths_free(&intake->files);
    ps_job_free(&intake->job);
}

static ps_status advise_on_closed_epoch(ps_run_state *run, uint32_t epoch, ps_error *error) {
    ps_epoch_record epoch_record = {0};
    ps_status status = ps_store_epoch_record(run->store, epoch, &epoch_record, error);
    if (epoch_record.skipped)
        ps_advise(run, "there is telemetry for %s, which is skipped. Only settle --epoch %u would pay for it",
                  ps_epoch_name(run, epoch).text, epoch);
    if (ps_store_is_pruned(run->store, epoch))
        ps_advise(run, "%s was pruned, and reading its files again does not bring its minutes back",
                  ps_epoch_name(run, epoch).text);
    ps_epoch_record_free(&epoch_record);
    return status;
}

ps_status ps_publish(ps_run_state *run, ps_staged *staged, uint32_t planned_epoch, ps_error *error) {
    for (size_t i = 0; i < staged->sources.count; i++) {
        uint32_t epoch = staged->sources.items[i].epoch;
        if (epoch != planned_epoch && (i == 0 || epoch != staged->sources.items[i - 1].epoch))
            PS_TRY(advise_on_closed_epoch(run, epoch, error));
    }
    ps_late_epochs late = {0};
    ps_staged_reseed(staged, ps_store_seed(run->store), ps_configure_budget(&run->settings));
    ps_status status = ps_store_publish(run->store, staged, &late, error);
    for (size_t i = 0; status == PS_OK && i < late.count; i++)
        if (late.epochs[i] != planned_epoch)
            ps_advise(run,
                      "late telemetry for %s is stored, and does not change its frozen plan. settle --replan "
                      "would count it",
                      ps_epoch_name(run, late.epochs[i]).text);
    free(late.epochs);
    return status;
}

ps_status ps_commit_staged(ps_run_state *run, ps_staged *staged, ps_error *error) {
    if (staged->sources.count == 0)
        return PS_OK;
    ps_status status = ps_store_lock(run->store, NULL, error);
    if (status == PS_OK)
        status = ps_publish(run, staged, PS_NO_EPOCH, error);
    return ps_store_finish(run->store, status, error);
}
