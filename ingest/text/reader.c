#include "ingest/text/reader.h"

#include <stdlib.h>

#include "ingest/text/csv/rows.h"

ps_text_reader *ps_text_reader_create(ps_consumer *consumer) {
    ps_text_reader *reader = ps_alloc_lines(1, sizeof *reader);
    ps_text_cells_init(&reader->cells, consumer);
    reader->json.cells = &reader->cells;
    reader->cells.diggers = ps_alloc(PS_FIELDS, sizeof *reader->cells.diggers);
    for (size_t field = 0; field < PS_FIELDS; field++)
        reader->cells.diggers[field].cells = &reader->cells;
    ps_lines_init(&reader->lines, &reader->json);
    reader->edges = ps_alloc((size_t)2 * PS_MOST_EDGES, sizeof *reader->edges);
    return reader;
}

void ps_text_reader_free(ps_text_reader *reader) {
    ps_lines_free(&reader->lines);
    ps_json_reader_free(&reader->json);
    for (size_t field = 0; field < PS_FIELDS; field++)
        ps_json_reader_free(&reader->cells.diggers[field]);
    free(reader->cells.diggers);
    ps_text_cells_free(&reader->cells);
    free(reader->edges);
    free(reader);
}

void ps_text_reader_enter(ps_text_reader *reader, const ps_layout *layout) {
    ps_text_cells_enter(&reader->cells, layout);
    if (layout->syntax == PS_CSV && layout->header.columns[PS_DURATION] != PS_NO_COLUMN &&
        !layout->header.inside[PS_DURATION].loose) {
        ps_consumer *consumer = reader->cells.consumer;
        consumer->unit = consumer->names->items[layout->header.names[PS_DURATION]].unit;
        consumer->wants_hint = false;
    }
    /* What was learnt stands for a first row that also left its traces in the file's report. */
    ps_json_reader_reset(&reader->json);
    for (size_t field = 0; field < PS_FIELDS; field++)
        ps_json_reader_reset(&reader->cells.diggers[field]);
    ps_lines_reset(&reader->lines);
}

void ps_text_reader_read(ps_text_reader *reader, ps_piece piece) {
    ps_text_begin_piece(&reader->cells, piece);
    if (piece.for_templates)
        ps_lines_read(&reader->lines);
    else if (reader->cells.layout->syntax == PS_CSV)
        ps_csv_read_rows(&reader->cells);
    else
        ps_json_read_rows(&reader->json);
}
