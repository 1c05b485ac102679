#include "ingest/worker/worker.h"

#include <malloc.h>
#include <omp.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "ingest/worker/channel.h"
#include "ingest/worker/confine.h"
#include "ingest/worker/pipeline.h"

static bool next_file(void *context, int *fd, ps_buffer *name, uint32_t *flags) {
    (void)context;
    return ps_channel_request(PS_SOCKET_FD, fd, name, flags);
}

static ps_worker_shared *receive_job(ps_job *job) {
    struct stat info;
    ps_worker_shared *shared = MAP_FAILED;
    if (fstat(PS_JOB_FD, &info) == 0 && (size_t)info.st_size > sizeof *shared)
        shared = mmap(NULL, (size_t)info.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, PS_JOB_FD, 0);
    if (shared == MAP_FAILED ||
        !ps_decode(ps_job_codec,
                   (ps_slice){(const char *)(shared + 1), (size_t)info.st_size - sizeof *shared}, job))
        ps_die("%s is for playshare's own use", PS_WORKER_ARGUMENT);
    return shared;
}

/* Each merge and seal takes megabytes for a moment. Giving them back would interrupt every other thread. */
static void keep_freed_memory(void) {
#ifdef M_TRIM_THRESHOLD
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

void ps_worker_main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    closefrom(PS_SOCKET_FD + PS_WORKER_FDS);
    ps_job job = {0};
    ps_worker_shared *shared = receive_job(&job);
    const ps_kernel *kernel;
    ps_error error;
    if (ps_kernel_select(&kernel, &error) != PS_OK)
        ps_die("%s", error.message);
    keep_freed_memory();
    ps_encodings_load();
    omp_set_num_threads((int)job.threads);
    ps_spool spool = {.fd = PS_SPOOL_FD};
    bool files_barred = ps_confine_landlock(), calls_barred = ps_confine_seccomp();
    if (!(files_barred && calls_barred)) {
        const char *lacking = files_barred ? "seccomp" : calls_barred ? "Landlock" : "Landlock and seccomp";
        if (job.must_confine)
            ps_die("this kernel lacks %s, and limits.require_confinement is set", lacking);
        ps_spool_add(&spool, PS_SPOOL_UNCONFINED, 0, 0, ps_slice_of(lacking));
    }
    ps_pipeline_run(&job, kernel, (ps_file_feed){next_file, NULL, &shared->progress_bytes, PS_SCRATCH_FD},
                    &spool);
    /* Exit handlers, such as a leak checker's, would want what has been given up. */
    _exit(PS_OK);
}
