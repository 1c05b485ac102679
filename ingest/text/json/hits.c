#include "ingest/text/json/hits.h"

#include <xxhash.h>

/* A file of one player gets its shortcuts too, after so many rows. */
enum { ROWS_TO_LEAD = 64 };

static const ps_name *name_of(const ps_names *names, unsigned spelling) {
    return &names->items[spelling % PS_MAX_NAMES];
}

/* Lower is better. */
static unsigned standing(const ps_names *names, unsigned spelling) {
    return 2 * name_of(names, spelling)->rank + (spelling < PS_MAX_NAMES);
}

bool ps_hits_claim(ps_hits *hits, const ps_text_cells *cells, unsigned spelling, ps_slice key,
                   bool key_lasts) {
    const ps_names *names = cells->consumer->names;
    ps_hit *held = &hits->fields[name_of(names, spelling)->field];
    if (!held->found || standing(names, spelling) < standing(names, held->spelling)) {
        *held = (ps_hit){true, false, spelling, key_lasts ? key : (ps_slice){0}};
        return true;
    }
    if (standing(names, spelling) == standing(names, held->spelling) && !name_of(names, spelling)->by_unit) {
        held->contested = true;
        hits->holder = ps_printable(held->key.data ? held->key : key, 60);
        hits->rival = ps_printable(key, 60);
        /* The row will be rejected. It is blamed on the player under the name that other rows use. */
        const uint64_t leading = cells->leads.leading;
        return !(leading >> held->spelling & 1) && (leading >> spelling & 1 || spelling < held->spelling);
    }
    return false;
}

bool ps_hits_conflict(const ps_hits *hits, const ps_names *names, ps_error *conflict) {
    for (unsigned field = 0; field < PS_FIELDS; field++) {
        if (!hits->fields[field].contested)
            continue;
        if (strcmp(hits->holder.text, hits->rival.text) == 0)
            ps_error_set(conflict, PS_BAD_INPUT, "the key \"%s\" is there twice", hits->rival.text);
        else
            ps_names_fail_twice(names, field, ps_slice_of(hits->holder.text), ps_slice_of(hits->rival.text),
                                conflict);
        return true;
    }
    return false;
}

ps_span ps_extract(ps_text_cells *cells, char mark, ps_slice value) {
    /* No value that can be read is that long. The room that is kept back lets all shorter ones of a batch
     * fit. */
    enum { LONG_BYTES = 8 << 10, KEPT_BYTES = PS_BATCH_ROWS * PS_FIELDS * LONG_BYTES };
    const uint32_t start = cells->extracts_end;
    if (value.size > LONG_BYTES && start + value.size > PS_TEXT_BYTES - KEPT_BYTES)
        value = ps_slice_of("[\"too long\"]");
    const uint32_t size = (uint32_t)value.size + (mark != 0);
    if (start + size >= PS_TEXT_BYTES - PS_PADDING_BYTES)
        return PS_EMPTY_SPAN;
    cells->own_text[start] = mark;
    memcpy(cells->own_text + start + (mark != 0), value.data, value.size);
    cells->extracts_end += size;
    return (ps_span){start - 1, start + size};
}

static void count_use(ps_text_cells *cells, unsigned field, unsigned spelling, uint64_t player) {
    ps_name_leads *leads = &cells->leads;
    ps_consumer *consumer = cells->consumer;
    const bool shared = leads->rows[spelling] > 0 && leads->first_users[spelling] != player;
    if (leads->rows[spelling]++ == 0)
        leads->first_users[spelling] = player;
    consumer->found.shared_names |= (uint32_t)shared << spelling % PS_MAX_NAMES;
    if (leads->led_fields >> field & 1 || !(shared || leads->rows[spelling] >= ROWS_TO_LEAD))
        return;
    leads->led_fields |= 1U << field;
    leads->leading |= UINT64_C(1) << spelling;
    if (field == PS_DURATION)
        consumer->unit = name_of(consumer->names, spelling)->unit;
}

bool ps_hits_conclude(ps_hits *hits, ps_text_cells *cells, ps_span *spans) {
    ps_consumer *consumer = cells->consumer;
    const uint64_t leading = cells->leads.leading;
    const ps_hit *time = &hits->fields[PS_TIME];
    ps_hit *length = &hits->fields[PS_DURATION];
    const ps_name *length_name = name_of(consumer->names, length->spelling);
    bool all_lead = true;
    if (length->found && length_name->partners &&
        !(time->found && length_name->partners >> time->spelling % PS_MAX_NAMES & 1)) {
        all_lead = !(leading >> length->spelling & 1);
        length->found = false;
        spans[PS_DURATION] = PS_EMPTY_SPAN;
    }
    consumer->found.has_lengths |= length->found;
    consumer->wants_hint &= !length->found;
    if (length->found && !(leading >> length->spelling & 1))
        spans[PS_DURATION] = ps_extract(cells, (char)(PS_UNIT_MARK + length_name->unit),
                                        ps_span_text(cells, spans[PS_DURATION]));
    for (unsigned field = 0; field < PS_FIELDS; field++) {
        const ps_hit *hit = &hits->fields[field];
        if (!hit->found || leading >> hit->spelling & 1)
            continue;
        const ps_slice player =
            hits->fields[PS_PLAYER].found ? ps_span_text(cells, spans[PS_PLAYER]) : ps_slice_of("");
        all_lead = false;
        consumer->found.seen_names |= 1U << hit->spelling % PS_MAX_NAMES;
        count_use(cells, field, hit->spelling, XXH3_64bits(player.data, player.size));
    }
    return all_lead;
}
