/* Decodes a cell in any form, by a memo where the same text has been read before. */

PS_HOT size_t memo_place(ps_slice raw) {
    const uint64_t front = lowest_bits(load_word(raw.data), 8 * PS_MIN(raw.size, 8)),
                   back = load_word(raw.data + raw.size - 8) >> (64 - 8 * PS_MIN(raw.size, 8));
    return (front * 0x9E3779B97F4A7C15U + (back ^ back >> 32) * 0xC2B2AE3D27D4EB4FU) >>
           (64 - PS_CELL_MEMO_BITS);
}

/* A length that is given as an end also depends on its row's start. */
PS_HOT bool is_an_end(const ps_text_cells *cells, ps_field field, ps_slice raw) {
    return field == PS_DURATION &&
           (cells->consumer->unit == PS_UNIT_END || raw.data[0] == PS_UNIT_MARK + PS_UNIT_END);
}

/* For any field but the player. That a cell dropped its row is remembered only for an event, since a time, a
 * game or a length can do so for more than its own text. */
PS_HOT void recall_cell(ps_text_cells *cells, ps_field field, size_t row) {
    ps_batch *batch = &cells->batch;
    ps_cell_memos *memos = &cells->memos[field];
    const ps_slice raw = ps_span_text(cells, ps_span_at(&cells->columns[field], row));
    if (batch->dropped[row] || raw.size - 1 >= PS_CELL_MEMO_BYTES || is_an_end(cells, field, raw)) {
        ps_cell_decode(cells->consumer, batch, row, field);
        return;
    }
    const size_t place = memo_place(raw);
    if (!PS_LIKELY(memos->sizes[place] == raw.size &&
                   !lowest_bits(differences(raw.data, memos->texts[place]), raw.size))) {
        ps_cell_decode(cells->consumer, batch, row, field);
        if (batch->dropped[row] && field != PS_EVENT)
            return;
        memos->sizes[place] = (uint8_t)raw.size;
        memcpy(memos->texts[place], raw.data, PS_CELL_MEMO_BYTES);
        memos->values[place] = field == PS_TIME       ? batch->times[row]
                               : field == PS_GAME     ? batch->marks[row].game
                               : field == PS_DURATION ? batch->durations[row]
                                                      : batch->dropped[row];
    } else if (field == PS_TIME) {
        batch->times[row] = memos->values[place];
    } else if (field == PS_GAME) {
        batch->marks[row].game = (uint32_t)memos->values[place];
    } else if (field == PS_DURATION) {
        batch->durations[row] = (uint32_t)memos->values[place];
    } else if (memos->values[place]) {
        ps_cell_skip(cells->consumer, batch, row);
    }
}
