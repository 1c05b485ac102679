#include "store/lmdb/guard.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/error.h"
#include "base/memory.h"

static const int signals[] = {SIGBUS, SIGSEGV, SIGABRT, SIGFPE};
static struct sigaction previous[PS_COUNT(signals)];
static char message[PS_MESSAGE_BYTES];
static size_t message_bytes;
static unsigned depth;

static void on_fault(int number) {
    (void)number;
    ssize_t written = write(STDERR_FILENO, message, message_bytes);
    (void)written;
    _exit(PS_FAILED);
}

void ps_guard_enter(const char *store_path) {
    if (depth++ > 0)
        return;
    snprintf(message, sizeof message, "playshare: the store %s is damaged: reading it caused a fault. %s\n",
             store_path, PS_DAMAGE_REMEDY);
    message_bytes = strlen(message);
    struct sigaction action = {.sa_handler = on_fault};
    for (size_t i = 0; i < PS_COUNT(signals); i++)
        sigaction(signals[i], &action, &previous[i]);
}

void ps_guard_leave(void) {
    if (--depth > 0)
        return;
    for (size_t i = 0; i < PS_COUNT(signals); i++)
        sigaction(signals[i], &previous[i], NULL);
}
