#include "cli/render/metrics.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>

#include "base/files.h"
#include "engine/plan/amount.h"
#include "store/records/chain_state.h"
#include "workflow/night/night.h"

#define LAST_SUCCESS "last_success_timestamp_seconds"

static void add_gauge(ps_buffer *out, const char *name, const char *help, const char *value) {
    ps_buffer_printf(out, "# HELP playshare_%s %s\n# TYPE playshare_%s gauge\nplayshare_%s %s\n", name, help,
                     name, name, value);
}

static void add_count(ps_buffer *out, const char *name, const char *help, uint64_t value) {
    add_gauge(out, name, help, ps_phrase_of("%" PRIu64, value).text);
}

/* From the file itself, so that it survives a run that could not open the store. */
static uint64_t earlier_success(const char *path) {
    static const char label[] = "\nplayshare_" LAST_SUCCESS " ";
    ps_buffer text = {0};
    ps_error ignored;
    uint64_t seconds = 0;
    ps_file_read(path, 1 << 20, &text, &ignored);
    const char *line = strstr(ps_buffer_text(&text), label);
    if (line)
        ps_parse_u64((ps_slice){line + strlen(label), strcspn(line + strlen(label), "\n")}, &seconds);
    ps_buffer_free(&text);
    return seconds;
}

static ps_status add_ledger(ps_night *night, ps_buffer *out, ps_error *error) {
    uint64_t due_count;
    PS_TRY(ps_night_count_due(night, &due_count, error));
    add_count(out, "epochs_due", "Epochs that are due, and neither settled nor skipped.", due_count);
    ps_ledger ledger;
    ps_ledger_init(&ledger);
    ps_status status = ps_store_ledger(night->session->store, &night->chain.vault, &ledger, error);
    add_gauge(out, "balance_wei", "The vault's balance.", ps_big_text(ledger.balance_wei).text);
    add_gauge(out, "reserved_wei", "Reserved for settled epochs.", ps_big_text(ledger.reserved_wei).text);
    add_gauge(out, "promised_wei", "Promised by frozen plans that are not settled.",
              ps_big_text(ledger.promised_wei).text);
    add_gauge(out, "free_wei", "Neither reserved nor promised.", ps_big_text(ledger.free_wei).text);
    add_count(out, "reconciled", "1 if reserved equals the unclaimed shares and dust.",
              mpz_cmp(night->chain.point.owed_wei, night->chain.point.reserved_wei) == 0);
    ps_ledger_free(&ledger);
    return status;
}

ps_status ps_write_metrics(const char *path, ps_night *night, ps_status outcome, ps_error *error) {

    if (!*path)
        return PS_OK;
    ps_buffer text = {0};
    uint64_t now = (uint64_t)time(NULL);
    add_count(&text, "last_run_timestamp_seconds", "When nightly last ended.", now);
    add_count(&text, LAST_SUCCESS, "When nightly last ended with exit 0.",
              outcome == PS_OK ? now : earlier_success(path));
    add_count(&text, "last_exit_code", "Its exit code.", outcome);
    add_count(&text, "rows", "Rows that the last run read.", night->counts.rows);
    add_count(&text, "rejected_rows", "Rows that it rejected.", night->counts.rejected);
    add_count(&text, "failed_files", "Telemetry files that failed in it.", night->files_failed);
    for (ps_event event = 0; event < PS_EVENTS; event++)
        add_count(&text, ps_phrase_of("event_%s", ps_event_name(event)).text,
                  "Incidents of this kind that stand, or are new since the run before.",
                  night->event_counts[event]);
    ps_status status = night->range.end ? add_ledger(night, &text, error) : PS_OK;
    if (status == PS_OK)
        status = ps_file_replace(path, ps_buffer_slice(&text), error);
    ps_buffer_free(&text);
    return status;
}
