#include "cli/render/help.h"
#include "packaging/describe.h"

/* One line of text, after `markup`. */
static void add_line(ps_buffer *out, const char *markup, const char *text) {
    ps_buffer_printf(out, "%s\\&", markup);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            ps_buffer_add_text(out, *text == '-' ? "\\-" : "\\e");
        else
            ps_buffer_add_char(out, *text);
    }
    ps_buffer_add_char(out, '\n');
}

static void add_entry(ps_buffer *out, const char *term, const char *meaning) {
    add_line(out, ".TP\n.B ", term);
    add_line(out, "", meaning);
}

static void add_options(ps_buffer *out, uint64_t options) {
    for (size_t i = 0; i < PS_OPTIONS; i++)
        if (options >> i & 1)
            add_entry(out, ps_option_usage(&ps_option_specs[i]).text, ps_option_specs[i].help);
}

static void add_commands(ps_buffer *out) {
    for (const ps_command *command = ps_commands; command->name; command++) {
        add_line(
            out, ".SS ",
            ps_phrase_of("%s%s%s", command->name, *command->arguments ? " " : "", command->arguments).text);
        add_line(out, "", ps_phrase_of("%s.", command->summary).text);
        add_options(out, command->options);
        add_line(out, ".PP\nExample:\n.B ", command->example);
    }
}

static void add_settings(ps_buffer *out) {
    ps_buffer_add_text(
        out,
        "They come from playshare.ini, as\n.I key = value\nunder\n.IR [section] .\nDefaults are shown.\n");
    for (const ps_setting_spec *spec = ps_setting_specs; spec < ps_setting_specs + PS_SETTINGS; spec++) {
        add_entry(out, ps_phrase_of("%s%s%s", spec->name, *spec->fallback ? " = " : "", spec->fallback).text,
                  spec->help);
        if (spec->type == PS_TYPE_NUMBER || spec->type == PS_TYPE_CHOICE || spec->type == PS_TYPE_FLAG)
            add_line(out, "It is ", ps_phrase_of("%s.", ps_setting_form(spec).text).text);
    }
}

void ps_describe_for_man(ps_buffer *out) {
    ps_buffer_add_text(
        out, ".TH PLAYSHARE 1 \"\" \"playshare " PS_VERSION "\" \"User Commands\"\n"
             ".SH NAME\nplayshare \\- exact daily rewards for Sandbox.sol from play telemetry\n"
             ".SH SYNOPSIS\n.B playshare\n.I COMMAND\n.RI [ OPTION ...]\n.br\n.B playshare \\-\\-version\n");
    add_line(out, ".SH DESCRIPTION\n", PS_HELP_PURPOSE);
    ps_buffer_add_text(out, ".SH OPTIONS\nEvery command takes these, after its name.\n");
    add_options(out, PS_COMMON_OPTIONS);
    ps_buffer_add_text(out, ".SH COMMANDS\n");
    add_commands(out);
    ps_buffer_add_text(out, ".SH SETTINGS\n");
    add_settings(out);
    ps_buffer_add_text(out, ".SH ENVIRONMENT\n");
    add_entry(out, "PLAYSHARE_CHAIN_RPC, PLAYSHARE_SIGNER_RPC",
              "chain.rpc and signer.rpc, for URLs that hold a key.");
    add_entry(out, "PLAYSHARE_KERNEL", "avx512, avx2 or scalar, in place of the fastest.");
    add_entry(out, "TMPDIR", "The folder for scratch files, in place of /var/tmp.");
    ps_buffer_add_text(out, ".SH EXIT STATUS\n");
    for (const ps_exit_code *code = ps_exit_codes; code->meaning; code++)
        add_entry(out, ps_phrase_of("%d", (int)code->status).text, code->meaning);
    ps_buffer_add_text(out, ".SH SEE ALSO\nThe guides and examples in\n.IR share/doc/playshare ,\nunder the "
                            "same prefix as the program.\n");
}
