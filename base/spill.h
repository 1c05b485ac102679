/* Bytes that grow with the play, written once and then read. They stay in memory while all such bytes in the
 * process are within an allowance, and otherwise go to a scratch file, which is mapped for reading. */
#ifndef PS_BASE_SPILL_H
#define PS_BASE_SPILL_H

#include "base/buffer.h"

/* Starts zeroed. Use each from one thread at a time. */
typedef struct {
    ps_slice bytes; /* Its size is always current. Its data is NULL until it is finished. */
    ps_buffer memory;
    bool on_disk;
    int fd;
} ps_spill;

/* There is no bound until this is called. Other buffers that can trade speed for room take the same size. */
void ps_spill_allow(size_t bytes);
size_t ps_spill_allowance(void);

/* A full disk ends the process, as a lack of memory does. */
void ps_spill_add(ps_spill *spill, ps_slice bytes);
/* Moves a buffer's content to the end of the spill. */
void ps_spill_drain(ps_spill *spill, ps_buffer *buffer);
/* Nothing can be added afterwards. */
ps_slice ps_spill_finish(ps_spill *spill);
/* Fills an empty spill with a file or a pipe, and finishes it. Of one that does not start with `magic`, only
 * the start is read. */
ps_status ps_spill_read_file(ps_spill *spill, const char *path, const char *magic, ps_error *error);
void ps_spill_free(ps_spill *spill);

#endif
