/* One thread's means to read CSV and JSON, which it keeps from file to file. */
#ifndef PS_INGEST_TEXT_READER_H
#define PS_INGEST_TEXT_READER_H

#include "ingest/text/json/rows.h"
#include "ingest/text/template/lines.h"

typedef struct ps_text_reader {
    ps_text_cells cells;
    ps_json_reader json;
    ps_template_reader lines;
    uint32_t *edges; /* Room for those of two pieces. */
} ps_text_reader;

ps_text_reader *ps_text_reader_create(ps_consumer *consumer);
void ps_text_reader_free(ps_text_reader *reader);
/* At the start of a file, after ps_consumer_enter. */
void ps_text_reader_enter(ps_text_reader *reader, const ps_layout *layout);
/* Check the consumer's `fatal` afterwards. */
void ps_text_reader_read(ps_text_reader *reader, ps_piece piece);

#endif
