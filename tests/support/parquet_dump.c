/* Prints every value of every leaf of a Parquet file as the cell that it is read as, for comparing with
 * another reader: a line "# path" for each leaf, and then the text of each value that is not null, in hex. */

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "ingest/parquet/pages.h"
#include "ingest/parquet/value.h"

static ps_status print_chunk(ps_pages *pages, ps_buffer *scratch, ps_error *error) {
    while (!ps_pages_ended(pages)) {
        uint32_t numbers[PS_BATCH_ROWS];
        PS_TRY(ps_pages_fill(pages, error));
        const size_t count = PS_MIN(pages->levels_left, PS_BATCH_ROWS);
        PS_TRY(ps_pages_take(pages, count, numbers, NULL, error));
        for (size_t i = 0; i < count; i++) {
            if (numbers[i] == PS_NULL_VALUE)
                continue;
            const ps_slice text =
                ps_value_cell(pages->leaf, ps_value_at(ps_pages_values(pages), pages->leaf, numbers[i]),
                              scratch)
                    .text;
            for (size_t at = 0; at < text.size; at++)
                printf("%02x", (uint8_t)text.data[at]);
            putchar('\n');
        }
    }
    return PS_OK;
}

static ps_status print_leaf(ps_page_source *source, const ps_footer *footer, size_t leaf, ps_error *error) {
    ps_pages pages = {source, .leaf = &footer->leaves.items[leaf]};
    ps_buffer scratch = {0};
    ps_status status = PS_OK;
    printf("# %s\n", pages.leaf->path);
    for (size_t i = 0; i < footer->group_count; i++) {
        ps_column_chunk chunk;
        PS_CHECK(ps_footer_chunk(footer, &footer->groups[i], leaf, &chunk, error));
        ps_pages_open(&pages, chunk, 0);
        PS_CHECK(print_chunk(&pages, &scratch, error));
    }
done:
    ps_pages_close(&pages);
    ps_buffer_free(&scratch);
    return status;
}

int main(int argc, char **argv) {
    const int fd = open(argv[argc - 1], O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return PS_USAGE;
    const ps_parquet_bytes bytes = {fd, 0, (uint64_t)lseek(fd, 0, SEEK_END), 64 << 20};
    ps_page_source source = {&bytes, &ps_kernel_scalar, .spare_bytes = bytes.most_memory_bytes};
    ps_footer footer = {0};
    ps_error error;
    ps_status status = ps_footer_read(&bytes, &footer, &error);
    for (size_t leaf = 0; status == PS_OK && leaf < footer.leaves.count; leaf++)
        status = print_leaf(&source, &footer, leaf, &error);
    if (status != PS_OK)
        fprintf(stderr, "%s\n", error.message);
    ps_page_source_free(&source);
    ps_footer_free(&footer);
    return (int)status;
}
