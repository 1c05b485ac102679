/* The settings: defaults, then the file, then the environment, then --set. A value is checked when it is set,
 * so getters cannot fail. */
#ifndef PS_CLI_SETTINGS_SETTINGS_H
#define PS_CLI_SETTINGS_SETTINGS_H

#include <gmp.h>

#include "engine/vault/address.h"

#define PS_SETTINGS_FILE "playshare.ini"

typedef enum {
#define SETTING(id, name, fallback, type, help) PS_##id,
#include "cli/settings/settings.def"
#undef SETTING
    PS_SETTINGS
} ps_setting;

typedef enum {
    PS_TYPE_TEXT,
    PS_TYPE_WORDS, /* It may be empty, although it has a default. */
    PS_TYPE_FIELD,
    PS_TYPE_NUMBER,
    PS_TYPE_FLAG,
    PS_TYPE_CHOICE,
    PS_TYPE_AMOUNT,
    PS_TYPE_AMOUNT_OR_NONE,
    PS_TYPE_SIZE,
    PS_TYPE_ADDRESS,
    PS_TYPE_ADDRESSES,
    PS_TYPE_FILE, /* It must exist when it is used. */
    PS_TYPE_PATH,
    PS_TYPE_URL /* May hold a key: never print it. */
} ps_setting_type;

typedef struct {
    const char *name;
    const char *fallback;
    const char *help;
    ps_setting_type type;
    uint64_t lowest;
    uint64_t highest;
    const char *choices;
} ps_setting_spec;

extern const ps_setting_spec ps_setting_specs[PS_SETTINGS];

/* Starts zeroed. */
typedef struct {
    char *values[PS_SETTINGS];
    struct ps_source_section *sections;
    size_t section_count;
} ps_settings;

/* [source.NAME]: input settings for the files that `match` fits. */
typedef struct ps_source_section {
    char *name;
    char *match;
    ps_settings own;
    bool is_set[PS_SETTINGS]; /* It may be set to nothing. */
} ps_source_section;

/* The settings for a section's files. They borrow their values, and are not freed. */
ps_settings ps_section_settings(const ps_settings *settings, const ps_source_section *section);

/* An empty value unsets a setting that has no default. Relative paths are taken from `folder`, which may be
 * NULL. Fails with PS_USAGE. */
ps_status ps_settings_set(ps_settings *settings, ps_slice name, ps_slice value, const char *folder,
                          ps_error *error);
/* Takes "section.key=value". */
ps_status ps_settings_assign(ps_settings *settings, const char *assignment, ps_error *error);
/* Takes the URLs, which may hold keys, from PLAYSHARE_CHAIN_RPC and PLAYSHARE_SIGNER_RPC. */
ps_status ps_settings_from_environment(ps_settings *settings, ps_error *error);
void ps_settings_free(ps_settings *settings);

bool ps_setting_given(const ps_settings *settings, ps_setting id);
/* Never NULL. */
const char *ps_setting_text(const ps_settings *settings, ps_setting id);
/* A number, or a size in bytes; 0 where there is none. */
uint64_t ps_setting_number(const ps_settings *settings, ps_setting id);
bool ps_setting_flag(const ps_settings *settings, ps_setting id);
/* The place of the value among the choices, from 0. */
unsigned ps_setting_choice(const ps_settings *settings, ps_setting id);
/* Both are false where there is none. */
bool ps_setting_amount(const ps_settings *settings, ps_setting id, mpz_t wei);
bool ps_setting_address(const ps_settings *settings, ps_setting id, ps_address *address);
/* Fails with PS_USAGE if the setting names a file that is not there. */
ps_status ps_setting_check_file(const ps_settings *settings, ps_setting id, ps_error *error);

/* What a value must look like: "a whole number from 1 to 200". */
ps_phrase ps_setting_form(const ps_setting_spec *spec);

#endif
