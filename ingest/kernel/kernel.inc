/* Builds the kernel KERNEL from the primitives that prelude.h lists. */
#include "ingest/kernel/forms.inc"
#include "ingest/kernel/recall.inc"
#include "ingest/kernel/strings.inc"
#include "ingest/kernel/values.inc"
#ifdef VECTOR_KERNEL
#include "aggregate/marks/absorb.inc"
#include "ingest/kernel/unicode.inc"
#include "ingest/kernel/uniform.inc"
#else
#define absorb_records ps_cache_absorb
typedef bool unicode_check;
#define start_unicode_check() false
#define is_plain_unicode(check, at, size) ((void)(check), false)
#define uniform_times(cells) false
#define uniform_wallets(cells) false
#endif
#include "ingest/kernel/players.inc"

#include "ingest/kernel/cut.inc"
#include "ingest/kernel/decode.inc"
#include "ingest/kernel/lines.inc"
#include "ingest/kernel/match.inc"
#include "ingest/kernel/minutes.inc"
#include "ingest/kernel/steps.inc"
#include "ingest/kernel/templated.inc"
#include "ingest/kernel/trim.inc"

#include "ingest/kernel/framing.inc"
#include "ingest/kernel/odd_quotes.inc"
#include "ingest/kernel/scan.inc"

/* The library's code is inlined here, so that it is compiled for this kernel's instructions. */
static void digest_bytes(ps_slice bytes, uint64_t seed, uint64_t digest[2]) {
    XXH128_hash_t hash = XXH3_128bits_withSeed(bytes.data, bytes.size, seed);
    digest[0] = hash.high64;
    digest[1] = hash.low64;
}

const ps_kernel KERNEL = {
    .name = KERNEL_NAME,
    .scan = scan,
    .scan_unquoted_lines = scan_unquoted_lines,
    .count = count_byte,
    .find_bytes = find_any_of,
    .string_end = string_end,
    .frame_steps = frame_steps,
    .match_automaton = match_automaton,
    .trim_columns = trim_columns,
    .decode_field = decode_field,
    .cut_template = cut_template,
    .template_key = template_key,
    .read_templated = read_templated,
#ifdef READS_BY_SIZE
    .read_by_size = read_by_size,
#endif
    .find_minutes = find_minutes,
    .absorb = absorb_records,
    .digest = digest_bytes,
};
