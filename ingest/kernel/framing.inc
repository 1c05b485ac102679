/* Follows the strings and brackets of a JSON document. As in scan.inc, each stage runs over a step of many
 * blocks before the next begins. */

enum { FRAME_BLOCKS = PS_FRAME_STEP_BYTES / 64 };

/* One bit for each byte of a step. */
typedef struct {
    uint64_t quotes[FRAME_BLOCKS];
    uint64_t backslashes[FRAME_BLOCKS];
    uint64_t opens[FRAME_BLOCKS];
    uint64_t closes[FRAME_BLOCKS];
    uint64_t ends[FRAME_BLOCKS]; /* What ends a row, at the right depth. */
    uint64_t inside[FRAME_BLOCKS];
    uint64_t at_depth[2][FRAME_BLOCKS]; /* The depth before the byte is 0, or 1. */
} frame_masks;

/* False if the text has PS_JSON_ROW_END. */
PS_HOT bool find_json_bytes(frame_masks *step, bool array, const char *at) {
    sightings row_ends = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < FRAME_BLOCKS; i++, at += 64) {
        const block bytes = load_block(at);
        row_ends = note_byte(row_ends, bytes, PS_JSON_ROW_END);
        store_either(&step->quotes[i], bytes, '"', '"');
        store_either(&step->backslashes[i], bytes, '\\', '\\');
        store_either(&step->opens[i], bytes, '{', '[');
        store_either(&step->closes[i], bytes, '}', ']');
        store_either(&step->ends[i], bytes, array ? ',' : '\n', array ? ',' : '\n');
    }
    return !any_sighted(row_ends);
}

/* False if a backslash is outside strings, since it escapes nothing there. */
PS_HOT bool find_strings(frame_masks *step, ps_frame *frame) {
    four_masks backslashes = {frame->escaped}, strays = {0};
    for (size_t i = 0; i < FRAME_BLOCKS; i += 4)
        backslashes |= FOUR(step->backslashes + i);
    if (ANY_OF_FOUR(backslashes)) {
        for (size_t i = 0; i < FRAME_BLOCKS; i++) {
            const uint64_t escaped = frame->escaped,
                           escapers = find_escapers(step->backslashes[i] & ~escaped);
            step->quotes[i] &= ~(escapers << 1 | escaped);
            frame->escaped = escapers >> 63;
        }
    }
    frame->in_string = find_inside(step->quotes, FRAME_BLOCKS, frame->in_string, step->inside);
    for (size_t i = 0; i < FRAME_BLOCKS; i += 4) {
        const four_masks outside = ~FOUR(step->inside + i);
        strays |= FOUR(step->backslashes + i) & outside;
        FOUR(step->opens + i) &= outside;
        FOUR(step->closes + i) &= outside;
        FOUR(step->ends + i) &= outside;
    }
    return !ANY_OF_FOUR(strays);
}

/* Counts in binary, for all bytes at once: a bracket flips the lowest digit, and goes on to the next if it
 * carries or borrows. */
PS_HOT void find_depths(frame_masks *step, ps_frame *frame) {
    uint64_t flips[FRAME_BLOCKS], digits[FRAME_BLOCKS], higher = frame->depth;
    for (size_t i = 0; i < FRAME_BLOCKS; i += 4) {
        FOUR(step->at_depth[0] + i) = FOUR(step->at_depth[1] + i) = ~(four_masks){0};
        FOUR(flips + i) = FOUR(step->opens + i) | FOUR(step->closes + i);
    }
    for (unsigned place = 0, any = true; place < 64 && any; place++) {
        const bool last = find_inside(flips, FRAME_BLOCKS, higher & 1, digits);
        frame->depth ^= ((higher & 1) ^ last) << place;
        higher >>= 1;
        four_masks left = {0};
        for (size_t i = 0; i < FRAME_BLOCKS; i += 4) {
            const four_masks before = FOUR(digits + i) ^ FOUR(flips + i);
            FOUR(step->at_depth[0] + i) &= ~before;
            FOUR(step->at_depth[1] + i) &= before ^ -(uint64_t)(place > 0);
            left |= FOUR(flips + i) &= ~(FOUR(step->opens + i) ^ before);
        }
        any = ANY_OF_FOUR(left) != 0;
    }
    if (higher)
        memset(step->at_depth, 0, sizeof step->at_depth);
}

/* Adds the end of an array to those of the rows. False if more than white space may lie between values. */
PS_HOT bool check_top(frame_masks *step, bool array, const char *at) {
    uint64_t faults = 0;
    for (size_t i = 0; i < FRAME_BLOCKS; i++, at += 64) {
        const block bytes = load_block(at);
        faults |= step->at_depth[0][i] & ~(block_equals(bytes, array ? '[' : '{') | block_equals(bytes, ' ') |
                                           block_equals(bytes, '\n') | block_equals(bytes, '\r'));
        step->ends[i] |= array ? step->closes[i] & step->at_depth[1][i] & block_equals(bytes, ']') : 0;
    }
    return !faults;
}

/* Lists the places first, since a branch on whether a block has any would often be wrong. */
PS_HOT void overwrite(char *at, const uint64_t masks[FRAME_BLOCKS], char byte) {
    uint32_t places[PS_FRAME_STEP_BYTES + 64], *end = places;
    for (size_t i = 0; i < FRAME_BLOCKS; i++)
        end = add_line_ends(end, 64 * i, masks[i], true);
    for (const uint32_t *place = places; place < end; place++)
        at[*place] = byte;
}

/* False, with the text as it was, if it may not be valid. */
PS_HOT bool frame_step(ps_frame *frame, bool array, char *at) {
    frame_masks step;
    if (!find_json_bytes(&step, array, at) || !find_strings(&step, frame))
        return false;
    find_depths(&step, frame);
    four_masks top = {0};
    for (size_t i = 0; i < FRAME_BLOCKS; i += 4) {
        top |= FOUR(step.at_depth[0] + i) | (FOUR(step.at_depth[1] + i) & FOUR(step.closes + i));
        FOUR(step.ends + i) &= FOUR(step.at_depth[array] + i);
        FOUR(step.opens + i) &= FOUR(step.at_depth[0] + i);
    }
    if (ANY_OF_FOUR(top) && !check_top(&step, array, at))
        return false;
    if (array && ANY_OF_FOUR(top))
        overwrite(at, step.opens, ' ');
    overwrite(at, step.ends, PS_JSON_ROW_END);
    return true;
}

static size_t frame_steps(ps_frame *frame, bool array, char *text, size_t at, size_t size) {
    for (ps_frame next = *frame; at + PS_FRAME_STEP_BYTES <= size; at += PS_FRAME_STEP_BYTES, *frame = next)
        if (!(array ? frame_step(&next, true, text + at) : frame_step(&next, false, text + at)))
            break;
    return at;
}
