#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ingest/worker/confine.h"
#include "tests/support/unit.h"

enum { OPENED_FILE = 1, OPENED_SOCKET = 2, RAN_PROGRAM = 4, NOT_SUPPORTED = 8 };

/* What a process can still do after `confine`, which may be NULL. */
static int abilities_after(bool (*confine)(void)) {
    ps_phrase settings = scratch_file("playshare.ini", "[chain]\n");
    pid_t child = fork();
    if (child == 0) {
        if (confine && !confine())
            _exit(NOT_SUPPORTED);
        int able = (open(settings.text, O_RDONLY) >= 0 ? OPENED_FILE : 0) |
                   (socket(AF_INET, SOCK_STREAM, 0) >= 0 ? OPENED_SOCKET : 0);
        execl("/bin/sh", "sh", "-c", ps_phrase_of("exit %d", able | RAN_PROGRAM).text, (char *)NULL);
        _exit(able);
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_true(WIFEXITED(outcome));
    if (WEXITSTATUS(outcome) == NOT_SUPPORTED)
        skip();
    return WEXITSTATUS(outcome);
}

TEST(seccomp_bars_files_sockets_and_programs) {
    assert_int_equal(abilities_after(NULL), OPENED_FILE | OPENED_SOCKET | RAN_PROGRAM);
    assert_int_equal(abilities_after(ps_confine_seccomp), 0);
}

TEST(landlock_alone_bars_files_and_programs) {
    assert_int_equal(abilities_after(ps_confine_landlock) & (OPENED_FILE | RAN_PROGRAM), 0);
}

RUN_TESTS(CASE(seccomp_bars_files_sockets_and_programs), CASE(landlock_alone_bars_files_and_programs))
