#ifndef PLAYSHARE_WORKFLOW_INQUIRY_OUTLIERS_H
#define PLAYSHARE_WORKFLOW_INQUIRY_OUTLIERS_H

#include "aggregate/signals.h"
#include "workflow/inquiry/players.h"

/* The games whose points come far more from one kind of player than the other games' do. Points are weighed,
 * not games counted, so a few minutes in a decoy game change nothing: a farm has to give a third of its
 * points away. */

void ps_find_outliers(const ps_named_players *found, ps_signals *signals);

#endif
