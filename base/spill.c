#include "base/spill.h"

#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/files.h"

enum { READ_BYTES = 256 << 10 };

static size_t allowance_bytes = SIZE_MAX;
static atomic_size_t held_bytes;

void ps_spill_allow(size_t bytes) {
    allowance_bytes = bytes;
}

size_t ps_spill_allowance(void) {
    return allowance_bytes;
}

static void release_memory(ps_spill *spill) {
    held_bytes -= spill->memory.size;
    ps_buffer_free(&spill->memory);
}

static void move_to_disk(ps_spill *spill) {
    ps_error error;
    if (ps_scratch_open(&spill->fd, &error) != PS_OK)
        ps_die("%s", error.message);
    spill->on_disk = true;
    ps_scratch_write(spill->fd, ps_buffer_slice(&spill->memory), 0);
    release_memory(spill);
}

void ps_spill_add(ps_spill *spill, ps_slice bytes) {
    PS_ASSERT(!spill->bytes.data);
    if (bytes.size == 0)
        return;
    /* A buffer takes up to twice the room of what it holds. */
    if (!spill->on_disk && held_bytes + bytes.size > allowance_bytes / 2)
        move_to_disk(spill);
    if (spill->on_disk) {
        ps_scratch_write(spill->fd, bytes, spill->bytes.size);
    } else {
        held_bytes += bytes.size;
        ps_buffer_add_slice(&spill->memory, bytes);
    }
    spill->bytes.size += bytes.size;
}

void ps_spill_drain(ps_spill *spill, ps_buffer *buffer) {
    ps_spill_add(spill, ps_buffer_slice(buffer));
    ps_buffer_clear(buffer);
}

ps_slice ps_spill_finish(ps_spill *spill) {
    PS_ASSERT(!spill->bytes.data);
    if (!spill->on_disk)
        return spill->bytes = (ps_slice){ps_buffer_text(&spill->memory), spill->memory.size};
    spill->bytes.data = mmap(NULL, spill->bytes.size, PROT_READ, MAP_SHARED, spill->fd, 0);
    if (spill->bytes.data == MAP_FAILED)
        ps_die("cannot read the scratch file: %s", strerror(errno));
    close(spill->fd);
    return spill->bytes;
}

ps_status ps_spill_read_file(ps_spill *spill, const char *path, const char *magic, ps_error *error) {
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return ps_fail_system(error, "read", path);
    ps_buffer part = {0};
    char *room = ps_buffer_room(&part, READ_BYTES);
    ssize_t got;
    while ((got = ps_read_fully(fd, room, READ_BYTES, -1)) > 0) {
        const ps_slice bytes = {room, (size_t)got};
        ps_spill_add(spill, bytes);
        if (spill->bytes.size == bytes.size && !ps_slice_starts(bytes, magic))
            break;
    }
    ps_status status = got < 0 ? ps_fail_system(error, "read", path) : PS_OK;
    close(fd);
    ps_buffer_free(&part);
    ps_spill_finish(spill);
    return status;
}

void ps_spill_free(ps_spill *spill) {
    if (spill->on_disk && spill->bytes.data)
        munmap((void *)spill->bytes.data, spill->bytes.size);
    else if (spill->on_disk)
        close(spill->fd);
    release_memory(spill);
    *spill = (ps_spill){0};
}
