/* Follows the strings and brackets of a JSON document, 64 bytes at a time. */

static size_t pass_nested(ps_frame *frame, size_t row_depth, const char *text, size_t at, size_t size) {
    for (uint64_t stops = 0; !stops && at + 64 < size;) {
        const block bytes = load_block(text + at);
        stops = block_equals(bytes, '\\') | block_equals(bytes, PS_JSON_ROW_END);
        const size_t count = stops ? lowest_bit(stops) : 64;
        const uint64_t inside = prefix_xor(block_equals(bytes, '"')) ^ -(uint64_t)frame->in_string;
        const uint64_t opens = block_equals(bytes, '{') | block_equals(bytes, '['),
                       closes = block_equals(bytes, '}') | block_equals(bytes, ']');
        for (uint64_t left = lowest_bits((opens | closes) & ~inside, count); left; left &= left - 1) {
            const size_t depth = frame->depth + 2 * (opens >> lowest_bit(left) & 1) - 1;
            if (depth < row_depth) {
                frame->in_string = false;
                return at + lowest_bit(left);
            }
            frame->depth = depth;
        }
        frame->in_string = count ? inside >> (count - 1) & 1 : frame->in_string;
        at += count;
    }
    return at;
}
