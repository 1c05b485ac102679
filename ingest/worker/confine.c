#include "ingest/worker/confine.h"

#include <errno.h>
#include <linux/landlock.h>
#include <sched.h>
#include <seccomp.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/memory.h"

bool ps_confine_landlock(void) {
    /* Every right that each version of the interface knows. Older headers lack the later ones. */
    static const uint64_t file_rights[] = {
        0, (1 << 13) - 1, (1 << 14) - 1, (1 << 15) - 1, (1 << 15) - 1, (1 << 16) - 1};
    long version = syscall(SYS_landlock_create_ruleset, NULL, 0, LANDLOCK_CREATE_RULESET_VERSION);
    if (version < 1)
        return false;
    const uint64_t handled[] = {file_rights[PS_MIN(version, 5)], version >= 4 ? 3 : 0, version >= 6 ? 3 : 0};
    /* No rule is added, so nothing is allowed. */
    int ruleset = (int)syscall(SYS_landlock_create_ruleset, handled, sizeof handled, 0);
    if (ruleset < 0)
        return false;
    bool applied =
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && syscall(SYS_landlock_restrict_self, ruleset, 0) == 0;
    close(ruleset);
    return applied;
}

bool ps_confine_seccomp(void) {
    static const char *const allowed[] = {"read",
                                          "pread64",
                                          "write",
                                          "pwrite64",
                                          "lseek",
                                          "fstat",
                                          "newfstatat",
                                          "close",
                                          "sendmsg",
                                          "recvmsg",
                                          "mmap",
                                          "munmap",
                                          "mremap",
                                          "mprotect",
                                          "madvise",
                                          "brk",
                                          "futex",
                                          "rseq",
                                          "rt_sigaction",
                                          "rt_sigprocmask",
                                          "rt_sigreturn",
                                          "sigaltstack",
                                          "getrandom",
                                          "set_robust_list",
                                          "sched_getaffinity",
                                          "sched_yield",
                                          "sysinfo",
                                          "getpid",
                                          "gettid",
                                          "clock_gettime",
                                          "restart_syscall",
                                          "exit",
                                          "exit_group"};
    scmp_filter_ctx filter = seccomp_init(SCMP_ACT_ERRNO(EPERM));
    int code = filter ? 0 : -ENOMEM;
    for (size_t i = 0; i < PS_COUNT(allowed); i++)
        code = code ? code
                    : seccomp_rule_add(filter, SCMP_ACT_ALLOW, seccomp_syscall_resolve_name(allowed[i]), 0);
    /* Threads only. A filter cannot see clone3's flags, so the C library is made to fall back on clone. */
    code = code ? code
                : seccomp_rule_add(filter, SCMP_ACT_ALLOW, SCMP_SYS(clone), 1,
                                   SCMP_A0(SCMP_CMP_MASKED_EQ, CLONE_THREAD, CLONE_THREAD));
    code = code ? code : seccomp_rule_add(filter, SCMP_ACT_ERRNO(ENOSYS), SCMP_SYS(clone3), 0);
    /* Without this, Linux before 5.16 makes each load wait for the addresses of earlier stores. That guards
     * against foreign code within the process, and none runs here. Failing to set it costs only speed. */
    if (code == 0)
        (void)seccomp_attr_set(filter, SCMP_FLTATR_CTL_SSB, 1);
    code = code ? code : seccomp_load(filter);
    seccomp_release(filter);
    return code == 0;
}
