#include "bench/forms.h"

#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static uint64_t hash_of(uint64_t number) {
    return day_random(&number);
}

static void print_csv(const printed_row *row) {
    printf("%sZ,%s,%" PRIu32 ",%d\n", row->clock, row->player, row->beat.game, HEARTBEAT_SECONDS);
}

static void print_reordered(const printed_row *row) {
    printf("%" PRIu32 ",\"%s\",%d,%" PRId64 ",\"%s\"\n", row->beat.game, row->beat.player % 3 ? "web" : "ios",
           HEARTBEAT_SECONDS, row->epoch * 86400000 + row->beat.millisecond, row->player);
}

static void print_ndjson(const printed_row *row) {
    printf("{\"timestamp\":\"%sZ\",\"player\":\"%s\",\"game_id\":%" PRIu32 ",\"duration\":%d}\n", row->clock,
           row->player, row->beat.game, HEARTBEAT_SECONDS);
}

/* As a hash table with a random seed is printed: each row has its keys in another order. */
static void print_unordered(const printed_row *row) {
    unsigned order[] = {0, 1, 2, 3, 4, 5};
    uint64_t choice = hash_of(row->number);
    for (unsigned left = 6; left > 0; choice /= left--) {
        const unsigned key = order[choice % left];
        order[choice % left] = order[left - 1];
        putchar(left == 6 ? '{' : ',');
        if (key < 2)
            printf(key ? "\"player\":\"%s\"" : "\"timestamp\":\"%sZ\"", key ? row->player : row->clock);
        else if (key < 4)
            printf("\"%s\":%" PRIu32, key == 2 ? "game_id" : "duration",
                   key == 2 ? row->beat.game : HEARTBEAT_SECONDS);
        else
            fputs(key == 4 ? "\"platform\":\"web\"" : "\"version\":\"1.4.2\"", stdout);
    }
    puts("}");
}

/* Python's json.dumps puts a space after each separator, and escapes all that is beyond ASCII. */
static void print_escaped(const printed_row *row) {
    static const char *const cities[] = {"S\\u00e3o Paulo", "Leeds", "\\u6771\\u4eac", "Krak\\u00f3w",
                                         "Trondheim"};
    static const char *const titles[] = {
        "Pixel Golf", "\\u591c\\u306e\\u5192\\u967a 3", "F\\u00fatbol callejero",
        "\\u041a\\u043e\\u0441\\u043c\\u043e\\u0441 \\ud83d\\ude80", "The \\\"Maze\\\"\\nPart two"};
    printf("{\"timestamp\": \"%sZ\", \"player\": \"%s\", \"game_id\": %" PRIu32
           ", \"duration\": %d, \"city\": \"%s\", \"title\": \"%s\"}\n",
           row->clock, row->player, row->beat.game, HEARTBEAT_SECONDS, cities[hash_of(row->beat.player) % 5],
           titles[hash_of(row->beat.game) % 5]);
}

/* Postgres drops the zeros at the end of a fraction, and writes a null as nothing. */
static void print_postgres(const printed_row *row) {
    static const char *const agents[] = {
        "\"Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 "
        "Safari/537.36\"",
        "\"Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) "
        "Mobile/15E148\"",
        "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0", ""};
    const uint64_t chance = hash_of(row->number);
    char fraction[16], duration[16] = "";
    int size = snprintf(fraction, sizeof fraction, ".%03u%03u", row->beat.millisecond % 1000,
                        (unsigned)(chance % 1000));
    while (size > 0 && (fraction[size - 1] == '0' || size == 1))
        size--;
    if (chance >> 32 & 31)
        snprintf(duration, sizeof duration, "%g", (double)(29000 + (chance >> 40) % 2000) / 1000);
    printf("%" PRIu64 ",%.10s %s%.*s+00,%s,%" PRIu32 ",%s,%s\n", row->number + 1, row->clock, row->clock + 11,
           size, fraction, row->player, row->beat.game, duration, agents[hash_of(row->beat.player) % 4]);
}

static void print_spreadsheet(const printed_row *row) {
    const unsigned hour = row->beat.millisecond / 3600000;
    const char *month = row->clock + 5 + (row->clock[5] == '0'),
               *day = row->clock + 8 + (row->clock[8] == '0');
    printf("%.*s/%.*s/%.4s %u%s %cM,%s,%" PRIu32 ",%d\r\n", (int)(row->clock + 7 - month), month,
           (int)(row->clock + 10 - day), day, row->clock, (hour + 11) % 12 + 1, row->clock + 13,
           hour < 12 ? 'A' : 'P', row->player, row->beat.game, HEARTBEAT_SECONDS);
}

/* PostHog gives each feature flag a key of its own. A player has four of 300. */
static void write_flags(uint64_t player, char text[128]) {
    static const char *const values[] = {"true", "false", "\"control\""};
    for (uint64_t i = 0, chance = hash_of(~player); i < 4; i++, chance /= 225)
        text += snprintf(text, 32, "\"$feature/flag-%" PRIu64 "\":%s,", 75 * i + chance % 75,
                         values[chance / 75 % 3]);
}

