#include "cli/settings/settings.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "engine/plan/amount.h"
#include "engine/rule/settings.h"
#include "ingest/limits.h"

#define TEXT .type = PS_TYPE_TEXT
#define WORDS .type = PS_TYPE_WORDS
#define FIELD .type = PS_TYPE_FIELD
#define NUMBER(low, high) .type = PS_TYPE_NUMBER, .lowest = (low), .highest = (high)
#define WITHIN(bounds) NUMBER(bounds)
#define FLAG .type = PS_TYPE_FLAG
#define CHOICE(list) .type = PS_TYPE_CHOICE, .choices = (list)
#define AMOUNT .type = PS_TYPE_AMOUNT
#define AMOUNT_OR_NONE .type = PS_TYPE_AMOUNT_OR_NONE
#define SIZE .type = PS_TYPE_SIZE
#define ADDRESS .type = PS_TYPE_ADDRESS
#define ADDRESSES .type = PS_TYPE_ADDRESSES
#define FILE_NAME .type = PS_TYPE_FILE
#define PATH .type = PS_TYPE_PATH
#define URL .type = PS_TYPE_URL

const ps_setting_spec ps_setting_specs[PS_SETTINGS] = {
#define SETTING(id, name, fallback, type, help) {name, fallback, help, type},
#include "cli/settings/settings.def"
#undef SETTING
};

enum { LEAST_MEMORY_BYTES = 32 << 20 };

static int place_among(ps_slice value, const char *choices) {
    ps_slice rest = ps_slice_of(choices), choice;
    for (int place = 0; ps_slice_split(&rest, '|', &choice); place++)
        if (ps_slice_is_any_case(value, ps_phrase_of("%.*s", (int)choice.size, choice.data).text))
            return place;
    return -1;
}

/* Odd for true. */
static int flag_place(ps_slice value) {
    return place_among(value, "false|true|no|yes|off|on|0|1");
}

static bool parse_size(ps_slice text, uint64_t *bytes) {
    size_t digits = ps_count_digits(text, 0);
    int unit = place_among(ps_trim(ps_slice_from(text, digits)), "|B|B|K|KB|KiB|M|MB|MiB|G|GB|GiB|T|TB|TiB");
    return unit >= 0 && ps_parse_u64((ps_slice){text.data, digits}, bytes) &&
           !__builtin_mul_overflow(*bytes, UINT64_C(1) << unit / 3 * 10, bytes) &&
           *bytes >= LEAST_MEMORY_BYTES;
}

static bool is_amount(ps_slice text) {
    mpz_t wei;
    mpz_init(wei);
    bool valid = ps_amount_parse(text, wei);
    mpz_clear(wei);
    return valid;
}

static bool are_addresses(ps_slice rest) {
    ps_address address;
    for (ps_slice item; ps_slice_split(&rest, ',', &item);)
        if (!ps_address_parse_checked(ps_trim(item), &address))
            return false;
    return true;
}

static bool is_valid(const ps_setting_spec *spec, ps_slice value) {
    uint64_t number;
    ps_address address;
    switch (spec->type) {
    case PS_TYPE_FIELD:
        return value.size <= PS_NAME_MAX_BYTES && !ps_slice_is(value, "0");
    case PS_TYPE_NUMBER:
        return ps_parse_u64(value, &number) && number >= spec->lowest && number <= spec->highest;
    case PS_TYPE_FLAG:
        return flag_place(value) >= 0;
    case PS_TYPE_CHOICE:
        return place_among(value, spec->choices) >= 0;
    case PS_TYPE_AMOUNT:
    case PS_TYPE_AMOUNT_OR_NONE:
        return is_amount(value) ||
               (spec->type == PS_TYPE_AMOUNT_OR_NONE && ps_slice_is_any_case(value, "none"));
    case PS_TYPE_SIZE:
        return parse_size(value, &number);
    case PS_TYPE_ADDRESS:
        return ps_address_parse_checked(value, &address);
    case PS_TYPE_ADDRESSES:
        return are_addresses(value);
    case PS_TYPE_URL:
        return ps_slice_starts(value, "http://") || ps_slice_starts(value, "https://");
    default:
        return true;
    }
}

