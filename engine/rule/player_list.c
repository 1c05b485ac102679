#include "engine/rule/player_list.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"

enum { TAG_BYTES = 2, MEMBER_MAX_BYTES = TAG_BYTES + PS_PLAYER_MAX_BYTES };

static ps_slice member_of(ps_player player, char bytes[MEMBER_MAX_BYTES]) {
    bytes[0] = (char)(player.tag >> 8);
    bytes[1] = (char)player.tag;
    memcpy(bytes + TAG_BYTES, player.bytes, ps_tag_bytes(player.tag));
    return (ps_slice){bytes, TAG_BYTES + ps_tag_bytes(player.tag)};
}

void ps_player_list_add(ps_player_list *list, ps_player player) {
    char bytes[MEMBER_MAX_BYTES];
    ps_string_set_add(&list->members, member_of(player, bytes));
}

bool ps_player_list_has(const ps_player_list *list, ps_player player) {
    char bytes[MEMBER_MAX_BYTES];
    return list->members.count > 0 && ps_string_set_find(&list->members, member_of(player, bytes), NULL);
}

static int by_bytes(const void *left, const void *right) {
    return ps_slice_compare(*(const ps_slice *)left, *(const ps_slice *)right);
}

void ps_player_list_codec(ps_codec *codec, void *list) {
    ps_string_set *members = &((ps_player_list *)list)->members;
    ps_slice *sorted = NULL;
    size_t count = 0;
    for (size_t i = 0; codec->out && i < members->count; i++)
        *PS_APPEND(sorted, count) = ps_string_set_at(members, i);
    ps_sort(sorted, count, sizeof *sorted, by_bytes);
    PS_CODEC_ARRAY(codec, sorted, count);
    for (size_t i = 0; i < count; i++) {
        ps_codec_slice(codec, &sorted[i]);
        if (!codec->out)
            ps_string_set_add(members, sorted[i]);
    }
    free(sorted);
}

void ps_player_list_close(ps_player_list *list) {
    ps_buffer bytes = {0};
    ps_encode(ps_player_list_codec, list, &bytes);
    list->size = list->members.count;
    list->digest = list->size ? ps_keccak(bytes.data, bytes.size) : (ps_hash){{0}};
    ps_buffer_free(&bytes);
}
