/* One program writes a whole file, so its short rows come in a few layouts. A template gives each byte of one
 * layout a range: a single value for a separator, a key or the date, digits for a number, anything harmless
 * for a value that nobody wants. A row within those ranges is as valid as the row that the template was cut
 * from, and its digits lie in known places. So it needs no search and no cell is judged alone. */
#ifndef PS_INGEST_TEXT_TEMPLATE_ROW_TEMPLATE_H
#define PS_INGEST_TEXT_TEMPLATE_ROW_TEMPLATE_H

#include "ingest/rows/batch.h"
#include "ingest/text/csv/header.h"
#include "ingest/text/json/automaton.h"

enum { PS_TEMPLATE_BYTES = 256, PS_TEMPLATE_KEY_BITS = 12, PS_MOST_TEMPLATES = 256 };

/* A row's 64 digits are eight for each of these numbers, and then the player's. */
enum { PS_TIME_DIGITS, PS_DURATION_DIGITS, PS_GAME_DIGITS, PS_NUMBERS };

typedef struct {
    _Alignas(64) uint8_t lowest[PS_TEMPLATE_BYTES]; /* The row's terminator is included. */
    uint8_t spread[PS_TEMPLATE_BYTES];
    uint8_t places[64];           /* Of the digits. One that is not there has another's place. */
    uint8_t weights[64];          /* Within each pair of digits; 0 for one that is not there. */
    uint8_t packing_weights[64];  /* The same, with the two middle quarters swapped. */
    int16_t words_at[PS_NUMBERS]; /* Where each number's eight bytes start. */
    uint8_t player_at;            /* Past a wallet's "0x". */
    uint8_t player_size;
    uint8_t size; /* Of its rows, once it is in a set. */
} ps_row_template;

typedef struct {
    const ps_row_template *by_key[1 << PS_TEMPLATE_KEY_BITS];
    ps_row_template *items;
    size_t count;
    ps_row_form form;
    size_t reach;          /* No template has more bytes. */
    bool keyed_by_commas;  /* Else by the row's size alone, which is cheaper while it tells them apart. */
    bool avoids_backslash; /* Some range in a JSON string has it. */
    bool checks_ids;       /* Ids in text may have any bytes, and each is judged. Needs keys by commas. */
    char comma;
} ps_row_templates;

void ps_templates_clear(ps_row_templates *templates);
void ps_templates_free(ps_row_templates *templates);
/* Copies the template of a row of `size` bytes. The set must have its form, and room. */
void ps_templates_put(ps_row_templates *templates, size_t key, const ps_row_template *row_template,
                      size_t size);

/* With every byte free. */
void ps_template_start(ps_row_template *row_template);
void ps_template_add_literal(ps_row_template *row_template, size_t at, ps_slice text);
/* A valid JSON value, without a string's quotes. A string's ranges may have the backslash. */
void ps_template_add_value(ps_row_template *row_template, size_t at, ps_slice value, bool is_string);
/* Whether a value is within the ranges of a sample of its size. */
bool ps_template_value_is_like(ps_slice value, const char *sample, bool is_string);

/* These start a template from a valid row, with all its values free to change. A CSV row has no quote. */
void ps_template_of_csv(ps_row_template *row_template, ps_slice row, const ps_header *header);
void ps_template_of_json(ps_row_template *row_template, ps_slice row, const ps_json_value *values,
                         size_t count);
/* Sets the range of one byte. It may run on from 255 to 0. */
void ps_template_allow(ps_row_template *row_template, size_t at, uint8_t lowest, uint8_t highest);
/* Takes from the range of `row[at]` what lies outside another, or all but that byte if it does itself. */
void ps_template_narrow(ps_row_template *row_template, const char *row, size_t at, uint8_t lowest,
                        uint8_t highest);
bool ps_template_admits(const ps_row_template *row_template, size_t at, uint8_t byte);

#endif
