/* Marks as the aggregator holds them: whole keys in records of a few fixed widths, so that no comparison
 * follows a pointer. Called with a constant width, these functions compile to straight code. */
#ifndef PS_AGGREGATE_MARKS_WIDTH_CLASS_H
#define PS_AGGREGATE_MARKS_WIDTH_CLASS_H

#include <stddef.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif
/* A chunk's digest is the first to read it, when much of it has fallen back to the third-level cache.
 * xxHash's own distance covers only the second. */
#define XXH_PREFETCH_DIST 8192
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "engine/minutes/mark.h"

/* Under the sanitizers, each inlined copy would be instrumented apart, which takes minutes to compile. */
#ifdef PS_SANITIZED
#define PS_HOT static inline
#else
#define PS_HOT static inline __attribute__((always_inline))
#endif

/* Width class `n` holds records of 32 << n bytes. */
enum { PS_WIDTH_CLASSES = 6, PS_NARROW_BYTES = sizeof(ps_mark) };

PS_HOT size_t ps_class_bytes(size_t width_class) {
    return (size_t)PS_NARROW_BYTES << width_class;
}

PS_HOT size_t ps_width_class_of(size_t key_bytes) {
    size_t width_class = 0;
    while (ps_class_bytes(width_class) < offsetof(ps_mark, key) + key_bytes)
        width_class++;
    return width_class;
}

PS_HOT uint64_t ps_word_at(const void *record, size_t number) {
    uint64_t word;
    memcpy(&word, (const char *)record + 8 * number, sizeof word);
    return word;
}

/* The two may be the same. A vector makes it one store wherever the processor has such. */
PS_HOT void ps_copy_record(void *to, const void *from, size_t width) {
    typedef char part __attribute__((vector_size(PS_NARROW_BYTES), aligned(1), may_alias));
    for (size_t i = 0; i < width / sizeof(part); i++)
        ((part *)to)[i] = ((const part *)from)[i];
}

PS_HOT ps_player ps_buffered_player(const void *record) {
    return (ps_player){ps_mark_tag(record), (const uint8_t *)record + offsetof(ps_mark, key)};
}

/* Equal in all but the minutes. */
PS_HOT bool ps_same_identity(const void *left, const void *right, size_t width) {
#ifdef __SSE2__
    if (width == PS_NARROW_BYTES) {
        const __m128i *a = left, *b = right;
        __m128i front = _mm_cmpeq_epi32(_mm_loadu_si128(a), _mm_loadu_si128(b));
        __m128i back = _mm_cmpeq_epi32(_mm_loadu_si128(a + 1), _mm_loadu_si128(b + 1));
        return _mm_movemask_epi8(_mm_and_si128(_mm_or_si128(front, _mm_cvtsi32_si128(-1)), back)) == 0xFFFF;
    }
#endif
    uint64_t difference = ((const ps_mark *)left)->place ^ ((const ps_mark *)right)->place;
#pragma GCC unroll 7
    for (size_t i = 1; i < width / 8; i++)
        difference |= ps_word_at(left, i) ^ ps_word_at(right, i);
    return difference == 0;
}

/* Of `start`, the game and the key. It is weak, and its high bits are the best. `factor` is odd. */
PS_HOT uint64_t ps_quick_hash(const void *record, size_t width, uint64_t start, uint64_t factor) {
    uint64_t hash = start;
#pragma GCC unroll 7
    for (size_t i = 1; i < width / 8; i++)
        hash = (hash + ps_word_at(record, i)) * factor;
    return hash;
}

/* Equal to ps_player_hash, since narrow keys are already padded. */
PS_HOT uint64_t ps_buffered_player_hash(const void *record, size_t width, uint64_t seed) {
    ps_player player = ps_buffered_player(record);
    return XXH3_64bits_withSeed(player.bytes, width == PS_NARROW_BYTES ? PS_MARK_KEY_BYTES : player.tag - 1,
                                seed);
}

#endif
