#include "workflow/session.h"

#include <stdarg.h>
#include <stdio.h>
#include <time.h>

#include "store/records/journal.h"

void ps_tell(const ps_session *session, ps_notice notice) {
    session->listener.hear(session->listener.context, &notice);
}

ps_status ps_journal(ps_session *session, uint32_t epoch, const char *event, ps_error *error,
                     const char *format, ...) {
    char detail[PS_MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    ps_tell(session, (ps_notice){PS_NOTICE_DECISION, epoch, .event = event, .text = detail});
    return ps_journal_add(session->store,
                          (ps_journal_entry){time(NULL), epoch, ps_slice_of(event), ps_slice_of(detail)},
                          error);
}

ps_status ps_journal_alone(ps_session *session, uint32_t epoch, const char *event, const char *detail,
                           ps_error *error) {
    ps_status status = ps_store_lock(session->store, NULL, error);
    if (status == PS_OK)
        status = ps_journal(session, epoch, event, error, "%s", detail);
    return ps_store_finish(session->store, status, error);
}

void ps_session_close(ps_session *session) {
    ps_store_close(session->store);
    ps_rpc_close(session->node.rpc);
    ps_abi_free(&session->node.abi);
}
