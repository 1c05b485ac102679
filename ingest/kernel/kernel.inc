/* Builds the kernel KERNEL from the primitives that prelude.h lists. */
#include "ingest/kernel/forms.inc"
#ifdef VECTOR_KERNEL
#include "aggregate/marks/absorb.inc"
#include "ingest/kernel/digest.inc"
#include "ingest/kernel/uniform.inc"
#else
#define absorb_records ps_cache_absorb
#define uniform_times(parser) false
#define uniform_wallets(parser) false
#endif

#include "ingest/kernel/cut.inc"
#include "ingest/kernel/decode.inc"
#include "ingest/kernel/match.inc"
#include "ingest/kernel/minutes.inc"
#include "ingest/kernel/scan.inc"
#include "ingest/kernel/templated.inc"

const ps_kernel KERNEL = {
    .name = KERNEL_NAME,
    .scan = scan,
    .scan_unquoted_lines = scan_unquoted_lines,
    .count = count_byte,
    .string_end = string_end,
    .match_automaton = match_automaton,
    .decode = decode,
    .cut_template = cut_template,
    .template_key = template_key,
    .read_templated = read_templated,
    .find_minutes = find_minutes,
    .absorb = absorb_records,
    .digest = digest_bytes,
};
