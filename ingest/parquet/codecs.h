#ifndef PLAYSHARE_INGEST_PARQUET_CODECS_H
#define PLAYSHARE_INGEST_PARQUET_CODECS_H

#include "base/buffer.h"
#include "base/error.h"

/* The compression of Parquet's pages. */

/* One thread's decoders, which are made on first use. Starts zeroed. */
typedef struct {
    struct ZSTD_DCtx_s *zstd;
    struct inflate_state *gzip;
} ps_codecs;

/* Fails unless that gives exactly `size` bytes, which is below 2^31. */
ps_status ps_decompress(ps_codecs *codecs, int64_t codec, ps_slice packed, char *out, size_t size,
                        ps_error *error);
void ps_codecs_free(ps_codecs *codecs);

#endif
