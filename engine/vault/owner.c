#include "engine/vault/owner.h"

bool ps_owner_has(const ps_owner *owner, const ps_vault *vault, uint32_t game) {
    if (!owner->by_creator)
        return !owner->by_game || game == owner->game;
    const ps_game *known = ps_vault_game(vault, game);
    return known && ps_address_equal(known->creator, owner->creator);
}
