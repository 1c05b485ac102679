/* The kernels take most ids in text as they stand. Here each kind of character, whole or broken, must come
 * out as the plain definitions have it. */
#include "base/text.h"
#include "tests/support/agreement.h"
#include "tests/support/reference.h"

enum { FILE_ROWS = 500 };

static const file_form forms[] = {{"time,player,game\n", "1735000019,%s,5\n"},
                                  {"time;game;player\r\n", "1735000019;5;\"%s\"\r\n"},
                                  {"", "{\"ts\":1735000019,\"player\":\"%s\",\"game\":5}\n"}};

/* Starts zeroed. Each file has the next form. */
typedef struct {
    ps_buffer text;
    size_t rows;
} id_files;

static void finish_file(id_files *files) {
    assert_agreement(&files->text, 0);
    ps_buffer_free(&files->text);
}

static void add_id(id_files *files, const char *id) {
    const file_form *own = &forms[files->rows / FILE_ROWS % PS_COUNT(forms)];
    if (files->rows++ % FILE_ROWS == 0) {
        if (files->text.size > 0)
            finish_file(files);
        ps_buffer_add_text(&files->text, own->header);
    }
    ps_buffer_printf(&files->text, own->row, id);
}

static void add_at_either_end(id_files *files, const char *piece) {
    add_id(files, ps_phrase_of("%s\xC3\xA9", piece).text);
    add_id(files, ps_phrase_of("\xE7\x8B\x90%s", piece).text);
}

TEST(a_character_is_trimmed_or_kept_as_the_definition_has_it) {
    enum { FIRST_IDEOGRAPH = 0x3400, LAST_BLOCKS = 0xFE00, PLANE = 0x10000 };
    id_files files = {0};
    ps_buffer character = {0};
    /* Unicode has no spaces among the ideographs, or past the first plane. */
    for (uint32_t code = 0x7F; code < 17 * PLANE;
         code +=
         code < FIRST_IDEOGRAPH || (code >= LAST_BLOCKS && code < PLANE) ? 1 : 1 + random_below(126)) {
        ps_buffer_clear(&character);
        ps_utf8_add(&character, code);
        add_at_either_end(&files, character.data);
    }
    finish_file(&files);
    ps_buffer_free(&character);
}

TEST(bytes_that_are_nearly_utf_8_are_read_as_windows_1252) {
    static const uint8_t seconds[] = {'a', 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC3};
    static const char *const tails[] = {"", "\xB5", "\xB5\xB5", "\xB5\xB5\xB5", "a\xB5", "\xB5z\xB5"};
    id_files files = {0};
    for (int first = 0x80; first <= UINT8_MAX; first++)
        for (size_t i = 0; i < PS_COUNT(seconds) * PS_COUNT(tails); i++)
            add_at_either_end(&files, ps_phrase_of("%c%c%s", first, seconds[i % PS_COUNT(seconds)],
                                                   tails[i / PS_COUNT(seconds)])
                                          .text);
    finish_file(&files);
}

TEST(an_odd_piece_is_noticed_at_any_place_in_an_id_of_any_size) {
    static const char *const pieces[] = {"\xF0\x9F\xA6\x89",
                                         "\xF0\x9F\xA6",
                                         "\xF0",
                                         "\xE7\x8B",
                                         "\xC3",
                                         "\xA9",
                                         "\xC2\xA0",
                                         "\x7F",
                                         "\x01",
                                         "\x1F",
                                         "\"\"",
                                         "\\\\",
                                         " "};
    static const char filler[] = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqr";
    id_files files = {0};
    for (size_t i = 0; i < PS_COUNT(pieces); i++)
        for (int before = 0; before < (int)sizeof filler; before++)
            for (int after = 0; after < 5; after++)
                add_id(&files, ps_phrase_of("%s%.*s%s%.*s", random_below(2) ? "\xC3\xA9" : "ab", before,
                                            filler, pieces[i], after, filler)
                                   .text);
    finish_file(&files);
}

TEST(only_the_portable_kernel_leaves_usual_scripts_to_the_memo) {
    static const char *const ids[] = {"José", "Łódź 7", "Луна",    "ゼド",   "船長",
                                      "잼",   "ดาว",    "夜🦉", "O’Brien"};
    const uint64_t before = trace_taken.recalled_players;
    id_files files = {0};
    for (size_t i = 0; i < PS_COUNT(ids); i++)
        add_id(&files, ids[i]);
    finish_file(&files);
    /* With templates and without. */
    assert_int_equal(trace_taken.recalled_players - before, 2 * PS_COUNT(ids));
}

