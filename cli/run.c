#include "cli/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/calendar.h"
#include "base/clock.h"
#include "base/files.h"
#include "base/memory.h"
#include "engine/vault/epoch_record.h"
#include "store/lmdb/folder.h"

const char *ps_option_or(const ps_run_state *run, ps_option option, const char *fallback) {
    return run->arguments.values[option] ? run->arguments.values[option] : fallback;
}

bool ps_given(const ps_run_state *run, ps_option option) {
    return run->arguments.values[option] != NULL;
}

static ps_status read_epoch(const ps_run_state *run, ps_option option, uint32_t *epoch, ps_error *error) {
    const char *text = ps_option_or(run, option, NULL);
    if (text && !ps_epoch_parse(run->session.genesis, text, epoch))
        return ps_fail(
            error, PS_USAGE,
            "--%s must be an epoch's number, or a date from the genesis on such as 2025-12-24, not %s",
            ps_option_specs[option].name, ps_quoted(ps_slice_of(text)).text);
    return PS_OK;
}

ps_status ps_epoch_option(const ps_run_state *run, uint32_t *epoch, ps_error *error) {
    if (!ps_given(run, PS_OPT_EPOCH))
        return ps_fail(error, PS_USAGE, "say which epoch: --epoch 20446, or --epoch 2025-12-24");
    return read_epoch(run, PS_OPT_EPOCH, epoch, error);
}

ps_status ps_unswept_option(const ps_run_state *run, const ps_chain_state *chain,
                            const ps_settlement **settlement, ps_error *error) {
    uint32_t epoch;
    PS_TRY(ps_epoch_option(run, &epoch, error));
    *settlement = ps_chain_state_settlement(chain, epoch);
    if (*settlement && !(*settlement)->swept_at)
        return PS_OK;
    return ps_fail(error, PS_REFUSED, "%s is %s", ps_epoch_name(run, epoch).text,
                   *settlement ? "swept already" : "not settled, as far as the last sync knows");
}

ps_status ps_range_option(const ps_run_state *run, uint32_t *first, uint32_t *last, ps_error *error) {
    *first = 0;
    *last = PS_NO_EPOCH;
    PS_TRY(read_epoch(run, ps_given(run, PS_OPT_FROM) ? PS_OPT_FROM : PS_OPT_EPOCH, first, error));
    PS_TRY(read_epoch(run, ps_given(run, PS_OPT_TO) ? PS_OPT_TO : PS_OPT_EPOCH, last, error));
    return *first <= *last ? PS_OK : ps_fail(error, PS_USAGE, "--from is after --to. Swap them");
}

bool ps_has_settings_file(const ps_run_state *run) {
    return ps_given(run, PS_OPT_CONFIG) || ps_path_exists(PS_SETTINGS_FILE);
}

const char *ps_store_option(const ps_run_state *run) {
    return ps_option_or(run, PS_OPT_STORE, "playshare.db");
}

ps_status ps_open_store(ps_run_state *run, bool writable, ps_error *error) {
    return ps_store_open(ps_store_option(run), run->session.genesis, writable, &run->session.store, error);
}

bool ps_has_signer(const ps_run_state *run) {
    return ps_setting_given(&run->settings, PS_SIGNER_RPC) ||
           ps_setting_given(&run->settings, PS_SIGNER_COMMAND);
}

ps_status ps_lock_run(ps_run_state *run, ps_error *error) {
    int fd;
    if (ps_setting_given(&run->settings, PS_SIGNER_RPC) &&
        ps_setting_given(&run->settings, PS_SIGNER_COMMAND))
        return ps_fail(error, PS_USAGE, "set signer.rpc or signer.command, not both");
    return ps_folder_lock(ps_store_option(run), "run.lock", 0, &fd, error);
}

ps_phrase ps_epoch_name(const ps_run_state *run, uint32_t epoch) {
    return ps_epoch_text(run->session.genesis, epoch);
}

ps_status ps_with_chain_state(ps_run_state *run,
                              ps_status (*work)(ps_run_state *, ps_chain_state *, ps_error *),
                              ps_error *error) {
    ps_chain_state chain;
    ps_chain_state_init(&chain);
    ps_status status = work(run, &chain, error);
    ps_chain_state_free(&chain);
    return status;
}

