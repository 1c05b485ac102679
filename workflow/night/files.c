#include <unistd.h>

/* Which of a night's files are new, and reading them all in one go while a bad one fails alone. */

#include "store/records/chain_state.h"
#include "store/records/generations.h"
#include "workflow/night/steps.h"
#include "workflow/night/versions.h"
#include "workflow/readings.h"

/* Shallow copies. */
typedef struct {
    ps_input_file *items;
    size_t count;
} file_list;

/* False unless all of the file is stored, and was read under today's game names wherever that can still
 * matter. */
static bool is_stored(const ps_night *night, const ps_input_file *file, ps_sources known) {
    const uint64_t digest =
        known.count ? ps_input_digest(&ps_job_for(&night->intake->job, file->name)->input) : 0;
    uint32_t epochs = 0, wanted = UINT32_MAX, last = PS_NO_EPOCH;
    bool outdated = false, current = false;
    for (const ps_source *source = known.items; source && source < known.items + known.count; source++) {
        if (source->size_bytes != file->size_bytes || source->modified_ns != file->modified_ns)
            continue;
        epochs += source->epoch != last;
        last = source->epoch;
        wanted = PS_MIN(wanted, source->epoch_count);
        current |= source->settings_digest == digest;
        outdated |= source->epoch >= night->range.first &&
                    !ps_store_has(night->session->store, (ps_key){PS_RECORD_EPOCH, source->epoch, 0}) &&
                    !ps_vault_is_settled(&night->chain.vault, source->epoch);
    }
    return file->modified_ns && epochs >= wanted && (current || !outdated);
}

static ps_status commit(ps_night *night, ps_error *error) {
    ps_ingest *ingest = &night->intake->ingest;
    ps_night_drop_strays(night, &ingest->staged);
    return ps_commit_staged(night->session, &ingest->staged, error);
}

/* Adds to `unfinished` the files whose last line was left although they may be whole. */
static ps_status take(ps_night *night, ps_status status, file_list *unfinished, ps_error *error) {
    const ps_ingest *ingest = &night->intake->ingest;
    status = ps_intake_tell(night->session, night->intake, status, error);
    ps_row_counts_add(&night->counts, &ingest->counts);
    PS_TRY(status);
    night->files_read += ingest->file_count;
    const int64_t due_until = ps_epoch_start(night->session->genesis, night->range.end);
    for (size_t i = 0; i < ingest->file_count; i++) {
        const ps_source_facts *facts = &ingest->reports[i].facts;
        const bool has_moved_on = ingest->files[i].has_grown && facts->last_time >= due_until;
        if (ingest->reports[i].left_bytes && ingest->files[i].may_be_growing &&
            facts->first_time < due_until && !has_moved_on)
            *PS_APPEND(unfinished->items, unfinished->count) = ingest->files[i];
    }
    return commit(night, error);
}

static ps_status read_alone(ps_night *night, ps_input_file *file, file_list *unfinished, ps_error *error) {
    const ps_status status =
        take(night, ps_intake_stage(night->session, night->intake, file, 1, error), unfinished, error);
    /* A fault of this machine's would make every plan doubtful, so it ends the run. */
    if (status == PS_OK || (status != PS_BAD_INPUT && access(file->name, R_OK) == 0))
        return status;
    night->files_failed++;
    const ps_slice name = ps_slice_of(file->name);
    ps_night_note_failure(night, PS_NO_EPOCH, ps_store_checksum(name),
                          ps_phrase_of("the telemetry file %s", ps_printable(name, 100).text).text, error);
    ps_tell(night->session, (ps_notice){PS_NOTICE_FILE_FAILED, PS_NO_EPOCH, .text = error->message});
    return ps_journal_alone(night->session, PS_NO_EPOCH, "failed", error->message, error);
}

/* A union cannot be undone, so when some files fail, the others are read once more without them. */
static ps_status stage_together(ps_night *night, file_list *files, file_list *apart, ps_error *error) {
    for (;;) {
        const ps_status status =
            ps_intake_stage(night->session, night->intake, files->items, files->count, error);
        const ps_ingest *ingest = &night->intake->ingest;
        size_t kept = 0;
        for (size_t i = 0; status != PS_OK && i < files->count; i++) {
            if (access(files->items[i].name, R_OK) != 0 ||
                (i < ingest->file_count && ingest->reports[i].status != PS_OK))
                *PS_APPEND(apart->items, apart->count) = files->items[i];
            else
                files->items[kept++] = files->items[i];
        }
        if (status == PS_OK || kept == files->count)
            return status;
        files->count = kept;
    }
}

/* Whether a plan could be frozen tonight, if there were rows up to that time. */
static ps_status could_freeze(ps_night *night, int64_t latest, bool *could, ps_error *error) {
    *could = false;
    for (uint32_t epoch = night->range.first; epoch < night->range.end && !*could; epoch++) {
        bool due;
        ps_error reason;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        *could = due && !night->epoch_status.has_plan &&
                 (latest >= ps_epoch_start(night->session->genesis, epoch + 1) -
                                (int64_t)night->options.tail_minutes * 60 ||
                  ps_night_check_ready(night, epoch, &(ps_shortfall){0}, &reason) == PS_OK);
    }
    return PS_OK;
}

