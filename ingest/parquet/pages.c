#include "ingest/parquet/pages.h"

#include <isa-l/crc.h>

#include "ingest/parquet/thrift.h"

enum { DATA_PAGE, INDEX_PAGE, DICTIONARY_PAGE, DATA_PAGE_V2 };
enum { FIRST_HEADER_BYTES = 512, MOST_HEADER_BYTES = 16 << 20 };

#define fail_levels(error) ps_fail_corrupt((error), "a page's levels are malformed")

typedef struct {
    int64_t kind;
    uint64_t offset; /* Of its body. */
    uint64_t packed_bytes;
    uint64_t plain_bytes;
    ps_thrift_field crc;
    uint64_t levels;
    int64_t encoding;
    bool has_old_levels;
    /* In version 2, the levels stand uncompressed before the values. */
    uint64_t repetition_bytes;
    uint64_t definition_bytes;
    bool is_stored_plain;
} page_header;

static page_header describe(const ps_leaf *leaf, const ps_thrift_struct *outer, uint64_t offset) {
    enum { KIND = 1, PLAIN_BYTES, PACKED_BYTES, CRC, V1, DICTIONARY = 7, V2 };
    const int64_t kind = outer->at[KIND].number;
    const ps_thrift_struct inner = ps_thrift_inner(outer->at[kind == DATA_PAGE      ? V1
                                                             : kind == DATA_PAGE_V2 ? V2
                                                                                    : DICTIONARY]);
    page_header page = {kind,
                        offset,
                        (uint64_t)outer->at[PACKED_BYTES].number,
                        (uint64_t)outer->at[PLAIN_BYTES].number,
                        outer->at[CRC],
                        (uint64_t)inner.at[1].number,
                        .encoding = inner.at[kind == DATA_PAGE_V2 ? 4 : 2].number};
    if (kind == DATA_PAGE)
        page.has_old_levels = (leaf->most_definition && inner.at[3].number != PS_RLE) ||
                              (leaf->most_repetition && inner.at[4].number != PS_RLE);
    if (kind == DATA_PAGE_V2) {
        page.definition_bytes = (uint64_t)inner.at[5].number;
        page.repetition_bytes = (uint64_t)inner.at[6].number;
        page.is_stored_plain = inner.at[7].found && !inner.at[7].number;
    }
    return page;
}

/* A header's size is known only once it has been read. */
static ps_status read_header(ps_pages *column, page_header *page, ps_error *error) {
    ps_page_source *source = column->source;
    const uint64_t offset = column->chunk.offset,
                   left = source->bytes->size - PS_MIN(offset, source->bytes->size);
    for (size_t wanted = FIRST_HEADER_BYTES;; wanted *= 8) {
        const size_t size = PS_MIN(wanted, left);
        char *room;
        ps_thrift_struct outer;
        PS_TRY(ps_page_room(&source->packed, size, &source->spare_bytes, &room, error));
        PS_TRY(ps_parquet_read_at(source->bytes, offset, room, size, error));
        ps_slice rest = {room, size};
        if (ps_thrift_take(&rest, &outer)) {
            *page = describe(column->leaf, &outer, offset + size - rest.size);
            break;
        }
        if (size == left || wanted >= PS_MIN(MOST_HEADER_BYTES, source->spare_bytes / 8))
            return ps_fail_corrupt(error, "a page's header is malformed");
    }
    const uint64_t level_bytes = page->repetition_bytes + page->definition_bytes;
    if ((page->packed_bytes | page->plain_bytes | page->levels | page->repetition_bytes |
         page->definition_bytes) > INT32_MAX ||
        page->packed_bytes > source->bytes->size - page->offset ||
        level_bytes > PS_MIN(page->packed_bytes, page->plain_bytes))
        return ps_fail_corrupt(error, "a page claims a size that it cannot have");
    if (page->has_old_levels)
        return ps_fail(
            error, PS_BAD_INPUT,
            "its levels are in an encoding that Parquet has given up. Export it again with a newer writer");
    column->chunk.offset = page->offset + page->packed_bytes;
    return PS_OK;
}

