/* Prints a made-up day of telemetry, or the vault state that goes with it. */
#include <getopt.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "bench/forms.h"

static const char usage[] =
    "Usage: playshare-generate [--seed N] [--rows N] [--players N] [--games N] [--epoch N] [--shuffle]\n"
    "                          [--ids wallet|uuid|text|unicode] [--format FORM]\n"
    "FORM is state, csv, reordered, postgres, spreadsheet, ndjson, unordered, escaped, posthog,\n"
    "posthog-string, posthog-flags, posthog-csv or ga4.\n";

typedef struct {
    day_spec day;
    int64_t epoch;
    bool shuffle;
    const char *ids;
    const char *format;
} options;

typedef struct {
    char text[48];
} name;

static name name_of(const options *asked, uint64_t player) {
    static const char *const words[] = {"fox",  "night_owl", "pixel", "speedrunner",
                                        "moon", "captain",   "zed",   "marmalade"};
    static const char *const scripts[] = {"Füchsin", "夜🦉", "pixel", "스피드러너",
                                          "Луна",    "capitán", "ゼド",  "marmalade"};
    uint64_t state = asked->day.seed * 0x2545F4914F6CDD1DU + player * 3 * 0x9E3779B97F4A7C15U;
    uint64_t a = day_random(&state), b = day_random(&state), c = day_random(&state);
    name id;
    if (strcmp(asked->ids, "uuid") == 0)
        snprintf(id.text, sizeof id.text,
                 "%08" PRIx64 "-%04" PRIx64 "-4%03" PRIx64 "-a%03" PRIx64 "-%012" PRIx64, a >> 32, a & 0xFFFF,
                 c & 0xFFF, c >> 52, b >> 16);
    else if (strcmp(asked->ids, "text") == 0)
        snprintf(id.text, sizeof id.text, "%s.%s%" PRIu64, words[a % 8], words[b % 8], player);
    else if (strcmp(asked->ids, "unicode") == 0)
        snprintf(id.text, sizeof id.text, "%s %s%" PRIu64, scripts[a % 8], scripts[b % 8], player);
    else
        snprintf(id.text, sizeof id.text, "0x%016" PRIx64 "%016" PRIx64 "%08" PRIx64, a, b, c >> 32);
    return id;
}

static void print_state(const options *asked) {
    printf("{\"chain_id\": 4663, \"contract\": \"0x5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5a\", \"block\": "
           "%" PRId64 ", \"timestamp\": %" PRId64
           ",\n \"balance\": \"12500000000000000000\", \"reserved\": \"0\", \"settled_epochs\": [], "
           "\"games\": [\n",
           asked->epoch, (asked->epoch + 1) * 86400 + 3600);
    for (uint32_t game = 1; game <= asked->day.games; game++)
        printf("  {\"id\": %" PRIu32 ", \"creator\": \"0xc0ffee%034" PRIx32 "\", \"title\": \"Game %" PRIu32
               "\"}%s\n",
               game, (game + 1) / 2, game, game < asked->day.games ? "," : "");
    puts("]}");
}

static void print_day(const options *asked) {
    enum { DAY_SECONDS = 86400 };
    heartbeat *rows = day_generate(asked->day);
    name *players = calloc(asked->day.players, sizeof *players),
         *clocks = calloc(DAY_SECONDS, sizeof *clocks);
    if (!players || !clocks)
        abort();
    for (uint32_t i = 0; i < asked->day.players; i++)
        players[i] = name_of(asked, i);
    for (time_t second = 0; second < DAY_SECONDS; second++)
        strftime(clocks[second].text, sizeof clocks->text, "%Y-%m-%dT%H:%M:%S",
                 gmtime(&(time_t){asked->epoch * DAY_SECONDS + second}));
    if (asked->shuffle)
        day_shuffle(rows, asked->day.rows, asked->day.seed);
    const form *chosen = find_form(asked->format);
    fputs(chosen->header, stdout);
    for (uint64_t i = 0; i < asked->day.rows; i++)
        chosen->print(&(printed_row){rows[i], i, asked->epoch, clocks[rows[i].millisecond / 1000].text,
                                     players[rows[i].player].text});
    free(clocks);
    free(players);
    free(rows);
}

static bool is_one_of(const char *word, const char *choices) {
    char padded[32];
    snprintf(padded, sizeof padded, "|%s|", word);
    return strstr(choices, padded) != NULL;
}

static bool read_options(int argc, char **argv, options *asked) {
    static const struct option known[] = {
        {"seed", 1, NULL, 's'},  {"rows", 1, NULL, 'r'},   {"players", 1, NULL, 'p'},
        {"games", 1, NULL, 'g'}, {"epoch", 1, NULL, 'e'},  {"shuffle", 0, NULL, 'x'},
        {"ids", 1, NULL, 'i'},   {"format", 1, NULL, 'f'}, {0}};
    for (int option; (option = getopt_long(argc, argv, "", known, NULL)) != -1;) {
        uint64_t number = optarg ? strtoull(optarg, NULL, 10) : 0;
        asked->day.seed = option == 's' ? number : asked->day.seed;
        asked->day.rows = option == 'r' ? number : asked->day.rows;
        asked->day.players = option == 'p' ? (uint32_t)number : asked->day.players;
        asked->day.games = option == 'g' ? (uint32_t)number : asked->day.games;
        asked->epoch = option == 'e' ? (int64_t)number : asked->epoch;
        asked->ids = option == 'i' && optarg ? optarg : asked->ids;
        asked->format = option == 'f' && optarg ? optarg : asked->format;
        asked->shuffle |= option == 'x';
        if (option == '?')
            return false;
    }
    return optind == argc && asked->day.players > 0 && asked->day.games > 0 &&
           is_one_of(asked->ids, "|wallet|uuid|text|unicode|") &&
           (strcmp(asked->format, "state") == 0 || find_form(asked->format));
}

int main(int argc, char **argv) {
    options asked = {{1, 20000000, 500000, 2000}, 20446, false, "wallet", "csv"};
    if (!read_options(argc, argv, &asked)) {
        fputs(usage, stderr);
        return 2;
    }
    setvbuf(stdout, NULL, _IOFBF, 1 << 20);
    (strcmp(asked.format, "state") == 0 ? print_state : print_day)(&asked);
    return fflush(stdout) != 0 || ferror(stdout);
}
