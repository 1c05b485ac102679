#include "ingest/text/ending.h"

#include <string.h>

#include "base/memory.h"

ps_slice ps_without_blank_end(ps_slice text, ps_dialect dialect) {
    for (; text.size > 0; text.size--) {
        const char last = text.data[text.size - 1];
        if ((uint8_t)last > ' ' && last != dialect.delimiter && last != '"')
            break;
    }
    return text;
}

bool ps_parse_footer(ps_slice text, uint64_t *rows) {
    const bool bracketed = ps_slice_starts(text, "(") && ps_slice_ends(text, ")"),
               copy = ps_slice_starts(text, "COPY ");
    text = ps_slice_from(text, bracketed ? 1 : copy ? strlen("COPY ") : 0);
    const ps_slice rest = ps_slice_from(text, ps_count_digits(text, 0));
    /* psql translates its word. */
    return ps_parse_u64((ps_slice){text.data, text.size - rest.size}, rows) &&
           (copy ? rest.size == 0 : ps_slice_starts(rest, bracketed ? " " : " row"));
}

void ps_ending_add(ps_ending *sum, const ps_ending *part) {
    sum->text_end = PS_MAX(sum->text_end, part->text_end);
    if (part->stranger.end > sum->stranger.end)
        sum->stranger = part->stranger;
    if (part->footer.end > sum->footer.end) {
        sum->footer = part->footer;
        sum->footer_rows = part->footer_rows;
    }
    sum->all_footers_rows += part->all_footers_rows;
    sum->ignored_rows += part->ignored_rows;
}

static bool may_count(uint64_t claimed, const ps_ending *ending, const ps_row_counts *counts) {
    return claimed >= counts->rows - counts->rejected && claimed <= counts->rows + ending->ignored_rows;
}

ps_status ps_ending_check(const ps_ending *ending, const ps_row_counts *counts, uint64_t *line,
                          ps_error *error) {
    if (ending->stranger.end && ending->stranger.end >= ending->text_end) {
        *line = ending->stranger.line;
        return ps_fail(error, PS_BAD_INPUT,
                       "the file is cut short: its last line, %s, is no row. Export it again, or remove that "
                       "line if the file is whole",
                       ending->stranger.text.text);
    }
    if (!ending->footer.end || ending->footer.end < ending->text_end ||
        may_count(ending->footer_rows, ending, counts) || may_count(ending->all_footers_rows, ending, counts))
        return PS_OK;
    *line = ending->footer.line;
    return ps_fail(error, PS_BAD_INPUT,
                   "the file is cut short or was changed: its footer says %s, and it has %s. Export it "
                   "again, or remove that line if the file is whole",
                   ending->footer.text.text, ps_counted(counts->rows, "row").text);
}
