#include "base/files.h"
#include "store/lmdb/folder.h"
#include "store/store.h"
#include "tests/support/unit.h"

static const ps_key key = {PS_RECORD_EPOCH, 7, 0};
static ps_error error;

static void number_codec(ps_codec *codec, void *number) {
    ps_codec_u64(codec, number);
}

static ps_store *open_store(const char *name) {
    ps_store *store;
    assert_int_equal(ps_store_open(scratch_path(name).text, 0, true, &store, &error), PS_OK);
    return store;
}

static void put(ps_store *store, uint64_t number, ps_status outcome) {
    assert_int_equal(ps_store_lock(store, NULL, &error), PS_OK);
    ps_store_write(store, key, number_codec, &number);
    assert_int_equal(ps_store_finish(store, outcome, &error), outcome);
}

static uint64_t get(ps_store *store) {
    uint64_t number = 0;
    assert_int_equal(ps_store_read(store, key, number_codec, &number, &error), PS_OK);
    return number;
}

TEST(changes_are_kept_only_when_committed) {
    ps_store *store = open_store("kept");
    assert_int_equal(get(store), 0);
    assert_false(ps_path_exists(scratch_path("kept").text));
    put(store, 5, PS_OK);
    put(store, 6, PS_REFUSED);
    uint64_t seed = ps_store_seed(store);
    ps_store_close(store);
    store = open_store("kept");
    assert_true(get(store) == 5 && ps_store_seed(store) == seed);
    ps_store_close(store);
    assert_int_equal(ps_store_open(scratch_path("kept").text, 1, true, &store, &error), PS_REFUSED);
}

TEST(a_commit_that_went_missing_is_noticed) {
    ps_store *store = open_store("rolled-back");
    put(store, 5, PS_OK);
    ps_store_close(store);
    assert_int_equal(ps_folder_note_commit(scratch_path("rolled-back").text, PS_LAST_COMMIT, 2, &error),
                     PS_OK);
    assert_int_equal(ps_store_open(scratch_path("rolled-back").text, 0, true, &store, &error), PS_FAILED);
    assert_contains(error.message, "damaged");
}

TEST(bulk_spans_transactions_and_its_orphans_are_collected) {
    enum { BLOCKS = 40, BLOCK_BYTES = 1 << 20 };
    char *bytes = ps_alloc(BLOCK_BYTES, 1);
    ps_change bulk[BLOCKS];
    for (uint64_t i = 0; i < BLOCKS; i++)
        bulk[i] = (ps_change){{PS_RECORD_BLOCK, 0, i}, {bytes, BLOCK_BYTES}};
    ps_phrase path = scratch_path("orphans");
    ps_database *database;
    ps_slice value;
    assert_int_equal(ps_folder_create(path.text, &error), PS_OK);
    assert_int_equal(ps_database_open(path.text, true, &database, &error), PS_OK);
    assert_int_equal(ps_database_write(database, bulk[0].key, bulk, BLOCKS, NULL, 0, &error), PS_OK);
    ps_database_close(database);
    ps_store *store = open_store("orphans");
    assert_int_equal(ps_store_read_block(store, bulk[BLOCKS - 1].key, &value, &error), PS_OK);
    put(store, 1, PS_OK);
    assert_int_equal(ps_store_read_block(store, bulk[BLOCKS - 1].key, &value, &error), PS_FAILED);
    ps_store_close(store);
    free(bytes);
}

RUN_TESTS(CASE(changes_are_kept_only_when_committed), CASE(a_commit_that_went_missing_is_noticed),
          CASE(bulk_spans_transactions_and_its_orphans_are_collected))
