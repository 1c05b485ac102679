#include "engine/rule/settings.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

#define NUMBER(field, bounds) \
    { #field, offsetof(ps_rule, field), bounds }
const ps_rule_number ps_rule_numbers[PS_RULE_NUMBERS] = {
    NUMBER(min_minutes, PS_MINUTES_BOUNDS),   NUMBER(cap_minutes, PS_MINUTES_BOUNDS),
    NUMBER(bonus_minutes, PS_MINUTES_BOUNDS), NUMBER(budget_minutes, PS_MINUTES_BOUNDS),
    NUMBER(min_players, PS_PLAYERS_BOUNDS),   NUMBER(max_games, PS_GAMES_BOUNDS),
    NUMBER(max_share_bps, PS_SHARE_BOUNDS)};

uint32_t ps_rule_get(const ps_rule *rule, size_t number) {
    uint32_t value;
    memcpy(&value, (const char *)rule + ps_rule_numbers[number].offset, sizeof value);
    return value;
}

void ps_rule_set(ps_rule *rule, size_t number, uint32_t value) {
    memcpy((char *)rule + ps_rule_numbers[number].offset, &value, sizeof value);
}

bool ps_rule_is_within_bounds(const ps_rule *rule) {
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        if (ps_rule_get(rule, i) < ps_rule_numbers[i].lowest ||
            ps_rule_get(rule, i) > ps_rule_numbers[i].highest)
            return false;
    return true;
}

bool ps_rule_excludes_game(const ps_rule *rule, uint32_t id) {
    return ps_search(&id, rule->excluded_games, rule->excluded_game_count, sizeof id, ps_compare_u32) != NULL;
}

static void list_summary_codec(ps_codec *codec, ps_player_list *list) {
    ps_codec_u64(codec, &list->size);
    ps_codec_bytes(codec, &list->digest, sizeof list->digest);
}

void ps_rule_codec(ps_codec *codec, void *rule) {
    ps_rule *settings = rule;
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        ps_codec_u32(codec, (uint32_t *)(void *)((char *)rule + ps_rule_numbers[i].offset));
    ps_codec_bool(codec, &settings->pay_hidden);
    ps_codec_bool(codec, &settings->count_self_play);
    PS_CODEC_ARRAY(codec, settings->excluded_games, settings->excluded_game_count);
    for (size_t i = 0; i < settings->excluded_game_count; i++)
        ps_codec_u32(codec, &settings->excluded_games[i]);
    list_summary_codec(codec, &settings->excluded_players);
    ps_codec_bool(codec, &settings->needs_eligibility);
    list_summary_codec(codec, &settings->eligible_players);
}

ps_hash ps_rule_digest(const ps_rule *rule) {
    ps_buffer bytes = {0};
    ps_encode(ps_rule_codec, rule, &bytes);
    const ps_hash digest = ps_keccak(bytes.data, bytes.size);
    ps_buffer_free(&bytes);
    return digest;
}

void ps_rule_copy(ps_rule *copy, const ps_rule *rule) {
    ps_rule_free(copy);
    *copy = *rule;
    copy->excluded_games = ps_duplicate(rule->excluded_games, rule->excluded_game_count, sizeof(uint32_t));
    copy->excluded_players.members = copy->eligible_players.members = (ps_string_set){0};
}

void ps_rule_free(ps_rule *rule) {
    free(rule->excluded_games);
    ps_string_set_free(&rule->excluded_players.members);
    ps_string_set_free(&rule->eligible_players.members);
    *rule = (ps_rule){0};
}

static void flag_difference(const char *name, bool frozen, bool now, ps_buffer *out) {
    if (frozen != now)
        ps_buffer_printf(out, "; rule.%s was %s and is %s", name, frozen ? "true" : "false",
                         now ? "true" : "false");
}

static void list_difference(const char *name, bool same, uint64_t frozen_size, uint64_t size,
                            ps_buffer *out) {
    if (!same)
        ps_buffer_printf(out, "; rule.%s has other content (entries: %" PRIu64 " then, %" PRIu64 " now)",
                         name, frozen_size, size);
}

void ps_rule_differences(const ps_rule *frozen, const ps_rule *now, ps_buffer *out) {
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        if (ps_rule_get(frozen, i) != ps_rule_get(now, i))
            ps_buffer_printf(out, "; rule.%s was %" PRIu32 " and is %" PRIu32, ps_rule_numbers[i].name,
                             ps_rule_get(frozen, i), ps_rule_get(now, i));
    flag_difference("pay_hidden", frozen->pay_hidden, now->pay_hidden, out);
    flag_difference("count_self_play", frozen->count_self_play, now->count_self_play, out);
    bool same_games = frozen->excluded_game_count == now->excluded_game_count;
    for (size_t i = 0; same_games && i < now->excluded_game_count; i++)
        same_games = frozen->excluded_games[i] == now->excluded_games[i];
    list_difference("excluded_games", same_games, frozen->excluded_game_count, now->excluded_game_count, out);
    list_difference("excluded_players",
                    ps_hash_equal(frozen->excluded_players.digest, now->excluded_players.digest),
                    frozen->excluded_players.size, now->excluded_players.size, out);
    list_difference("eligible_players",
                    frozen->needs_eligibility == now->needs_eligibility &&
                        ps_hash_equal(frozen->eligible_players.digest, now->eligible_players.digest),
                    frozen->eligible_players.size, now->eligible_players.size, out);
}
