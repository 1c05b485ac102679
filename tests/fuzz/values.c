/* Times and numbers: each line of the input is put into every field of a row, so that the kernels' shortcuts
 * meet the general parsers. The parsers of typed values get the lines too. */
#include "base/calendar.h"
#include "engine/plan/amount.h"
#include "ingest/rows/values/timestamp.h"
#include "tests/support/fuzz.h"
#include "tests/support/trace.h"

static void check_round_trips(ps_slice value) {
    ps_timestamp time, again;
    ps_time_rules rules = {"", &(ps_zone){0}, PS_DECIMAL_POINT, false},
                  pattern = {"%d/%m/%Y %H:%M:%S.%f", &(ps_zone){0}, PS_DECIMAL_POINT, false};
    if (ps_timestamp_parse(value, &rules, &time) == PS_READ && time.unix_seconds >= 0 &&
        time.unix_seconds < 99999999999 &&
        (ps_timestamp_parse(ps_slice_of(ps_time_text(time.unix_seconds).text), &rules, &again) != PS_READ ||
         again.unix_seconds != time.unix_seconds))
        abort();
    ps_timestamp_parse(value, &pattern, &time);
    mpz_t wei, back;
    mpz_inits(wei, back, NULL);
    if (ps_amount_parse(value, wei) &&
        (!ps_amount_parse(ps_slice_of(ps_phrase_of("%seth", ps_eth_text(wei).text).text), back) ||
         mpz_cmp(wei, back) != 0))
        abort();
    mpz_clears(wei, back, NULL);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    ps_buffer file = {0};
    ps_buffer_add_text(&file, "time|player|game|duration\n");
    for (ps_slice rest = {(const char *)data, size}, value; ps_slice_split(&rest, '\n', &value);) {
        int width = (int)value.size;
        check_round_trips(ps_trim(value));
        ps_buffer_printf(&file, "%.*s|p|1|1\n1766534400|%.*s|1|1\n1766534400|p|%.*s|1\n1766534400|p|1|%.*s\n",
                         width, value.data, width, value.data, width, value.data, width, value.data);
    }
    uint64_t accepted;
    if (trace_disagreement(ps_buffer_slice(&file), (unsigned)size, &accepted))
        abort();
    ps_buffer_free(&file);
    return 0;
}
