#include "ingest/text/layout.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"

static ps_slice without_bom(ps_slice text) {
    return ps_slice_from(text, ps_slice_starts(text, PS_UTF8_BOM) ? strlen(PS_UTF8_BOM) : 0);
}

static ps_syntax syntax_of(ps_slice text) {
    text = ps_trim(text);
    if (text.size == 0)
        return PS_JSON_LINES;
    ps_slice second = ps_trim(ps_slice_from(text, 1));
    if (text.data[0] == '[' && (second.size == 0 || second.data[0] == '{' || second.data[0] == ']'))
        return PS_JSON_ARRAY;
    if (text.data[0] != '{')
        return PS_CSV;
    /* Pretty-printed objects, as jq writes them, have nothing else on the line of their first brace. */
    return text.size > 1 && (text.data[1] == '\n' || text.data[1] == '\r') ? PS_JSON_OBJECTS : PS_JSON_LINES;
}

static void detect_json(ps_slice text, ps_layout *layout, ps_report *report) {
    static const char *const descriptions[] = {[PS_JSON_LINES] = "JSON, one object a line",
                                               [PS_JSON_ARRAY] = "a JSON array",
                                               [PS_JSON_OBJECTS] = "JSON objects"};
    char terminator = PS_JSON_ROW_END;
    if (layout->syntax == PS_JSON_LINES)
        terminator = !memchr(text.data, '\n', text.size) && memchr(text.data, '\r', text.size) ? '\r' : '\n';
    layout->dialect = (ps_dialect){terminator, terminator};
    report->is_json = true;
    ps_buffer_add_text(&report->format, ps_trim(text).size ? descriptions[layout->syntax] : "empty");
}

/* Whether the row has a time where the time belongs, or else an id where the game does. */
static bool looks_like_data(ps_slice text, const ps_layout *layout, const ps_job *job, bool or_game) {
    ps_csv_row row = {0};
    ps_buffer scratch = {0};
    ps_timestamp time;
    uint32_t id;
    ps_csv_take_row(layout->dialect, &text, &row);
    const int *columns = layout->header.columns;
    ps_time_rules rules = {job->input.time_format, &job->zone, layout->decimal};
    bool data = ps_csv_filled_cells(&row) >
                    (size_t)PS_MAX(columns[PS_TIME], PS_MAX(columns[PS_GAME], columns[PS_PLAYER])) &&
                (ps_timestamp_parse(ps_csv_cell_text(row.cells[columns[PS_TIME]], &scratch, NULL), &rules,
                                    &time) != PS_UNREADABLE ||
                 (or_game && ps_game_id_parse(ps_csv_cell_text(row.cells[columns[PS_GAME]], &scratch, NULL),
                                              layout->decimal, &id) == PS_READ));
    ps_buffer_free(&scratch);
    free(row.cells);
    return data;
}

/* Lines above the header are dropped as titles, so none of them may be play. */
static ps_status check_titles(ps_slice text, const ps_layout *layout, const ps_job *job, ps_error *error) {
    ps_slice line;
    for (uint64_t number = 1; number < layout->header.line && ps_next_line(&text, &line); number++)
        if (looks_like_data(line, layout, job, false))
            return ps_fail(error, PS_BAD_INPUT,
                           "line %" PRIu64 " looks like play, but the header is below it, on line %" PRIu64
                           ". Move the header to the top",
                           number, layout->header.line);
    return PS_OK;
}

