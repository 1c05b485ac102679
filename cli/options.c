#include "cli/options.h"

#include <stdlib.h>
#include <string.h>

#include "base/memory.h"
#include "base/text.h"

const ps_option_spec ps_option_specs[PS_OPTIONS] = {
#define OPTION(id, name, value, help) {name, value, help},
#include "cli/options.def"
#undef OPTION
};

/* No abbreviations, unlike getopt_long: one that works today would break when an option is added. */
static ps_status find_option(const char *word, uint64_t allowed, ps_option *option, ps_error *error) {
    size_t dashes = strspn(word, "-"), least = SIZE_MAX;
    ps_phrase name = ps_printable((ps_slice){word + dashes, strcspn(word + dashes, "=")}, 40);
    *option = PS_OPT_HELP;
    if (strcmp(word, "-h") == 0)
        return PS_OK;
    for (ps_option known = 0; known < PS_OPTIONS; known++) {
        size_t distance = ps_edit_distance(name.text, ps_option_specs[known].name);
        if (allowed >> known & 1 && distance < least) {
            least = distance;
            *option = known;
        }
    }
    if (least == 0 && dashes == 2)
        return PS_OK;
    return ps_fail(error, PS_USAGE, "this command has no option %.*s%s. %s%s", (int)dashes, word, name.text,
                   least <= 2 ? "Did you mean --" : "See --help",
                   least <= 2 ? ps_phrase_of("%s?", ps_option_specs[*option].name).text : "");
}

static ps_status take_option(ps_arguments *arguments, uint64_t allowed, char *const **argv, ps_error *error) {
    ps_option option;
    PS_TRY(find_option(**argv, allowed, &option, error));
    const ps_option_spec *spec = &ps_option_specs[option];
    const char *value = strchr(**argv, '=');
    if (value && !spec->value)
        return ps_fail(error, PS_USAGE, "--%s takes no value", spec->name);
    if (value)
        value++;
    else if (!spec->value)
        value = "";
    else if ((*argv)[1] && strncmp((*argv)[1], "--", 2) != 0)
        value = *++*argv;
    if (!value || (spec->value && !*value))
        return ps_fail(error, PS_USAGE, "--%s needs a value: --%s %s", spec->name, spec->name, spec->value);
    if (option == PS_OPT_SET)
        *PS_APPEND(arguments->assignments, arguments->assignment_count) = value;
    else if (arguments->values[option] && strcmp(arguments->values[option], value) != 0)
        return ps_fail(error, PS_USAGE, "--%s is given twice. Keep one", spec->name);
    arguments->values[option] = value;
    return PS_OK;
}

ps_status ps_arguments_parse(ps_arguments *arguments, uint64_t allowed, char *const *argv, ps_error *error) {
    for (bool only_words = false; *argv; argv++) {
        if (only_words || (*argv)[0] != '-' || (*argv)[1] == '\0')
            *PS_APPEND(arguments->words, arguments->word_count) = *argv;
        else if (strcmp(*argv, "--") == 0)
            only_words = true;
        else
            PS_TRY(take_option(arguments, allowed, &argv, error));
    }
    return PS_OK;
}

void ps_arguments_free(ps_arguments *arguments) {
    free(arguments->assignments);
    free(arguments->words);
}
