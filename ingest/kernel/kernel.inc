/* Builds the kernel KERNEL from the primitives that prelude.h lists. */
#include "ingest/kernel/forms.inc"
#ifdef UNIFORM_COLUMNS
#include "ingest/kernel/uniform.inc"
#else
#define uniform_times(parser) false
#define uniform_wallets(parser) false
#endif

#include "ingest/kernel/decode.inc"
#include "ingest/kernel/match.inc"
#include "ingest/kernel/scan.inc"

static void digest_bytes(ps_slice bytes, uint64_t seed, uint64_t digest[2]) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    digest[0] = hash.high64;
    digest[1] = hash.low64;
}

const ps_kernel KERNEL = {KERNEL_NAME, scan, count_byte, string_end, match_shapes, decode, digest_bytes};
