/* The bounds of ingest. docs/telemetry.md states them for users. */
#ifndef PS_INGEST_LIMITS_H
#define PS_INGEST_LIMITS_H

enum {
    PS_CHUNK_BYTES = 256 << 10, /* Stays in one core's cache. Source digests depend on it. */
    PS_HEAD_BYTES = 256 << 10,  /* The header must end within this. */
    PS_ROW_MAX_BYTES = 4 << 20,
    PS_ROW_SKIPPED_MAX_BYTES = 1 << 30, /* A longer row is not even skipped. */
    PS_FORGIVEN_PLAYERS = 3, /* The rejected rows of so many of a file's players count once each. */
    PS_MAX_COLUMNS = 4096,
    PS_MAX_TITLE_ROWS = 100,
    PS_MAX_NESTING = 256,
    PS_NAME_MAX_BYTES = 200,
    PS_MAX_DURATION_SECONDS = 7 * 86400,
    PS_MAX_AHEAD_SECONDS = 86400,
    PS_MAX_KEPT_REJECTS = 1000000, /* For each file; the rest are only counted. */
    PS_PADDING_BYTES = 320         /* Kernels may read this far past either end of a chunk. */
};

#endif
