/* The usual forms of one cell. */

typedef struct {
    const char *at;
    size_t size;
    bool quoted;
} plain_cell;

PS_HOT plain_cell cell_at(const char *text, ps_column column, size_t row, bool may_be_quoted) {
    ps_span span = ps_span_at(&column, row);
    plain_cell cell = {text + span.before + 1, span.after - span.before - 1, false};
    if (may_be_quoted && cell.size >= 2) {
        if (cell.at[cell.size - 1] == '\r')
            cell.size--;
        if (cell.at[0] == '"' && cell.at[cell.size - 1] == '"' && cell.size >= 2)
            cell = (plain_cell){cell.at + 1, cell.size - 2, true};
    }
    return cell;
}

/* Quotes cost time, and a column's cells mostly all have them or all lack them. */
PS_HOT bool looks_quoted(const char *text, ps_column column, size_t row) {
    const ps_span span = ps_span_at(&column, row);
    return column.may_be_quoted && (text[span.after - 1] == '"' || text[span.after - 1] == '\r');
}

/* Any hash would do, since the memo decides. */
PS_HOT bool iso_time_by_hash(const ps_day_memo *days, size_t day_hash, plain_cell cell, int64_t *time) {
    const ps_day_memo *memo = &days[ps_day_memo_place(day_hash, cell.size)];
    if (!PS_LIKELY(memo->size == cell.size))
        return false;
    uint32_t seconds = clock_seconds(cell.at, memo);
    *time = memo->midnight + seconds;
    return seconds < PS_EPOCH_SECONDS;
}

PS_HOT bool iso_time(const ps_day_memo *days, plain_cell cell, int64_t *time) {
    return iso_time_by_hash(days, ps_day_hash(cell.at, cell.size), cell, time);
}

PS_HOT bool time_in_known_hour(const ps_hour_memos *memos, plain_cell cell, int64_t *time) {
    const size_t colon = lowest_bit(block_equals(load_block(cell.at), ':'));
    if (colon >= cell.size || cell.size < 2)
        return false;
    const size_t place = ps_hour_memo_place(cell.at, cell.size, colon);
    const ps_hour_memo *memo = &memos->items[place];
    if (!PS_LIKELY(memos->sizes[place] == cell.size && within_limits(cell.at, memo->text, memo->limits) &&
                   (cell.size <= 32 || within_limits(cell.at + 32, memo->text + 32, memo->limits + 32))))
        return false;
    *time = ps_hour_memo_time(memo, cell.at);
    return true;
}

/* At most 32. */
PS_HOT size_t leading_digits(const char *at) {
    return lowest_bit(non_digits(at) | UINT64_C(1) << 32);
}

/* Whether a mark before three digits is the decimal one, and does not part the thousands. */
PS_HOT bool is_sure_mark(char mark, ps_decimal_mark decimal) {
    return mark == ',' ? decimal == PS_DECIMAL_COMMA
                       : decimal == PS_DECIMAL_POINT || decimal == PS_DECIMAL_LIKELY_POINT;
}

/* The whole part of "30.25" or "30,25", and where its fraction's digits start. False for any other form. */
PS_HOT bool split_decimal(plain_cell cell, ps_decimal_mark decimal, uint32_t *whole, plain_cell *fraction) {
    const size_t digits = leading_digits(cell.at);
    if (digits - 1 >= 8 || digits + 1 >= cell.size)
        return false;
    const char mark = cell.at[digits];
    *fraction = (plain_cell){cell.at + digits + 1, cell.size - digits - 1, false};
    *whole = number_of(digit_values(cell.at + digits, digits));
    return (mark == '.' || mark == ',') && (fraction->size != 3 || is_sure_mark(mark, decimal)) &&
           leading_digits(fraction->at) >= fraction->size;
}

/* Since 2001, the first ten digits are the seconds in every unit. */
PS_HOT bool unix_time(plain_cell cell, int64_t *time) {
    const size_t digits = PS_MIN(leading_digits(cell.at), cell.size);
    if ((digits != 10 && digits != 13 && digits != 16 && digits != 19) || cell.at[0] == '0' ||
        (digits < cell.size &&
         !(cell.at[digits] == '.' && is_fraction(cell.at + cell.size, cell.size - digits - 1))))
        return false;
    *time = (int64_t)number_of(digit_values(cell.at + 2, 2)) * 100000000 +
            number_of(digit_values(cell.at + 10, 8));
    return true;
}

/* A time fits if each of its bytes, XORed with `text`, is at most `limits`. Eight of them give its seconds.
 */
typedef struct {
    char text[64];
    uint8_t limits[64];
    size_t digits_at;
    int64_t base;
    bool is_clock; /* They are "HH:MM:SS", and else the last eight digits of a Unix time. */
} time_pattern;

