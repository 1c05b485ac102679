#ifndef PLAYSHARE_OUTPUT_SITE_FOLDER_H
#define PLAYSHARE_OUTPUT_SITE_FOLDER_H

/* The site's folder. A file is written only if it has changed, and in one step, since a host may be serving
 * it. */

#include "base/json.h"
#include "base/string_set.h"
#include "engine/plan/plan.h"

/* Set the path, and zero the rest. */
typedef struct {
    const char *path;
    ps_string_set kept; /* The names that belong to this version of the site. */
    size_t changed;
} ps_site_folder;

/* Changes with the content, so that a link which holds it gets past a cache. */
ps_phrase ps_version_of(ps_slice content);

ps_status ps_site_folder_open(ps_site_folder *folder, ps_error *error);
ps_status ps_site_put(ps_site_folder *folder, const char *name, ps_slice content, ps_error *error);
/* Writes JSON text as view/NAME.js, which hands it to the page: one opened from disk may load scripts but may
 * not fetch. `version` may be NULL. */
ps_status ps_site_put_view(ps_site_folder *folder, const char *name, ps_slice json, ps_phrase *version,
                           ps_error *error);
/* Brings the plan's bundle into the site, from `source` or from "out". Gives the page's account of it, or
 * null where none is found. With `for_disk`, a small one also becomes a view. */
ps_status ps_site_put_bundle(ps_site_folder *folder, const ps_plan *plan, const char *source, bool for_disk,
                             json_t **account, ps_error *error);
/* Removes what earlier versions of the site had. */
void ps_site_tidy(const ps_site_folder *folder);

#endif
