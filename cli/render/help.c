#include "cli/render/help.h"

#include <lmdb.h>
#include <nettle/version.h>
#include <xxhash.h>
#include <zstd.h>

#include "ingest/kernel/kernel.h"

const ps_exit_code ps_exit_codes[] = {{PS_OK, "done"},
                                      {PS_FAILED, "failed"},
                                      {PS_USAGE, "wrong usage or settings"},
                                      {PS_BAD_INPUT, "bad input data"},
                                      {PS_REFUSED, "refused"},
                                      {PS_NOTHING, "nothing to settle"},
                                      {PS_LATER, "try again later"},
                                      {0}};

ps_phrase ps_option_usage(const ps_option_spec *spec) {
    return ps_phrase_of("--%s%s%s", spec->name, spec->value ? " " : "", spec->value ? spec->value : "");
}

void ps_help_overview(const char *prefix, ps_buffer *out) {
    ps_buffer_add_text(out, PS_HELP_PURPOSE "\n\nUsage: playshare COMMAND [OPTION...]\n\nCommands:\n");
    for (const ps_command *command = ps_commands; command->name; command++)
        if (ps_slice_starts(ps_slice_of(command->name), prefix))
            ps_buffer_printf(out, "  %-18s%s\n", command->name, command->summary);
    ps_buffer_add_text(out, "\nExit codes:\n");
    for (const ps_exit_code *code = ps_exit_codes; code->meaning; code++)
        ps_buffer_printf(out, "  %-4d%s\n", (int)code->status, code->meaning);
    ps_buffer_add_text(out, "\nExample:\n");
    for (const ps_command *command = ps_commands; command->name; command++) {
        if (ps_slice_starts(ps_slice_of(command->name), *prefix ? prefix : "settle")) {
            ps_buffer_printf(out, "  %s\n", command->example);
            break;
        }
    }
    ps_buffer_add_text(out, "\nplayshare COMMAND --help tells more.\n");
}

static void list_options(const char *heading, uint64_t options, ps_buffer *out) {
    ps_buffer_printf(out, options ? "\n%s:\n" : "%.0s", heading);
    for (size_t i = 0; i < PS_OPTIONS; i++) {
        const ps_option_spec *spec = &ps_option_specs[i];
        if (options >> i & 1)
            ps_buffer_printf(out, "  %-20s%s\n", ps_option_usage(spec).text, spec->help);
    }
}

void ps_help_command(const ps_command *command, ps_buffer *out) {
    ps_buffer_printf(out, "Usage: playshare %s [OPTION...]%s%s\n\n%s.\n", command->name,
                     *command->arguments ? " " : "", command->arguments, command->summary);
    list_options("Options", command->options, out);
    list_options("Options of every command", PS_COMMON_OPTIONS, out);
    ps_buffer_printf(out, "\nExample:\n  %s\n", command->example);
}

ps_status ps_help_version(ps_buffer *out, ps_error *error) {
    const ps_kernel *kernel;
    PS_TRY(ps_kernel_select(&kernel, error));
    int major, minor, patch;
    mdb_version(&major, &minor, &patch);
    unsigned xxhash = XXH_versionNumber();
    ps_buffer_printf(out, "playshare %s\nkernel: %s\nstore format: %d\n", PS_VERSION, kernel->name,
                     PS_STORE_FORMAT);
    ps_buffer_printf(
        out, "libraries: GMP %s, LMDB %d.%d.%d, xxHash %u.%u.%u, Jansson %s, Nettle %d.%d, zstd %s\n",
        gmp_version, major, minor, patch, xxhash / 10000, xxhash / 100 % 100, xxhash % 100,
        jansson_version_str(), nettle_version_major(), nettle_version_minor(), ZSTD_versionString());
    return PS_OK;
}
