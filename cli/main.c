#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/files.h"
#include "base/memory.h"
#include "cli/render/help.h"
#include "cli/render/notices.h"
#include "cli/settings/configure.h"
#include "cli/settings/settings_file.h"
#include "cli/settings/workflows.h"
#include "ingest/worker/channel.h"
#include "ingest/worker/worker.h"

static void *allocate(size_t size) {
    return ps_resize(NULL, size, 1);
}

static void *reallocate(void *memory, size_t old_size, size_t size) {
    (void)old_size;
    return ps_resize(memory, size, 1);
}

static void prepare_process(void) {
    /* With one of these closed, the store could open as descriptor 2 and have warnings written into it. */
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd)
            _exit(PS_FAILED);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    mp_set_memory_functions(allocate, reallocate, NULL);
    json_set_alloc_funcs(allocate, free);
}

static ps_status load_settings(ps_run_state *run, const ps_command *command, ps_error *error) {
    const char *path = ps_option_or(run, PS_OPT_CONFIG, PS_SETTINGS_FILE);
    if (command->perform != ps_command_init && ps_has_settings_file(run))
        PS_TRY(ps_settings_read(&run->settings, path, error));
    if (command->perform != ps_command_init)
        PS_TRY(ps_settings_from_environment(&run->settings, error));
    for (size_t i = 0; i < run->arguments.assignment_count; i++)
        PS_TRY(ps_settings_assign(&run->settings, run->arguments.assignments[i], error));
    PS_TRY(ps_configure_process(run, error));
    ps_configure_session(run);
    run->session.listener = (ps_listener){ps_render_notice, ps_show_progress, run};
    return PS_OK;
}

static ps_status perform(ps_run_state *run, const ps_command *command, ps_error *error) {
    size_t words = run->arguments.word_count;
    if (words < command->least_words)
        return ps_fail(error, PS_USAGE, "%s needs %s. For example: %s", command->name, command->arguments,
                       command->example);
    if (words > command->most_words)
        return ps_fail(error, PS_USAGE, "%s does not take %s. For example: %s", command->name,
                       ps_quoted(ps_slice_of(run->arguments.words[command->most_words])).text,
                       command->example);
    run->quiet = ps_given(run, PS_OPT_QUIET);
    run->is_answer = ps_given(run, PS_OPT_DRY_RUN);
    PS_TRY(load_settings(run, command, error));
    return command->perform(run, error);
}

static bool asks_for_help(const char *word) {
    return word && (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0);
}

static ps_status dispatch(ps_run_state *run, char *const *argv, ps_error *error) {
    run->is_answer = true;
    if (!argv[0])
        return ps_fail(error, PS_USAGE, "give a command. playshare --help lists them");
    if (strcmp(argv[0], "--version") == 0)
        return ps_help_version(&run->text, error);
    bool help = asks_for_help(argv[0]);
    argv += help;
    const ps_command *command = NULL;
    if (!argv[0] || ps_command_find(&argv, &command, error) != PS_OK) {
        if (argv[0] && !(help || asks_for_help(argv[1])))
            return PS_USAGE;
        const bool names_group = argv[0] && command && ps_slice_starts(ps_slice_of(command->name), argv[0]);
        ps_help_overview(names_group ? argv[0] : "", &run->text);
        return PS_OK;
    }
    PS_TRY(ps_arguments_parse(&run->arguments, PS_COMMON_OPTIONS | command->options, argv, error));
    if (!help && !ps_given(run, PS_OPT_HELP))
        return perform(run, command, error);
    run->arguments.values[PS_OPT_JSON] = NULL;
    ps_help_command(command, &run->text);
    return PS_OK;
}

static ps_status print_result(ps_run_state *run, ps_status status, const ps_error *error) {
    ps_clear_progress();
    if (ps_given(run, PS_OPT_JSON)) {
        if (json_array_size(run->warnings))
            ps_json_set(run->json, "warnings", json_incref(run->warnings));
        if (status != PS_OK)
            ps_json_set(run->json, "error",
                        json_pack("{si so}", "exit", (int)status, "message", ps_json_text(error->message)));
        ps_buffer_clear(&run->text);
        ps_json_add(&run->text, json_incref(run->json), true);
    } else if (run->quiet && !run->is_answer) {
        ps_buffer_clear(&run->text);
    }
    /* A reader that has gone, such as `head`, does not undo the work. */
    bool printed = ps_write_fully(STDOUT_FILENO, run->text.data, run->text.size, -1) || errno == EPIPE;
    if (!printed)
        ps_complain(
            run, "error",
            ps_phrase_of("the work is done, but its result cannot be printed: %s", strerror(errno)).text);
    if (status != PS_OK)
        ps_complain(run, "error", error->message);
    return status == PS_OK && !printed ? PS_FAILED : status;
}

int main(int argc, char **argv) {
    prepare_process();
    if (argc == 2 && strcmp(argv[1], PS_WORKER_ARGUMENT) == 0)
        ps_worker_main();
    ps_run_state run = {.json = json_object(), .warnings = json_array()};
    ps_error error;
    ps_status status = print_result(&run, dispatch(&run, argv + (argc > 0), &error), &error);
    ps_session_close(&run.session);
    ps_buffer_free(&run.text);
    json_decref(run.json);
    json_decref(run.warnings);
    ps_settings_free(&run.settings);
    ps_arguments_free(&run.arguments);
    return (int)status;
}
