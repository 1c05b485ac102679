#include "ingest/rows/blame.h"

#include "base/memory.h"
#include "ingest/limits.h"

enum { NAMED_MOST_BYTES = 2 << 20 };

void ps_blame_add(ps_blame *blame, ps_slice player, uint64_t rows) {
    size_t known = blame->players.count, number;
    player.size = PS_MIN(player.size, PS_PLAYER_MAX_BYTES);
    if (player.size == 0)
        return;
    if (!ps_string_set_find(&blame->players, player, &number)) {
        if (blame->players.bytes.size > NAMED_MOST_BYTES)
            return;
        number = ps_string_set_add(&blame->players, player);
        *PS_APPEND(blame->rows, known) = 0;
    }
    PS_ASSERT(blame->rows);
    blame->rows[number] += rows;
}

void ps_blame_codec(ps_codec *codec, ps_blame *blame) {
    uint64_t count = blame->players.count;
    ps_codec_u64(codec, &count);
    for (size_t i = 0; i < count && !codec->failed; i++) {
        ps_slice player = codec->out ? ps_string_set_at(&blame->players, i) : (ps_slice){0};
        uint64_t rows = codec->out ? blame->rows[i] : 0;
        ps_codec_slice(codec, &player);
        ps_codec_u64(codec, &rows);
        if (!codec->out)
            ps_blame_add(blame, player, rows);
    }
}

void ps_blame_free(ps_blame *blame) {
    ps_string_set_free(&blame->players);
    free(blame->rows);
    *blame = (ps_blame){0};
}

uint64_t ps_blame_forgiven(const ps_blame *blame, const ps_player_list *excluded) {
    ps_blame others = {0};
    ps_buffer spelled = {0};
    uint64_t forgiven = 0;
    for (size_t i = 0; i < blame->players.count; i++) {
        uint8_t decoded[PS_WALLET_BYTES];
        const ps_player player = ps_player_from_text(ps_string_set_at(&blame->players, i), decoded);
        /* A wallet has many spellings. */
        ps_buffer_clear(&spelled);
        ps_player_add_text(&spelled, player);
        if (ps_player_list_has(excluded, player))
            forgiven += blame->rows[i];
        else
            ps_blame_add(&others, ps_buffer_slice(&spelled), blame->rows[i]);
    }
    ps_sort(others.rows, others.players.count, sizeof *others.rows, ps_compare_u64);
    for (size_t i = 1; i <= PS_MIN(others.players.count, PS_FORGIVEN_PLAYERS); i++)
        forgiven += others.rows[others.players.count - i] - 1;
    ps_buffer_free(&spelled);
    ps_blame_free(&others);
    return forgiven;
}
