#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "workflow/night/night.h"
#include "workflow/night/steps.h"

/* Files by name, size and time, with the number of their epochs that the store still has. */
typedef struct {
    ps_string_set files;
    ps_string_set parts;
    uint32_t *missing_epochs;
    ps_buffer key;
} known_files;

static ps_slice key_of(known_files *known, const char *name, uint64_t size_bytes, int64_t modified_ns) {
    ps_buffer_clear(&known->key);
    ps_buffer_add(&known->key, &size_bytes, sizeof size_bytes);
    ps_buffer_add(&known->key, &modified_ns, sizeof modified_ns);
    ps_buffer_add_text(&known->key, name);
    return ps_buffer_slice(&known->key);
}

static void remember(known_files *known, const ps_source *source) {
    size_t files = known->files.count, parts = known->parts.count;
    size_t number = ps_string_set_add(&known->files,
                                      key_of(known, source->name, source->size_bytes, source->modified_ns));
    if (number == files)
        *PS_APPEND(known->missing_epochs, files) = source->epoch_count;
    uint64_t part[] = {number, source->epoch};
    if (ps_string_set_add(&known->parts, (ps_slice){(const char *)part, sizeof part}) == parts &&
        known->missing_epochs[number] > 0)
        known->missing_epochs[number]--;
}

static ps_status list_known(ps_store *store, known_files *known, ps_error *error) {
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_SOURCES}; status == PS_OK && ps_store_seek(store, &key);
         key = (ps_key){key.kind, key.major + 1, 0}) {
        ps_sources sources = {0};
        status = ps_store_sources(store, (uint32_t)key.major, &sources, error);
        for (size_t i = 0; i < sources.count; i++)
            remember(known, &sources.items[i]);
        ps_sources_free(&sources);
    }
    return status;
}

static ps_status ingest_file(ps_night *night, size_t number, ps_error *error) {
    ps_session *session = night->session;
    ps_status status = ps_intake_read(session, night->intake, number, 1, error);
    ps_row_counts_add(&night->counts, &night->intake->ingest.counts);
    if (status == PS_OK) {
        night->files_read++;
        ps_night_drop_strays(night, &night->intake->ingest.staged);
        return ps_commit_staged(session, &night->intake->ingest.staged, error);
    }
    /* A fault of this machine's would make every plan doubtful, so it ends the run. */
    if (status != PS_BAD_INPUT && access(night->intake->files.items[number].name, R_OK) == 0)
        return status;
    night->files_failed++;
    const ps_slice name = ps_slice_of(night->intake->files.items[number].name);
    ps_night_note_failure(night, PS_NO_EPOCH, ps_store_checksum(name),
                          ps_phrase_of("the telemetry file %s", ps_printable(name, 100).text).text, error);
    ps_tell(session, (ps_notice){PS_NOTICE_FILE_FAILED, PS_NO_EPOCH, .text = error->message});
    return ps_journal_alone(session, PS_NO_EPOCH, "failed", error->message, error);
}

ps_status ps_night_ingest(ps_night *night, ps_error *error) {
    known_files known = {0};
    ps_status status = list_known(night->session->store, &known, error);
    for (size_t i = 0, number; status == PS_OK && i < night->intake->files.count; i++) {
        const ps_input_file *file = &night->intake->files.items[i];
        if (file->modified_ns == 0 ||
            !ps_string_set_find(&known.files, key_of(&known, file->name, file->size_bytes, file->modified_ns),
                                &number) ||
            !known.missing_epochs || known.missing_epochs[number] > 0)
            status = ingest_file(night, i, error);
    }
    ps_string_set_free(&known.files);
    ps_string_set_free(&known.parts);
    ps_buffer_free(&known.key);
    free(known.missing_epochs);
    return status;
}

static ps_status check_epoch_inputs(ps_night *night, uint32_t epoch, uint64_t digest, ps_error *error) {
    PS_TRY(ps_store_epoch_status(night->session->store, &night->chain, epoch, &night->epoch_status, error));
    ps_sources sources = {0};
    ps_status status = night->epoch_status.stage == PS_STAGE_OPEN
                           ? ps_store_sources(night->session->store, epoch, &sources, error)
                           : PS_OK;
    for (size_t i = 0; status == PS_OK && i < sources.count; i++)
        if (sources.items[i].settings_digest != digest)
            status =
                ps_fail(error, PS_REFUSED,
                        "the input.* settings have changed since %s was read for %s, which is still to "
                        "be frozen. Change them back, or run "
                        "snapshot forget --epoch %u so that it is read again",
                        sources.items[i].name, ps_epoch_text(night->session->genesis, epoch).text, epoch);
    ps_sources_free(&sources);
    return status;
}

ps_status ps_night_check_inputs(ps_night *night, ps_error *error) {
    uint64_t digest = ps_input_digest(&night->intake->job.input);
    for (ps_key key = {PS_RECORD_SOURCES, night->range.first, 0}; ps_store_seek(night->session->store, &key);
         key = (ps_key){key.kind, key.major + 1, 0})
        PS_TRY(check_epoch_inputs(night, (uint32_t)key.major, digest, error));
    return PS_OK;
}
