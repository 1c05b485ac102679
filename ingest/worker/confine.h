/* Takes from this process the network, the file system and the starting of programs, for good. It keeps only
 * the descriptors that it has or is handed. Call it before the first thread: Landlock leaves existing ones
 * free. */
#ifndef PS_INGEST_WORKER_CONFINE_H
#define PS_INGEST_WORKER_CONFINE_H

#include <stdbool.h>

/* Each is true if the kernel applied it. Either alone keeps files out of reach; only seccomp covers all the
 * rest. */
bool ps_confine_landlock(void);
bool ps_confine_seccomp(void);

#endif
