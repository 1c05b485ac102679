/* What befalls single epochs in a night. */

#include "engine/cause.h"
#include "workflow/night/steps.h"

ps_status ps_night_absorb(ps_night *night, uint32_t epoch, ps_status status, ps_error *error) {
    static const char *const events[] = {
        [PS_NOTICE_HELD] = "held", [PS_NOTICE_WAITING] = "waiting", [PS_NOTICE_REFUSED] = "refused"};
    if (status == PS_OK || status == PS_FAILED || status == PS_USAGE)
        return status;
    const ps_error failure = *error;
    const ps_notice_kind kind = status != PS_LATER               ? PS_NOTICE_REFUSED
                                : failure.cause == PS_CAUSE_HELD ? PS_NOTICE_HELD
                                                                 : PS_NOTICE_WAITING;
    ps_tell(night->session, (ps_notice){kind, epoch, .text = failure.message});
    PS_TRY(ps_journal_alone(night->session, epoch, events[kind], failure.message, error));
    if (night->worst.status == PS_OK || (night->worst.status == PS_LATER && status != PS_LATER)) {
        night->worst = failure;
        ps_error_locate(&night->worst, "%s",
                        epoch == PS_NO_EPOCH ? "harvest"
                                             : ps_epoch_text(night->session->genesis, epoch).text);
    }
    return PS_OK;
}
