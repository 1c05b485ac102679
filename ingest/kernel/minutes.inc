/* Turns a batch's times into minutes. The loop has no branch, so that the compiler vectorises it. */

static void find_minutes(const ps_row_time *times, size_t count, bool marks_end, ps_batch_minutes *minutes) {
    const uint32_t before_mask = marks_end ? ~0U : 0;
    const uint32_t offset = minutes->offset, tag = minutes->tag < PS_TAG_LIMIT ? minutes->tag : 0;
    uint32_t earliest = UINT32_MAX, latest = 0, longest = 0;
#pragma omp simd reduction(min : earliest) reduction(max : latest, longest)
    for (size_t row = 0; row < count; row++) {
        const uint32_t seconds = times[row].seconds, duration = times[row].duration;
        const uint32_t start = seconds + offset - (duration & before_mask);
        const uint32_t first = start / 60, last = (start + PS_MAX(duration, 1) - 1) / 60;
        const uint32_t crossing = (first ^ last) >= PS_WINDOW_MINUTES;
        earliest = PS_MIN(earliest, seconds);
        latest = PS_MAX(latest, seconds);
        longest = PS_MAX(longest, duration);
        minutes->firsts[row] = first;
        minutes->crossing[row] = crossing;
        minutes->heads[row].minutes = ps_window_bits(first, last);
        minutes->heads[row].place = first / PS_WINDOW_MINUTES << PS_TAG_BITS | tag;
    }
    minutes->earliest = earliest;
    minutes->latest = latest;
    minutes->longest = longest;
}
