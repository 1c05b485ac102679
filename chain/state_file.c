#include "chain/state_file.h"

#include "base/encoding.h"
#include "engine/vault/vault_json.h"

ps_status ps_state_file_read(const char *path, ps_vault *vault, ps_error *error) {
    ps_buffer text = {0}, converted = {0};
    json_t *document = NULL;
    ps_status status = ps_text_file_read(path, &text, error);
    if (status == PS_OK) {
        status = ps_json_parse(ps_utf8_or_1252(ps_buffer_slice(&text), &converted), &document, error);
        if (status == PS_OK)
            status = ps_vault_from_json(document, vault, error);
        if (status != PS_OK)
            ps_error_locate(error, "%s", path);
    }
    json_decref(document);
    ps_buffer_free(&converted);
    ps_buffer_free(&text);
    return status;
}