PS_HOT bool learn_time(const ps_text_cells *cells, ps_slice raw, time_pattern *pattern) {
    const ps_column column = cells->columns[PS_TIME];
    const plain_cell cell = cell_at(cells->text, column, 0, column.may_be_quoted);
    const size_t lead = (size_t)(cell.at - raw.data);
    int64_t time;
    pattern->is_clock = iso_time(cells->consumer->days, cell, &time);
    if (!pattern->is_clock && !(cells->consumer->has_plain_numbers && unix_time(cell, &time)))
        return false;
    memcpy(pattern->text, raw.data, sizeof pattern->text);
    for (size_t i = 0; i < sizeof pattern->limits; i++)
        pattern->limits[i] = (uint8_t)i < (uint8_t)raw.size ? 0 : UINT8_MAX;
    if (pattern->is_clock) {
        const ps_day_memo *memo =
            &cells->consumer->days[ps_day_memo_place(ps_day_hash(cell.at, cell.size), cell.size)];
        memcpy(pattern->text + lead, memo->text, cell.size);
        memcpy(pattern->limits + lead, memo->limits, cell.size);
        pattern->digits_at = lead + 11;
        pattern->base = memo->midnight;
        return true;
    }
    for (size_t i = 2; i < cell.size; i++) {
        if (ps_is_digit(cell.at[i])) {
            pattern->text[lead + i] = '0';
            pattern->limits[lead + i] = 9;
        }
    }
    pattern->digits_at = lead + 2;
    pattern->base = time - time % 100000000;
    return true;
}

/* ASCII with no quote, backslash or control. The text is not empty. */
PS_HOT bool is_plain_ascii(const char *at, size_t size) {
    uint64_t faults = 0;
    for (; !PS_LIKELY(size <= 32); at += 32, size -= 32)
        faults |= string_stops(at) | non_ascii(at);
    return !(faults | (uint64_t)(string_stops(at) | non_ascii(at)) << (64 - size));
}

/* Not too long, with no space to trim, and neither a null nor a number out of a spreadsheet. If its
 * characters are plain too, the cell stands for itself. */
PS_HOT bool is_ordinary_id(plain_cell cell, bool json) {
    if (cell.size - 1 >= PS_PLAYER_MAX_BYTES)
        return false;
    const char *end = cell.at + cell.size;
    if (cell.at[0] == ' ' || end[-1] == ' ' || end[-3] == '+' || end[-4] == '+' ||
        memcmp(end - 2, ".0", 2) == 0)
        return false;
    return cell.quoted || (json ? ps_is_digit(cell.at[0])
                                : (load_word(cell.at) & 0xDFDF) != ('N' | 'U' << 8) || cell.size != 4);
}

/* Short and long ids come mixed, so nothing here branches on the size. */
PS_HOT void set_text_player(ps_mark *mark, plain_cell cell) {
    typedef uint8_t key_part __attribute__((vector_size(16), aligned(1)));
    static const uint64_t beyond_id[PS_PLAYER_MAX_BYTES / 8 + 3] = {
        [PS_PLAYER_MAX_BYTES / 8] = UINT64_MAX, UINT64_MAX, UINT64_MAX};
    _Static_assert(PS_PLAYER_MAX_BYTES % 8 == 0, "the ones start after the longest id");
    const char *mask = (const char *)beyond_id + PS_PLAYER_MAX_BYTES - cell.size;
    const uint64_t front = ps_unforeseeable(load_word(cell.at) & ~load_word(mask));
    const uint64_t start = ps_unforeseeable(cell.size > PS_MARK_KEY_BYTES ? (uintptr_t)cell.at : front);
    mark->place = (uint32_t)cell.size + 1;
    *(key_part *)(mark->key + 4) = *(const key_part *)(cell.at + 4) & ~*(const key_part *)(mask + 4);
    memcpy(mark->key, &start, sizeof start);
}

PS_HOT bool wallet_player(plain_cell cell, ps_mark *mark) {
    mark->place = PS_TAG_WALLET;
    const uint64_t prefix = (load_word(cell.at) | 0x2000) & 0xFFFF;
    return cell.size == PS_WALLET_TEXT_BYTES && (prefix == ('0' | 'x' << 8) || prefix == ('\\' | 'x' << 8)) &&
           decode_wallet(cell.at + 2, mark->key);
}

PS_HOT bool uuid_player(plain_cell cell, ps_mark *mark) {
    mark->place = PS_TAG_UUID;
    memset(mark->key + PS_UUID_BYTES, 0, PS_MARK_KEY_BYTES - PS_UUID_BYTES);
    return cell.size == PS_UUID_TEXT_BYTES && decode_uuid(cell.at, mark->key);
}
