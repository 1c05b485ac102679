#include "workflow/night/versions.h"

#include <string.h>

#include "base/memory.h"
#include "store/records/generations.h"

static int by_name_and_epoch(const void *left, const void *right) {
    const ps_source *a = left, *b = right;
    const int order = strcmp(a->name, b->name);
    return order ? order : PS_ORDER(a->epoch, b->epoch);
}

ps_status ps_versions_load(ps_store *store, const ps_input_files *files, ps_versions *versions,
                           ps_error *error) {
    *versions = (ps_versions){.files = files, .file_numbers = ps_alloc(files->count, sizeof(size_t))};
    for (size_t i = 0; i < files->count; i++)
        versions->file_numbers[ps_string_set_add(&versions->names, ps_slice_of(files->items[i].name))] = i;
    for (ps_key key = {.kind = PS_RECORD_SOURCES}; ps_store_seek(store, &key);
         key = (ps_key){key.kind, key.major + 1, 0})
        PS_TRY(ps_store_sources(store, (uint32_t)key.major, &versions->stored, error));
    ps_sort(versions->stored.items, versions->stored.count, sizeof(ps_source), by_name_and_epoch);
    return PS_OK;
}

void ps_versions_free(ps_versions *versions) {
    ps_sources_free(&versions->stored);
    ps_string_set_free(&versions->names);
    free(versions->file_numbers);
}

ps_sources ps_versions_of(const ps_versions *versions, const char *name) {
    ps_source *items = versions->stored.items;
    size_t first = 0, count = 0;
    for (size_t end = versions->stored.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (strcmp(items[middle].name, name) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (first + count < versions->stored.count && strcmp(items[first + count].name, name) == 0)
        count++;
    return (ps_sources){count ? items + first : NULL, count};
}

const ps_input_file *ps_versions_file(const ps_versions *versions, const char *name) {
    size_t number;
    return ps_string_set_find(&versions->names, ps_slice_of(name), &number)
               ? &versions->files->items[versions->file_numbers[number]]
               : NULL;
}