ps_phrase ps_setting_form(const ps_setting_spec *spec) {
    static const char *const forms[] = {
        [PS_TYPE_TEXT] = "text",
        [PS_TYPE_WORDS] = "words separated by commas",
        [PS_TYPE_FIELD] = "a name of up to 200 bytes, or a column's number from 1",
        [PS_TYPE_FLAG] = "true or false",
        [PS_TYPE_AMOUNT] = "a whole number of wei, or an exact amount such as 1.5eth or 20gwei",
        [PS_TYPE_AMOUNT_OR_NONE] = "none, a whole number of wei, or an exact amount such as 1.5eth",
        [PS_TYPE_SIZE] = "a size of 32M or more, such as 256M or 2G",
        [PS_TYPE_ADDRESS] = "0x and 40 hex digits, with a right checksum if in mixed case",
        [PS_TYPE_ADDRESSES] = "addresses separated by commas, with right checksums if in mixed case",
        [PS_TYPE_FILE] = "a file",
        [PS_TYPE_PATH] = "a path",
        [PS_TYPE_URL] = "a URL that starts with http:// or https://"};
    if (spec->type == PS_TYPE_NUMBER)
        return ps_phrase_of("a whole number from %" PRIu64 " to %" PRIu64, spec->lowest, spec->highest);
    return spec->type == PS_TYPE_CHOICE ? ps_phrase_of("one of %s", spec->choices)
                                        : ps_phrase_of("%s", forms[spec->type]);
}

static ps_status fail_unknown(ps_slice name, ps_error *error) {
    /* What stands before a stray '=' may be a URL with a key in it. */
    name.size = PS_MIN(name.size, strcspn(name.data, ":/="));
    ps_phrase typed = ps_printable(name, 60);
    size_t nearest = 0, least = SIZE_MAX;
    for (size_t i = 0; i < PS_SETTINGS; i++) {
        const char *known = ps_setting_specs[i].name, *key = strrchr(typed.text, '.');
        size_t whole = ps_edit_distance(typed.text, known);
        size_t by_key = ps_edit_distance(key ? key + 1 : typed.text, strchr(known, '.') + 1) + 2;
        if (PS_MIN(whole, by_key) < least) {
            least = PS_MIN(whole, by_key);
            nearest = i;
        }
    }
    return ps_fail(error, PS_USAGE, "there is no setting \"%s\". Did you mean %s?", typed.text,
                   ps_setting_specs[nearest].name);
}

static size_t find_setting(ps_slice name) {
    size_t id = 0;
    while (id < PS_SETTINGS && !ps_slice_is_any_case(name, ps_setting_specs[id].name))
        id++;
    return id;
}

/* `rest` is what follows "source.". */
static ps_status set_in_section(ps_settings *settings, ps_slice rest, ps_slice value, const char *folder,
                                ps_error *error) {
    ps_slice name = {0};
    ps_slice_split(&rest, '.', &name);
    if (name.size == 0 || rest.size == 0)
        return ps_fail(error, PS_USAGE,
                       "a source needs a name, as in [source.web] or --set source.web.match=GLOB");
    size_t number = 0;
    while (number < settings->section_count && !ps_slice_is(name, settings->sections[number].name))
        number++;
    if (number == settings->section_count)
        PS_APPEND(settings->sections, settings->section_count)->name = ps_copy_text(name.data, name.size);
    ps_source_section *section = &settings->sections[number];
    if (ps_slice_is_any_case(rest, "match")) {
        free(section->match);
        section->match = ps_copy_text(value.data, value.size);
        return PS_OK;
    }
    const ps_phrase key = ps_phrase_of("%s%.*s", ps_slice_starts(rest, "input.") ? "" : "input.",
                                       (int)PS_MIN(rest.size, 100), rest.data);
    PS_TRY(ps_settings_set(&section->own, ps_slice_of(key.text), value, folder, error));
    section->is_set[find_setting(ps_slice_of(key.text))] = true;
    return PS_OK;
}

ps_settings ps_section_settings(const ps_settings *settings, const ps_source_section *section) {
    ps_settings merged = {0};
    for (size_t id = 0; id < PS_SETTINGS; id++)
        merged.values[id] = section->is_set[id] ? section->own.values[id] : settings->values[id];
    return merged;
}

