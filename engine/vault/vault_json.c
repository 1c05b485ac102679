#include "engine/vault/vault_json.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory.h"
#include "engine/plan/amount.h"

/* Some time in 5138. A higher timestamp is in milliseconds, and would make every epoch look finished. */
static const uint64_t latest_timestamp = 99999999999;

static ps_status fail_key(const json_t *value, const char *key, const char *expected, ps_error *error) {
    if (!value)
        return ps_fail(error, PS_BAD_INPUT, "\"%s\" is missing. Add it, as %s", key, expected);
    return ps_fail(error, PS_BAD_INPUT, "\"%s\" must be %s%s%s", key, expected,
                   json_is_string(value) ? ", not " : "",
                   json_is_string(value) ? ps_quoted(ps_json_slice(value)).text : "");
}

/* A misspelt optional key would silently leave a game unhidden, or a vault unpaused. */
static ps_status check_spelling(const json_t *object, const char *optional_key, ps_error *error) {
    const char *key;
    json_t *value;
    json_object_foreach ((json_t *)object, key, value) {
        if (strcmp(key, optional_key) != 0 && (ps_edit_distance(key, optional_key) == 1 ||
                                               ps_slice_is_any_case(ps_trim(ps_slice_of(key)), optional_key)))
            return ps_fail(error, PS_BAD_INPUT, "the key %s is not known. Write \"%s\"",
                           ps_quoted(ps_slice_of(key)).text, optional_key);
    }
    return PS_OK;
}

static ps_status get_number(const json_t *object, const char *key, uint64_t highest, uint64_t *number,
                            ps_error *error) {
    const json_t *value = json_object_get(object, key);
    if (ps_json_to_u64(value, number) && *number <= highest)
        return PS_OK;
    return fail_key(value, key, ps_phrase_of("a whole number up to %" PRIu64, highest).text, error);
}

static ps_status get_wei(const json_t *object, const char *key, mpz_t wei, ps_error *error) {
    const json_t *value = json_object_get(object, key);
    if (ps_json_to_big(value, wei) && ps_fits_uint256(wei))
        return PS_OK;
    return fail_key(value, key, "a whole number of wei below 2^256, with all its digits written out", error);
}

static ps_status get_address(const json_t *object, const char *key, ps_address *address, ps_error *error) {
    const json_t *value = json_object_get(object, key);
    return ps_address_parse(ps_trim(ps_json_slice(value)), address)
               ? PS_OK
               : fail_key(value, key, "0x and 40 hex digits", error);
}

static ps_status get_flag(const json_t *object, const char *key, bool *flag, ps_error *error) {
    const json_t *value = json_object_get(object, key);
    if (!value)
        return check_spelling(object, key, error);
    *flag = json_is_true(value) || ps_slice_is_any_case(ps_json_slice(value), "true");
    bool valid = *flag || json_is_false(value) || json_is_null(value) ||
                 ps_slice_is_any_case(ps_json_slice(value), "false");
    return valid ? PS_OK : fail_key(value, key, "true or false", error);
}

static ps_status get_game(const json_t *object, ps_game *game, ps_error *error) {
    uint64_t id;
    const json_t *title = json_object_get(object, "title");
    game->title = ps_format("%s", ps_json_slice(title).data);
    PS_TRY(get_number(object, "id", UINT32_MAX, &id, error));
    game->id = (uint32_t)id;
    PS_TRY(get_address(object, "creator", &game->creator, error));
    if (title && !json_is_string(title) && !json_is_null(title))
        return fail_key(title, "title", "a string", error);
    return get_flag(object, "hidden", &game->hidden, error);
}

static ps_status get_lists(const json_t *object, ps_vault *vault, ps_error *error) {
    const json_t *epochs = json_object_get(object, "settled_epochs"),
                 *games = json_object_get(object, "games");
    const char *epochs_form = "a list of the epochs that the contract has settled, [] for none";
    if (!json_is_array(epochs))
        return fail_key(epochs, "settled_epochs", epochs_form, error);
    if (!json_is_array(games))
        return fail_key(games, "games", "a list of objects with an id and a creator", error);
    for (size_t i = 0; i < json_array_size(epochs); i++) {
        uint64_t epoch;
        if (!ps_json_to_u64(json_array_get(epochs, i), &epoch) || epoch >= UINT32_MAX)
            return fail_key(json_array_get(epochs, i), "settled_epochs", epochs_form, error);
        *PS_APPEND(vault->settled_epochs, vault->settled_count) = (uint32_t)epoch;
    }
    for (size_t i = 0; i < json_array_size(games); i++) {
        if (get_game(json_array_get(games, i), PS_APPEND(vault->games, vault->game_count), error) != PS_OK) {
            ps_error_locate(error, "games[%zu]", i);
            return PS_BAD_INPUT;
        }
    }
    const ps_game *repeated = ps_vault_sort(vault);
    return repeated ? ps_fail(error, PS_BAD_INPUT, "game %" PRIu32 " is there twice. Keep one", repeated->id)
                    : PS_OK;
}

ps_status ps_vault_from_json(const json_t *object, ps_vault *vault, ps_error *error) {
    uint64_t timestamp;
    if (!json_is_object(object))
        return ps_fail(error, PS_BAD_INPUT, "the state must be one JSON object");
    PS_TRY(get_number(object, "chain_id", INT64_MAX, &vault->chain_id, error));
    PS_TRY(get_address(object, "contract", &vault->contract, error));
    PS_TRY(get_number(object, "block", INT64_MAX, &vault->block, error));
    PS_TRY(get_number(object, "timestamp", latest_timestamp, &timestamp, error));
    vault->timestamp = (int64_t)timestamp;
    PS_TRY(get_wei(object, "balance", vault->balance_wei, error));
    PS_TRY(get_wei(object, "reserved", vault->reserved_wei, error));
    PS_TRY(get_flag(object, "paused", &vault->paused, error));
    if (mpz_cmp(vault->reserved_wei, vault->balance_wei) > 0)
        return ps_fail(error, PS_BAD_INPUT,
                       "\"reserved\", %s wei, is above \"balance\", %s wei, which the contract never allows. "
                       "Read both at "
                       "one block",
                       ps_big_text(vault->reserved_wei).text, ps_big_text(vault->balance_wei).text);
    return get_lists(object, vault, error);
}

json_t *ps_vault_to_json(const ps_vault *vault) {
    json_t *epochs = json_array(), *games = json_array();
    for (size_t i = 0; i < vault->settled_count; i++)
        ps_json_push(epochs, ps_json_count(vault->settled_epochs[i]));
    for (size_t i = 0; i < vault->game_count; i++) {
        const ps_game *game = &vault->games[i];
        ps_json_push(games, json_pack("{sI ss so sb}", "id", (json_int_t)game->id, "creator",
                                      ps_address_text(game->creator).text, "title", ps_json_text(game->title),
                                      "hidden", game->hidden));
    }
    return json_pack("{so ss so sI so so sb so so}", "chain_id", ps_json_count(vault->chain_id), "contract",
                     ps_address_text(vault->contract).text, "block", ps_json_count(vault->block), "timestamp",
                     (json_int_t)vault->timestamp, "balance", ps_json_big(vault->balance_wei), "reserved",
                     ps_json_big(vault->reserved_wei), "paused", vault->paused, "settled_epochs", epochs,
                     "games", games);
}
