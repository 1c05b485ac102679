#include "ingest/job.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "base/memory.h"

static const struct {
    const char *label;
    const char *setting;
    const char *usual_names[7];
} fields[PS_FIELDS] = {
    [PS_TIME] = {"time",
                 "input.time",
                 {"timestamp", "ts", "time", "event_time", "event_timestamp", "started_at"}},
    [PS_PLAYER] = {"player", "input.player", {"player", "player_id", "user_id", "wallet", "distinct_id"}},
    [PS_GAME] = {"game", "input.game", {"game_id", "game"}},
    [PS_DURATION] = {"duration", "input.duration", {"duration", "duration_seconds", "seconds"}},
    [PS_EVENT] = {"event", "input.event", {NULL}},
    [PS_PLAYER_FALLBACK] = {"fallback player", "input.player_fallback", {NULL}},
};

bool ps_game_names_add(ps_game_names *games, ps_slice name, uint32_t id) {
    size_t known = games->names.count, number = ps_string_set_add(&games->names, name);
    if (number == known)
        *PS_APPEND(games->ids, known) = id;
    return games->ids[number] == id;
}

void ps_input_names(const ps_input *input, ps_names *names) {
    *names = (ps_names){.required = 1U << PS_TIME | 1U << PS_PLAYER | 1U << PS_GAME};
    for (unsigned field = 0; field < PS_FIELDS; field++) {
        const char *chosen = input->fields[field];
        names->labels[field] = fields[field].label;
        names->settings[field] = fields[field].setting;
        if (!chosen || !*chosen) {
            for (const char *const *name = fields[field].usual_names; *name; name++)
                ps_names_add(names, field, *name, false);
        } else if (field != PS_DURATION || strcmp(chosen, "none") != 0) {
            ps_names_add(names, field, chosen, true);
            if (field == PS_EVENT || (field == PS_DURATION && !input->duration_optional))
                names->required |= 1U << field;
        }
    }
}

static void string_set_codec(ps_codec *codec, ps_string_set *set) {
    uint64_t count = set->count;
    ps_codec_u64(codec, &count);
    for (size_t i = 0; i < count && !codec->failed; i++) {
        ps_slice string = codec->out ? ps_string_set_at(set, i) : (ps_slice){0};
        ps_codec_slice(codec, &string);
        if (!codec->out)
            ps_string_set_add(set, string);
    }
}

/* All but the game names. */
static void input_codec(ps_codec *codec, void *record) {
    ps_input *input = record;
    for (size_t field = 0; field < PS_FIELDS; field++)
        ps_codec_text(codec, &input->fields[field]);
    ps_codec_bool(codec, &input->duration_optional);
    string_set_codec(codec, &input->events);
    ps_codec_bool(codec, &input->marks_end);
    input->duration_unit = ps_codec_choice(codec, input->duration_unit, PS_UNITS);
    ps_codec_u32(codec, &input->default_duration);
    ps_codec_text(codec, &input->time_format);
    ps_codec_text(codec, &input->zone_name);
    input->decimal = ps_codec_choice(codec, input->decimal, PS_DECIMAL_LIKELY_POINT);
}

uint64_t ps_input_digest(const ps_input *input) {
    ps_buffer bytes = {0};
    ps_encode(input_codec, input, &bytes);
    uint64_t digest = XXH3_64bits(bytes.data, bytes.size);
    ps_buffer_free(&bytes);
    /* A sum, since the order of the names means nothing. */
    for (size_t i = 0; i < input->games.names.count; i++) {
        ps_slice name = ps_string_set_at(&input->games.names, i);
        digest += XXH3_64bits_withSeed(name.data, name.size, input->games.ids[i]);
    }
    return digest;
}

void ps_job_codec(ps_codec *codec, void *job) {
    ps_job *record = job;
    ps_game_names *games = &record->input.games;
    input_codec(codec, &record->input);
    string_set_codec(codec, &games->names);
    size_t id_count = games->names.count;
    PS_CODEC_ARRAY(codec, games->ids, id_count);
    for (size_t i = 0; i < id_count; i++)
        ps_codec_u32(codec, &games->ids[i]);
    ps_zone_codec(codec, &record->zone);
    ps_codec_u32(codec, &record->max_rejected_bps);
    ps_codec_i64(codec, &record->genesis);
    ps_codec_i64(codec, &record->now);
    ps_codec_u64(codec, &record->seed);
    ps_codec_u64(codec, &record->budget_bytes);
    ps_codec_u32(codec, &record->threads);
    ps_codec_u32(codec, &record->chunk_bytes);
    ps_codec_bool(codec, &record->preview);
    ps_codec_bool(codec, &record->must_confine);
}

void ps_job_free(ps_job *job) {
    for (size_t field = 0; field < PS_FIELDS; field++)
        free(job->input.fields[field]);
    ps_string_set_free(&job->input.events);
    free(job->input.time_format);
    free(job->input.zone_name);
    ps_string_set_free(&job->input.games.names);
    free(job->input.games.ids);
    ps_zone_free(&job->zone);
    *job = (ps_job){0};
}