bool ps_log_as_json(const ps_run_state *run, const char *level, uint32_t epoch, const char *event,
                    const char *message) {
    if (!ps_setting_flag(&run->settings, PS_LOG_JSON))
        return false;
    ps_buffer line = {0};
    ps_json_add(&line,
                json_pack("{ss ss so* ss* so}", "time", ps_time_text(time(NULL)).text, "level", level,
                          "epoch", epoch == PS_NO_EPOCH ? NULL : ps_json_count(epoch), "event", event,
                          "message", ps_json_text(message)),
                false);
    ps_clear_progress();
    fputs(line.data, stderr);
    ps_buffer_free(&line);
    return true;
}

void ps_complain(const ps_run_state *run, const char *level, const char *message) {
    if (ps_log_as_json(run, level, PS_NO_EPOCH, NULL, message))
        return;
    ps_buffer line = {0};
    ps_buffer_printf(&line, "playshare: %s: ", level);
    ps_add_printable(&line, ps_slice_of(message), SIZE_MAX);
    ps_clear_progress();
    fprintf(stderr, "%s\n", line.data);
    ps_buffer_free(&line);
}

PS_PRINTF(3, 0) static void warn(ps_run_state *run, bool shown, const char *format, va_list arguments) {
    char message[PS_MESSAGE_BYTES];
    vsnprintf(message, sizeof message, format, arguments);
    ps_json_push(run->warnings, ps_json_text(message));
    if (shown)
        ps_complain(run, "warning", message);
}

void ps_advise(ps_run_state *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn(run, !run->quiet, format, arguments);
    va_end(arguments);
}

void ps_alarm(ps_run_state *run, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    warn(run, true, format, arguments);
    va_end(arguments);
}

static bool bar_shown;

void ps_show_progress(void *run, uint64_t done, uint64_t total) {
    enum { WIDTH = 30, FIRST_DELAY_MS = 200, DELAY_MS = 80 };
    static int64_t due_ms;
    int64_t now_ms = ps_monotonic_ms();
    due_ms = due_ms ? due_ms : now_ms + FIRST_DELAY_MS;
    if (now_ms < due_ms || ((const ps_run_state *)run)->quiet || !isatty(STDERR_FILENO))
        return;
    due_ms = now_ms + DELAY_MS;
    bar_shown = true;
    fprintf(stderr, "\r\033[KReading %s MB", ps_grouped(done / 1000000).text);
    if (total == 0)
        return;
    int percent = (int)(PS_MIN(done, total) * 100 / total), filled = percent * WIDTH / 100;
    fprintf(stderr, " [%.*s%*s] %d%%", filled, "##############################", WIDTH - filled, "", percent);
}

void ps_clear_progress(void) {
    if (bar_shown)
        fputs("\r\033[K", stderr);
    bar_shown = false;
}

ps_status ps_owner_option(const ps_run_state *run, ps_owner *owner, ps_error *error) {
    ps_slice creator = ps_slice_of(ps_option_or(run, PS_OPT_CREATOR, "")),
             game = ps_slice_of(ps_option_or(run, PS_OPT_GAME, ""));
    uint64_t id = 0;
    *owner = (ps_owner){.by_creator = creator.size > 0, .by_game = game.size > 0};
    if (owner->by_creator && owner->by_game)
        return ps_fail(error, PS_USAGE, "give --creator or --game, not both");
    if (owner->by_creator && !ps_address_parse_checked(ps_trim(creator), &owner->creator))
        return ps_fail(
            error, PS_USAGE,
            "--creator must be 0x and 40 hex digits, with a right checksum if in mixed case, not %s",
            ps_quoted(creator).text);
    if (owner->by_game && (!ps_parse_u64(game, &id) || id > UINT32_MAX))
        return ps_fail(error, PS_USAGE, "--game must be a game's id, not %s", ps_quoted(game).text);
    owner->game = (uint32_t)id;
    return PS_OK;
}
