#include "store/records/lists.h"

#include "base/memory.h"
#include "store/records/generations.h"
#include "store/records/plans.h"

/* One list in so many stays whole, which bounds the differences that a read goes through. */
enum { WHOLE_EVERY = 64, MOST_DIFFERENCES = 1 << 16 };

/* Members in their canonical order. Starts zeroed. */
typedef struct {
    ps_buffer bytes; /* Each as a slice of the codec. */
    uint64_t count;
} members;

/* The members that are in just one of a list and its base. */
typedef struct {
    ps_key base;
    members toggled;
} difference;

static void members_codec(ps_codec *codec, void *record) {
    members *list = record;
    ps_codec_u64(codec, &list->count);
    ps_buffer_add_slice(codec->out ? codec->out : &list->bytes,
                        codec->out ? ps_buffer_slice(&list->bytes) : codec->in);
    codec->in.size = 0;
}

static void difference_codec(ps_codec *codec, void *record) {
    difference *changes = record;
    ps_codec_u64(codec, &changes->base.major);
    ps_codec_u64(codec, &changes->base.minor);
    members_codec(codec, &changes->toggled);
}

static ps_key as_kind(ps_key key, ps_record_kind kind) {
    return (ps_key){kind, key.major, key.minor};
}

static ps_key list_key(const ps_player_list *list) {
    ps_key key = {.kind = PS_RECORD_LIST};
    for (size_t i = 0; i < 8; i++) {
        key.major = key.major << 8 | list->digest.bytes[i];
        key.minor = key.minor << 8 | list->digest.bytes[8 + i];
    }
    return key;
}

/* Its data is NULL at the end. */
static ps_slice next_member(ps_codec *reader) {
    ps_slice member = {0};
    if (reader->in.size && !reader->failed)
        ps_codec_slice(reader, &member);
    return member;
}

/* Leaves in `list` the members that are in just one of the two. */
static void toggle(members *list, const members *other) {
    members result = {0};
    ps_codec left = {.in = ps_buffer_slice(&list->bytes)}, right = {.in = ps_buffer_slice(&other->bytes)},
             out = {.out = &result.bytes};
    for (ps_slice a = next_member(&left), b = next_member(&right); a.data || b.data;) {
        const int order = !a.data ? 1 : !b.data ? -1 : ps_slice_compare(a, b);
        if (order)
            ps_codec_slice(&out, order < 0 ? &a : &b);
        result.count += order != 0;
        a = order <= 0 ? next_member(&left) : a;
        b = order >= 0 ? next_member(&right) : b;
    }
    ps_buffer_free(&list->bytes);
    *list = result;
}

/* Toggles `list` by the record of `*key`, and moves the key on to its base. `*whole` says that it has none.
 */
static ps_status take_step(ps_store *store, ps_key *key, members *list, bool *whole, ps_error *error) {
    difference step = {.base.kind = PS_RECORD_LIST};
    *whole = !ps_store_has(store, as_kind(*key, PS_RECORD_LIST_CHANGES));
    const ps_status status =
        *whole ? ps_store_read(store, *key, members_codec, &step.toggled, error)
               : ps_store_read(store, as_kind(*key, PS_RECORD_LIST_CHANGES), difference_codec, &step, error);
    toggle(list, &step.toggled);
    ps_buffer_free(&step.toggled.bytes);
    *key = step.base;
    return status;
}

static ps_status read_list(ps_store *store, ps_player_list *list, ps_error *error) {
    members found = {0};
    ps_buffer bytes = {0};
    ps_key key = list_key(list);
    ps_status status = PS_OK;
    bool whole = false;
    for (size_t steps = 0; !whole && steps < MOST_DIFFERENCES; steps++)
        PS_CHECK(take_step(store, &key, &found, &whole, error));
    ps_encode(members_codec, &found, &bytes);
    if (found.count != list->size ||
        (list->size && !ps_hash_equal(ps_keccak(bytes.data, bytes.size), list->digest)) ||
        !ps_decode(ps_player_list_codec, ps_buffer_slice(&bytes), list))
        status = ps_store_damaged(store, "is missing", list_key(list), error);
done:
    ps_buffer_free(&found.bytes);
    ps_buffer_free(&bytes);
    return status;
}

ps_status ps_store_lists(ps_store *store, ps_rule *rule, ps_error *error) {
    PS_TRY(read_list(store, &rule->excluded_players, error));
    return read_list(store, &rule->eligible_players, error);
}

