/* Run by the build, in the folder that is to hold the files. */
#include "packaging/describe.h"

#include "base/files.h"
#include "base/memory.h"
#include "cli/settings/settings_file.h"

static void describe_settings(ps_buffer *out) {
    ps_settings_write(&(ps_settings){0}, out);
}

int main(void) {
    static const struct {
        const char *name;
        void (*describe)(ps_buffer *out);
    } files[] = {{"playshare.1", ps_describe_for_man},
                 {"playshare.bash", ps_describe_for_bash},
                 {"_playshare", ps_describe_for_zsh},
                 {"playshare.ini", describe_settings}};
    for (size_t i = 0; i < PS_COUNT(files); i++) {
        ps_buffer text = {0};
        ps_error error;
        files[i].describe(&text);
        if (ps_file_write(files[i].name, ps_buffer_slice(&text), &error) != PS_OK)
            ps_die("%s", error.message);
        ps_buffer_free(&text);
    }
    return PS_OK;
}
