/* The process that parses telemetry. Players write that data, so it is kept apart from the store and the
 * settings. It is the program run anew, because OpenMP hangs in a child that was only forked. */
#ifndef PS_INGEST_WORKER_WORKER_H
#define PS_INGEST_WORKER_WORKER_H

/* For main() to call when its argument is PS_WORKER_ARGUMENT. */
_Noreturn void ps_worker_main(void);

#endif