ps_status ps_settings_set(ps_settings *settings, ps_slice name, ps_slice value, const char *folder,
                          ps_error *error) {
    const size_t prefix = strlen("source."), id = find_setting(name);
    if (name.size >= prefix && ps_slice_is_any_case((ps_slice){name.data, prefix}, "source."))
        return set_in_section(settings, ps_slice_from(name, prefix), value, folder, error);
    if (id == PS_SETTINGS)
        return fail_unknown(name, error);
    const ps_setting_spec *spec = &ps_setting_specs[id];
    /* An empty value may be a shell variable that was not set, so it never stands for a default. */
    const bool has_value = value.size || spec->type == PS_TYPE_WORDS;
    if (has_value ? !is_valid(spec, value) : spec->fallback[0] != '\0')
        return ps_fail(error, PS_USAGE, "%s must be %s%s%s", spec->name, ps_setting_form(spec).text,
                       spec->type == PS_TYPE_URL ? "" : ", not ",
                       spec->type == PS_TYPE_URL ? "" : ps_quoted(value).text);
    bool relative = (spec->type == PS_TYPE_FILE || spec->type == PS_TYPE_PATH) && folder &&
                    strcmp(folder, ".") != 0 && !ps_slice_starts(value, "/");
    free(settings->values[id]);
    settings->values[id] = has_value ? ps_format("%s%s%.*s", relative ? folder : "", relative ? "/" : "",
                                                 (int)value.size, value.data)
                                     : NULL;
    return PS_OK;
}

ps_status ps_settings_assign(ps_settings *settings, const char *assignment, ps_error *error) {
    ps_slice value = ps_slice_of(assignment), name = {0};
    if (!strchr(assignment, '=') || !ps_slice_split(&value, '=', &name))
        return ps_fail(error, PS_USAGE, "--set takes section.key=value, such as --set rule.min_minutes=5");
    return ps_settings_set(settings, ps_trim(name), ps_trim(value), NULL, error);
}

ps_status ps_settings_from_environment(ps_settings *settings, ps_error *error) {
    static const char *const pairs[][2] = {{"PLAYSHARE_CHAIN_RPC", "chain.rpc"},
                                           {"PLAYSHARE_SIGNER_RPC", "signer.rpc"}};
    for (size_t i = 0; i < PS_COUNT(pairs); i++) {
        const char *value = getenv(pairs[i][0]);
        if (value && *value)
            PS_TRY(ps_settings_set(settings, ps_slice_of(pairs[i][1]), ps_trim(ps_slice_of(value)), NULL,
                                   error));
    }
    return PS_OK;
}

void ps_settings_free(ps_settings *settings) {
    for (size_t i = 0; i < PS_SETTINGS; i++)
        free(settings->values[i]);
    for (size_t i = 0; i < settings->section_count; i++) {
        free(settings->sections[i].name);
        free(settings->sections[i].match);
        ps_settings_free(&settings->sections[i].own);
    }
    free(settings->sections);
}

bool ps_setting_given(const ps_settings *settings, ps_setting id) {
    return settings->values[id] != NULL;
}

const char *ps_setting_text(const ps_settings *settings, ps_setting id) {
    return settings->values[id] ? settings->values[id] : ps_setting_specs[id].fallback;
}

static ps_slice value_of(const ps_settings *settings, ps_setting id) {
    return ps_slice_of(ps_setting_text(settings, id));
}

uint64_t ps_setting_number(const ps_settings *settings, ps_setting id) {
    uint64_t number;
    bool valid = ps_setting_specs[id].type == PS_TYPE_SIZE ? parse_size(value_of(settings, id), &number)
                                                           : ps_parse_u64(value_of(settings, id), &number);
    return valid ? number : 0;
}

bool ps_setting_flag(const ps_settings *settings, ps_setting id) {
    return flag_place(value_of(settings, id)) % 2 == 1;
}

unsigned ps_setting_choice(const ps_settings *settings, ps_setting id) {
    int place = place_among(value_of(settings, id), ps_setting_specs[id].choices);
    PS_ASSERT(place >= 0);
    return (unsigned)place;
}

bool ps_setting_amount(const ps_settings *settings, ps_setting id, mpz_t wei) {
    return ps_amount_parse(value_of(settings, id), wei);
}

bool ps_setting_address(const ps_settings *settings, ps_setting id, ps_address *address) {
    return ps_address_parse(value_of(settings, id), address);
}

ps_status ps_setting_check_file(const ps_settings *settings, ps_setting id, ps_error *error) {
    const char *path = settings->values[id];
    if (!path || access(path, R_OK) == 0)
        return PS_OK;
    return ps_fail(error, PS_USAGE,
                   "%s: cannot read %s: %s. In a settings file, a path starts from that file's folder",
                   ps_setting_specs[id].name, path, strerror(errno));
}