static void describe_csv(const ps_layout *layout, const ps_names *names, ps_report *report) {
    const ps_header *header = &layout->header;
    char delimiter = layout->dialect.delimiter;
    ps_buffer_printf(&report->format, "CSV with %s, ",
                     delimiter == ','   ? "commas"
                     : delimiter == ';' ? "semicolons"
                     : delimiter == '|' ? "pipes"
                                        : "tabs");
    ps_buffer_printf(&report->format, header->row.size ? "header on line %" PRIu64 : "no header",
                     header->line);
    ps_csv_row row = {0};
    ps_buffer scratch = {0};
    ps_csv_take_row(layout->dialect, &(ps_slice){header->row.data, header->row.size}, &row);
    for (size_t field = 0; field < PS_FIELDS; field++) {
        int column = header->columns[field];
        if (column == PS_NO_COLUMN)
            continue;
        if (header->inside[field].loose)
            ps_buffer_printf(&report->fields[field], "%s, in the JSON of ",
                             names->items[__builtin_ctz(header->inside[field].loose)].spelled);
        ps_buffer_printf(&report->fields[field], "column %d", column + 1);
        if (header->row.size)
            ps_buffer_printf(&report->fields[field], " %s",
                             ps_quoted(ps_csv_cell_text(row.cells[column], &scratch, NULL)).text);
    }
    if (header->row.size) {
        ps_buffer_add_slice(&report->header, header->row);
        ps_buffer_add_char(&report->header, layout->dialect.terminator);
    }
    ps_buffer_free(&scratch);
    free(row.cells);
}

static bool columns_are_numbered(const ps_names *names) {
    unsigned numbered = 0;
    for (size_t i = 0; i < names->count; i++)
        numbered |= (unsigned)(names->items[i].column != 0) << names->items[i].field;
    return (numbered & names->required) == names->required;
}

static ps_status detect_csv(ps_slice text, bool complete, const ps_job *job, const ps_names *names,
                            ps_layout *layout, ps_error *error) {
    ps_header *header = &layout->header;
    PS_TRY(ps_header_find(text, complete, names, header, error));
    if (header->columns[PS_PLAYER] == PS_NO_COLUMN) {
        header->columns[PS_PLAYER] = header->columns[PS_PLAYER_FALLBACK];
        header->inside[PS_PLAYER] = header->inside[PS_PLAYER_FALLBACK];
        header->columns[PS_PLAYER_FALLBACK] = PS_NO_COLUMN;
    }
    layout->dialect = header->dialect;
    if (layout->dialect.delimiter == ';' && job->input.decimal == PS_DECIMAL_UNKNOWN)
        layout->decimal = PS_DECIMAL_UNKNOWN;
    PS_TRY(check_titles(text, layout, job, error));
    if (columns_are_numbered(names) && looks_like_data(header->row, layout, job, true)) {
        layout->body_offset += (size_t)(header->row.data - text.data);
        layout->body_line = header->line;
        header->row.size = 0;
        header->named_count = header->column_count;
        /* A player may well be called "seconds". */
        for (size_t i = 0; i < names->count; i++)
            if (!names->items[i].column)
                header->columns[names->items[i].field] = PS_NO_COLUMN;
    } else {
        layout->body_offset += header->rest_offset;
        layout->body_line = header->line + 1;
        for (size_t i = 0; i < header->row.size; i++)
            layout->body_line += header->row.data[i] == layout->dialect.terminator;
    }
    header->row.data = layout->header_text = ps_copy_text(header->row.data, header->row.size);
    for (size_t field = 0; field < PS_FIELDS; field++)
        layout->has_inner_json |= header->columns[field] != PS_NO_COLUMN && header->inside[field].loose;
    return PS_OK;
}

ps_status ps_layout_detect(ps_slice head, bool complete, const ps_job *job, const ps_names *names,
                           ps_layout *layout, ps_report *report, ps_error *error) {
    ps_slice text = without_bom(head);
    *layout = (ps_layout){.syntax = syntax_of(text),
                          .decimal = job->input.decimal ? job->input.decimal : PS_DECIMAL_LIKELY_POINT,
                          .body_offset = head.size - text.size,
                          .body_line = 1};
    if (layout->syntax != PS_CSV) {
        detect_json(text, layout, report);
        return PS_OK;
    }
    PS_TRY(detect_csv(text, complete, job, names, layout, error));
    describe_csv(layout, names, report);
    return PS_OK;
}