static ps_status read_body(ps_pages *column, const page_header *page, bool is_own, ps_values *values,
                           ps_slice *body, ps_error *error) {
    ps_page_source *source = column->source;
    const size_t level_bytes = page->repetition_bytes + page->definition_bytes;
    char *packed, *plain;
    uint64_t digest[2] = {0};
    PS_TRY(ps_page_room(&source->packed, page->packed_bytes, &source->spare_bytes, &packed, error));
    PS_TRY(ps_page_room(&values->page, page->plain_bytes, &source->spare_bytes, &plain, error));
    PS_TRY(ps_parquet_read_at(source->bytes, page->offset, packed, page->packed_bytes, error));
    if (page->crc.found &&
        crc32_gzip_refl(0, (const uint8_t *)packed, page->packed_bytes) != (uint32_t)page->crc.number)
        return ps_fail_corrupt(error, "a page does not have its checksum");
    if (is_own)
        source->kernel->digest((ps_slice){packed, page->packed_bytes}, page->offset, digest);
    source->digest[0] += digest[0];
    source->digest[1] += digest[1];
    memcpy(plain, packed, level_bytes);
    *body = (ps_slice){plain, page->plain_bytes};
    return ps_decompress(&source->codecs, page->is_stored_plain ? 0 : column->chunk.codec,
                         (ps_slice){packed + level_bytes, page->packed_bytes - level_bytes},
                         plain + level_bytes, page->plain_bytes - level_bytes, error);
}

static ps_status read_dictionary(ps_pages *column, const page_header *page, ps_error *error) {
    ps_slice body;
    PS_TRY(read_body(column, page, column->is_from_start, &column->dictionary, &body, error));
    column->dictionary.count = page->levels;
    column->dictionaries++;
    return ps_values_decode(&column->dictionary, column->leaf, PS_PLAIN, body, &column->source->spare_bytes,
                            error);
}

/* In version 1, each kind of level that a column has starts with its size. */
static bool take_levels(ps_slice *body, const page_header *page, uint32_t most, uint64_t stated_bytes,
                        ps_hybrid *runs) {
    uint32_t size = (uint32_t)stated_bytes;
    if (page->kind == DATA_PAGE && most > 0) {
        if (body->size < sizeof size)
            return false;
        memcpy(&size, body->data, sizeof size);
        *body = ps_slice_from(*body, sizeof size);
    }
    if (size > body->size)
        return false;
    *runs = most ? (ps_hybrid){{body->data, size}, .bits = 32 - (unsigned)__builtin_clz(most)}
                 : (ps_hybrid){.left = page->levels};
    *body = ps_slice_from(*body, size);
    return true;
}

static ps_status read_data(ps_pages *column, const page_header *page, ps_error *error) {
    const ps_leaf *leaf = column->leaf;
    ps_slice body;
    PS_TRY(read_body(column, page, column->starts_to_pass == 0, &column->plain, &body, error));
    if (!take_levels(&body, page, leaf->most_repetition, page->repetition_bytes, &column->repetitions) ||
        !take_levels(&body, page, leaf->most_definition, page->definition_bytes, &column->definitions) ||
        !ps_hybrid_count(column->definitions, page->levels, leaf->most_definition, &column->plain.count))
        return fail_levels(error);
    column->levels_left = page->levels;
    column->has_nulls = column->plain.count < page->levels;
    column->next_plain = 0;
    column->is_indexed = page->encoding == PS_PLAIN_DICTIONARY || page->encoding == PS_RLE_DICTIONARY;
    if (!column->is_indexed)
        return ps_values_decode(&column->plain, leaf, page->encoding, body, &column->source->spare_bytes,
                                error);
    column->indices =
        body.size ? (ps_hybrid){ps_slice_from(body, 1), .bits = (uint8_t)body.data[0]} : (ps_hybrid){0};
    return column->indices.bits <= 32 ? PS_OK : ps_fail_corrupt(error, "a page's indices are malformed");
}

/* Gives the count of the page's levels that come before the first row, which may be all. */
static bool count_earlier_levels(ps_pages *column, size_t *count) {
    ps_hybrid runs = column->repetitions;
    uint32_t repetitions[PS_BATCH_ROWS];
    for (*count = 0; *count < column->levels_left;) {
        const size_t some = PS_MIN(column->levels_left - *count, PS_BATCH_ROWS);
        if (!ps_hybrid_take(&runs, repetitions, some))
            return false;
        const size_t starts = ps_count_equal(repetitions, some, 0);
        if (starts >= column->starts_to_pass) {
            for (const uint32_t *level = repetitions; (column->starts_to_pass -= *level == 0) > 0; level++)
                ++*count;
            break;
        }
        column->starts_to_pass -= starts;
        *count += some;
    }
    return true;
}

