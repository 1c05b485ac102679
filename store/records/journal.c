#include "store/records/journal.h"

/* Entries share records, so that the root stays small. */
enum { PAGE_BYTES = 32 << 10 };

static void entry_codec(ps_codec *codec, void *record) {
    ps_journal_entry *entry = record;
    ps_codec_i64(codec, &entry->time);
    ps_codec_u32(codec, &entry->epoch);
    ps_codec_slice(codec, &entry->event);
    ps_codec_slice(codec, &entry->detail);
}

static void page_codec(ps_codec *codec, void *page) {
    ps_codec_buffer(codec, page);
}

ps_status ps_journal_add(ps_store *store, ps_journal_entry entry, ps_error *error) {
    ps_key last = {.kind = PS_RECORD_JOURNAL};
    for (ps_key key = last; ps_store_seek(store, &key); key.major++)
        last = key;
    ps_buffer page = {0};
    ps_status status = ps_store_read(store, last, page_codec, &page, error);
    if (page.size >= PAGE_BYTES) {
        ps_buffer_clear(&page);
        last.major++;
    }
    ps_encode(entry_codec, &entry, &page);
    if (status == PS_OK)
        ps_store_write(store, last, page_codec, &page);
    ps_buffer_free(&page);
    return status;
}

ps_status ps_journal_visit(ps_store *store, void (*visit)(void *context, const ps_journal_entry *entry),
                           void *context, ps_error *error) {
    ps_status status = PS_OK;
    for (ps_key key = {.kind = PS_RECORD_JOURNAL}; status == PS_OK && ps_store_seek(store, &key);
         key.major++) {
        ps_buffer page = {0};
        status = ps_store_read(store, key, page_codec, &page, error);
        for (ps_codec codec = {.in = ps_buffer_slice(&page)}; status == PS_OK && codec.in.size;) {
            ps_journal_entry entry;
            entry_codec(&codec, &entry);
            if (codec.failed)
                status = ps_store_damaged(store, "cannot be read", key, error);
            else
                visit(context, &entry);
        }
        ps_buffer_free(&page);
    }
    return status;
}

static void schedule_codec(ps_codec *codec, void *record) {
    ps_schedule *schedule = record;
    ps_codec_bool(codec, &schedule->started);
    ps_codec_u32(codec, &schedule->first_epoch);
}

ps_status ps_store_schedule(ps_store *store, ps_schedule *schedule, ps_error *error) {
    return ps_store_read(store, (ps_key){.kind = PS_RECORD_SCHEDULE}, schedule_codec, schedule, error);
}

void ps_store_set_schedule(ps_store *store, const ps_schedule *schedule) {
    ps_store_write(store, (ps_key){.kind = PS_RECORD_SCHEDULE}, schedule_codec, schedule);
}
