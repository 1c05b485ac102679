/* Calls of the contract as a batch for Safe's Transaction Builder. */
#ifndef PS_OUTPUT_SAFE_H
#define PS_OUTPUT_SAFE_H

#include "engine/plan/plan.h"

void ps_write_safe_calls(const ps_vault *vault, const char *name, const ps_buffer *calls, size_t count,
                         ps_buffer *out);
void ps_write_safe_batch(const ps_plan *plan, ps_buffer *out);

#endif
