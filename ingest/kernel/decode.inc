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
    const ps_day_memo *memo = &days[cell.at[9] & (PS_DAY_MEMOS - 1)];
    const char *end = cell.at + cell.size;
    /* "HH:MM:SS" with the zeros and colons XORed out, then as three numbers in bytes 0, 3 and 6. */
    uint64_t clock = load_word(cell.at + 11) ^ 0x30303A30303A3030U;
    uint64_t pairs = (clock * 10 + (clock >> 8)) & 0x00FF0000FF0000FFU;
    uint64_t wrong = (load_word(cell.at) ^ memo->year_and_month) |
                     ((load_word(cell.at + 8) & 0xFFFFFF) ^ memo->day) |
                     ((load_word(end - 8) & memo->suffix_mask) ^ memo->suffix) |
                     ((clock | (clock + 0x767A7F767A7F767DU) | (pairs + (128 - 24))) & repeated('\x80'));
    size_t fraction = cell.size - 19 - memo->suffix_size;
    if (wrong || (fraction && !(cell.at[19] == '.' && is_fraction(end - memo->suffix_size, fraction - 1))))
        return false;
    *time = memo->midnight + (int64_t)((pairs & 0xFF) * 3600 + (pairs >> 24 & 0xFF) * 60 + (pairs >> 48));
    return true;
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

PS_HOT void decode_times(ps_parser *parser, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_TIME];
    const bool by_pattern = ps_time_format_is_pattern(parser->job->input.time_format);
    for (size_t row = 0, count = parser->count; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        int64_t *time = &parser->times[row];
        if (!PS_LIKELY(cell.at[4] == '-' ? iso_time(parser->days, cell, time)
                                         : !by_pattern && unix_time(cell, time)))
            ps_cell_time(parser, row);
    }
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

PS_HOT void decode_players(ps_parser *parser, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_PLAYER];
    for (size_t row = 0, count = parser->count; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        ps_mark *mark = &parser->marks[row];
        if (cell.size == 42 && ((load_word(cell.at) | 0x2000) & 0xFFFF) == ('0' | 'x' << 8) &&
            decode_wallet(cell.at + 2, mark->key)) {
            mark->place = PS_TAG_WALLET;
        } else if (cell.size == 36 && decode_uuid(cell.at, mark->key)) {
            mark->place = PS_TAG_UUID;
            memset(mark->key + PS_UUID_BYTES, 0, PS_MARK_KEY_BYTES - PS_UUID_BYTES);
        } else if (is_plain_text(cell, column.json)) {
            set_text_player(mark, cell);
        } else {
            ps_cell_player(parser, row);
        }
    }
}

PS_HOT bool small_number(plain_cell cell, uint32_t *number) {
    if (!PS_LIKELY(cell.size - 1 < 8))
        return false;
    uint64_t values = digit_values(cell.at + cell.size, cell.size);
    *number = number_of(values);
    return !above_nine(values);
}

PS_HOT void decode_games(ps_parser *parser, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_GAME];
    const ps_game_names *games = &parser->job->input.games;
    for (size_t row = 0, count = parser->count, number; row < count && games->names.count > 0; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        if (is_plain_text(cell, column.json) &&
            ps_string_set_find(&games->names, (ps_slice){cell.at, cell.size}, &number))
            parser->marks[row].game = games->ids[number];
        else
            ps_cell_game(parser, row);
    }
    for (size_t row = 0, count = games->names.count > 0 ? 0 : parser->count; row < count; row++)
        if (!PS_LIKELY(small_number(cell_at(text, column, row, dressed), &parser->marks[row].game)))
            ps_cell_game(parser, row);
}

PS_HOT void decode_durations(ps_parser *parser, bool dressed) {
    const char *text = parser->text;
    const ps_column column = parser->columns[PS_DURATION];
    const ps_duration_unit unit = parser->job->input.duration_unit;
    const uint32_t usual = parser->job->input.default_duration;
    for (size_t row = 0, count = parser->count; row < count; row++) {
        plain_cell cell = cell_at(text, column, row, dressed);
        uint32_t number = 0;
        bool plain = small_number(cell, &number);
        uint64_t seconds = number;
        if (unit != PS_UNIT_SECONDS)
            seconds = unit == PS_UNIT_MINUTES ? seconds * 60 : seconds / 1000;
        if (PS_LIKELY(plain && seconds <= PS_MAX_DURATION_SECONDS))
            parser->durations[row] = (uint32_t)seconds;
        else if (cell.size == 0)
            parser->durations[row] = usual;
        else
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

/* Each loop is compiled twice, so that bare cells pay nothing for quoted ones. */
#define DECODE(function, field) \
    (parser->columns[field].dressed ? function(parser, true) : function(parser, false))

static void decode(ps_parser *parser) {
    if (parser->columns[PS_EVENT].edges)
        decode_events(parser);
    DECODE(decode_times, PS_TIME);
    DECODE(decode_players, PS_PLAYER);
    DECODE(decode_games, PS_GAME);
    if (parser->columns[PS_DURATION].edges)
        DECODE(decode_durations, PS_DURATION);
    else
        for (size_t row = 0; row < parser->count; row++)
            parser->durations[row] = parser->job->input.default_duration;
}
