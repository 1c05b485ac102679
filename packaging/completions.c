#include <string.h>

#include "packaging/describe.h"

static int first_word_size(const ps_command *command) {
    return (int)strcspn(command->name, " ");
}

static bool starts_a_group(const ps_command *command) {
    return command == ps_commands ||
           strncmp(command->name, command[-1].name, (size_t)first_word_size(command) + 1) != 0;
}

static void add_setting_names(ps_buffer *out) {
    for (size_t i = 0; i < PS_SETTINGS; i++)
        ps_buffer_printf(out, "%s%s", i ? " " : "", ps_setting_specs[i].name);
}

static void add_option_names(ps_buffer *out, uint64_t options, const char *separator) {
    for (size_t i = 0; i < PS_OPTIONS; i++)
        if (options >> i & 1)
            ps_buffer_printf(out, "--%s%s", ps_option_specs[i].name, options >> i > 1 ? separator : "");
}

static void add_bash_values(ps_buffer *out) {
    uint64_t with_value = 0;
    for (size_t i = 0; i < PS_OPTIONS; i++)
        with_value |= (uint64_t)(ps_option_specs[i].value != NULL) << i;
    ps_buffer_add_text(out, "    case $3 in\n    --set)\n        mapfile -t COMPREPLY < <(compgen -S = -W '");
    add_setting_names(out);
    ps_buffer_add_text(out, "' -- \"$2\")\n        compopt -o nospace 2>/dev/null\n        return ;;\n    ");
    add_option_names(out, with_value & ~PS_OPT(SET), "|");
    ps_buffer_add_text(out, ") return ;;\n    esac\n");
}

void ps_describe_for_bash(ps_buffer *out) {
    ps_buffer_add_text(out, "# shellcheck shell=bash\n# Where this offers nothing, bash offers "
                            "files.\n_playshare() {\n    local words\n");
    add_bash_values(out);
    ps_buffer_add_text(out,
                       "    case \"${COMP_WORDS[*]:1:COMP_CWORD-1} \" in\n    ' ') words='--help --version");
    for (const ps_command *command = ps_commands; command->name; command++)
        if (starts_a_group(command))
            ps_buffer_printf(out, " %.*s", first_word_size(command), command->name);
    ps_buffer_add_text(out, "' ;;\n");
    for (const ps_command *command = ps_commands; command->name; command++) {
        int size = first_word_size(command);
        if (command->name[size])
            ps_buffer_printf(out, "    '%.*s ') words+='%s' ;;&\n", size, command->name,
                             command->name + size);
        ps_buffer_printf(out, "    '%s '*) %swords='", command->name,
                         command->most_words ? "[[ $2 != -* ]] || " : "");
        add_option_names(out, command->options | PS_COMMON_OPTIONS, " ");
        ps_buffer_add_text(out, "' ;;\n");
    }
    ps_buffer_add_text(out, "    esac\n    mapfile -t COMPREPLY < <(compgen -W \"${words-}\" -- \"$2\")\n}\n"
                            "complete -o default -F _playshare playshare\n");
}

/* For a place within single quotes, in a specification of zsh's. */
static void add_zsh_text(ps_buffer *out, const char *text) {
    for (; *text; text++)
        ps_buffer_printf(out, "%s%c", *text == '\'' ? "'\\'" : strchr("[]:\\", *text) ? "\\" : "", *text);
}

static void add_zsh_option(ps_buffer *out, ps_option option) {
    const ps_option_spec *spec = &ps_option_specs[option];
    ps_buffer_printf(out, " \\\n            '%s--%s%s[", option == PS_OPT_SET ? "*" : "", spec->name,
                     spec->value ? "=" : "");
    add_zsh_text(out, spec->help);
    ps_buffer_add_char(out, ']');
    if (spec->value)
        ps_buffer_printf(out, ":%s:%s", spec->value,
                         option == PS_OPT_SET               ? "{compadd -S = -a settings}"
                         : strcmp(spec->value, "DIR") == 0  ? "_files -/"
                         : strcmp(spec->value, "FILE") == 0 ? "_files"
                                                            : " ");
    ps_buffer_add_char(out, '\'');
}

static void add_zsh_command(ps_buffer *out, const ps_command *command) {
    int size = first_word_size(command), words = command->name[size] ? 2 : 1;
    if (starts_a_group(command)) {
        ps_buffer_printf(out, "if [[ -z $typed ]]; then offered+=('%.*s:", size, command->name);
        add_zsh_text(out, words == 2 ? "A group of commands" : command->summary);
        ps_buffer_add_text(out, "'); fi\n");
    }
    if (words == 2) {
        ps_buffer_printf(out, "if [[ $typed == %.*s ]]; then offered+=('%s:", size, command->name,
                         command->name + size + 1);
        add_zsh_text(out, command->summary);
        ps_buffer_add_text(out, "'); fi\n");
    }
    ps_buffer_printf(
        out,
        "if [[ \"$typed \" == '%s '* ]]; then\n    shift %d words\n    (( CURRENT -= %d ))\n    _arguments",
        command->name, words, words);
    for (size_t i = 0; i < PS_OPTIONS; i++)
        if ((command->options | PS_COMMON_OPTIONS) >> i & 1)
            add_zsh_option(out, (ps_option)i);
    ps_buffer_printf(out, "%s\n    return\nfi\n", command->most_words ? " '*:path:_files'" : "");
}

void ps_describe_for_zsh(ps_buffer *out) {
    ps_buffer_add_text(
        out,
        "#compdef playshare\nlocal typed=\"${words[2,CURRENT-1]}\"\nlocal -a offered settings\nsettings=(");
    add_setting_names(out);
    ps_buffer_add_text(out, ")\n");
    for (const ps_command *command = ps_commands; command->name; command++)
        add_zsh_command(out, command);
    ps_buffer_add_text(out, "_describe command offered\n");
}
