/* The format lets a page of version 1 end in the middle of a row, and each leaf's in another place. Today's
 * pyarrow does not do that, so these pages are made here. */
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"
#include "ingest/parquet/entries.h"
#include "tests/support/unit.h"

enum { ROWS = 600, LONGEST_LIST = 700, KEYS = 0, VALUES = 1, LEAVES = 2, WANTED_KEYS = 2 };

/* An empty list has one level too. Its definition is 0, a key's is 1, and a value's is 2. */
typedef struct {
    uint8_t repetition;
    uint8_t definition;
    int32_t parts[LEAVES];
} level;

typedef struct {
    level *levels;
    size_t level_count;
    ps_buffer objects[ROWS];
    ps_buffer bytes;
    ps_column_chunk chunks[LEAVES];
    uint64_t digest; /* Of each page that is not empty, seeded by its place. */
} map_column;

static void add_row(map_column *map, ps_buffer *object) {
    const uint32_t count = random_below(random_below(100) ? 5 : LONGEST_LIST);
    ps_buffer_add_text(object, "{");
    if (count == 0)
        PS_APPEND(map->levels, map->level_count);
    for (uint32_t i = 0; i < count; i++) {
        const level own = {
            i > 0, random_below(4) ? 2 : 1, {(int32_t)random_below(4), (int32_t)random_below(9000) - 9}};
        *PS_APPEND(map->levels, map->level_count) = own;
        if (own.definition == 2 && own.parts[KEYS] < WANTED_KEYS)
            ps_buffer_printf(object, "%s\"%d\":\"%d\"", object->size > 1 ? "," : "", own.parts[KEYS],
                             own.parts[VALUES]);
    }
    ps_buffer_add_text(object, "}");
}

/* The next field of a Thrift struct, in its compact form. */
static void add_number(ps_buffer *out, size_t number) {
    ps_buffer_add_char(out, 0x15);
    for (number *= 2; number >= 0x80; number >>= 7)
        ps_buffer_add_char(out, (char)(number | 0x80));
    ps_buffer_add_char(out, (char)number);
}

static void add_page(ps_buffer *out, const level *levels, size_t count, uint8_t leaf, uint64_t *digest) {
    const uint8_t defined = leaf + 1;
    ps_buffer body = {0};
    for (int is_definition = 0; is_definition <= 1; is_definition++) {
        ps_buffer_add(&body, &(uint32_t){2 * (uint32_t)count}, sizeof(uint32_t));
        for (const level *own = levels; own < levels + count; own++)
            ps_buffer_add(
                &body, (uint8_t[]){2, is_definition ? PS_MIN(own->definition, defined) : own->repetition}, 2);
    }
    for (const level *own = levels; own < levels + count; own++)
        if (own->definition >= defined)
            ps_buffer_add(&body, &own->parts[leaf], sizeof *own->parts);
    const size_t outer[] = {0, body.size, body.size}, inner[] = {count, PS_PLAIN, PS_RLE, PS_RLE};
    for (size_t i = 0; i < PS_COUNT(outer); i++)
        add_number(out, outer[i]);
    ps_buffer_add_char(out, 0x2C);
    for (size_t i = 0; i < PS_COUNT(inner); i++)
        add_number(out, inner[i]);
    ps_buffer_add(out, "\0", 2);
    uint64_t own[2];
    ps_kernel_scalar.digest(ps_buffer_slice(&body), out->size, own);
    *digest += count > 0 ? own[0] : 0;
    ps_buffer_add_slice(out, ps_buffer_slice(&body));
    ps_buffer_free(&body);
}

static void add_chunk(map_column *map, uint8_t leaf) {
    const uint32_t most = 1U << random_below(11);
    map->chunks[leaf] = (ps_column_chunk){map->bytes.size, map->level_count, 0};
    for (size_t first = 0, count; first < map->level_count; first += count) {
        count = 1 + random_below(most);
        count = PS_MIN(count, map->level_count - first);
        if (random_below(8) == 0)
            add_page(&map->bytes, map->levels, 0, leaf, &map->digest);
        add_page(&map->bytes, map->levels + first, count, leaf, &map->digest);
    }
}

