#include "chain/contract/registry.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

/* Strangers choose titles, and each plan keeps a copy of them all. */
enum { TITLE_MOST_BYTES = 64 << 10 };

static bool decode_game(const ps_abi *abi, ps_slice data, ps_game *game) {
    mpz_t creator, hidden;
    mpz_inits(creator, hidden, NULL);
    ps_slice title;
    bool valid = ps_abi_number(abi, PS_ABI_CREATOR, data, creator) &&
                 ps_abi_number(abi, PS_ABI_HIDDEN, data, hidden) &&
                 ps_abi_text(abi, PS_ABI_TITLE, data, &title);
    if (valid) {
        ps_buffer word = {0}, mended = {0};
        ps_add_word(&word, creator);
        memcpy(&game->creator, word.data + PS_WORD_BYTES - sizeof game->creator, sizeof game->creator);
        game->hidden = mpz_sgn(hidden) != 0;
        ps_utf8_add_mended(&mended, (ps_slice){title.data, PS_MIN(title.size, TITLE_MOST_BYTES)});
        game->title = ps_format("%s", ps_buffer_text(&mended));
        ps_buffer_free(&word);
        ps_buffer_free(&mended);
    }
    mpz_clears(creator, hidden, NULL);
    return valid;
}

/* Reads ids from `first` on, `step` apart, up to `last`. With `probing`, those that do not exist are passed
 * over. */
static ps_status read_games(ps_node *node, uint64_t block, uint64_t first, uint64_t last, uint64_t step,
                            bool probing, ps_vault *vault, ps_error *error) {
    ps_reads reads = {.may_revert = probing};
    for (uint64_t id = first; id <= last; id += step)
        ps_reads_add(&reads, "getGame(uint256)", id, 0);
    ps_status status = ps_reads_run(node, block, &reads, error);
    for (size_t i = 0; status == PS_OK && i < reads.count; i++) {
        ps_game game = {.id = (uint32_t)(first + i * step)};
        ps_slice data = ps_reads_result(&reads, i);
        if (data.size > 0 && !decode_game(&node->abi, data, &game))
            status = ps_fail(error, PS_LATER,
                             "the answer to getGame(%" PRIu32
                             ") does not fit chain.abi. If this lasts, that file is not this contract's",
                             game.id);
        if (game.title && !(probing && ps_address_is_zero(game.creator)))
            *PS_APPEND(vault->games, vault->game_count) = game;
        else
            free(game.title);
    }
    ps_reads_clear(&reads);
    return status;
}

ps_status ps_registry_read(ps_node *node, uint64_t block, uint32_t count, ps_vault *vault, ps_error *error) {
    if (count == 0)
        return PS_OK;
    /* Ids start at 0 or at 1, so only the two ends are in doubt. An unknown id reverts, or gives zeros. */
    PS_TRY(read_games(node, block, 0, count, count, true, vault, error));
    PS_TRY(read_games(node, block, 1, count - 1, 1, false, vault, error));
    ps_vault_sort(vault);
    return PS_OK;
}
