/* The loop behind a ps_absorber, for any instruction set. The file that includes it first defines:
 *
 * - record_hash: of all but the minutes and the window, so that a long session keeps to one cache line. It
 * may be weak, since a collision costs only a miss.
 * - records_differ: all ones unless a slot and a record are equal in all but the minutes, and else 0. A
 * record of zeros equals an empty slot, and fills it. */

enum { GROUP = 64 /* A word has a bit for each. */ };

typedef struct {
    ps_cache cache;
    const char *records;
    char **homes;
    size_t width;
} probe;

PS_HOT void fetch_home(probe at, size_t i) {
    const uint64_t hash = record_hash(at.records + i * at.width, at.width, at.cache.factor);
    at.homes[i] = at.cache.slots + (hash & (at.cache.bytes - at.width));
    for (size_t line = 0; line < at.width; line += 64)
        __builtin_prefetch(at.homes[i] + line, 1);
}

PS_HOT void fetch_homes(probe at, size_t first, size_t end) {
#pragma GCC unroll 4
    for (size_t i = first; i < end; i++)
        fetch_home(at, i);
}

/* The other slot of its pair; or itself for a width of 0. */
PS_HOT char *neighbour_of(char *slot, size_t width) {
    return slot + width - 2 * ((uintptr_t)slot & width);
}

/* Adds the record's minutes if the slot has its equal, and gives 0; or else all ones. The slot is written
 * either way: a store whose address awaited the comparison would hold up the loads behind it. */
PS_HOT uint64_t try_slot(char *slot, const char *record, size_t width) {
    const uint64_t missed = records_differ(slot, record, width);
    ((ps_mark *)(void *)slot)->minutes |=
        ((const ps_mark *)(const void *)record)->minutes & ~(uint32_t)missed;
    return missed;
}

/* Which records miss cannot be foreseen, so they are only noted here, the first in the highest bit. */
PS_HOT uint64_t probe_group(probe at, size_t first, size_t count, ps_lookahead *ahead, bool fetches_next) {
    uint64_t missed = 0;
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        ps_look_ahead(ahead);
        if (fetches_next)
            fetch_home(at, first + i + GROUP);
        missed = 2 * missed - try_slot(at.homes[first + i], at.records + (first + i) * at.width, at.width);
    }
    return missed << (GROUP - count);
}

/* For the records that were not at home. Lists those that are not next to it either, and returns their count.
 */
PS_HOT size_t try_neighbours(probe at, const uint64_t *missed, uint32_t *strangers) {
    size_t count = 0, left = 0;
    for (uint32_t word = 0; word < PS_MARK_BATCH / GROUP; word++) {
        for (uint64_t bits = missed[word]; bits; bits &= bits - 1) {
            const uint32_t i = strangers[count++] =
                GROUP * word + GROUP - 1 - (uint32_t)__builtin_ctzll(bits);
            __builtin_prefetch(neighbour_of(at.homes[i], at.width), 1);
        }
    }
    for (size_t next = 0; next < count; next++) {
        const uint32_t i = strangers[left] = strangers[next];
        left -= try_slot(neighbour_of(at.homes[i], at.width), at.records + i * at.width, at.width);
    }
    return left;
}

/* Rises with the last minute that a slot holds. */
PS_HOT uint64_t recency(const char *slot) {
    const ps_mark *mark = (const void *)slot;
    return (uint64_t)ps_mark_window(mark) << 32 | mark->minutes;
}

/* The record takes its home, and the more recent of the two that were there stays as its neighbour. Returns
 * the new end of `evicted`. */
PS_HOT char *insert_record(probe at, size_t i, char *evicted) {
    char *home = at.homes[i], *neighbour = neighbour_of(home, at.width);
    const char *record = at.records + i * at.width;
    /* Its equal may have gone in since. try_slot alone would write the slot, and stall the copies below. */
    if (!records_differ(home, record, at.width)) {
        try_slot(home, record, at.width);
        return evicted;
    }
    const size_t away = at.width & -(size_t)(recency(neighbour) < recency(home));
    const char *older = neighbour_of(home, away);
    ps_copy_record(evicted, older, at.width);
    evicted += ((const ps_mark *)(const void *)older)->minutes ? at.width : 0;
    ps_copy_record(neighbour, neighbour_of(neighbour, away), at.width);
    ps_copy_record(home, record, at.width);
    return evicted;
}

PS_HOT size_t absorb_at_width(ps_cache *cache, const char *records, size_t count, char *evicted,
                              ps_lookahead *lookahead, size_t width) {
    char *homes[PS_MARK_BATCH], *evicted_end = evicted;
    const probe at = {*cache, records, homes, width};
    ps_lookahead ahead = *lookahead;
    uint64_t missed[PS_MARK_BATCH / GROUP] = {0};
    /* The slots of the next group are fetched while one is probed, so that neither step only waits. */
    size_t first = 0;
    fetch_homes(at, 0, PS_MIN(count, GROUP));
    for (; first + 2 * GROUP <= count; first += GROUP)
        missed[first / GROUP] = probe_group(at, first, GROUP, &ahead, true);
    fetch_homes(at, first + GROUP, count);
    for (; first < count; first += GROUP)
        missed[first / GROUP] = probe_group(at, first, PS_MIN(count - first, GROUP), &ahead, false);
    uint32_t strangers[PS_MARK_BATCH];
    const size_t stranger_count = try_neighbours(at, missed, strangers);
    for (size_t i = 0; i < stranger_count; i++)
        evicted_end = insert_record(at, strangers[i], evicted_end);
    *lookahead = ahead;
    cache->trial_marks += count;
    cache->trial_misses += stranger_count;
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