static ps_status add_list(ps_store *store, const ps_player_list *list, const ps_player_list *earlier,
                          ps_error *error) {
    const ps_key key = list_key(list), old = list_key(earlier);
    if (list->size == 0 || ps_store_has(store, key) ||
        ps_store_has(store, as_kind(key, PS_RECORD_LIST_CHANGES)))
        return PS_OK;
    ps_store_write(store, key, ps_player_list_codec, list);
    if (!ps_store_has(store, old) || old.major % WHOLE_EVERY == 0)
        return PS_OK;
    difference changes = {key, .toggled.count = 0};
    ps_status status;
    bool whole;
    PS_CHECK(take_step(store, &(ps_key){key.kind, key.major, key.minor}, &changes.toggled, &whole, error));
    PS_CHECK(take_step(store, &(ps_key){old.kind, old.major, old.minor}, &changes.toggled, &whole, error));
    if (changes.toggled.count < earlier->size) {
        ps_store_delete(store, old);
        ps_store_write(store, as_kind(old, PS_RECORD_LIST_CHANGES), difference_codec, &changes);
    }
done:
    ps_buffer_free(&changes.toggled.bytes);
    return status;
}

ps_status ps_store_add_lists(ps_store *store, const ps_rule *rule, const ps_rule *earlier, ps_error *error) {
    PS_TRY(add_list(store, &rule->excluded_players, &earlier->excluded_players, error));
    return add_list(store, &rule->eligible_players, &earlier->eligible_players, error);
}

/* If the list at `key` rests on `gone`, makes it rest on what that one rests on. */
static ps_status bypass(ps_store *store, ps_key key, ps_key gone, ps_error *error) {
    difference changes = {.base.kind = PS_RECORD_LIST};
    ps_status status;
    bool whole;
    PS_CHECK(ps_store_read(store, key, difference_codec, &changes, error));
    if (ps_key_compare(changes.base, gone) != 0)
        goto done;
    PS_CHECK(take_step(store, &changes.base, &changes.toggled, &whole, error));
    if (whole) {
        ps_store_delete(store, key);
        ps_store_write(store, as_kind(key, PS_RECORD_LIST), members_codec, &changes.toggled);
    } else {
        ps_store_write(store, key, difference_codec, &changes);
    }
done:
    ps_buffer_free(&changes.toggled.bytes);
    return status;
}

static ps_status remove_list(ps_store *store, ps_key gone, ps_error *error) {
    for (ps_key key = {.kind = PS_RECORD_LIST_CHANGES}; ps_store_seek(store, &key); key.minor++)
        PS_TRY(bypass(store, key, as_kind(gone, PS_RECORD_LIST), error));
    ps_store_delete(store, gone);
    return PS_OK;
}

static ps_slice name_of(const ps_key *key, uint64_t name[2]) {
    name[0] = key->major;
    name[1] = key->minor;
    return (ps_slice){(const char *)name, 2 * sizeof *name};
}

static ps_status note_lists(ps_store *store, uint32_t epoch, ps_string_set *needed, ps_error *error) {
    ps_rule rule = {0};
    const ps_status status = ps_store_rule(store, epoch, &rule, error);
    const ps_key keys[] = {list_key(&rule.excluded_players), list_key(&rule.eligible_players)};
    for (size_t i = 0; i < PS_COUNT(keys); i++)
        ps_string_set_add(needed, name_of(&keys[i], (uint64_t[2]){0}));
    ps_rule_free(&rule);
    return status;
}

ps_status ps_store_tidy_lists(ps_store *store, ps_error *error) {
    /* Differences first, since removing a whole list may make another one whole. */
    static const ps_record_kind kinds[] = {PS_RECORD_LIST_CHANGES, PS_RECORD_LIST};
    ps_string_set needed = {0};
    ps_status status = PS_OK;
    if (!ps_store_seek(store, &(ps_key){.kind = PS_RECORD_LIST}))
        return PS_OK;
    for (ps_key key = {.kind = PS_RECORD_PLAN}; ps_store_seek(store, &key); key.major++)
        if (!ps_store_is_pruned(store, (uint32_t)key.major))
            PS_CHECK(note_lists(store, (uint32_t)key.major, &needed, error));
    for (size_t i = 0; i < PS_COUNT(kinds); i++)
        for (ps_key key = {.kind = kinds[i]}; ps_store_seek(store, &key); key.minor++)
            if (!ps_string_set_find(&needed, name_of(&key, (uint64_t[2]){0}), NULL))
                PS_CHECK(remove_list(store, key, error));
done:
    ps_string_set_free(&needed);
    return status;
}
