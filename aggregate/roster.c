#include "aggregate/roster.h"

#include "aggregate/merge.h"
#include "engine/rule/rule.h"

typedef struct {
    uint64_t hash;
    const uint8_t *key;
    uint16_t tag;
    uint8_t days;
    uint8_t last_meeting;
} member;

typedef struct {
    _Alignas(64) member *members;
    size_t count;
} partition;

struct ps_roster {
    partition partitions[PS_PARTITIONS];
    uint64_t seed;
    uint8_t meetings;
};

static void enrol(void *context, const ps_play *play) {
    ps_roster *roster = context;
    partition *own = &roster->partitions[play->partition];
    *PS_APPEND(own->members, own->count) = (member){ps_player_hash(play->player, roster->seed),
                                                    play->player.bytes, .tag = (uint16_t)play->player.tag};
}

ps_roster *ps_roster_create(ps_blocks *blocks, uint64_t seed) {
    ps_roster *roster = ps_alloc_lines(1, sizeof *roster);
    roster->seed = seed;
    ps_merge_visit(blocks, seed, enrol, roster);
    return roster;
}

static void count_day(const ps_roster *roster, member *met) {
    if (met->last_meeting != roster->meetings)
        met->days++;
    met->last_meeting = roster->meetings;
}

/* The members of one partition that a block has not yet gone past. */
typedef struct {
    const ps_roster *roster;
    member *next;
    member *end;
} meeting;

static void meet_players(void *context, const ps_plays *plays) {
    meeting *own = context;
    for (const ps_player *player = plays->players; player < plays->players + plays->count; player++) {
        const uint64_t hash = ps_player_hash(*player, own->roster->seed);
        while (own->next < own->end && own->next->hash < hash)
            own->next++;
        for (member *met = own->next; met < own->end && met->hash == hash; met++)
            if (ps_player_compare((ps_player){met->tag, met->key}, *player) == 0)
                count_day(own->roster, met);
    }
}

void ps_roster_meet_blocks(ps_roster *roster, ps_blocks *blocks) {
    size_t starts[PS_PARTITIONS + 1];
    ps_blocks_group(blocks, starts);
    roster->meetings++;
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < PS_PARTITIONS; i++) {
        const partition *own = &roster->partitions[i];
        for (size_t block = starts[i]; block < starts[i + 1] && own->count > 0; block++)
            ps_merge_visit_block(blocks->items[block], meet_players,
                                 &(meeting){roster, own->members, own->members + own->count});
    }
}

void ps_roster_meet_hashes(ps_roster *roster, const uint64_t *hashes, size_t count) {
    size_t at = 0;
    roster->meetings++;
    for (const partition *own = roster->partitions; own < roster->partitions + PS_PARTITIONS; own++) {
        for (size_t i = 0; i < own->count; i++) {
            while (at < count && hashes[at] < own->members[i].hash)
                at++;
            if (at < count && hashes[at] == own->members[i].hash)
                count_day(roster, &own->members[i]);
        }
    }
}

uint64_t *ps_roster_hashes(const ps_roster *roster, size_t *count) {
    uint64_t *hashes = NULL;
    *count = 0;
    for (const partition *own = roster->partitions; own < roster->partitions + PS_PARTITIONS; own++)
        for (size_t i = 0; i < own->count; i++)
            *PS_APPEND(hashes, *count) = own->members[i].hash;
    return hashes;
}

void ps_roster_judge(const ps_roster *roster, const ps_rule *rule, ps_standings *standings) {
    *standings = (ps_standings){ps_alloc(PS_PARTITIONS, sizeof(ps_buffer)), roster->meetings, 0,
                                rule->proven_days, rule->proven_players.digest};
#pragma omp parallel for schedule(dynamic)
    for (size_t i = 0; i < PS_PARTITIONS; i++) {
        for (size_t place = 0; place < roster->partitions[i].count; place++) {
            const member *own = &roster->partitions[i].members[place];
            const bool proven = ps_is_proven(rule, (ps_player){own->tag, own->key}, own->days);
            ps_buffer_add_char(&standings->by_partition[i], (char)(own->days | (proven ? PS_PROVEN : 0)));
        }
    }
}

void ps_roster_free(ps_roster *roster) {
    for (size_t i = 0; i < PS_PARTITIONS; i++)
        free(roster->partitions[i].members);
    free(roster);
}
