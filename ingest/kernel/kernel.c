#include "ingest/kernel/kernel.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the kernels read text as little-endian words");

size_t ps_kernels_available(const ps_kernel *kernels[PS_MOST_KERNELS]) {
    size_t count = 0;
#ifdef __x86_64__
    bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("popcnt");
    if (avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") &&
        __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vl") &&
        __builtin_cpu_supports("avx512vbmi") && __builtin_cpu_supports("avx512vbmi2"))
        kernels[count++] = &ps_kernel_avx512;
    if (avx2)
        kernels[count++] = &ps_kernel_avx2;
#endif
    kernels[count++] = &ps_kernel_scalar;
    return count;
}

ps_status ps_kernel_select(const ps_kernel **kernel, ps_error *error) {
    const ps_kernel *kernels[PS_MOST_KERNELS];
    size_t count = ps_kernels_available(kernels);
    const char *wanted = getenv("PLAYSHARE_KERNEL");
    for (size_t i = 0; i < count; i++) {
        *kernel = kernels[i];
        if (!wanted || !*wanted || strcmp(wanted, kernels[i]->name) == 0)
            return PS_OK;
    }
    return ps_fail(
        error, PS_USAGE,
        "PLAYSHARE_KERNEL is %s, which this processor does not run. The kernels are avx512, avx2 and "
        "scalar, and the best one here is %s",
        ps_quoted(ps_slice_of(wanted ? wanted : "")).text, kernels[0]->name);
}
