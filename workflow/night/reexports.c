#include <string.h>

/* Minutes are only ever added. So when an export is made anew without some of its play, the epoch has to be
 * held. */

#include "store/records/generations.h"
#include "store/records/plans.h"
#include "workflow/holds/holds.h"
#include "workflow/holds/reasons.h"
#include "workflow/night/steps.h"
#include "workflow/night/versions.h"

/* What an epoch's sources say, against the files as they are now. */
typedef struct {
    const char *changed; /* A file that has another content now. */
    const char *shrunk;  /* One that has fewer rows in some hour. */
    bool all_there;      /* Else the epoch rightly has minutes that no file has any more. */
    ps_string_set names;
    ps_input_file *files;
} finding;

/* The record of the file's present version: for the epoch if there is one, else for any, else NULL. */
static const ps_source *present_version(ps_sources known, const ps_input_file *file, uint32_t epoch) {
    const ps_source *best = NULL;
    for (size_t i = 0; file && i < known.count; i++) {
        const ps_source *source = &known.items[i];
        if (source->modified_ns == file->modified_ns &&
            (!best ||
             (source->epoch == epoch && (best->epoch != epoch || source->size_bytes >= best->size_bytes))))
            best = source;
    }
    return best;
}

/* A rolling file drops its oldest rows as it gains newer ones. */
static bool has_moved_on(const ps_source_facts *old, const ps_source_facts *now, int64_t epoch_end) {
    return now->last_time > old->last_time &&
           (now->first_time >= old->last_time ||
            (now->first_time > old->first_time && now->last_time >= epoch_end));
}

static void compare(const ps_versions *versions, const ps_source *old, int64_t epoch_end, bool frozen,
                    finding *found) {
    const ps_input_file *file = ps_versions_file(versions, old->name);
    const ps_source *now = present_version(ps_versions_of(versions, old->name), file, old->epoch);
    if (!now || has_moved_on(&old->facts, &now->facts, epoch_end)) {
        found->all_there = false;
        return;
    }
    size_t count = found->names.count;
    if (ps_string_set_add(&found->names, ps_slice_of(old->name)) == count)
        *PS_APPEND(found->files, count) = *file;
    const bool in_epoch = now->epoch == old->epoch;
    /* Whoever froze a plan by hand after the change has accepted it. */
    if (memcmp(old->facts.digest, now->facts.digest, sizeof old->facts.digest) == 0 ||
        (frozen && (old->late || (in_epoch && !now->late))))
        return;
    found->changed = file->name;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        if ((in_epoch ? now->rows_by_hour[hour] : 0) < old->rows_by_hour[hour])
            found->shrunk = file->name;
}

/* Reads the files again. `*lost` stays as it is if they cannot be read. */
static ps_status has_lost_minutes(ps_night *night, uint32_t epoch, finding *found, bool *lost,
                                  ps_error *error) {
    ps_store *store = night->session->store;
    ps_blocks blocks = {0};
    ps_presence now, ever;
    ps_status status = PS_OK;
    if (ps_intake_stage(night->session, night->intake, found->files, found->names.count, error) == PS_OK) {
        ps_blocks_add_epoch(&blocks, &night->intake->ingest.staged.blocks, epoch);
        ps_find_presence(&blocks, ps_store_seed(store), &now);
        PS_CHECK(ps_store_blocks(store, epoch, PS_ALL_GENERATIONS, &blocks, error));
        ps_find_presence(&blocks, ps_store_seed(store), &ever);
        *lost = ever.minutes > now.minutes;
    }
done:
    ps_blocks_free(&blocks);
    ps_ingest_free(&night->intake->ingest);
    return status;
}

static ps_status find_reexport(ps_night *night, uint32_t epoch, const char **name, ps_error *error) {
    const bool frozen = ps_store_has_plan(night->session->store, epoch);
    ps_versions versions;
    finding found = {.all_there = true};
    ps_status status;
    PS_CHECK(ps_versions_load(night->session->store, &night->intake->files, &versions, error));
    for (size_t i = 0; i < versions.stored.count; i++)
        if (versions.stored.items[i].epoch == epoch)
            compare(&versions, &versions.stored.items[i], ps_epoch_start(night->session->genesis, epoch + 1),
                    frozen, &found);
    bool lost = found.shrunk != NULL;
    if (found.changed && found.all_there)
        PS_CHECK(has_lost_minutes(night, epoch, &found, &lost, error));
    *name = !lost ? NULL : found.shrunk ? found.shrunk : found.changed;
done:
    free(found.files);
    ps_string_set_free(&found.names);
    ps_versions_free(&versions);
    return status;
}

/* An approval that was given before does not stand. */
static ps_status hold_plan(ps_session *session, uint32_t epoch, const char *name, ps_error *error) {
    ps_epoch_record record = {0};
    ps_status status;
    PS_CHECK(ps_store_lock(session->store, NULL, error));
    PS_CHECK(ps_store_epoch_record(session->store, epoch, &record, error));
    free(record.notes.reexported_file);
    record.notes.reexported_file = ps_format("%s", name);
    record.approval = (ps_approval){0};
    ps_store_set_epoch_record(session->store, epoch, &record);
    ps_store_set_plan_notes(session->store, epoch, &record.notes);
    status = ps_store_end_incident(session->store, PS_EVENT_HELD, epoch, error);
done:
    ps_epoch_record_free(&record);
    return ps_store_finish(session->store, status, error);
}

ps_status ps_night_check_reexports(ps_night *night, uint32_t epoch, ps_error *error) {
    const char *name = NULL;
    if (*night->options.weights || ps_notes_name_reexport(&night->epoch_status.epoch_record.notes))
        return PS_OK;
    PS_TRY(find_reexport(night, epoch, &name, error));
    if (!name)
        return PS_OK;
    if (ps_store_has_plan(night->session->store, epoch))
        return hold_plan(night->session, epoch, name, error);
    ps_buffer reason = {0};
    ps_add_reexport_reason(&reason, name, epoch);
    const ps_status status = ps_fail_for(error, PS_LATER, PS_CAUSE_HELD, PS_HELD_LEAD "%s", reason.data);
    ps_buffer_free(&reason);
    return status;
}
