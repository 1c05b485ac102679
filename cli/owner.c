#include "cli/owner.h"

ps_status ps_owner_option(const ps_run_state *run, ps_owner *owner, ps_error *error) {
    ps_slice creator = ps_slice_of(ps_option_or(run, PS_OPT_CREATOR, "")),
             game = ps_slice_of(ps_option_or(run, PS_OPT_GAME, ""));
    uint64_t id = 0;
    *owner = (ps_owner){.by_creator = creator.size > 0, .by_game = game.size > 0};
    if (owner->by_creator && owner->by_game)
        return ps_fail(error, PS_USAGE, "give --creator or --game, not both");
    if (owner->by_creator && !ps_address_parse_checked(ps_trim(creator), &owner->creator))
        return ps_fail(
            error, PS_USAGE,
            "--creator must be 0x and 40 hex digits, with a right checksum if in mixed case, not %s",
            ps_quoted(creator).text);
    if (owner->by_game && (!ps_parse_u64(game, &id) || id > UINT32_MAX))
        return ps_fail(error, PS_USAGE, "--game must be a game's id, not %s", ps_quoted(game).text);
    owner->game = (uint32_t)id;
    return PS_OK;
}

bool ps_owner_has(const ps_owner *owner, const ps_vault *vault, uint32_t game) {
    if (!owner->by_creator)
        return !owner->by_game || game == owner->game;
    const ps_game *known = ps_vault_game(vault, game);
    return known && ps_address_equal(known->creator, owner->creator);
}
