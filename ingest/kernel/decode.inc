/* Decodes the usual forms of each field. Whatever is not plainly one of them goes to cell.c. */

typedef struct {
    const char *at;
    size_t size;
    bool quoted;
} plain_cell;

PS_HOT plain_cell cell_at(const char *text, ps_column column, size_t row, bool dressed) {
    ps_span span = ps_span_at(&column, row);
    plain_cell cell = {text + span.before + 1, span.after - span.before - 1, false};
    if (dressed && cell.size >= 2) {
        if (cell.at[cell.size - 1] == '\r')
            cell.size--;
        if (cell.at[0] == '"' && cell.at[cell.size - 1] == '"' && cell.size >= 2)
            cell = (plain_cell){cell.at + 1, cell.size - 2, true};
    }
    return cell;
}

PS_HOT bool iso_time(const ps_day_memo *days, plain_cell cell, int64_t *time) {
    const ps_day_memo *memo = &days[ps_day_memo_place(cell.at, cell.size)];
    if (!PS_LIKELY(memo->size == cell.size))
        return false;
    uint32_t seconds = clock_seconds(cell.at, memo);
    *time = memo->midnight + seconds;
    return seconds < PS_EPOCH_SECONDS;
}

/* Since 2001, the first ten digits are the seconds in every unit. */
PS_HOT bool unix_time(plain_cell cell, int64_t *time) {
    uint64_t high = digit_values(cell.at + 2, 2), low = digit_values(cell.at + 10, 8);
    if (cell.size < 10 || above_nine(high) | above_nine(low) || cell.at[0] == '0')
        return false;
    size_t more = cell.size - 10;
    if (more && !(cell.at[10] == '.' ? is_fraction(cell.at + cell.size, more - 1)
                                     : more % 3 == 0 && is_fraction(cell.at + cell.size, more)))
        return false;
    *time = (int64_t)number_of(high) * 100000000 + number_of(low);
    return true;
}

/* The loops that take shortcuts stop at the first row that needs cell.c, and return it. With no call inside
 * them, the compiler keeps their constants in registers. */
PS_HOT size_t usual_times(ps_parser *parser, size_t row, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_TIME];
    const size_t count = parser->count;
    while (row < count && iso_time(parser->days, cell_at(text, column, row, dressed), &parser->times[row]))
        row++;
    while (row < count && unix_time(cell_at(text, column, row, dressed), &parser->times[row]))
        row++;
    return row;
}

/* ASCII that needs no trimming or unescaping, and that cannot be a null or a number out of a spreadsheet. */
PS_HOT bool is_plain_text(plain_cell cell, bool json) {
    if (cell.size - 1 >= PS_PLAYER_MAX_BYTES)
        return false;
    for (size_t done = 0; done < cell.size; done += 32)
        if ((string_stops(cell.at + done) | non_ascii(cell.at + done)) & low_mask(cell.size - done))
            return false;
    const char *end = cell.at + cell.size;
    bool padded = (cell.at[0] == ' ') | (end[-1] == ' ');
    bool like_float = (end[-3] == '+') | (end[-4] == '+') | ((end[-2] == '.') & (end[-1] == '0'));
    bool like_null = !cell.quoted & !ps_is_digit(cell.at[0]) & (json | (cell.size == 4));
    return !(padded | like_float | like_null);
}

PS_HOT void set_text_player(ps_mark *mark, plain_cell cell) {
    static const uint8_t keep[2 * PS_MARK_KEY_BYTES + 4] = {255, 255, 255, 255, 255, 255, 255, 255, 255, 255,
                                                            255, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    mark->place = (uint32_t)cell.size + 1;
    if (cell.size > PS_MARK_KEY_BYTES) {
        memcpy(mark->key, &cell.at, sizeof cell.at);
        return;
    }
    const char *mask = (const char *)keep + PS_MARK_KEY_BYTES - cell.size;
    uint64_t words[3];
    for (size_t i = 0; i < 3; i++)
        words[i] = load_word(cell.at + 8 * i) & load_word(mask + 8 * i);
    memcpy(mark->key, &words[0], 8);
    memcpy(mark->key + 8, &words[1], 8);
    memcpy(mark->key + 16, &words[2], 4);
}

PS_HOT bool wallet_player(plain_cell cell, ps_mark *mark) {
    mark->place = PS_TAG_WALLET;
    return cell.size == 42 && ((load_word(cell.at) | 0x2000) & 0xFFFF) == ('0' | 'x' << 8) &&
           decode_wallet(cell.at + 2, mark->key);
}

PS_HOT bool uuid_player(plain_cell cell, ps_mark *mark) {
    mark->place = PS_TAG_UUID;
    memset(mark->key + PS_UUID_BYTES, 0, PS_MARK_KEY_BYTES - PS_UUID_BYTES);
    return cell.size == 36 && decode_uuid(cell.at, mark->key);
}

PS_HOT size_t usual_players(ps_parser *parser, size_t row, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_PLAYER];
    const size_t count = parser->count;
    while (row < count && wallet_player(cell_at(text, column, row, dressed), &parser->marks[row]))
        row++;
    while (row < count && uuid_player(cell_at(text, column, row, dressed), &parser->marks[row]))
        row++;
    for (; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        ps_mark *mark = &parser->marks[row];
        if (cell.size >= 36 && (wallet_player(cell, mark) || uuid_player(cell, mark)))
            continue;
        if (!is_plain_text(cell, column.json))
            break;
        set_text_player(mark, cell);
        parser->any_wide |= cell.size > PS_MARK_KEY_BYTES;
    }
    return row;
}

