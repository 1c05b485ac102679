#include "ingest/parquet/integers.h"

#include "base/memory.h"
#include "engine/minutes/mark.h"
#include "ingest/parquet/thrift.h"

static bool start_run(ps_hybrid *runs) {
    uint64_t head;
    if (!ps_take_varint(&runs->rest, &head) || head > UINT32_MAX)
        return false;
    const size_t wanted = head & 1 ? (head >> 1) * runs->bits : (runs->bits + 7) / 8,
                 size = PS_MIN(wanted, runs->rest.size);
    runs->packed = head & 1 && runs->bits ? runs->rest.data : NULL;
    /* Some writers leave out the padding of the last run. */
    runs->left = runs->packed ? size * 8 / runs->bits : head & 1 ? (head >> 1) * 8 : head >> 1;
    runs->next_bit = runs->value = 0;
    if (!runs->packed && runs->rest.data)
        memcpy(&runs->value, runs->rest.data, size);
    runs->rest = ps_slice_from(runs->rest, size);
    return runs->packed || size == wanted;
}

/* The fewest bits that bits_from gives. */
enum { WORD_BITS = 57 };

static inline uint64_t bits_from(const char *packed, uint64_t bit) {
    uint64_t word;
    memcpy(&word, packed + bit / 8, sizeof word);
    return word >> bit % 8;
}

PS_CLONED static void unpack(const char *packed, uint64_t bit, unsigned bits, uint32_t *values,
                             size_t count) {
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    size_t i = 0;
    /* Levels are so narrow that eight share 32 bits. */
    typedef uint32_t eight __attribute__((vector_size(32), aligned(4), may_alias));
    const eight shifts = (eight){0, 1, 2, 3, 4, 5, 6, 7} * bits;
    for (; bits <= 4 && i + 8 <= count; i += 8, bit += 8 * bits)
        *(eight *)(values + i) = (uint32_t)bits_from(packed, bit) >> shifts & (uint32_t)mask;
    typedef uint64_t four_words __attribute__((vector_size(32)));
    typedef uint32_t four __attribute__((vector_size(16), aligned(4), may_alias));
    const four_words word_shifts = (four_words){0, 1, 2, 3} * bits;
    for (; 4 * bits <= WORD_BITS && i + 4 <= count; i += 4, bit += 4 * bits)
        *(four *)(values + i) = __builtin_convertvector(bits_from(packed, bit) >> word_shifts & mask, four);
#pragma GCC unroll 4
    for (; i < count; i++, bit += bits)
        values[i] = (uint32_t)(bits_from(packed, bit) & mask);
}

PS_CLONED bool ps_hybrid_take(ps_hybrid *runs, uint32_t *values, size_t count) {
    for (size_t some; count > 0; count -= some, values += some) {
        if (runs->left == 0 && !start_run(runs))
            return false;
        some = PS_MIN(count, runs->left);
        const uint32_t value = runs->value;
        if (runs->packed) {
            unpack(runs->packed, runs->next_bit, runs->bits, values, some);
        } else {
#pragma omp simd
            for (size_t i = 0; i < some; i++)
                values[i] = value;
        }
        runs->next_bit += some * runs->bits;
        runs->left -= some;
    }
    return true;
}

PS_CLONED size_t ps_count_equal(const uint32_t *values, size_t count, uint32_t wanted) {
    uint32_t found = 0;
#pragma omp simd reduction(+ : found)
    for (size_t i = 0; i < count; i++)
        found += values[i] == wanted;
    return found;
}

bool ps_hybrid_count(ps_hybrid runs, size_t count, uint32_t wanted, size_t *found) {
    uint32_t values[256] = {0};
    *found = 0;
    for (size_t some; count > 0; count -= some) {
        if (runs.left == 0 && !start_run(&runs))
            return false;
        some = PS_MIN(count, runs.left);
        if (runs.packed) {
            some = PS_MIN(some, PS_COUNT(values));
            ps_hybrid_take(&runs, values, some);
            *found += ps_count_equal(values, some, wanted);
        } else {
            *found += runs.value == wanted ? some : 0;
            runs.left -= some;
        }
    }
    return true;
}

/* Sums wrap around, as they did in the writer. */
typedef struct {
    uint64_t last;
    uint64_t least_step;
    size_t width;
    char *out;
} summing;

static inline void put_next(summing *sum, uint64_t step) {
    sum->last += step;
    if (sum->width == sizeof(uint32_t))
        memcpy(sum->out, &sum->last, sizeof(uint32_t));
    else
        memcpy(sum->out, &sum->last, sizeof(uint64_t));
    sum->out += sum->width;
}

/* The sum is passed by value, or each store would make the next step load it again. */
PS_CLONED static summing add_steps(summing sum, const char *packed, unsigned bits, size_t count) {
    const uint64_t mask = bits == 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
    for (size_t bit = 0; count > 0; count--, bit += bits) {
        const uint64_t step = bits <= WORD_BITS
                                  ? bits_from(packed, bit)
                                  : (uint32_t)bits_from(packed, bit) | bits_from(packed, bit + 32) << 32;
        put_next(&sum, sum.least_step + (step & mask));
    }
    return sum;
}

bool ps_deltas_take(ps_slice *rest, size_t count, size_t width, char *out) {
    uint64_t block_values, parts, total, zigzag;
    if (!ps_take_varint(rest, &block_values) || !ps_take_varint(rest, &parts) ||
        !ps_take_varint(rest, &total) || !ps_take_varint(rest, &zigzag) || total != count || parts == 0 ||
        block_values > INT32_MAX || block_values < parts || block_values / parts % 8)
        return false;
    summing sum = {.width = width};
    sum.out = out;
    if (count > 0)
        put_next(&sum, ps_unzigzag(zigzag));
    for (size_t left = count - (count > 0); left > 0;) {
        if (!ps_take_varint(rest, &zigzag) || rest->size < parts)
            return false;
        const uint8_t *widths = (const uint8_t *)rest->data;
        sum.least_step = ps_unzigzag(zigzag);
        *rest = ps_slice_from(*rest, parts);
        for (size_t part = 0, some; part < parts && left > 0; part++, left -= some) {
            some = PS_MIN(left, block_values / parts);
            if (widths[part] > 64 || (some * widths[part] + 7) / 8 > rest->size)
                return false;
            sum = add_steps(sum, rest->data, widths[part], some);
            *rest = ps_slice_from(*rest, PS_MIN(block_values / parts * widths[part] / 8, rest->size));
        }
    }
    return true;
}