/* Many whole files lack their last line break. Such a line cannot wait for a later run if a plan is to be
 * frozen. */
static ps_status take_last_lines(ps_night *night, file_list *files, file_list *apart, ps_error *error) {
    const ps_ingest *ingest = &night->intake->ingest;
    int64_t latest = 0;
    bool needed;
    for (size_t i = 0; i < files->count; i++)
        files->items[i].flags &= ~(uint32_t)PS_FILE_GROWING;
    PS_TRY(stage_together(night, files, apart, error));
    for (size_t i = 0; i < ingest->file_count; i++)
        latest = PS_MAX(latest, ingest->reports[i].facts.last_past_time);
    PS_TRY(could_freeze(night, apart->count ? 0 : latest, &needed, error));
    apart->count = needed ? apart->count : 0;
    return needed ? commit(night, error) : PS_OK;
}

static ps_status read_all(ps_night *night, file_list *fresh, file_list *apart, ps_error *error) {
    file_list unfinished = {0}, cut = {0};
    ps_status status;
    PS_CHECK(take(night, stage_together(night, fresh, apart, error), &unfinished, error));
    for (size_t i = 0; i < apart->count; i++)
        PS_CHECK(read_alone(night, &apart->items[i], &unfinished, error));
    if (unfinished.count > 0)
        PS_CHECK(take_last_lines(night, &unfinished, &cut, error));
    for (size_t i = 0; i < cut.count; i++)
        PS_CHECK(read_alone(night, &cut.items[i], &unfinished, error));
done:
    ps_ingest_free(&night->intake->ingest);
    free(unfinished.items);
    free(cut.items);
    return status;
}

ps_status ps_night_ingest(ps_night *night, ps_error *error) {
    ps_versions versions;
    file_list fresh = {0}, apart = {0};
    ps_status status = ps_versions_load(night->session->store, &night->intake->files, &versions, error);
    for (size_t i = 0; status == PS_OK && i < night->intake->files.count; i++) {
        ps_input_file file = night->intake->files.items[i];
        const ps_sources known = ps_versions_of(&versions, file.name);
        if (is_stored(night, &file, known))
            continue;
        for (size_t j = 0; j < known.count; j++)
            file.has_grown |= known.items[j].modified_ns != file.modified_ns;
        /* One that a writer has open is growing for certain. */
        file.may_be_growing &= !(file.flags & PS_FILE_GROWING);
        file.flags |= file.may_be_growing ? PS_FILE_GROWING : 0;
        /* A pipe cannot be read twice. */
        file_list *list = file.modified_ns ? &fresh : &apart;
        *PS_APPEND(list->items, list->count) = file;
    }
    ps_versions_free(&versions);
    night->intake->job.reads_on = night->intake->reads_again = true;
    if (status == PS_OK)
        status = read_all(night, &fresh, &apart, error);
    free(fresh.items);
    free(apart.items);
    return status;
}

static ps_status check_source(ps_night *night, const ps_source *source, uint64_t *accepted, ps_error *error) {
    const ps_input *input = &ps_job_for(&night->intake->job, source->name)->input;
    const uint64_t digest = ps_input_digest(input);
    bool harmless = source->settings_digest == digest || (source->settings_digest ^ digest) == *accepted;
    if (!harmless)
        PS_TRY(ps_only_adds_names(night->session->store, source->settings_digest, input, &night->chain.vault,
                                  &harmless, error));
    *accepted = source->settings_digest ^ digest;
    return harmless
               ? PS_OK
               : ps_fail(
                     error, PS_REFUSED,
                     "the input.* settings have changed since %s was read for %s, which is still to be "
                     "frozen. Change them back, or run snapshot forget --epoch %u so that it is read again",
                     source->name, ps_epoch_text(night->session->genesis, source->epoch).text, source->epoch);
}

ps_status ps_night_check_inputs(ps_night *night, ps_error *error) {
    ps_store *store = night->session->store;
    ps_sources sources = {0};
    ps_status status = PS_OK;
    uint64_t accepted = 0;
    for (ps_key key = {PS_RECORD_SOURCES, night->range.first, 0}; ps_store_seek(store, &key);
         key = (ps_key){key.kind, key.major + 1, 0}) {
        PS_CHECK(
            ps_store_epoch_status(store, &night->chain, (uint32_t)key.major, &night->epoch_status, error));
        if (night->epoch_status.stage == PS_STAGE_OPEN)
            PS_CHECK(ps_store_sources(store, (uint32_t)key.major, &sources, error));
    }
    for (size_t i = 0; i < sources.count; i++)
        PS_CHECK(check_source(night, &sources.items[i], &accepted, error));
done:
    ps_sources_free(&sources);
    return status;
}
