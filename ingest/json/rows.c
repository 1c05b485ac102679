#include "ingest/json/rows.h"

#include "ingest/batch.h"
#include "ingest/json/walk.h"

void ps_json_read_rows(ps_parser *parser) {
    for (size_t field = 0; field < PS_FIELDS; field++)
        parser->columns[field].edges = NULL;
    for (size_t i = 0; i < parser->names->count; i++)
        ps_parser_use_spans(parser, parser->names->items[i].field, true);
    ps_parser_use_spans(parser, PS_WHOLE_ROW, true);

    const uint32_t *edges = parser->piece.edges, *last = edges + parser->piece.scan.rows;
    while (edges < last) {
        edges = parser->kernel->match_shapes(parser, edges, last);
        if (edges < last && parser->count < PS_BATCH_ROWS) {
            ps_span *spans = parser->spans[parser->count];
            for (size_t field = 0; field < PS_FIELDS; field++)
                spans[field] = PS_EMPTY_SPAN;
            spans[PS_WHOLE_ROW] = (ps_span){edges[0], edges[1]};
            parser->count += ps_json_walk_row(parser, spans[PS_WHOLE_ROW], spans);
            edges++;
        }
        if (parser->count == PS_BATCH_ROWS || edges == last)
            ps_batch_finish(parser);
    }
}
