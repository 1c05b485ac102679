/* The kernels frame JSON documents by masks. Here they are held against frame.c, which takes a byte at a
 * time. */
#include "ingest/text/json/frame.h"
#include "tests/support/reference.h"
#include "tests/support/unit.h"

static void add_string(ps_buffer *text) {
    static const char *const parts[] = {"a", "a", ",", "{", "]", "\\\\", "\\\\", "\\\"", "\\n", "\n"};
    ps_buffer_add_char(text, '"');
    for (uint32_t left = random_below(1U << random_below(9)); left > 0; left--)
        ps_buffer_add_text(text, parts[random_below(PS_COUNT(parts))]);
    ps_buffer_add_char(text, '"');
}

/* Only its strings and brackets are as JSON has them. It may stay deep for many steps. */
static void add_row(ps_buffer *text, uint32_t deepest) {
    const uint32_t bottom = 1 + random_below(deepest);
    uint32_t depth = 1;
    ps_buffer_add_char(text, '{');
    for (bool reached = false; depth > 0; reached |= depth >= bottom) {
        const uint32_t choice = random_below(8);
        const bool opens = choice < (reached ? 1 : 3), closes = !opens && reached && choice < 4;
        if (choice == 7)
            add_string(text);
        else
            ps_buffer_add_char(text, (opens ? "{[" : closes ? "}]" : ",\n")[depth > 1 && random_below(2)]);
        depth = depth + opens - closes;
    }
}

static void make_document(ps_buffer *text, bool array) {
    static const char *const between[2][4] = {{"\n", "\r\n", " \n\n", ""}, {",", ",\n\t", ",7,", "] \r\n["}};
    const uint32_t deepest = 1U << random_below(9), kinds = 3 + random_below(2);
    ps_buffer_clear(text);
    ps_buffer_add(text, "[", array);
    for (add_row(text, deepest); text->size < (size_t)6 * PS_FRAME_STEP_BYTES; add_row(text, deepest))
        ps_buffer_add_text(text, between[array][random_below(kinds)]);
    ps_buffer_add(text, "]", array);
}

/* In two calls, as for two chunks. */
static char *framed(const ps_kernel *kernel, ps_syntax syntax, ps_slice text, size_t cut, ps_error *error) {
    char *copy = ps_copy_text(text.data, text.size);
    ps_frame frame = {0};
    *error = (ps_error){0};
    if (ps_frame_rows(&frame, kernel, syntax, copy, cut, false, error) == PS_OK)
        ps_frame_rows(&frame, kernel, syntax, copy + cut, text.size - cut, true, error);
    return copy;
}

TEST(every_kernel_gives_the_same_rows_and_faults) {
    static const char noise[] = "\"\\{}[],\n\ta\x1E";
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const size_t count = test_kernels(kernels);
    ps_buffer text = {0};
    for (unsigned trial = 0; trial < 3000 / THINNING; trial++) {
        const ps_syntax syntax = random_below(2) ? PS_JSON_ARRAY : PS_JSON_OBJECTS;
        const uint32_t mutations = random_below(3);
        make_document(&text, syntax == PS_JSON_ARRAY);
        for (uint32_t i = 0; i < mutations; i++)
            text.data[random_below((uint32_t)text.size)] = noise[random_below(sizeof noise - 1)];
        const size_t cut = random_below((uint32_t)text.size);
        ps_error first, error;
        char *expected = framed(kernels[0], syntax, ps_buffer_slice(&text), cut, &first);
        assert_true(mutations > 0 || first.status == PS_OK);
        for (size_t i = 1; i < count; i++) {
            char *given = framed(kernels[i], syntax, ps_buffer_slice(&text), cut, &error);
            assert_string_equal(error.message, first.message);
            assert_memory_equal(given, expected, text.size);
            free(given);
        }
        free(expected);
    }
    ps_buffer_free(&text);
}

TEST(an_escape_reaches_into_a_step_without_backslashes) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    ps_buffer text = {0};
    ps_buffer_printf(&text, "[\"%*s\\\",%*s\"]", PS_FRAME_STEP_BYTES - 3, "", PS_FRAME_STEP_BYTES, "");
    for (size_t i = 0, count = test_kernels(kernels); i < count; i++) {
        ps_error error;
        char *given = framed(kernels[i], PS_JSON_ARRAY, ps_buffer_slice(&text), 0, &error);
        assert_int_equal(error.status, PS_OK);
        assert_ptr_equal(strchr(given, PS_JSON_ROW_END), given + text.size - 1);
        free(given);
    }
    ps_buffer_free(&text);
}

TEST(no_kernel_leaves_a_whole_step_of_a_valid_document) {
    const ps_kernel *kernels[MOST_TEST_KERNELS];
    const size_t count = test_kernels(kernels);
    ps_buffer text = {0};
    for (unsigned trial = 0; trial < 200; trial++) {
        const bool array = random_below(2);
        make_document(&text, array);
        const size_t end =
            kernels[1 + trial % (count - 1)]->frame_steps(&(ps_frame){0}, array, text.data, 0, text.size);
        assert_int_equal(end, text.size - text.size % PS_FRAME_STEP_BYTES);
    }
    ps_buffer_free(&text);
}

RUN_TESTS(CASE(an_escape_reaches_into_a_step_without_backslashes),
          CASE(every_kernel_gives_the_same_rows_and_faults),
          CASE(no_kernel_leaves_a_whole_step_of_a_valid_document))
