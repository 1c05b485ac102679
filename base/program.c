#include "base/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"

enum { OUTPUT_MOST_BYTES = 1 << 20, READ_BYTES = 4096, POLL_MS = 10 };

/* Cuts `text` into words in place. The caller frees the list. */
static char **split_words(char *text, const char *last_argument) {
    char **words = NULL;
    size_t count = 0;
    for (char *at = text + strspn(text, " \t"); *at; at += strspn(at, " \t")) {
        char *out = at, quote = '\0';
        *PS_APPEND(words, count) = out;
        for (; *at && (quote || (*at != ' ' && *at != '\t')); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? '\0' : *at);
            else
                *out++ = *at;
        }
        at += *at != '\0';
        *out = '\0';
    }
    if (last_argument && count)
        *PS_APPEND(words, count) = (char *)last_argument;
    return ps_extend(words, count, sizeof *words);
}

static int spawn(char **words, int input_fd, int output_fd, pid_t *pid) {
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t defaults;
    sigfillset(&defaults);
    posix_spawn_file_actions_init(&actions);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int code = words[0] ? posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO) : ENOENT;
    code = code ? code : posix_spawn_file_actions_adddup2(&actions, output_fd, STDOUT_FILENO);
    code = code ? code : posix_spawnp(pid, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return code;
}

static ps_status collect(pid_t pid, int fd, unsigned timeout_seconds, ps_buffer *output, bool keeps_output,
                         ps_error *error) {
    int64_t deadline_ms = ps_monotonic_ms() + (int64_t)timeout_seconds * 1000;
    int outcome = 0;
    bool ended = false;
    for (struct pollfd source = {fd, POLLIN, 0};
         ps_monotonic_ms() < deadline_ms && output->size <= OUTPUT_MOST_BYTES;) {
        ended = ended || waitpid(pid, &outcome, WNOHANG) == pid;
        ssize_t got = poll(&source, 1, ended ? 0 : POLL_MS) > 0
                          ? read(fd, ps_buffer_room(output, READ_BYTES), READ_BYTES)
                          : -1;
        if (got > 0)
            ps_buffer_grew(output, keeps_output ? (size_t)got : 0);
        else if (ended)
            return outcome == 0 ? PS_OK
                   : WIFEXITED(outcome)
                       ? ps_fail(error, PS_LATER, "the program exited with %d", WEXITSTATUS(outcome))
                       : ps_fail(error, PS_LATER, "the program was ended by signal %d", WTERMSIG(outcome));
        source.fd = got == 0 ? -1 : source.fd;
    }
    if (!ended) {
        kill(pid, SIGKILL);
        waitpid(pid, &outcome, 0);
    }
    return ps_fail(error, PS_LATER, "the program took more than %u seconds, or printed more than 1 MiB",
                   timeout_seconds);
}

ps_status ps_program_run(ps_program program, const char *last_argument, ps_slice input, ps_buffer *output,
                         ps_error *error) {
    char *text = ps_format("%s", program.command);
    char **words = split_words(text, last_argument);
    ps_buffer dropped = {0};
    int input_fd = memfd_create("playshare-request", MFD_CLOEXEC), ends[2] = {-1, -1};
    pid_t pid = 0;
    bool ready =
        input_fd >= 0 && ps_write_fully(input_fd, input.data, input.size, 0) && pipe2(ends, O_CLOEXEC) == 0;
    int code = ready ? spawn(words, input_fd, ends[1], &pid) : errno;
    if (ready)
        close(ends[1]);
    ps_status status = !ready || code ? ps_fail(error, PS_USAGE, "cannot run %s: %s",
                                                words[0] ? words[0] : "it", strerror(code))
                                      : collect(pid, ends[0], program.timeout_seconds,
                                                output ? output : &dropped, output != NULL, error);
    ps_buffer_free(&dropped);
    if (ready)
        close(ends[0]);
    if (input_fd >= 0)
        close(input_fd);
    free(words);
    free(text);
    return status;
}
