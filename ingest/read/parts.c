#include "ingest/read/parts.h"

#include <stdlib.h>

#include "base/memory.h"

/* Finding a row costs about as much as reading a few chunks. */
enum { FEWEST_CHUNKS_TO_HALVE = 48 };

void ps_parts_init(ps_parts *parts) {
    *parts = (ps_parts){.first.end_chunk = UINT64_MAX, .failed_chunk = UINT64_MAX};
    pthread_mutex_init(&parts->lock, NULL);
    pthread_cond_init(&parts->became_sure, NULL);
}

static void free_after(ps_part *before) {
    ps_part *part = before->next;
    before->next = part->next;
    ps_buffer_free(&part->unfinished);
    free(part);
}

void ps_parts_free(ps_parts *parts) {
    while (parts->first.next)
        free_after(&parts->first);
    ps_buffer_free(&parts->first.unfinished);
    pthread_mutex_destroy(&parts->lock);
    pthread_cond_destroy(&parts->became_sure);
}

static uint64_t chunks_left(const ps_parts *parts, const ps_part *part) {
    uint64_t end = PS_MIN(part->end_chunk, parts->failed_chunk);
    return end - PS_MIN(end, part->next_chunk);
}

/* The one with the most chunks left for each reader, or else one without a reader. */
static ps_part *neediest(ps_parts *parts) {
    ps_part *best = NULL;
    for (ps_part *part = &parts->first; part; part = part->next) {
        if (chunks_left(parts, part) == 0)
            continue;
        if (part->readers == 0)
            return part;
        if (!best || chunks_left(parts, part) / part->readers > chunks_left(parts, best) / best->readers)
            best = part;
    }
    return best;
}

/* Gives the second half, or NULL if its first row is not found. Lets go of the lock while it looks. */
static ps_part *halve(ps_parts *parts, ps_part *whole, ps_row_finder *find, void *context) {
    const uint64_t middle = whole->next_chunk + chunks_left(parts, whole) / 2;
    ps_part *half = ps_alloc(1, sizeof *half);
    *half = (ps_part){whole->next,
                      middle,
                      whole->end_chunk,
                      1,
                      true,
                      middle,
                      .line = ++parts->later_count << PS_PART_LINE_BITS};
    whole->next = half;
    whole->end_chunk = middle;
    pthread_mutex_unlock(&parts->lock);
    bool found = find(context, middle, &half->unfinished);
    pthread_mutex_lock(&parts->lock);
    pthread_cond_broadcast(&parts->became_sure);
    if (found) {
        half->inherited_bytes = half->unfinished.size;
        half->unsure = false;
        return half;
    }
    ps_part *before = &parts->first;
    while (before->next != half)
        before = before->next;
    before->end_chunk = half->end_chunk;
    free_after(before);
    parts->may_halve = false;
    return NULL;
}

ps_part *ps_parts_join(ps_parts *parts, ps_part *done, ps_row_finder *find, void *context) {
    ps_part *joined = NULL;
    pthread_mutex_lock(&parts->lock);
    if (done)
        done->readers--;
    for (ps_part *part; !joined && (part = neediest(parts));) {
        if (parts->may_halve && part->readers > 0 && chunks_left(parts, part) >= FEWEST_CHUNKS_TO_HALVE) {
            joined = halve(parts, part, find, context);
        } else if (part->unsure) {
            pthread_cond_wait(&parts->became_sure, &parts->lock);
        } else {
            part->readers++;
            joined = part;
        }
    }
    if (!joined)
        parts->exhausted = true;
    pthread_mutex_unlock(&parts->lock);
    return joined;
}

bool ps_parts_claim(ps_parts *parts, ps_part *part, uint64_t *chunk) {
    if (chunks_left(parts, part) == 0)
        return false;
    *chunk = part->next_chunk++;
    return true;
}

bool ps_parts_conclude(const ps_parts *parts, ps_report *report) {
    report->first_lines = ps_alloc(parts->later_count, sizeof *report->first_lines);
    report->later_parts = parts->later_count;
    for (const ps_part *part = &parts->first; part->next && part->end_chunk <= parts->failed_chunk;
         part = part->next) {
        if (part->overlong_bytes || part->unfinished.size != part->next->inherited_bytes)
            return false;
        report->first_lines[(part->next->line >> PS_PART_LINE_BITS) - 1] = ps_report_line(report, part->line);
    }
    return true;
}
