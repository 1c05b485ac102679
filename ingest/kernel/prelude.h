/* What a kernel's file starts from. It then defines these for its instruction set, and includes kernel.inc:
 *
 * - block, load_block, block_equals: 64 bytes, and one bit for each that equals a given byte.
 * - lowest_bit: its number, or anything if there is none.
 * - prefix_xor: each bit XORed with all below it.
 * - write_places: base plus the number of each set bit. It may write 64 in any case.
 * - differences: one bit for each of 32 bytes in which two texts differ.
 * - string_stops, non_ascii: one bit for each of 32 bytes that is a quote, backslash or control; above 127.
 * - fits_stencil: whether a row is within a stencil's ranges. It may also refuse one that is.
 * - clock_seconds: the second of the day, for a time that matches a memo; else 86,400 or more.
 * - convert_numbers: four words that each end in 1 to 8 digits; NOT_A_NUMBER for any other.
 * - decode_wallet, decode_uuid: 40 hex digits, or the 36 bytes of a UUID, to a key's bytes.
 *
 * With UNIFORM_COLUMNS, also:
 * - add_wallet, were_wallets: 40 hex digits to a whole mark, with the faults of many gathered in a block. */
#ifndef PS_INGEST_KERNEL_PRELUDE_H
#define PS_INGEST_KERNEL_PRELUDE_H

#include "engine/base/memory.h"
#include "engine/minutes/lane.h"
#include "ingest/cell.h"
#include "ingest/json/syntax.h"
#include "ingest/json/walk.h"

#define PS_LIKELY(condition) __builtin_expect(!!(condition), 1)

/* For a loop that needs all the registers. */
#define APART static __attribute__((noinline))

#define NOT_A_NUMBER UINT32_MAX

PS_HOT uint64_t load_word(const char *at) {
    return ps_lane_word(at, 0);
}

PS_HOT uint64_t repeated(char byte) {
    return 0x0101010101010101U * (uint8_t)byte;
}

/* The lowest `count` bits, of at most 64. */
PS_HOT uint64_t low_mask(size_t count) {
    return count >= 64 ? ~UINT64_C(0) : (UINT64_C(1) << count) - 1;
}

#endif
