#include "store/records/watch.h"

static const ps_key watch_key = {.kind = PS_RECORD_WATCH};

static void watch_codec(ps_codec *codec, void *record) {
    ps_watch *watch = record;
    ps_codec_u64(codec, &watch->head_block);
    ps_codec_i64(codec, &watch->head_seen_at);
    ps_codec_bool(codec, &watch->has_signer);
    ps_codec_u64(codec, &watch->recovered_from);
    ps_codec_u64(codec, &watch->excused);
    ps_codec_i64(codec, &watch->excused_until);
}

ps_status ps_store_watch(ps_store *store, ps_watch *watch, ps_error *error) {
    *watch = (ps_watch){0};
    return ps_store_read(store, watch_key, watch_codec, watch, error);
}

void ps_store_set_watch(ps_store *store, const ps_watch *watch) {
    ps_store_write(store, watch_key, watch_codec, watch);
}

static void alarm_codec(ps_codec *codec, void *record) {
    ps_alarm_record *alarm = record;
    alarm->state = ps_codec_choice(codec, alarm->state, PS_ALARM_ACKNOWLEDGED + 1);
}

void ps_store_set_alarm(ps_store *store, ps_alarm_record alarm) {
    ps_store_write(store, (ps_key){PS_RECORD_ALARM, alarm.epoch, 0}, alarm_codec, &alarm);
}

ps_status ps_store_next_alarm(ps_store *store, ps_alarm_record *alarm, ps_error *error) {
    for (ps_key key = {PS_RECORD_ALARM, alarm->epoch, 0}; ps_store_seek(store, &key); key.major++) {
        alarm->epoch = (uint32_t)key.major;
        PS_TRY(ps_store_read(store, key, alarm_codec, alarm, error));
        if (alarm->state != PS_ALARM_ACKNOWLEDGED)
            return PS_OK;
    }
    alarm->state = PS_ALARM_NONE;
    return PS_OK;
}
