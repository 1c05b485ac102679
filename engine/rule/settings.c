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

void ps_rule_set_newcomer_bps(ps_rule *rule, uint32_t bps) {
    rule->limits_newcomers = bps < PS_BPS_WHOLE;
    rule->newcomer_bps = rule->limits_newcomers ? bps : 0;
}

bool ps_rule_is_within_bounds(const ps_rule *rule) {
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        if (ps_rule_get(rule, i) < ps_rule_numbers[i].lowest ||
            ps_rule_get(rule, i) > ps_rule_numbers[i].highest)
            return false;
    return rule->proven_days <= PS_HISTORY_EPOCHS &&
           (!rule->limits_newcomers || rule->proven_days > 0 || rule->has_proven_list);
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

void ps_fair_rule_codec(ps_codec *codec, void *rule) {
    ps_rule *settings = rule;
    ps_codec_bool(codec, &settings->share_minutes);
    ps_codec_bool(codec, &settings->limits_newcomers);
    settings->newcomer_bps = ps_codec_choice(codec, settings->newcomer_bps, PS_BPS_WHOLE);
    ps_codec_u32(codec, &settings->proven_days);
    ps_codec_bool(codec, &settings->has_proven_list);
    list_summary_codec(codec, &settings->proven_players);
}

ps_hash ps_rule_digest(const ps_rule *rule) {
    ps_buffer bytes = {0};
    ps_encode(ps_rule_codec, rule, &bytes);
    if (ps_rule_is_fair(rule))
        ps_encode(ps_fair_rule_codec, rule, &bytes);
    const ps_hash digest = ps_keccak(bytes.data, bytes.size);
    ps_buffer_free(&bytes);
    return digest;
}

void ps_rule_copy(ps_rule *copy, const ps_rule *rule) {
    ps_rule_free(copy);
    *copy = *rule;
    copy->excluded_games = ps_duplicate(rule->excluded_games, rule->excluded_game_count, sizeof(uint32_t));
    copy->excluded_players.members = copy->eligible_players.members = copy->proven_players.members =
        (ps_string_set){0};
}

void ps_rule_free(ps_rule *rule) {
    free(rule->excluded_games);
    ps_string_set_free(&rule->excluded_players.members);
    ps_string_set_free(&rule->eligible_players.members);
    ps_string_set_free(&rule->proven_players.members);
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

static void number_difference(const char *name, uint32_t frozen, uint32_t now, ps_buffer *out) {
    if (frozen != now)
        ps_buffer_printf(out, "; rule.%s was %" PRIu32 " and is %" PRIu32, name, frozen, now);
}

static void fair_differences(const ps_rule *frozen, const ps_rule *now, ps_buffer *out) {
    flag_difference("share_minutes", frozen->share_minutes, now->share_minutes, out);
    number_difference("newcomer_bps", ps_rule_newcomer_bps(frozen), ps_rule_newcomer_bps(now), out);
    if (!ps_rule_is_fair(frozen) || !ps_rule_is_fair(now))
        return;
    number_difference("proven_days", frozen->proven_days, now->proven_days, out);
    list_difference("proven_players",
                    frozen->has_proven_list == now->has_proven_list &&
                        ps_hash_equal(frozen->proven_players.digest, now->proven_players.digest),
                    frozen->proven_players.size, now->proven_players.size, out);
}

void ps_rule_differences(const ps_rule *frozen, const ps_rule *now, ps_buffer *out) {
    for (size_t i = 0; i < PS_RULE_NUMBERS; i++)
        number_difference(ps_rule_numbers[i].name, ps_rule_get(frozen, i), ps_rule_get(now, i), out);
    fair_differences(frozen, now, out);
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
