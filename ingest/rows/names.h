/* Finding fields by name, ignoring case, spaces, '-' and '_'. */
#ifndef PS_INGEST_ROWS_NAMES_H
#define PS_INGEST_ROWS_NAMES_H

#include "base/text.h"
#include "ingest/limits.h"
#include "ingest/rows/values/length.h"

typedef enum { PS_TIME, PS_PLAYER, PS_GAME, PS_DURATION, PS_EVENT, PS_PLAYER_FALLBACK, PS_FIELDS } ps_field;

enum { PS_MAX_NAMES = 32 };

/* A name, or a dotted path, that a field may go by. */
typedef struct {
    unsigned field;
    char spelled[PS_NAME_MAX_BYTES + 1];
    char plain[PS_NAME_MAX_BYTES + 1];
    size_t plain_size;
    bool chosen;     /* By a setting. Its exact spelling then wins over a loose match. */
    uint32_t column; /* From 1, where the setting is a number; else 0. */
    unsigned rank; /* Of two names that are both there, the lower rank wins. Two of rank 0 are a conflict. */
    ps_duration_unit unit;
    bool by_unit;      /* Its last key is '*', which stands for any name of a duration in that unit. */
    uint32_t partners; /* Unless 0, it counts only beside one of these names of the time. */
} ps_name;

/* Starts zeroed. Small tables use it too, with fields of their own. */
typedef struct {
    ps_name items[PS_MAX_NAMES];
    size_t count;
    unsigned required;                            /* One bit for each field. */
    const char *labels[PS_FIELDS];                /* "time". */
    const char *settings[PS_FIELDS];              /* "input.time", or NULL. */
    char given[PS_FIELDS][PS_NAME_MAX_BYTES + 1]; /* The value for rows that lack the field, or empty. */
} ps_names;

/* How far a dotted path has been followed: the names that still match, and how much of each is used up. */
typedef struct {
    uint32_t loose; /* One bit for each name. */
    uint32_t exact;
    size_t plain_offset;
    size_t spelled_offset;
} ps_path;

ps_name *ps_names_add(ps_names *names, unsigned field, const char *spelled, bool chosen);

/* Takes fields from folders such as game_id=7 in a file's path. */
void ps_names_take_path(ps_names *names, const char *path);
/* Writes the comparable form, and returns its length. Past PS_NAME_MAX_BYTES it gives up, one byte later. */
size_t ps_name_plain(ps_slice name, char plain[PS_NAME_MAX_BYTES + 1]);

/* The names of all fields, at the start of their paths. */
ps_path ps_path_start(const ps_names *names);
/* Follows one key. `ended` gets the names that it completes, and the result holds those that go on below it.
 */
ps_path ps_path_follow(const ps_names *names, ps_path path, ps_slice key, ps_path *ended);

/* Both set PS_BAD_INPUT, with the remedy. `seen` lists what is there in place of the field. */
ps_status ps_names_fail_missing(const ps_names *names, unsigned field, const char *seen, ps_error *error);
ps_status ps_names_fail_twice(const ps_names *names, unsigned field, ps_slice first, ps_slice second,
                              ps_error *error);

#endif