static ps_status read_rows(ps_entries *entries, const map_column *map, size_t first, size_t end) {
    static ps_names names;
    static ps_consumer consumer = {.names = &names};
    ps_error error;
    while (names.count < WANTED_KEYS)
        ps_names_add(&names, PS_GAME, names.count ? "1" : "0", true);
    entries->path = ps_path_start(&names);
    for (size_t leaf = 0; leaf < LEAVES; leaf++)
        ps_entry_leaf_open(&entries->leaves[leaf], map->chunks[leaf], first);
    for (size_t count; first < end; first += count) {
        count = 1 + random_below((uint32_t)PS_MIN(end - first, PS_BATCH_ROWS));
        PS_TRY(ps_entries_take(entries, &consumer, count, &error));
        for (size_t row = 0; row < count; row++)
            assert_true(
                ps_slice_equal(ps_entries_object(entries, row), ps_buffer_slice(&map->objects[first + row])));
    }
    return end == ROWS ? ps_entries_check_end(entries, &error) : PS_OK;
}

/* Reads the rows in ranges of random sizes, or in one. Gives the digest, or 0 after a fault. */
static uint64_t read_map(const map_column *map, bool in_ranges) {
    char path[] = "map", key[] = "key", value[] = "value";
    ps_leaf items[LEAVES];
    for (uint32_t leaf = 0; leaf < LEAVES; leaf++)
        items[leaf] = (ps_leaf){path,
                                leaf == KEYS ? key : value,
                                sizeof(int32_t),
                                PS_STORED_INT32,
                                PS_MEANS_NUMBER,
                                .most_definition = leaf + 1,
                                .most_repetition = 1};
    const ps_parquet_bytes bytes = {memfd_create("map", MFD_CLOEXEC), 0, map->bytes.size, 1 << 20};
    assert_true(ps_write_fully(bytes.fd, map->bytes.data, map->bytes.size, 0));
    ps_page_source source = {&bytes, &ps_kernel_scalar, .spare_bytes = bytes.most_memory_bytes};
    ps_entries *entries =
        ps_entries_create(&source, &(ps_leaves){items, LEAVES}, (size_t[]){KEYS, VALUES}, LEAVES);
    ps_status status = PS_OK;
    for (size_t first = 0, end; status == PS_OK && first < ROWS; first = end) {
        end = in_ranges ? first + 1 + random_below((uint32_t)(ROWS - first)) : ROWS;
        status = read_rows(entries, map, first, end);
    }
    ps_entries_free(entries);
    ps_page_source_free(&source);
    close(bytes.fd);
    return status == PS_OK ? source.digest[0] : 0;
}

/* All but the pages of its values. */
static map_column *random_map(void) {
    map_column *map = ps_alloc(1, sizeof *map);
    for (size_t row = 0; row < ROWS; row++)
        add_row(map, &map->objects[row]);
    add_chunk(map, KEYS);
    return map;
}

static void free_map(map_column *map) {
    for (size_t row = 0; row < ROWS; row++)
        ps_buffer_free(&map->objects[row]);
    ps_buffer_free(&map->bytes);
    free(map->levels);
    free(map);
}

TEST(any_ranges_of_rows_give_the_same_objects_and_digest) {
    for (unsigned trial = 0; trial < 100; trial++) {
        map_column *map = random_map();
        add_chunk(map, VALUES);
        assert_int_equal(read_map(map, false), map->digest);
        assert_int_equal(read_map(map, true), map->digest);
        free_map(map);
    }
}

TEST(values_whose_rows_begin_elsewhere_than_their_keys_are_refused) {
    for (unsigned trial = 0; trial < 100; trial++) {
        map_column *map = random_map();
        map->levels[random_below((uint32_t)map->level_count)].repetition ^= 1;
        add_chunk(map, VALUES);
        assert_int_equal(read_map(map, trial % 2), 0);
        free_map(map);
    }
}

RUN_TESTS(CASE(any_ranges_of_rows_give_the_same_objects_and_digest),
          CASE(values_whose_rows_begin_elsewhere_than_their_keys_are_refused))
