#include "cli/settings/settings_file.h"

#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/encoding.h"
#include "base/files.h"
#include "base/memory.h"
#include "base/string_set.h"
#include "cli/settings/presets.h"

typedef struct {
    ps_settings *settings;
    char *folder;
    ps_slice rest;
    int line;
    ps_slice value; /* Of the line that inih is reading. */

    ps_string_set names; /* In lower case. */
    int *lines_of;
    int fault_line;
    ps_error *error;
} reader;

static ps_slice clean_value(ps_slice value) {
    value = ps_trim(value);
    bool quoted = ps_slice_starts(value, "\"") || ps_slice_starts(value, "'");
    const char *closing = quoted ? memchr(value.data + 1, value.data[0], value.size - 1) : NULL;
    if (closing) {
        ps_slice after = ps_trim(ps_slice_from(value, (size_t)(closing + 1 - value.data)));
        if (after.size == 0 || after.data[0] == '#' || after.data[0] == ';')
            return (ps_slice){value.data + 1, (size_t)(closing - value.data) - 1};
    }
    for (size_t i = 0; i < value.size; i++)
        if ((value.data[i] == '#' || value.data[i] == ';') &&
            (i == 0 || value.data[i - 1] == ' ' || value.data[i - 1] == '\t'))
            return ps_trim((ps_slice){value.data, i});
    return value;
}

/* inih cuts long lines without a word, and takes an indented one for a continuation. So it is given each line
 * trimmed, and without the value. */
static char *next_line(char *out, int size, void *context) {
    reader *file = context;
    ps_slice line;
    if (!ps_next_line(&file->rest, &line))
        return NULL;
    file->line++;
    line = ps_trim(line);
    size_t kept = 0;
    while (kept < line.size && line.data[kept] != '=' && line.data[kept] != ':')
        kept++;
    kept += kept < line.size;
    file->value = clean_value(ps_slice_from(line, kept));
    snprintf(out, (size_t)size, "%.*s", ps_slice_is(line, "\x1A") ? 0 : (int)kept, line.data);
    return out;
}

static ps_status take_setting(reader *file, char *name) {
    PS_TRY(ps_settings_set(file->settings, ps_slice_of(name), file->value, file->folder, file->error));
    for (char *at = name; *at; at++)
        *at = (char)(*at >= 'A' && *at <= 'Z' ? *at | 0x20 : *at);
    size_t known = file->names.count;
    const size_t number = ps_string_set_add(&file->names, ps_slice_of(name));
    if (number < known)
        return ps_fail(file->error, PS_USAGE, "%s is set on line %d too. Keep one", name,
                       file->lines_of[number]);
    *PS_APPEND(file->lines_of, known) = file->line;
    return PS_OK;
}

static int on_setting(void *context, const char *section, const char *key, const char *empty) {
    (void)empty;
    reader *file = context;
    ps_slice group = ps_trim(ps_slice_of(section));
    const bool in_source = ps_slice_starts(group, "source.") && ps_slice_starts(ps_slice_of(key), "input.");
    char *name = (strchr(key, '.') && !in_source) || group.size == 0
                     ? ps_format("%s", key)
                     : ps_format("%.*s.%s", (int)group.size, group.data, key);
    if (!file->fault_line && take_setting(file, name) != PS_OK)
        file->fault_line = file->line;
    free(name);
    return !file->fault_line;
}

ps_status ps_settings_read(ps_settings *settings, const char *path, ps_error *error) {
    ps_buffer text = {0};
    bool readable = ps_text_file_read(path, 16 << 20, PS_BETWEEN_LINES, &text, error) == PS_OK;
    reader file = {
        .settings = settings, .folder = ps_path_parent(path), .rest = ps_buffer_slice(&text), .error = error};
    int line = readable ? ini_parse_stream(next_line, &file, on_setting, &file) : 0;
    if (line != file.fault_line)
        ps_error_set(error, PS_USAGE, "expected [section], key = value, or a comment that starts with #");
    if (line)
        ps_error_locate(error, "%s: line %d", path, line);
    free(file.folder);
    free(file.lines_of);
    ps_string_set_free(&file.names);

    ps_buffer_free(&text);
    if (readable && !line)
        return PS_OK;
    error->status = PS_USAGE;
    return PS_USAGE;
}

static const char *quote_for(const char *value) {
    return ps_slice_equal(clean_value(ps_slice_of(value)), ps_slice_of(value)) ? "" : "\"";
}

static void write_sections(const ps_settings *settings, ps_buffer *out) {
    ps_buffer_add_text(out,
                       "\n# Some files can have input settings of their own. The first section whose glob "
                       "fits a file counts.\n#   [source.web]\n#   match = */web/*\n#   preset = posthog\n");
    for (size_t i = 0; i < settings->section_count; i++) {
        const ps_source_section *section = &settings->sections[i];
        ps_buffer_printf(out, "\n[source.%s]\nmatch = %s\n", section->name,
                         section->match ? section->match : "");
        for (ps_setting id = 0; id < PS_SETTINGS; id++) {
            const char *value = section->own.values[id] ? section->own.values[id] : "";
            if (section->is_set[id])
                ps_buffer_printf(out, "%s = %s%s%s\n", ps_setting_specs[id].name + strlen("input."),
                                 quote_for(value), value, quote_for(value));
        }
    }
}

void ps_settings_write(const ps_settings *settings, ps_buffer *out) {
    ps_buffer_add_text(
        out, "# playshare's settings. To change one, remove the # before it.\n"
             "# Paths start from this file's folder. --set section.key=value wins over this file.\n");
    const ps_settings in_effect = ps_with_rule_preset(settings);
    for (ps_setting id = 0; id < PS_SETTINGS; id++) {
        const ps_setting_spec *spec = &ps_setting_specs[id];
        const char *value = ps_setting_text(&in_effect, id);
        int section = (int)strcspn(spec->name, ".");
        if (id == 0 || strncmp(spec->name, spec[-1].name, (size_t)section + 1) != 0)
            ps_buffer_printf(out, "\n[%.*s]\n", section, spec->name);
        ps_buffer_printf(out, "\n# %s\n", spec->help);
        if (spec->choices)
            ps_buffer_printf(out, "# One of %s.\n", spec->choices);
        const char *quote = quote_for(value);
        ps_buffer_printf(out, "%s%s =%s%s%s%s\n", ps_setting_given(settings, id) ? "" : "#",
                         spec->name + section + 1, *value ? " " : "", quote, value, quote);
    }
    write_sections(settings, out);
}
