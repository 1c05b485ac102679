#include "ingest/rows/rejects.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "ingest/kernel/kernel.h"

enum { STEM_MOST_BYTES = 80, FLUSH_BYTES = 256 << 10 };

void ps_reject_add_line(ps_buffer *out, const ps_ingest *ingest, const ps_reject *reject) {
    ps_add_file_name(out, ingest->files[reject->source].name);
    ps_buffer_printf(out, ":%" PRIu64 ": ", reject->line);
    ps_add_printable(out, reject->reason, PS_MESSAGE_BYTES);
}

/* Keeps apart files of one name, and gives a file that is read twice the same rejects file. */
static uint64_t identity_of(const ps_report *report, const ps_reject *rejects, size_t count) {
    uint64_t digest[2] = {report->fault_line ? report->fault_line : report->facts.digest[0]};
    for (size_t i = 0; report->fault_line && i < count; i++)
        ps_kernel_scalar.digest(rejects[i].row, digest[0], digest);
    return digest[0];
}

static char *base_path(const char *folder, const char *name, uint64_t identity) {
    const char *stem = strcmp(name, "-") == 0 ? "stdin" : ps_path_name(name);
    size_t size = strspn(stem, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_");
    return ps_format("%s/%.*s-%012" PRIx64, folder,
                     size > STEM_MOST_BYTES ? STEM_MOST_BYTES
                     : size                 ? (int)size
                                            : 4,
                     size ? stem : "file", identity >> 16);
}

static void add_row(ps_buffer *rows, const ps_report *report, ps_slice row) {
    size_t start = rows->size;
    ps_buffer_add_slice(rows, report->is_json ? ps_trim(row) : row);
    for (size_t at = start; report->is_json && at < rows->size; at++)
        if (rows->data[at] == '\n' || rows->data[at] == '\r')
            rows->data[at] = ' ';
    ps_buffer_add_char(rows, ps_slice_ends(ps_buffer_slice(&report->header), "\r") ? '\r' : '\n');
}

static ps_status save_file(const ps_ingest *ingest, const ps_reject *rejects, size_t count,
                           const char *folder, ps_buffer *first_path, ps_error *error) {
    const ps_report *report = &ingest->reports[rejects->source];
    ps_spill rows = {0}, reasons = {0};
    ps_buffer row = {0}, reason = {0};
    ps_spill_add(&rows, ps_buffer_slice(&report->header));
    for (size_t i = 0; i < count; i++) {
        add_row(&row, report, rejects[i].row);
        ps_reject_add_line(&reason, ingest, &rejects[i]);
        ps_buffer_add_char(&reason, '\n');
        if (row.size + reason.size >= FLUSH_BYTES || i + 1 == count) {
            ps_spill_drain(&rows, &row);
            ps_spill_drain(&reasons, &reason);
        }
    }
    ps_buffer_free(&row);
    ps_buffer_free(&reason);
    char *base = base_path(folder, ingest->files[rejects->source].name, identity_of(report, rejects, count));
    char *rows_path = ps_format("%s.%s", base, report->is_json ? "ndjson" : "csv");
    char *reasons_path = ps_format("%s.reasons.txt", base);
    /* One that is there already may have been half mended by hand. */
    ps_status status = ps_path_exists(rows_path)
                           ? PS_OK
                           : ps_file_replace_as(rows_path, ps_spill_finish(&rows), PS_PRIVATE_FILE, error);
    if (status == PS_OK)
        status = ps_file_replace_as(reasons_path, ps_spill_finish(&reasons), PS_PRIVATE_FILE, error);
    if (first_path->size == 0)
        ps_buffer_add_text(first_path, rows_path);
    free(reasons_path);
    free(rows_path);
    free(base);
    ps_spill_free(&rows);
    ps_spill_free(&reasons);
    return status;
}

ps_status ps_rejects_save(const ps_ingest *ingest, const char *folder, ps_buffer *first_path,
                          ps_error *error) {
    if (ingest->reject_count > 0)
        PS_TRY(ps_folder_create_as(folder, PS_PRIVATE_FOLDER, error));
    for (size_t start = 0, end = 0; start < ingest->reject_count; start = end) {
        while (end < ingest->reject_count && ingest->rejects[end].source == ingest->rejects[start].source)
            end++;
        PS_TRY(save_file(ingest, ingest->rejects + start, end - start, folder, first_path, error));
    }
    return PS_OK;
}
