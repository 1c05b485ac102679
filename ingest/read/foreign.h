/* Formats that playshare does not read, recognised so that the error can say how to convert them. */
#ifndef PS_INGEST_READ_FOREIGN_H
#define PS_INGEST_READ_FOREIGN_H

#include "base/buffer.h"

/* Fails with PS_BAD_INPUT unless `head`, the start of a file, looks like text. */
ps_status ps_refuse_foreign(ps_slice head, const char *file_name, ps_error *error);

#endif