/* Each loop is compiled twice, so that bare cells pay nothing for quoted ones. */
#define FOR_COLUMN(function, field, ...)                                  \
    (parser->columns[field].dressed ? function(parser, __VA_ARGS__, true) \
                                    : function(parser, __VA_ARGS__, false))
#define APART static __attribute__((noinline))

APART size_t next_unusual_time(ps_parser *parser, size_t row) {
    return FOR_COLUMN(usual_times, PS_TIME, row);
}

APART size_t next_unusual_player(ps_parser *parser, size_t row) {
    return FOR_COLUMN(usual_players, PS_PLAYER, row);
}

/* Fills `numbers` for the whole batch, and at most three places beyond its rows. */
PS_HOT void read_numbers(const ps_parser *parser, size_t field, uint32_t *numbers, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[field];
    const size_t count = parser->count;
    uint64_t words[PS_BATCH_ROWS + 4], sizes[PS_BATCH_ROWS + 4];
#pragma GCC unroll 4
    for (size_t row = 0; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        words[row] = load_word(cell.at + cell.size - 8);
        sizes[row] = cell.size;
    }
    for (size_t row = count; row < count + 4; row++)
        words[row] = sizes[row] = 0;
    for (size_t row = 0; row < count; row += 4)
        convert_numbers(words + row, sizes + row, numbers + row);
}

static void decode_game_names(ps_parser *parser) {
    const ps_column column = parser->columns[PS_GAME];
    const ps_game_names *games = &parser->job->input.games;
    for (size_t row = 0, number; row < parser->count; row++) {
        plain_cell cell = cell_at(parser->text, column, row, true);
        if (is_plain_text(cell, column.json) &&
            ps_string_set_find(&games->names, (ps_slice){cell.at, cell.size}, &number))
            parser->marks[row].game = games->ids[number];
        else
            ps_cell_game(parser, row);
    }
}

static void decode_game_ids(ps_parser *parser) {
    uint32_t ids[PS_BATCH_ROWS] = {0};
    FOR_COLUMN(read_numbers, PS_GAME, PS_GAME, ids);
#pragma GCC unroll 4
    for (size_t row = 0, count = parser->count; row < count; row++) {
        parser->marks[row].game = ids[row];
        if (!PS_LIKELY(ids[row] != NOT_A_NUMBER))
            ps_cell_game(parser, row);
    }
}

static void decode_durations(ps_parser *parser) {
    const ps_duration_unit unit = parser->job->input.duration_unit;
    const size_t count = parser->count;
    uint32_t *seconds = parser->durations, any_unusual = 0;
    FOR_COLUMN(read_numbers, PS_DURATION, PS_DURATION, seconds);
    for (size_t row = 0; unit != PS_UNIT_SECONDS && row < count; row++)
        if (seconds[row] != NOT_A_NUMBER)
            seconds[row] = unit == PS_UNIT_MINUTES ? PS_MIN(seconds[row], PS_MAX_DURATION_SECONDS) * 60
                                                   : seconds[row] / 1000;
#pragma omp simd reduction(| : any_unusual)
    for (size_t row = 0; row < count; row++)
        any_unusual |= seconds[row] > PS_MAX_DURATION_SECONDS;
    for (size_t row = 0; any_unusual && row < count; row++) {
        if (seconds[row] <= PS_MAX_DURATION_SECONDS)
            continue;
        seconds[row] = parser->job->input.default_duration;
        if (cell_at(parser->text, parser->columns[PS_DURATION], row, true).size > 0)
            ps_cell_duration(parser, row);
    }
}

static void decode_events(ps_parser *parser) {
    const ps_column column = parser->columns[PS_EVENT];
    /* The last cell that was play, as it stands in the text. */
    ps_slice played = {0};
    for (size_t row = 0; row < parser->count; row++) {
        ps_slice raw = ps_span_text(parser, ps_span_at(&column, row));
        if (raw.size == played.size && raw.size - 1 < 32 &&
            !(differences(raw.data, played.data) & low_mask(raw.size)))
            continue;
        ps_cell_event(parser, row);
        played = parser->dropped[row] ? played : raw;
    }
}

static void decode(ps_parser *parser) {
    const ps_input *input = &parser->job->input;
    const bool by_pattern = ps_time_format_is_pattern(input->time_format);
    const size_t count = parser->count;
    if (parser->columns[PS_EVENT].edges)
        decode_events(parser);
    for (size_t row = 0; (row = by_pattern ? row : next_unusual_time(parser, row)) < count; row++)
        ps_cell_time(parser, row);
    for (size_t row = 0; (row = next_unusual_player(parser, row)) < count; row++)
        ps_cell_player(parser, row);
    (input->games.names.count > 0 ? decode_game_names : decode_game_ids)(parser);
    if (parser->columns[PS_DURATION].edges)
        decode_durations(parser);
    else
        for (size_t row = 0; row < count; row++)
            parser->durations[row] = input->default_duration;
}
