#include "tests/support/unit.h"

#include <ftw.h>
#include <stdio.h>

#include "base/files.h"

static ps_phrase folder;

uint32_t random_below(uint32_t limit) {
    static uint64_t seed = 20446;
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((seed >> 32) * limit >> 32);
}

ps_phrase scratch_path(const char *name) {
    if (!folder.text[0]) {
        folder = ps_phrase_of("%s/playshare-test-XXXXXX", P_tmpdir);
        assert_non_null(mkdtemp(folder.text));
    }
    return ps_phrase_of("%s/%s", folder.text, name);
}

ps_phrase scratch_file(const char *name, const char *content) {
    ps_error error;
    ps_phrase path = scratch_path(name);
    assert_int_equal(ps_file_write(path.text, ps_slice_of(content), &error), PS_OK);
    return path;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *place) {
    (void)info;
    (void)kind;
    (void)place;
    return remove(path);
}

int remove_scratch(void **state) {
    (void)state;
    return folder.text[0] ? nftw(folder.text, remove_entry, 16, FTW_DEPTH | FTW_PHYS) : 0;
}
