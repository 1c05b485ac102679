/* Narrows a template to the usual forms of its row's cells, and notes where their digits lie. */

typedef struct {
    const ps_text_cells *cells;
    const char *row;
    ps_row_template *row_template;
} cutter;

static plain_cell first_cell(const ps_text_cells *cells, size_t field) {
    const ps_column column = cells->columns[field];
    return column.edges ? cell_at(cells->text, column, 0, true) : (plain_cell){0};
}

static void narrow(cutter cut, const char *at, uint8_t lowest, uint8_t highest) {
    ps_template_narrow(cut.row_template, cut.row, (size_t)(at - cut.row), lowest, highest);
}

static void fix(cutter cut, const char *at, size_t size) {
    for (size_t i = 0; i < size; i++)
        narrow(cut, at + i, (uint8_t)at[i], (uint8_t)at[i]);
}

static void place_digit(cutter cut, size_t digit, const char *at, uint8_t weight) {
    cut.row_template->places[digit] = (uint8_t)(at - cut.row);
    cut.row_template->weights[digit] = weight;
    cut.row_template->packing_weights[digit - 16 < 32 ? digit ^ 48 : digit] = weight;
}

static bool cut_time(cutter cut, ps_row_form *form) {
    static const uint8_t clock_weights[8] = {10, 1, 0, 10, 1, 0, 10, 1};
    const ps_slice raw = ps_span_text(cut.cells, ps_span_at(&cut.cells->columns[PS_TIME], 0));
    time_pattern pattern;
    if (!learn_time(cut.cells, raw, &pattern))
        return false;
    for (size_t i = 0; i < raw.size; i++)
        narrow(cut, raw.data + i, (uint8_t)pattern.text[i], (uint8_t)(pattern.text[i] + pattern.limits[i]));
    const char *digits = raw.data + pattern.digits_at;
    for (size_t digit = 0; digit < PS_COUNT(cut.row_template->places); digit++)
        if (!cut.row_template->weights[digit])
            place_digit(cut, digit, digits, 0);
    for (size_t i = 0; i < 8; i++)
        if (!pattern.is_clock || clock_weights[i])
            place_digit(cut, i, digits + i, pattern.is_clock ? clock_weights[i] : i % 2 ? 1 : 10);
    cut.row_template->words_at[PS_TIME_DIGITS] = (int16_t)(digits - cut.row);
    form->time_base = pattern.base;
    form->is_clock = pattern.is_clock;
    return true;
}

static bool cut_number(cutter cut, plain_cell cell, size_t number) {
    if (cell.size - 1 >= 8 || above_nine(digit_values(cell.at + cell.size, cell.size)))
        return false;
    for (size_t i = 0, digit = 8 * (number + 1) - cell.size; i < cell.size; i++, digit++) {
        narrow(cut, cell.at + i, '0', '9');
        place_digit(cut, digit, cell.at + i, digit % 2 ? 1 : 10);
    }
    cut.row_template->words_at[number] = (int16_t)(cell.at + cell.size - 8 - cut.row);
    return true;
}

/* A range cannot say "hex digit", so decoding checks them once more. That also keeps out the semicolon,
 * which lies between the digits and the letters. No delimiter is a hex digit. */
static void cut_hex(cutter cut, plain_cell cell) {
    for (size_t i = 0, digit = BEFORE_WALLET; i < cell.size; i++) {
        if (cell.at[i] == '-') {
            fix(cut, cell.at + i, 1);
            continue;
        }
        ps_template_allow(cut.row_template, (size_t)(cell.at + i - cut.row), '0', 'f');
        place_digit(cut, digit, cell.at + i, digit % 2 ? 1 : 16);
        digit++;
    }
}

/* Keeps out all that is_ordinary_id does: a '+' or a space, a last ".0", and in a short cell a null. */
static void narrow_text(cutter cut, plain_cell cell) {
    for (size_t i = 0; i < cell.size; i++)
        narrow(cut, cell.at + i, cell.size <= 4 ? '0' : '-', cell.size <= 4 ? '9' : '~');
    if (cell.size >= 2)
        narrow(cut, cell.at + cell.size - 2, '.' + 1, '~');
    if (cell.size >= 2 && cell.at[cell.size - 2] == '.')
        narrow(cut, cell.at + cell.size - 1, '1', '~');
}

/* Admits all bytes but the one that would end the cell. check_ids judges the others. */
static void free_text(cutter cut, plain_cell cell) {
    const ps_layout *layout = cut.cells->layout;
    const int end = layout->syntax == PS_CSV ? layout->dialect.delimiter : '"';
    for (const char *at = cell.at; at < cell.at + cell.size; at++)
        ps_template_allow(cut.row_template, (size_t)(at - cut.row), (uint8_t)(end + 1), (uint8_t)(end - 1));
}

static bool cut_text(cutter cut, plain_cell cell, bool checks_ids) {
    const bool json = cut.cells->columns[PS_PLAYER].json;
    if (ps_is_hex_id_size(cell.size) || !is_ordinary_id(cell, json))
        return false;
    /* A number in JSON must stay one. */
    if (checks_ids && (cell.quoted || !json)) {
        const unicode_check check = start_unicode_check();
        free_text(cut, cell);
        return is_plain_unicode(&check, cell.at, cell.size);
    }
    narrow_text(cut, cell);
    return is_plain_ascii(cell.at, cell.size);
}

static bool cut_player(cutter cut, bool checks_ids, ps_row_form *form) {
    plain_cell cell = first_cell(cut.cells, PS_PLAYER);
    ps_mark mark;
    /* The file's path may give the player, and then there is no cell to read. */
    if (cell.size == 0)
        return false;
    if (wallet_player(cell, &mark)) {
        fix(cut, cell.at, 2);
        cell = (plain_cell){cell.at + 2, cell.size - 2, cell.quoted};
        cut_hex(cut, cell);
        form->player_tag = PS_TAG_WALLET;
    } else if (uuid_player(cell, &mark)) {
        cut_hex(cut, cell);
        form->player_tag = PS_TAG_UUID;
    } else if (cut_text(cut, cell, checks_ids)) {
        form->player_tag = PS_TAG_LIMIT;
    } else {
        return false;
    }
    cut.row_template->player_at = (uint8_t)(cell.at - cut.row);
    cut.row_template->player_size = (uint8_t)cell.size;
    return true;
}

static bool cut_template(const ps_text_cells *cells, ps_slice row, bool checks_ids,
                         ps_row_template *row_template, ps_row_form *form) {
    const cutter cut = {cells, row.data, row_template};
    const plain_cell event = first_cell(cells, PS_EVENT), duration = first_cell(cells, PS_DURATION);
    const ps_input *input = &cells->consumer->job->input;
    if (input->has_game_id || (duration.size > 0 && cells->consumer->unit == PS_UNIT_END))
        return false;
    form->has_duration = duration.size > 0;
    /* The player is first, since its ranges can widen, and another field may have that very column. */
    if (!cut_player(cut, checks_ids, form) || !cut_time(cut, form))
        return false;
    if (input->events.count > 0)
        fix(cut, event.at, event.size);
    return cut_number(cut, first_cell(cells, PS_GAME), PS_GAME_DIGITS) &&
           (!form->has_duration || cut_number(cut, duration, PS_DURATION_DIGITS));
}
