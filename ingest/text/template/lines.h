/* Reads a piece whose rows are its lines: by template where one fits, and else through the front end, from
 * whose rows the templates are cut. */
#ifndef PS_INGEST_TEXT_TEMPLATE_LINES_H
#define PS_INGEST_TEXT_TEMPLATE_LINES_H

#include "ingest/text/parser.h"

/* At the start of a file. */
void ps_lines_reset(ps_parser *parser);
/* Whether to try the next chunk so. After a chunk in which few rows fitted, it is false for a while. */
bool ps_lines_wanted(ps_parser *parser);
void ps_lines_read(ps_parser *parser);

#endif