static ps_status seek_first_row(ps_pages *column, ps_error *error) {
    size_t levels = column->starts_to_pass;
    if (!column->leaf->most_repetition)
        column->starts_to_pass = 0;
    else if (!count_earlier_levels(column, &levels))
        return fail_levels(error);
    if (levels == column->levels_left)
        column->levels_left = levels = 0;
    for (size_t some; levels > 0; levels -= some) {
        uint32_t numbers[PS_BATCH_ROWS], repetitions[PS_BATCH_ROWS];
        some = PS_MIN(levels, PS_BATCH_ROWS);
        PS_TRY(ps_pages_take(column, some, numbers, repetitions, error));
    }
    return PS_OK;
}

static ps_status read_next(ps_pages *column, ps_error *error) {
    page_header page;
    if (column->chunk.levels == 0)
        return ps_fail_corrupt(error, "a column has too few values");
    PS_TRY(read_header(column, &page, error));
    if (page.kind == DICTIONARY_PAGE)
        return read_dictionary(column, &page, error);
    if (page.kind != DATA_PAGE && page.kind != DATA_PAGE_V2)
        return page.kind == INDEX_PAGE ? PS_OK : ps_fail_corrupt(error, "a page is of an unknown kind");
    if (page.levels > column->chunk.levels)
        return ps_fail_corrupt(error, "a column has too many values");
    column->chunk.levels -= page.levels;
    /* An empty page is never read, and so is no part of the digest. */
    if (page.levels <= (column->leaf->most_repetition ? 0 : column->starts_to_pass)) {
        column->starts_to_pass -= page.levels;
        return PS_OK;
    }
    PS_TRY(read_data(column, &page, error));
    return column->starts_to_pass ? seek_first_row(column, error) : PS_OK;
}

void ps_pages_open(ps_pages *column, ps_column_chunk chunk, uint64_t first_row) {
    column->chunk = chunk;
    column->starts_to_pass = first_row + (first_row > 0 && column->leaf->most_repetition);
    column->is_from_start = first_row == 0;
    column->levels_left = column->dictionary.count = 0;
}

ps_status ps_pages_fill(ps_pages *column, ps_error *error) {
    ps_status status = PS_OK;
    while (status == PS_OK && column->levels_left == 0)
        status = read_next(column, error);
    if (status != PS_OK)
        ps_error_locate(error, "column %s", ps_quoted(ps_slice_of(column->leaf->path)).text);
    return status;
}

PS_CLONED static bool take_numbers(ps_pages *column, size_t count, uint32_t *numbers) {
    const uint32_t first = column->next_plain;
    uint32_t highest = 0;
    if (!column->is_indexed) {
#pragma omp simd
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            numbers[i] = first + i;
        column->next_plain += (uint32_t)count;
        return true;
    }
    if (!ps_hybrid_take(&column->indices, numbers, count))
        return false;
#pragma omp simd reduction(max : highest)
    for (size_t i = 0; i < count; i++)
        highest = PS_MAX(highest, numbers[i]);
    return count == 0 || highest < column->dictionary.count;
}

/* Which levels are null cannot be foreseen, so this does not branch on them. */
static void put_among_nulls(const uint32_t *present, const uint32_t *definitions, uint32_t defined,
                            size_t count, uint32_t *numbers) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
        const uint32_t is_present = definitions[i] == defined;
        numbers[i] = *present | (is_present - 1);
        present += is_present;
    }
}

ps_status ps_pages_take(ps_pages *column, size_t count, uint32_t *numbers, uint32_t *repetitions,
                        ps_error *error) {
    const uint32_t defined = column->leaf->most_definition;
    uint32_t definitions[PS_BATCH_ROWS], present_numbers[PS_BATCH_ROWS];
    column->levels_left -= count;
    if ((repetitions && !ps_hybrid_take(&column->repetitions, repetitions, count)) ||
        (column->has_nulls && !ps_hybrid_take(&column->definitions, definitions, count)))
        return fail_levels(error);
    const size_t present = column->has_nulls ? ps_count_equal(definitions, count, defined) : count;
    if (!take_numbers(column, present, present < count ? present_numbers : numbers))
        return ps_fail_corrupt(error, "a page's indices do not fit its dictionary");
    if (present == 0) {
        memset(numbers, UINT8_MAX, count * sizeof *numbers);
    } else if (present < count) {
        present_numbers[present] = PS_NULL_VALUE;
        put_among_nulls(present_numbers, definitions, defined, count, numbers);
    }
    return PS_OK;
}

void ps_pages_close(ps_pages *column) {
    ps_values_free(&column->dictionary, &column->source->spare_bytes);
    ps_values_free(&column->plain, &column->source->spare_bytes);
}

void ps_page_source_free(ps_page_source *source) {
    ps_page_buffer_free(&source->packed, &source->spare_bytes);
    ps_codecs_free(&source->codecs);
}
