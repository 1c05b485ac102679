/* The loop behind a ps_absorber, for any instruction set. The file that includes it first defines:
 *
 * - record_hash: of all but the minutes and the window, so that a long session keeps to one cache line. It
 * may be weak, since a collision costs only a miss.
 * - record_misses: adds a record's minutes to its equal in a pair of slots, and gives 0; or else all ones.
 * Both slots are written either way: a store whose address awaited the comparison would hold up the loads
 * behind it. A record of zeros equals an empty slot, and fills it. */

/* A new session's slot comes from main memory, which takes as long as probing many others. */
enum { GROUP = 32, FETCH_AHEAD = 3 * GROUP };

typedef struct {
    ps_cache cache;
    const char *records;
    char **pairs;
    size_t width;
} probe;

PS_HOT void fetch_pair(probe at, size_t i) {
    const uint64_t hash = record_hash(at.records + i * at.width, at.width, at.cache.factor);
    at.pairs[i] = at.cache.slots + (hash & (at.cache.bytes - 2 * at.width));
    for (size_t line = 0; line < 2 * at.width; line += 64)
        __builtin_prefetch(at.pairs[i] + line, 1);
}

/* Which records miss cannot be foreseen, so they are only noted here, the first in the highest bit. */
PS_HOT uint32_t probe_group(probe at, size_t first, size_t count, bool fetch_next, ps_lookahead *ahead) {
    uint64_t missed = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        ps_look_ahead(ahead);
        if (fetch_next)
            fetch_pair(at, first + i + FETCH_AHEAD);
        missed =
            2 * missed - record_misses(at.pairs[first + i], at.records + (first + i) * at.width, at.width);
    }
    return (uint32_t)(missed << (GROUP - count));
}

/* Returns the new end of `evicted`. */
PS_HOT char *insert_record(probe at, size_t i, char *evicted) {
    char *newer = at.pairs[i], *older = newer + at.width;
    const char *record = at.records + i * at.width;
    /* Its equal may have gone in since. */
    if (!record_misses(newer, record, at.width))
        return evicted;
    ps_copy_record(evicted, older, at.width);
    evicted += ((const ps_mark *)(const void *)older)->minutes ? at.width : 0;
    ps_copy_record(older, newer, at.width);
    ps_copy_record(newer, record, at.width);
    return evicted;
}

PS_HOT size_t absorb_at_width(ps_cache *cache, const char *records, size_t count, char *evicted,
                              ps_lookahead *lookahead, size_t width) {
    char *pairs[PS_MARK_BATCH], *evicted_end = evicted;
    const probe at = {*cache, records, pairs, width};
    ps_lookahead ahead = *lookahead;
    uint64_t missed[PS_MARK_BATCH / 64] = {0};
    size_t first = 0;
    for (size_t i = 0; i < PS_MIN(count, FETCH_AHEAD); i++)
        fetch_pair(at, i);
    for (; first + GROUP + FETCH_AHEAD <= count; first += GROUP)
        missed[first / 64] |= (uint64_t)probe_group(at, first, GROUP, true, &ahead) << (GROUP - first % 64);
    for (size_t i = first + FETCH_AHEAD; i < count; i++)
        fetch_pair(at, i);
    for (; first < count; first += GROUP)
        missed[first / 64] |= (uint64_t)probe_group(at, first, PS_MIN(count - first, GROUP), false, &ahead)
                              << (GROUP - first % 64);
    for (size_t word = 0; word < PS_COUNT(missed); word++) {
        cache->trial_misses += (size_t)__builtin_popcountll(missed[word]);
        for (uint64_t bits = missed[word]; bits; bits &= bits - 1)
            evicted_end = insert_record(at, 64 * word + 63 - (size_t)__builtin_ctzll(bits), evicted_end);
    }
    *lookahead = ahead;
    cache->trial_marks += count;
    return (size_t)(evicted_end - evicted) / width;
}

static size_t absorb_records(ps_cache *cache, const char *records, size_t count, char *evicted,
                             ps_lookahead *ahead) {
    if (cache->width == ps_class_bytes(0))
        return absorb_at_width(cache, records, count, evicted, ahead, ps_class_bytes(0));
    if (cache->width == ps_class_bytes(1))
        return absorb_at_width(cache, records, count, evicted, ahead, ps_class_bytes(1));
    return absorb_at_width(cache, records, count, evicted, ahead, cache->width);
}
