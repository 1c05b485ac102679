/* cmocka, and what the unit tests share. */
#ifndef PS_TESTS_SUPPORT_UNIT_H
#define PS_TESTS_SUPPORT_UNIT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

#define TEST(name) static void name(__attribute__((unused)) void **state)
#define CASE cmocka_unit_test
#define RUN_TESTS(...)                                              \
    int main(void) {                                                \
        const struct CMUnitTest tests[] = {__VA_ARGS__};            \
        return cmocka_run_group_tests(tests, NULL, remove_scratch); \
    }

#define assert_contains(text, part) assert_non_null(strstr((text), (part)))

/* Seeded, so that a failure repeats. */
uint32_t random_below(uint32_t limit);
/* A path in a folder that goes when the tests end. */
ps_phrase scratch_path(const char *name);
ps_phrase scratch_file(const char *name, const char *content);
int remove_scratch(void **state);

/* The sanitizers are several times slower, so under them a long sweep takes one case in so many. */
#ifdef __SANITIZE_ADDRESS__
enum { THINNING = 8 };
#else
enum { THINNING = 1 };
#endif

#endif
