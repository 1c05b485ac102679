#include "cli/settings/machine.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "base/text.h"

enum { FILE_MOST_BYTES = 1 << 20 };

/* A file holds "limit", or "quota period", or "max" for none. */
static uint64_t read_limit(const char *folder, const char *name) {
    char *path = ps_format("/sys/fs/cgroup%s/%s", folder, name);
    ps_buffer text = {0};
    ps_error ignored;
    uint64_t limit = UINT64_MAX, quota, period = 1;
    ps_file_read(path, FILE_MOST_BYTES, &text, &ignored);
    ps_slice rest = ps_trim(ps_buffer_slice(&text)), first;
    if (ps_slice_split(&rest, ' ', &first) && ps_parse_u64(first, &quota) &&
        (!rest.size || ps_parse_u64(rest, &period)) && period)
        limit = quota / period + (quota % period != 0);
    ps_buffer_free(&text);
    free(path);
    return limit;
}

/* The lowest on the way from this process's cgroup up to the root. */
static uint64_t cgroup_limit(const char *name) {
    ps_buffer text = {0};
    ps_error ignored;
    uint64_t limit = read_limit("", name);
    ps_file_read("/proc/self/cgroup", FILE_MOST_BYTES, &text, &ignored);
    char *folder = text.data ? strstr(text.data, "0::/") : NULL;
    if (folder) {
        folder += strlen("0::");
        for (char *end = folder + strcspn(folder, "\n"); end && end > folder; end = strrchr(folder, '/')) {
            *end = '\0';
            uint64_t own = read_limit(folder, name);
            limit = PS_MIN(limit, own);
        }
    }
    ps_buffer_free(&text);
    return limit;
}

uint64_t ps_machine_memory_bytes(void) {
    uint64_t physical = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    uint64_t unified = cgroup_limit("memory.max"), legacy = read_limit("/memory", "memory.limit_in_bytes");
    return PS_MIN(physical, PS_MIN(unified, legacy));
}

uint64_t ps_machine_cores(void) {
    return cgroup_limit("cpu.max");
}