TEST(a_template_that_checks_ids_takes_no_odd_one_of_its_size) {
    static const file_form owns[] = {{"time,player,game\n", "1735000019,%s,5\n"},
                                     {"time;game;player\r\n", "1735000019;5;%s\r\n"},
                                     {"", "{\"ts\":1735000019,\"player\":\"%s\",\"game\":5}\n"},
                                     {"", "{\"ts\":1735000019,\"player\":%s,\"game\":5}\n"}};
    static const char *const pieces[] = {" ",    ",",    ";",        "\\", "\t",   "\n",    "\x7F",
                                         "\xC3", "\xA9", "\xC2\xA0", ".0", "null", "1e+20", "\xE2\x80\x8B"};
    /* A template's key does not see the last. */
    static const int places[] = {0, 1, 31, 130};
    const uint64_t before = trace_taken.rows_with_checked_ids;
    ps_buffer file = {0}, odd = {0};
    char digits[200];
    memset(digits, '7', sizeof digits);
    for (const file_form *own = owns; own < owns + PS_COUNT(owns); own++)
        for (const char *const *piece = pieces; piece < pieces + PS_COUNT(pieces); piece++)
            for (int i = 0; i < 2 * (int)PS_COUNT(places); i++) {
                ps_buffer_clear(&odd);
                ps_buffer_printf(&odd, "%.*s%s%.*s", places[i / 2], digits, *piece, i % 2, digits);
                ps_buffer_clear(&file);
                ps_buffer_add_text(&file, own->header);
                for (size_t row = 0; row < 8; row++)
                    ps_buffer_printf(&file, own->row, ps_phrase_of("%.*s", (int)odd.size, digits).text);
                ps_buffer_printf(&file, own->row, odd.data);
                assert_agreement(&file, 0);
            }
    ps_buffer_free(&file);
    ps_buffer_free(&odd);
    /* The portable kernel takes none so. */
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    assert_true(trace_taken.rows_with_checked_ids - before > 2000 || test_kernels(kernels) == 2);
}

static bool comes_to_check_ids(const char *row, const ps_kernel *kernel) {
    ps_buffer file = {0};
    ps_buffer_add_text(&file, "time,player,game,duration,city\n");
    for (size_t i = 0; i < 2000; i++)
        ps_buffer_add_text(&file, row);
    const bool checks = trace_comes_to_check_ids(ps_buffer_slice(&file), kernel);
    ps_buffer_free(&file);
    return checks;
}

TEST(ids_are_checked_only_where_that_lets_rows_fit) {
    const ps_kernel *kernels[PS_MOST_KERNELS];
    for (size_t i = 0, count = ps_kernels_available(kernels); i < count; i++) {
        assert_int_equal(comes_to_check_ids("1735000019,Луна,5,60,Oslo\n", kernels[i]),
                         kernels[i] != &ps_kernel_scalar);
        assert_false(comes_to_check_ids("1735000019,Luna7,5,60,Łódź\n", kernels[i]));
        /* No template takes a fraction. */
        assert_false(comes_to_check_ids("1735000019,Luna7,5,60.5,Łódź\n", kernels[i]));
        assert_false(comes_to_check_ids("1735000019,Луна,5,60.5,Oslo\n", kernels[i]));
    }
}

TEST(a_lead_in_the_cell_before_completes_no_character) {
    ps_buffer file = {0};
    ps_buffer_add_text(&file,
                       "time,game,note,player\n1735000019,5,\xE7,\xA9z\n1735000019,5,\xF0,\xA9\xA9z\n");
    assert_agreement(&file, 0);
    ps_buffer_free(&file);
}

TEST(a_wallet_or_a_uuid_is_one_after_text_of_its_size) {
    const ps_phrase ids[] = {ps_phrase_of(WALLET), ps_phrase_of(UUID), ps_phrase_of("\\%s", &WALLET[1]),
                             ps_phrase_of("\\\\%s", &WALLET[1])};
    for (size_t i = 0; i < PS_COUNT(ids); i++) {
        id_files files = {0};
        for (size_t row = 0; row < 5; row++)
            add_id(&files, ps_phrase_of("p%0*d", (int)strlen(ids[i].text) - 1, 7).text);
        add_id(&files, ids[i].text);
        finish_file(&files);
    }
}

RUN_TESTS(CASE(a_character_is_trimmed_or_kept_as_the_definition_has_it),
          CASE(bytes_that_are_nearly_utf_8_are_read_as_windows_1252),
          CASE(an_odd_piece_is_noticed_at_any_place_in_an_id_of_any_size),
          CASE(only_the_portable_kernel_leaves_usual_scripts_to_the_memo),
          CASE(a_template_that_checks_ids_takes_no_odd_one_of_its_size),
          CASE(ids_are_checked_only_where_that_lets_rows_fit),
          CASE(a_lead_in_the_cell_before_completes_no_character),
          CASE(a_wallet_or_a_uuid_is_one_after_text_of_its_size))
