/* The bundle: the folder OUT/epoch-N, which appears whole or not at all. */
#ifndef PS_OUTPUT_BUNDLE_BUNDLE_H
#define PS_OUTPUT_BUNDLE_BUNDLE_H

#include "base/spill.h"
#include "engine/plan/plan.h"

typedef enum {
    PS_FILE_CALLDATA,
    PS_FILE_CLAIMS_CSV,
    PS_FILE_CLAIMS_JSON,
    PS_FILE_CREATORS,
    PS_FILE_GAMES,
    PS_FILE_AUDIT,
    PS_FILE_MANIFEST,
    PS_BUNDLE_FILES
} ps_bundle_file;

extern const char *const ps_bundle_names[PS_BUNDLE_FILES];

/* Starts zeroed. A file that is empty is left out. */
typedef struct {
    ps_spill files[PS_BUNDLE_FILES];
    ps_hash audit_hash;
    char *path;
    char *draft_path;
} ps_bundle;

/* Fills in every file but the audit, which must be there already, with its hash, if it is wanted. */
void ps_bundle_render(ps_bundle *bundle, const ps_plan *plan);

/* The caller frees it. */
char *ps_bundle_path(const char *out, uint32_t epoch);

/* Whether a bundle with this plan's calldata is there. */
bool ps_bundle_is_current(const char *out, const ps_plan *plan);

/* Writing takes two steps, so that the plan can be frozen between them: all that can fail for want of space
 * or rights comes first, and no calldata shows before the store holds its plan. Both need the store's lock,
 * and the folder `out`. */
ps_status ps_bundle_draft(ps_bundle *bundle, const char *out, uint32_t epoch, ps_error *error);
ps_status ps_bundle_place(ps_bundle *bundle, ps_error *error);
/* Also removes a draft that was not placed. */
void ps_bundle_free(ps_bundle *bundle);

/* Removes the bundle's own files, and its folder unless the operator keeps others there. */
ps_status ps_bundle_remove(const char *out, uint32_t epoch, ps_error *error);

#endif
