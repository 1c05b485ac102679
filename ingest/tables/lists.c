#include "ingest/tables/lists.h"

#include <inttypes.h>
#include <string.h>

#include "base/encoding.h"
#include "base/memory.h"
#include "ingest/rows/values/player_id.h"
#include "ingest/text/csv/grammar.h"

typedef ps_status entry_taker(void *context, ps_slice entry, ps_error *error);

static bool is_separator(char byte) {
    return byte == ',' || byte == ';';
}

/* A spreadsheet saves a column with quotes around some cells, and with separators for empty columns beside
 * it. */
static ps_slice undress(ps_slice line, ps_buffer *scratch) {
    line = ps_player_trim(line);
    if (ps_slice_starts(line, "#") || ps_slice_is(line, "\x1A") ||
        (line.size == 5 && ps_slice_starts(line, "sep=")))
        return ps_slice_of("");
    while (line.size && is_separator(line.data[line.size - 1]))
        line = ps_trim((ps_slice){line.data, line.size - 1});
    return ps_player_trim(ps_csv_cell_text(line, scratch, NULL));
}

static ps_status read_list(const char *path, entry_taker *take, void *context, ps_error *error) {
    ps_buffer text = {0}, scratch = {0};
    ps_status status = ps_text_file_read(path, PS_TEXT_FILE_MOST_BYTES, PS_BETWEEN_LINES, &text, error);
    ps_slice rest = ps_buffer_slice(&text), line;
    for (uint64_t number = 1; status == PS_OK && ps_next_line(&rest, &line); number++) {
        ps_slice entry = undress(line, &scratch);
        status = entry.size ? take(context, entry, error) : PS_OK;
        if (status != PS_OK)
            ps_error_locate(error, "%s: line %" PRIu64, path, number);
    }
    ps_buffer_free(&text);
    ps_buffer_free(&scratch);
    return status;
}

/* The size of the wallet or UUID with which the text starts, or ends; else 0. */
static size_t hex_id_size(ps_slice text, bool at_end) {
    uint8_t decoded[PS_WALLET_BYTES];
    for (size_t size = PS_UUID_TEXT_BYTES; size <= PS_MIN(text.size, PS_COPIED_WALLET_TEXT_BYTES); size++)
        if (ps_player_from_text((ps_slice){text.data + (at_end ? text.size - size : 0), size}, decoded).tag <=
            PS_TAG_UUID)
            return size;
    return 0;
}

/* What is wrong with an entry that goes on after a wallet or a UUID; NULL for any other. */
static const char *trailer_fault(ps_slice entry) {
    entry = ps_slice_from(entry, ps_slice_starts(entry, "\""));
    const size_t size = hex_id_size(entry, false);
    if (size == 0 || size == entry.size)
        return NULL;
    if (strchr(" \t,;\"#", entry.data[size]))
        return "has more after the id. Put one id on each line, and comments on lines of their own";
    /* As cat leaves them, when the first list lacks its last line break. */
    return hex_id_size(ps_slice_from(entry, size), true) > 0
               ? "is two ids run together. Put a line break between them"
               : NULL;
}

static ps_status take_player(void *list, ps_slice entry, ps_error *error) {
    const char *fault = trailer_fault(entry);
    fault = fault ? fault : ps_player_fault(entry);
    if (fault)
        return ps_fail(error, PS_BAD_INPUT, "%s %s", ps_quoted(entry).text, fault);
    uint8_t decoded[PS_WALLET_BYTES];
    ps_player_list_add(list, ps_player_from_text(entry, decoded));
    return PS_OK;
}

ps_status ps_read_player_list(const char *path, ps_player_list *list, ps_error *error) {
    PS_TRY(read_list(path, take_player, list, error));
    ps_player_list_close(list);
    return PS_OK;
}

typedef struct {
    const ps_game_names *games;
    ps_rule *rule;
} game_list;

static ps_status take_game(void *context, ps_slice entry, ps_error *error) {
    const game_list *list = context;
    size_t number;
    uint32_t id;
    if (ps_string_set_find(&list->games->names, entry, &number))
        id = list->games->ids[number];
    else if (memchr(entry.data, ',', entry.size) || memchr(entry.data, ' ', entry.size) ||
             ps_game_id_parse(entry, PS_DECIMAL_UNKNOWN, &id) != PS_READ)
        return ps_fail(
            error, PS_BAD_INPUT,
            "%s is neither a game id nor a name in input.game_names. Put one on each line, and start other "
            "lines with #",
            ps_quoted(entry).text);
    *PS_APPEND(list->rule->excluded_games, list->rule->excluded_game_count) = id;
    return PS_OK;
}

ps_status ps_read_game_list(const char *path, const ps_game_names *games, ps_rule *rule, ps_error *error) {
    PS_TRY(read_list(path, take_game, &(game_list){games, rule}, error));
    rule->excluded_game_count = ps_sort_unique_u32(rule->excluded_games, rule->excluded_game_count);
    return PS_OK;
}
