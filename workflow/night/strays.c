/* Leaves out the few rows that wrong clocks date years back, each of which would become an epoch of its own.
 */

#include "workflow/night/steps.h"

enum { KEPT_EPOCHS = 28, FEW_ROWS = 3, STRAY_RATIO = 20 };

static uint64_t rows_of(const ps_source *source) {
    uint64_t rows = 0;
    for (size_t hour = 0; hour < PS_EPOCH_HOURS; hour++)
        rows += source->rows_by_hour[hour];
    return rows;
}

/* An old epoch is stray if each file with a part in it is of recent play, and has few rows there. */
static uint32_t *find_strays(const ps_sources *sources, uint32_t horizon, int64_t horizon_time,
                             size_t *count) {
    uint64_t busiest = 0;
    uint32_t *strays = NULL;
    for (size_t i = 0; i < sources->count; i++)
        if (sources->items[i].epoch >= horizon)
            busiest = PS_MAX(busiest, rows_of(&sources->items[i]));
    for (size_t i = 0; i < sources->count && sources->items[i].epoch < horizon;) {
        const uint32_t epoch = sources->items[i].epoch;
        uint64_t rows = 0;
        bool recent = true;
        for (; i < sources->count && sources->items[i].epoch == epoch; i++) {
            rows += rows_of(&sources->items[i]);
            recent &= sources->items[i].facts.last_time >= horizon_time;
        }
        if (recent && (rows <= FEW_ROWS || rows * STRAY_RATIO < busiest))
            *PS_APPEND(strays, *count) = epoch;
    }
    return strays;
}

/* A file's count of epochs goes down with it, or the file would look as if it had to be read again. */
static void drop_sources(ps_sources *sources, const uint32_t *strays, size_t count) {
    ps_string_set names = {0};
    uint32_t *dropped = ps_alloc(sources->count, sizeof *dropped);
    size_t kept = 0;
    for (size_t i = 0; i < sources->count; i++) {
        ps_source *source = &sources->items[i];
        if (ps_search(&source->epoch, strays, count, sizeof *strays, ps_compare_u32)) {
            dropped[ps_string_set_add(&names, ps_slice_of(source->name))]++;
            free(source->name);
        } else {
            sources->items[kept++] = *source;
        }
    }
    sources->count = kept;
    for (size_t i = 0; i < kept; i++)
        sources->items[i].epoch_count -=
            dropped[ps_string_set_add(&names, ps_slice_of(sources->items[i].name))];
    free(dropped);
    ps_string_set_free(&names);
}

void ps_night_drop_strays(ps_night *night, ps_staged *staged) {
    const uint32_t horizon = night->range.first - PS_MIN(night->range.first, KEPT_EPOCHS);
    size_t count = 0;
    uint32_t *strays =
        find_strays(&staged->sources, horizon, ps_epoch_start(night->session->genesis, horizon), &count);
    if (count > 0) {
        /* Only the epochs that have a source are published. */
        drop_sources(&staged->sources, strays, count);
        ps_tell(night->session, (ps_notice){PS_NOTICE_STRAY_ROWS, PS_NO_EPOCH, .count = count});
    }
    free(strays);
}
