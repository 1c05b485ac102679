/* Decodes a batch's players. Each pass lists what it leaves for the next: with no call inside a loop, the
 * compiler keeps its constants in registers. */

/* A row whose id is neither hex nor plain ASCII. */
typedef struct {
    const char *id; /* NULL unless it is ordinary, and the mark holds it on trial. */
    size_t row;
} doubtful_player;

/* Returns the end of the list. */
PS_HOT doubtful_player *usual_players(ps_text_cells *cells, doubtful_player *doubtful, bool may_be_quoted) {
    const char *text = cells->text;
    const ps_column column = cells->columns[PS_PLAYER], *fallback = &cells->columns[PS_PLAYER_FALLBACK];
    const size_t count = cells->batch.count;
    size_t row = 0, longest = 0;
    while (row < count && wallet_player(cell_at(text, column, row, may_be_quoted), &cells->batch.marks[row]))
        row++;
    while (row < count && uuid_player(cell_at(text, column, row, may_be_quoted), &cells->batch.marks[row]))
        row++;
    const bool has_fallback = fallback->edges && !*cells->consumer->names->given[PS_PLAYER];
    for (; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, may_be_quoted);
        bool json = column.json;
        if (has_fallback && (cell.size == 0 || (json && !cell.quoted && cell.at[0] == 'n'))) {
            cell = cell_at(text, *fallback, row, fallback->may_be_quoted);
            json = fallback->json;
        }
        ps_mark *mark = &cells->batch.marks[row];
        if ((cell.size == PS_WALLET_TEXT_BYTES && wallet_player(cell, mark)) ||
            (cell.size == PS_UUID_TEXT_BYTES && uuid_player(cell, mark)))
            continue;
        /* An escape would fail both checks below, and mostly comes early. */
        if (!PS_LIKELY(is_ordinary_id(cell, json) &&
                       !lowest_bits(string_stops(cell.at), PS_MIN(cell.size, 32)))) {
            *doubtful++ = (doubtful_player){NULL, row};
            continue;
        }
        set_text_player(mark, cell);
        longest = PS_MAX(longest, cell.size);
        /* Which ids are beyond ASCII cannot be foreseen, so this does not branch. */
        *doubtful = (doubtful_player){cell.at, row};
        doubtful += !is_plain_ascii(cell.at, cell.size);
    }
    cells->batch.any_wide |= longest > PS_MARK_KEY_BYTES;
    return doubtful;
}

/* The loop is compiled twice, so that bare cells pay nothing for quotes. */
APART doubtful_player *list_doubtful(ps_text_cells *cells, doubtful_player *doubtful) {
    return cells->columns[PS_PLAYER].may_be_quoted ? usual_players(cells, doubtful, true)
                                                   : usual_players(cells, doubtful, false);
}

/* Lists those that are not plain Unicode either, and returns their count. */
APART size_t list_unusual(const ps_text_cells *cells, const doubtful_player *next, const doubtful_player *end,
                          ps_unusual_player *unusual) {
    const unicode_check check = start_unicode_check();
    size_t count = 0;
    for (; next < end; next++)
        if (!PS_LIKELY(next->id &&
                       is_plain_unicode(&check, next->id, cells->batch.marks[next->row].place - 1)))
            unusual[count++] = (ps_unusual_player){
                next->row, ps_span_text(cells, ps_span_at(&cells->columns[PS_PLAYER], next->row))};
    return count;
}

static void decode_mixed_players(ps_text_cells *cells) {
    doubtful_player doubtful[PS_BATCH_ROWS];
    ps_unusual_player unusual[PS_BATCH_ROWS];
    const size_t count = list_unusual(cells, doubtful, list_doubtful(cells, doubtful), unusual);
    ps_recall_players(&cells->players, cells->consumer, &cells->batch, unusual, count);
}

static void decode_players(ps_text_cells *cells) {
    if (uniform_wallets(cells))
        cells->batch.player_tag = PS_TAG_WALLET;
    else
        decode_mixed_players(cells);
    ps_drop_placeholders(cells->consumer, &cells->batch);
}