/* Browsers differ in the properties that they send, so the rows have several shapes. */
static void print_properties(const printed_row *row, const char *flags, const char *escaped, char escape) {
    static const char *const browsers[] = {"Chrome", "Safari", "Firefox", "Microsoft Edge"};
    const uint64_t device = hash_of(row->beat.player);
    char text[640], doubled[2 * sizeof text], *end = doubled;
    snprintf(text, sizeof text,
             "{\"$os\":\"%s\",\"$browser\":\"%s\",\"$browser_version\":%" PRIu64
             ",%s\"$current_url\":\"https://play.example/games/%" PRIu32 "\",\"$screen_width\":%" PRIu64
             ",\"$lib\":\"web\",%s\"$active_feature_flags\":[%s],%s\"game_id\":%" PRIu32
             ",\"duration\":%d,\"$set\":{\"locale\":\"en-GB\",\"game_id\":0,\"note\":\"say \\\"gg\\\"\"}}",
             device % 3 ? "Windows" : "iOS", browsers[device >> 8 & 3], 120 + (device >> 16) % 12,
             device % 3 ? "" : "\"$device\":\"iPhone\",", row->beat.game, 360 + (device >> 24) % 2000,
             device >> 40 & 3 ? "" : "\"utm_source\":\"newsletter\",",
             device >> 44 & 1 ? "\"new-lobby\",\"fast-load\"" : "", flags, row->beat.game, HEARTBEAT_SECONDS);
    for (const char *at = text; *at; at++) {
        if (strchr(escaped, *at))
            *end++ = escape;
        *end++ = *at;
    }
    fwrite(doubled, 1, (size_t)(end - doubled), stdout);
}

#define POSTHOG_UUID "019b4f2a-%04" PRIx64 "-7000-8000-%012" PRIx64

static void print_event(const printed_row *row, const char *flags, bool in_string) {
    const char *quote = in_string ? "\"" : "";
    printf("{\"uuid\":\"" POSTHOG_UUID "\",\"event\":\"heartbeat\",\"properties\":%s",
           hash_of(row->beat.player) & 0xFFFF, hash_of(row->number) >> 16, quote);
    print_properties(row, flags, in_string ? "\"\\" : "", '\\');
    printf("%s,\"distinct_id\":\"%s\",\"elements_chain\":\"\",\"timestamp\":\"%s.%03" PRIu32 "000+00:00\"}\n",
           quote, row->player, row->clock, row->beat.millisecond % 1000);
}

static void print_posthog(const printed_row *row) {
    print_event(row, "", false);
}

static void print_posthog_flags(const printed_row *row) {
    char flags[128];
    write_flags(row->beat.player, flags);
    print_event(row, flags, false);
}

static void print_posthog_string(const printed_row *row) {
    print_event(row, "", true);
}

/* BigQuery writes whole numbers as strings, and an event's parameters come in any order. */
static void print_ga4(const printed_row *row) {
    static const char *const keys[] = {"game_id", "duration", "ga_session_id", "engagement_time_msec",
                                       "page_location"};
    const uint64_t device = hash_of(row->beat.player), chance = hash_of(row->number);
    const uint64_t values[] = {row->beat.game, HEARTBEAT_SECONDS, device >> 33, chance >> 50, row->beat.game};
    printf("{\"event_timestamp\":\"%" PRId64 "000\",\"event_name\":\"heartbeat\",\"event_params\":[",
           row->epoch * 86400000 + row->beat.millisecond);
    for (size_t i = 0; i < 5; i++) {
        const size_t key = (chance % 5 + i * (1 + chance / 5 % 4)) % 5;
        printf("%s{\"key\":\"%s\",\"value\":{%s%" PRIu64 "\"}}", i ? "," : "", keys[key],
               key == 4 ? "\"string_value\":\"https://play.example/games/" : "\"int_value\":\"", values[key]);
    }
    printf(
        "],\"user_pseudo_id\":\"%s\",\"user_properties\":[],\"device\":{\"category\":\"%s\",\"language\":"
        "\"en-gb\"},"
        "\"geo\":{\"city\":\"%s\",\"continent\":\"Europe\"},\"platform\":\"WEB\",\"is_active_user\":true}\n",
        row->player, device % 3 ? "desktop" : "mobile", device >> 8 & 1 ? "Leeds" : "Trondheim");
}

static void print_posthog_csv(const printed_row *row) {
    printf(POSTHOG_UUID ",heartbeat,\"", hash_of(row->beat.player) & 0xFFFF, hash_of(row->number) >> 16);
    print_properties(row, "", "\"", '"');
    printf("\",%s,%.10s %s.%03" PRIu32 "000+00:00\n", row->player, row->clock, row->clock + 11,
           row->beat.millisecond % 1000);
}

const form *find_form(const char *name) {
    static const form forms[] = {
        {"csv", "timestamp,player,game_id,duration\n", print_csv},
        {"reordered", "game_id,platform,duration,timestamp,player\n", print_reordered},
        {"postgres", "id,timestamp,player,game_id,duration,user_agent\n", print_postgres},
        {"spreadsheet", "timestamp,player,game_id,duration\r\n", print_spreadsheet},
        {"ndjson", "", print_ndjson},
        {"unordered", "", print_unordered},
        {"escaped", "", print_escaped},
        {"posthog", "", print_posthog},
        {"posthog-flags", "", print_posthog_flags},
        {"posthog-string", "", print_posthog_string},
        {"ga4", "", print_ga4},
        {"posthog-csv", "uuid,event,properties,distinct_id,timestamp\n", print_posthog_csv}};
    for (size_t i = 0; i < sizeof forms / sizeof *forms; i++)
        if (strcmp(name, forms[i].name) == 0)
            return &forms[i];
    return NULL;
}
