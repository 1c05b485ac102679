/* The masks of a step of many blocks, which are worked on four at a time. */

typedef uint64_t four_masks __attribute__((vector_size(32), aligned(8), may_alias));

#define FOUR(masks) (*(four_masks *)(masks))
#define ANY_OF_FOUR(masks) ((masks)[0] | (masks)[1] | (masks)[2] | (masks)[3])

/* One bit for each byte of a step. Its blocks count from 1, and 0 is the block before. */
typedef struct {
    uint64_t quotes[1 + STEP_BLOCKS];
    uint64_t terminators[1 + STEP_BLOCKS];
    uint64_t separators[1 + STEP_BLOCKS]; /* With the terminators. */
    uint64_t inside[1 + STEP_BLOCKS];     /* From an opening quote up to its closing one. */
    uint64_t
        suspects[1 + STEP_BLOCKS]; /* Where a quote and a byte outside quotes touch: the second of them. */
    size_t count;
    uint64_t last_bytes; /* Those of the last block that belong to the text. */
} step_masks;

/* By counting quotes, for blocks up to a multiple of four. Returns whether the last one ends inside. */
PS_HOT bool find_inside(const uint64_t *quotes, size_t count, bool starts_inside, uint64_t *inside) {
    for (size_t i = 0; i < count; i += 4) {
        four_masks bits = FOUR(quotes + i);
#pragma GCC unroll 6
        for (unsigned shift = 1; shift < 64; shift *= 2)
            bits ^= bits << shift;
        FOUR(inside + i) = bits;
    }
    uint64_t before = -(uint64_t)starts_inside;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++)
        before = inside[i] ^= -(before >> 63);
    return before >> 63;
}
