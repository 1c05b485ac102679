/* playshare.ini: reading one, and writing the commented one that `init` gives. */
#ifndef PS_CLI_SETTINGS_SETTINGS_FILE_H
#define PS_CLI_SETTINGS_SETTINGS_FILE_H

#include "cli/settings/settings.h"

/* Fails with PS_USAGE, naming the line. */
ps_status ps_settings_read(ps_settings *settings, const char *path, ps_error *error);
/* Every setting with its help. Those that `settings` lacks are commented out, at their defaults. */
void ps_settings_write(const ps_settings *settings, ps_buffer *out);

#endif
