#include "output/bundle/audit.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#include "aggregate/tally_epoch.h"
#include "base/heap.h"
#include "base/memory.h"
#include "engine/minutes/play.h"
#include "output/bundle/audit_order.h"

enum { ROW_MOST_BYTES = 96, PART_BYTES = 4096 * PS_KECCAK_BLOCK_BYTES };

/* One thread's players. Whenever they fill its share of the memory, they are sorted and put aside as a run.
 */
typedef struct {
    _Alignas(64) uint64_t *words;
    size_t word_count;
    size_t player_count;
    ps_spill *runs;
    size_t run_count;
} shard;

struct ps_audit {
    shard *shards;
    size_t shard_count;
    size_t share_bytes;
    bool is_fair;
};

/* What is left of a run. */
typedef struct {
    const uint64_t *next;
    const uint64_t *end;
} cursor;

ps_audit *ps_audit_create(const ps_rule *rule) {
    ps_audit *audit = ps_alloc(1, sizeof *audit);
    audit->is_fair = ps_rule_is_fair(rule);
    audit->shard_count = (size_t)omp_get_max_threads();
    audit->shards = ps_alloc_lines(audit->shard_count, sizeof(shard));
    audit->share_bytes = ps_spill_allowance() / audit->shard_count;
    return audit;
}

void ps_audit_free(ps_audit *audit) {
    if (!audit)
        return;
    for (shard *own = audit->shards; own < audit->shards + audit->shard_count; own++) {
        for (size_t i = 0; i < own->run_count; i++)
            ps_spill_free(&own->runs[i]);
        free(own->runs);
        free(own->words);
    }
    free(audit->shards);
    free(audit);
}

static void end_run(shard *own) {
    if (own->player_count > 0)
        ps_audit_sort(own->words, own->player_count, PS_APPEND(own->runs, own->run_count));
    free(own->words);
    own->words = NULL;
    own->word_count = own->player_count = 0;
}

static void observe(void *context, const ps_play *play, const ps_pair *pairs, size_t count) {
    (void)play;
    const ps_audit *audit = context;
    shard *own = &audit->shards[omp_get_thread_num()];
    for (size_t i = 0; i < count; i++) {
        *PS_APPEND(own->words, own->word_count) = (uint64_t)pairs[i].game << PS_GAME_SHIFT |
                                                  (uint64_t)pairs[i].minutes << PS_OUTCOME_BITS |
                                                  pairs[i].outcome;
        if (audit->is_fair)
            *PS_APPEND(own->words, own->word_count) =
                2 * (pairs[i].shared + UINT64_C(1)) + pairs[i].standing / PS_PROVEN;
    }
    *PS_APPEND(own->words, own->word_count) = 0;
    if (2 * own->word_count * sizeof *own->words + ++own->player_count * PS_SORT_BYTES >= audit->share_bytes)
        end_run(own);
}

ps_pair_observer ps_audit_observer(ps_audit *audit) {
    return (ps_pair_observer){observe, audit};
}

static char *put_number(char *at, uint64_t number) {
    size_t size = 1;
    for (uint64_t rest = number; rest >= 10; rest /= 10)
        size++;
    for (size_t i = size; i-- > 0; number /= 10)
        at[i] = (char)('0' + number % 10);
    at[size] = ',';
    return at + size + 1;
}

/* Returns the next player's words. */
static const uint64_t *write_player(const uint64_t *word, size_t number, bool is_fair, ps_buffer *out) {
    for (; *word; word++) {
        ps_outcome outcome = (ps_outcome)(*word % (1 << PS_OUTCOME_BITS));
        char *start = ps_buffer_room(out, ROW_MOST_BYTES);
        char *at = put_number(put_number(start, number), *word >> PS_GAME_SHIFT);
        at = put_number(at, *word % (1 << PS_GAME_SHIFT) >> PS_OUTCOME_BITS);
        if (outcome != PS_COUNTED)
            at = stpcpy(at, ps_outcome_name(outcome));
        if (is_fair) {
            *at++ = ',';
            at = put_number(at, *++word / 2 - 1);
            *at++ = (char)('0' + *word % 2);
        }
        *at++ = '\n';
        ps_buffer_grew(out, (size_t)(at - start));
    }
    return word + 1;
}

static int compare_cursors(const void *left, const void *right) {
    return ps_audit_compare(((const cursor *)left)->next, ((const cursor *)right)->next);
}

static void sift_down(cursor *heap, size_t count, size_t parent) {
    ps_heap_sift_down(heap, count, sizeof *heap, compare_cursors, parent);
}

/* A binary heap of all runs, the lowest player first. */
static cursor *open_runs(const ps_audit *audit, size_t *count) {
    cursor *heap = NULL;
    *count = 0;
    for (const shard *own = audit->shards; own < audit->shards + audit->shard_count; own++) {
        for (size_t i = 0; i < own->run_count; i++) {
            const uint64_t *words = (const void *)own->runs[i].bytes.data;
            *PS_APPEND(heap, *count) = (cursor){words, words + own->runs[i].bytes.size / sizeof *words};
        }
    }
    for (size_t i = *count; i-- > 0;)
        sift_down(heap, *count, i);
    return heap;
}

typedef struct {
    cursor *heap;
    size_t count;
    size_t players_written;
    bool is_fair;
} merger;

/* Adds rows until the text is longer than a part, or none is left. */
static void write_part(merger *runs, ps_buffer *text) {
    cursor *heap = runs->heap;
    while (runs->count > 0 && text->size <= PART_BYTES) {
        heap->next = write_player(heap->next, ++runs->players_written, runs->is_fair, text);
        if (heap->next == heap->end)
            *heap = heap[--runs->count];
        sift_down(heap, runs->count, 0);
    }
}

ps_hash ps_audit_write(ps_audit *audit, ps_spill *out) {
#pragma omp parallel for
    for (size_t i = 0; i < audit->shard_count; i++)
        end_run(&audit->shards[i]);
    merger runs = {.is_fair = audit->is_fair};
    runs.heap = open_runs(audit, &runs.count);
    struct sha3_state state = {{0}};
    ps_buffer text = {0}, next = {0};
    ps_buffer_printf(&text, "player_no,game_id,minutes,dropped%s\n", audit->is_fair ? ",shared,proven" : "");
    write_part(&runs, &text);
    /* Hashing a part takes as long as writing the next. */
    while (runs.count > 0) {
        const ps_slice part = {text.data, text.size - text.size % PS_KECCAK_BLOCK_BYTES};
        ps_buffer_clear(&next);
        ps_buffer_add_slice(&next, ps_slice_from(ps_buffer_slice(&text), part.size));
#pragma omp parallel sections
        {
#pragma omp section
            {
                ps_spill_add(out, part);
                write_part(&runs, &next);
            }
#pragma omp section
            ps_keccak_add(&state, part);
        }
        const ps_buffer used = text;
        text = next;
        next = used;
    }
    const ps_hash hash = ps_keccak_finish(&state, ps_buffer_slice(&text));
    ps_spill_drain(out, &text);
    ps_spill_finish(out);
    ps_buffer_free(&text);
    ps_buffer_free(&next);
    free(runs.heap);
    return hash;
}
