/* What the machine offers this process, within its cgroup's limits. */
#ifndef PS_CLI_SETTINGS_MACHINE_H
#define PS_CLI_SETTINGS_MACHINE_H

#include <stdint.h>

uint64_t ps_machine_memory_bytes(void);
/* UINT64_MAX where no quota is set. */
uint64_t ps_machine_cores(void);

#endif