ps_status ps_layout_check_json_fields(const ps_names *names, ps_report *report, ps_error *error) {
    for (size_t i = 0; i < names->count; i++) {
        const ps_name *name = &names->items[i];
        ps_buffer *chosen = &report->fields[name->field];
        if (!(report->seen_names >> i & 1))
            continue;
        if (chosen->size)
            return ps_names_fail_twice(names, name->field, ps_buffer_slice(chosen),
                                       ps_slice_of(name->spelled), error);
        ps_buffer_add_text(chosen, name->spelled);
    }
    const ps_row_counts *counts = &report->facts.counts;
    /* Rows that are skipped or malformed say nothing of the fields of play. */
    bool any_object = counts->rows > report->rejected_by[PS_REJECT_FORM];
    bool any_play = counts->rows > report->rejected_by[PS_REJECT_FORM] + counts->skipped_events;
    for (unsigned field = 0; field < PS_FIELDS; field++)
        if (names->required >> field & 1 && !report->fields[field].size &&
            (field == PS_EVENT ? any_object : any_play) &&
            !(field == PS_PLAYER && report->fields[PS_PLAYER_FALLBACK].size))
            return ps_names_fail_missing(names, field, "no row has it", error);
    return PS_OK;
}

uint64_t ps_layout_count_lines(const ps_layout *layout, const ps_kernel *kernel, ps_slice text) {
    /* In an array, the end of a row stands where a comma stood; between objects, where a line break did. */
    return (layout->syntax == PS_JSON_ARRAY ? 0 : kernel->count(text, layout->dialect.terminator)) +
           (layout->dialect.terminator == PS_JSON_ROW_END ? kernel->count(text, '\n') : 0);
}

static bool is_filler(ps_slice text) {
    uint64_t count;
    text = ps_trim(text);
    bool psql_footer = ps_slice_starts(text, "(") && ps_slice_ends(text, " rows)") &&
                       ps_parse_u64((ps_slice){text.data + 1, text.size - strlen("( rows)")}, &count);
    return psql_footer || ps_slice_is(text, "(1 row)") || (text.size == 5 && ps_slice_starts(text, "sep="));
}

static bool same_names(const ps_csv_row *row, const ps_layout *layout) {
    ps_csv_row header = {0};
    ps_buffer scratch = {0};
    ps_csv_take_row(layout->dialect, &(ps_slice){layout->header.row.data, layout->header.row.size}, &header);
    bool same =
        ps_csv_filled_cells(row) == layout->header.named_count && header.count >= layout->header.named_count;
    for (size_t i = 0; same && i < layout->header.named_count; i++) {
        char own[PS_NAME_MAX_BYTES + 1], expected[PS_NAME_MAX_BYTES + 1];
        ps_slice name = {own, ps_name_plain(ps_csv_cell_text(row->cells[i], &scratch, NULL), own)};
        same = ps_slice_equal(
            name,
            (ps_slice){expected, ps_name_plain(ps_csv_cell_text(header.cells[i], &scratch, NULL), expected)});
    }
    ps_buffer_free(&scratch);
    free(header.cells);
    return same;
}

static bool names_time_and_game(const ps_csv_row *row, const ps_names *names) {
    ps_buffer scratch = {0};
    unsigned named = 0, wanted = 1U << PS_TIME | 1U << PS_GAME;
    for (size_t i = 0; i < row->count; i++) {
        ps_path ended, below = ps_path_follow(names, ps_path_start(names),
                                              ps_csv_cell_text(row->cells[i], &scratch, NULL), &ended);
        for (size_t name = 0; name < names->count; name++)
            if ((ended.loose | below.loose) >> name & 1 && !names->items[name].column)
                named |= 1U << names->items[name].field;
    }
    ps_buffer_free(&scratch);
    return (named & wanted) == wanted;
}

ps_row_nature ps_layout_classify(const ps_layout *layout, const ps_names *names, ps_slice row) {
    ps_csv_row cells = {0};
    ps_slice text = without_bom(row), rest = text;
    ps_csv_take_row(layout->dialect, &rest, &cells);
    ps_row_nature nature = PS_ROW_OF_DATA;
    if (ps_csv_filled_cells(&cells) == 0 || is_filler(text) || same_names(&cells, layout))
        nature = PS_ROW_TO_IGNORE;
    else if (names_time_and_game(&cells, names))
        nature = PS_ROW_OTHER_HEADER;
    free(cells.cells);
    return nature;
}
