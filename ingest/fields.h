#ifndef PLAYSHARE_INGEST_FIELDS_H
#define PLAYSHARE_INGEST_FIELDS_H

#include "ingest/job.h"

/* The names that each field of a row may go by, under some settings. */

void ps_input_names(const ps_input *input, ps_names *names);

/* Whether a row without a length might have had one. */
bool ps_input_wants_lengths(const ps_input *input);

#endif
