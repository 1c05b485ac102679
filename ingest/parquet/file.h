#ifndef PLAYSHARE_INGEST_PARQUET_FILE_H
#define PLAYSHARE_INGEST_PARQUET_FILE_H

#include "ingest/format.h"

/* One Parquet file that any number of threads read together, each a run of rows at a time. */

extern const ps_file_format ps_parquet_format;

bool ps_is_parquet(ps_slice head);

#endif
