#include "cli/commands.h"

#include <string.h>

const ps_command ps_commands[] = {
#define COMMAND(function, ...) {ps_command_##function, __VA_ARGS__},
#include "cli/commands.def"
#undef COMMAND
    {0}};

ps_status ps_command_find(char *const **argv, const ps_command **command, ps_error *error) {
    const char *first = (*argv)[0], *second = (*argv)[1] ? (*argv)[1] : "";
    if (first[0] == '-')
        return ps_fail(error, PS_USAGE,
                       "the command comes first, and options after it. See playshare --help");
    ps_phrase both = ps_phrase_of("%s %s", first, second), group = {{0}};
    size_t least = SIZE_MAX;
    for (const ps_command *known = ps_commands; known->name; known++) {
        const char *space = strchr(known->name, ' ');
        size_t distance = ps_edit_distance(space ? both.text : first, known->name);
        if (distance < least) {
            least = distance;
            *command = known;
        }
        if (space && ps_slice_is((ps_slice){known->name, (size_t)(space - known->name)}, first))
            group = ps_phrase_of("%s%s%s", group.text, group.text[0] ? "," : "", space);
    }
    if (least > 0 && group.text[0])
        return ps_fail(error, PS_USAGE, "%s needs one of:%s", first, group.text);
    if (least > 0)
        return ps_fail(error, PS_USAGE, "there is no command %s. Did you mean %s? See playshare --help",
                       ps_quoted(ps_slice_of(first)).text, (*command)->name);
    *argv += strchr((*command)->name, ' ') ? 2 : 1;
    return PS_OK;
}
