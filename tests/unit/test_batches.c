/* Some shortcuts give one verdict for a whole batch. Here each row of it must still count as the plain
 * definitions have it. */
#include "tests/support/agreement.h"
#include "tests/support/reference.h"

#define FILLER "a-value-of-sixty-four-bytes-that-nobody-wants-0123456789-0123456"

enum { ROWS = 3 * PS_BATCH_ROWS };

/* A row is its start, a player, its middle, a game and its end. */
typedef struct {
    const char *header;
    const char *start;
    const char *player;
    const char *middle;
    const char *end;
} form;

static void add_row(ps_buffer *file, const form *own) {
    static const uint32_t lowest_games[] = {1, 10, 100, 1000};
    ps_buffer_printf(file, "%s%.*s%03x%s%u%s", own->start, (int)strlen(own->player) - 3, own->player,
                     random_below(1 << 12), own->middle, lowest_games[random_below(4)] + random_below(9),
                     own->end);
}

static bool any_kernel_reads_by_size(void) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    return kernels[test_kernels(kernels) - 1]->read_by_size != NULL;
}

TEST(one_changed_byte_among_rows_of_mixed_sizes_is_noticed) {
    static const form forms[] = {
        {"time,player,game,duration\n", "2024-12-24T19:59:48Z,", WALLET, ",", ",30\n"},
        {"time;player;game\r\n", "1735000019123;", UUID, ";", "\r\n"},
        {"", "{\"time\":\"2024-12-24T19:59:48Z\",\"player\":\"", WALLET,
         "\",\"game\":", ",\"os\":\"ios\"}\n"},
        {"", "{\"x\":\"" FILLER "\",\"ts\":1735000019,\"player\":\"", UUID, "\",\"game\":", "}\n"},
        {"a,b,time,player,game,c\n", FILLER "," FILLER ",1735000019,", WALLET, ",", ",the-end-of-the-row\n"}};
    static const char bytes[] = "\"\\,;\n :/.@Gg`9\x01\xB0";
    ps_buffer file = {0};
    for (const form *own = forms; own < forms + PS_COUNT(forms); own++) {
        const uint64_t before = trace_taken.rows_read_by_size;
        const size_t trials = 400 / THINNING;
        for (size_t trial = 0; trial < trials; trial++) {
            ps_buffer_clear(&file);
            ps_buffer_add_text(&file, own->header);
            for (size_t row = ROWS / 2 + random_below(ROWS / 2); row > 0; row--)
                add_row(&file, own);
            file.data[file.size - 1 - random_below((uint32_t)file.size / 2)] =
                bytes[random_below(sizeof bytes - 1)];
            assert_agreement(&file, 0);
        }
        assert_true(!any_kernel_reads_by_size() ||
                    trace_taken.rows_read_by_size - before > trials * ROWS / 8);
    }
    ps_buffer_free(&file);
}

TEST(a_fallback_among_wallets_keeps_its_own_kind_of_id) {
    ps_buffer file = {0};
    ps_buffer_add_text(&file, "timestamp,event,userId,anonymousId,properties.game_id\n");
    for (size_t row = 0; row < ROWS; row++)
        ps_buffer_printf(&file, "1735000019,play,0x%040x,guest%zu,3\n", random_below(20), row);
    assert_agreement(&file, 2);
    ps_buffer_free(&file);
}

RUN_TESTS(CASE(one_changed_byte_among_rows_of_mixed_sizes_is_noticed),
          CASE(a_fallback_among_wallets_keeps_its_own_kind_of_id))
