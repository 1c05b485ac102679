#include "engine/rule/standings.h"

#include <stdlib.h>

#include "base/memory.h"
#include "engine/minutes/player.h"

void ps_standings_codec(ps_codec *codec, void *standings) {
    ps_standings *record = standings;
    if (!codec->out)
        record->by_partition = ps_alloc(PS_PARTITIONS, sizeof *record->by_partition);
    for (size_t i = 0; i < PS_PARTITIONS; i++)
        ps_codec_buffer(codec, &record->by_partition[i]);
    ps_codec_u32(codec, &record->history_epochs);
    ps_codec_u32(codec, &record->proven_days);
    ps_codec_bytes(codec, &record->list_digest, sizeof record->list_digest);
}

void ps_standings_free(ps_standings *standings) {
    for (size_t i = 0; standings->by_partition && i < PS_PARTITIONS; i++)
        ps_buffer_free(&standings->by_partition[i]);
    free(standings->by_partition);
    *standings = (ps_standings){0};
}
