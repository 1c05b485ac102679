/* One program writes a whole file, so its short rows come in a few layouts. A stencil gives each byte of one
 * layout a range: a single value for a separator, a key or the date, digits for a number, anything harmless
 * for a value that nobody wants. A row within those ranges is as valid as the row that the stencil was cut
 * from, and its digits lie in known places. So it needs no search and no cell is judged alone. */
#ifndef PS_INGEST_TEXT_STENCIL_STENCIL_H
#define PS_INGEST_TEXT_STENCIL_STENCIL_H

#include "ingest/text/csv/header.h"
#include "ingest/text/json/shape.h"

enum { PS_STENCIL_BYTES = 256, PS_STENCIL_KEY_BITS = 12, PS_MOST_STENCILS = 256 };

/* A row's 64 digits are eight for each of these numbers, and then the player's. */
enum { PS_TIME_DIGITS, PS_DURATION_DIGITS, PS_GAME_DIGITS, PS_NUMBERS };

typedef struct {
    _Alignas(64) uint8_t lowest[PS_STENCIL_BYTES]; /* The row's terminator is included. */
    uint8_t spread[PS_STENCIL_BYTES];
    uint8_t places[64];           /* Of the digits. One that is not there has another's place. */
    uint8_t weights[64];          /* Within each pair of digits; 0 for one that is not there. */
    int16_t words_at[PS_NUMBERS]; /* Where each number's eight bytes start. */
    uint8_t player_at;            /* Past a wallet's "0x". */
    uint8_t player_size;
} ps_stencil;

/* What all stencils of a set share. */
typedef struct {
    int64_t time_base;
    uint32_t player_tag; /* PS_TAG_LIMIT for text of any size. */
    bool is_clock;       /* The time's digits are "HH:MM:SS", and else the last eight of a Unix time. */
    bool has_duration;
} ps_row_form;

typedef struct {
    const ps_stencil *by_key[1 << PS_STENCIL_KEY_BITS];
    ps_stencil *items;
    size_t count;
    ps_row_form form;
    size_t reach;          /* No stencil has more bytes. */
    bool keyed_by_commas;  /* Else by the row's size alone, which is cheaper while it tells them apart. */
    bool avoids_backslash; /* Some range in a JSON string has it. */
    char comma;
} ps_stencils;

void ps_stencils_clear(ps_stencils *stencils);
void ps_stencils_free(ps_stencils *stencils);
/* Copies the stencil of a row of `size` bytes. The set must have its form, and room. */
void ps_stencils_put(ps_stencils *stencils, size_t key, const ps_stencil *stencil, size_t size);

/* With every byte free. */
void ps_stencil_start(ps_stencil *stencil);
void ps_stencil_add_literal(ps_stencil *stencil, size_t at, ps_slice text);
/* A valid JSON value, without a string's quotes. A string's ranges may have the backslash. */
void ps_stencil_add_value(ps_stencil *stencil, size_t at, ps_slice value, bool is_string);
/* Whether a value is within the ranges of a sample of its size. */
bool ps_stencil_value_is_like(ps_slice value, const char *sample, bool is_string);

/* These start a stencil from a valid row, with all its values free to change. A CSV row has no quote. */
void ps_stencil_of_csv(ps_stencil *stencil, ps_slice row, const ps_header *header);
void ps_stencil_of_json(ps_stencil *stencil, ps_slice row, const ps_shape_value *values, size_t count);
/* Takes from the range of `row[at]` what lies outside another, or all but that byte if it does itself. */
void ps_stencil_narrow(ps_stencil *stencil, const char *row, size_t at, uint8_t lowest, uint8_t highest);
bool ps_stencil_admits(const ps_stencil *stencil, size_t at, uint8_t byte);

#endif
