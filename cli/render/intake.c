#include "cli/render/intake.h"

#include "cli/run.h"
#include "ingest/rows/rejects.h"

enum { SHOWN_REJECTS = 10, SECONDS_OF_1970 = 365 * PS_EPOCH_SECONDS };

void ps_list_rejects(ps_run_state *run, const ps_ingest *ingest) {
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

void ps_advise_on_files(ps_run_state *run, const ps_ingest *ingest) {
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
