#include "chain/state_file.h"

#include "base/encoding.h"
#include "engine/vault/vault_json.h"

ps_status ps_state_file_read(const char *path, ps_vault *vault, ps_error *error) {
    ps_buffer text = {0};
    json_t *document = NULL;
    ps_status status;
    PS_CHECK(ps_text_file_read(path, ps_json_most_bytes(), PS_BETWEEN_JSON_STRINGS, &text, error));
    /* An array of telemetry is told from a state without being parsed. */
    status = ps_slice_starts(ps_trim(ps_buffer_slice(&text)), "[")
                 ? PS_OK
                 : ps_json_parse(ps_buffer_slice(&text), &document, error);
    if (status == PS_OK)
        status = ps_vault_from_json(document, vault, error);
    if (status != PS_OK)
        ps_error_locate(error, "%s", path);
done:
    json_decref(document);
    ps_buffer_free(&text);
    return status;
}
