/* What a night looks for besides its own work, since nothing else would fail for it in time. */

#include "workflow/chain/connection.h"
#include "workflow/chain/watch.h"
#include "workflow/night/steps.h"

/* Gas is low below a week of the largest settlements, with their claims. */
enum {
    SETTLEMENT_GAS = 5000000,
    CLAIM_GAS = 10000000,
    GAS_DAYS = 7,
    SWEEP_WARNING_SECONDS = 14 * PS_EPOCH_SECONDS
};

static ps_status note_overdue(ps_night *night, ps_error *error) {
    for (uint32_t epoch = night->range.first; epoch < night->range.end; epoch++) {
        bool due;
        PS_TRY(ps_night_is_due(night, epoch, &due, error));
        const int64_t overdue_at = ps_epoch_start(night->session->genesis, epoch + 1) +
                                   (int64_t)(night->options.grace_seconds + night->options.overdue_seconds);
        if (!due || night->chain.vault.timestamp < overdue_at ||
            ps_incidents_find(&night->found, PS_EVENT_HELD, epoch, 0) ||
            ps_incidents_find(&night->found, PS_EVENT_FAILED, epoch, 0))
            continue;
        const ps_incident *wait = ps_incidents_find(&night->waits, PS_EVENT_WAITING, epoch, 0);
        wait = wait ? wait : ps_incidents_find(&night->waits, PS_EVENT_WAITING, PS_NO_EPOCH, 0);
        ps_incidents_add(&night->found, PS_EVENT_WAITING, epoch, 0,
                         wait ? wait->text
                              : ps_phrase_of("%s: its calldata waits to be sent",
                                             ps_epoch_text(night->session->genesis, epoch).text)
                                    .text);
    }
    return PS_OK;
}

static void note_near_sweeps(ps_night *night) {
    mpz_t unclaimed_wei, dust_wei;
    mpz_inits(unclaimed_wei, dust_wei, NULL);
    for (size_t i = 0; i < night->chain.settlement_count; i++) {
        const ps_settlement *settlement = &night->chain.settlements[i];
        const int64_t sweepable_at = settlement->settled_at + PS_SWEEP_SECONDS;
        if (llabs(sweepable_at - night->chain.vault.timestamp) > SWEEP_WARNING_SECONDS)
            continue;
        ps_settlement_remainder(settlement, unclaimed_wei, dust_wei);
        if (mpz_sgn(unclaimed_wei) > 0)
            ps_incidents_add(&night->found, PS_EVENT_NEAR_SWEEP, settlement->call.epoch, 0,
                             ps_phrase_of("%s has %s ETH that nobody has claimed, and that can be swept from "
                                          "%s. playshare claim pays it out",
                                          ps_epoch_text(night->session->genesis, settlement->call.epoch).text,
                                          ps_eth_text(unclaimed_wei).text, ps_date_text(sweepable_at).text)
                                 .text);
    }
    mpz_clears(unclaimed_wei, dust_wei, NULL);
}

/* A node that does not answer leaves the matter as it stood. */
static void note_gas(ps_night *night) {
    ps_node *node = &night->session->node;
    ps_address sender;
    uint64_t price_wei;
    mpz_t balance_wei, needed_wei;
    ps_error ignored;
    mpz_inits(balance_wei, needed_wei, NULL);
    if (ps_find_operator(night->session, &sender, &ignored) == PS_OK &&
        ps_node_balance(node, sender, "latest", balance_wei, &ignored) == PS_OK &&
        ps_node_quantity(node, "eth_gasPrice", json_array(), &price_wei, &ignored) == PS_OK) {
        mpz_set_ui(needed_wei, price_wei);
        mpz_mul_ui(needed_wei, needed_wei,
                   (unsigned long)GAS_DAYS * (SETTLEMENT_GAS + (night->options.claim ? CLAIM_GAS : 0UL)));
        if (mpz_cmp(balance_wei, needed_wei) < 0)
            ps_incidents_add(&night->found, PS_EVENT_LOW_GAS, PS_NO_EPOCH, 0,
                             ps_phrase_of("the operator, %s, has %s ETH for gas, and a week may take %s ETH",
                                          ps_address_text(sender).text, ps_eth_text(balance_wei).text,
                                          ps_eth_text(needed_wei).text)
                                 .text);
        /* The margin keeps a price that wavers from raising it again and again. */
        mpz_mul_2exp(needed_wei, needed_wei, 1);
        night->gas_is_ample = mpz_cmp(balance_wei, needed_wei) >= 0;
    }
    mpz_clears(balance_wei, needed_wei, NULL);
}

ps_status ps_night_look_round(ps_night *night, ps_error *error) {
    PS_TRY(note_overdue(night, error));
    note_near_sweeps(night);
    night->gas_is_ample = !night->session->chain_options.has_signer;
    if (night->session->chain_options.has_signer)
        note_gas(night);
    night->looked_round = true;
    return PS_OK;
}

static ps_status mark_reported(ps_store *store, uint32_t epoch, ps_error *error) {
    ps_alarm_record alarm = {.epoch = epoch};
    ps_status status = ps_store_lock(store, NULL, error);
    if (status == PS_OK)
        status = ps_store_next_alarm(store, &alarm, error);
    if (status == PS_OK && alarm.state == PS_ALARM_RAISED && alarm.epoch == epoch)
        ps_store_set_alarm(store, (ps_alarm_record){epoch, PS_ALARM_REPORTED});
    return ps_store_finish(store, status, error);
}

ps_status ps_night_report_alarms(ps_night *night, ps_status outcome, ps_error *error) {
    if (outcome == PS_FAILED)
        return outcome;
    bool any_new = false;
    for (ps_alarm_record alarm = {0};; alarm.epoch++) {
        PS_TRY(ps_store_next_alarm(night->session->store, &alarm, error));
        if (!alarm.state)
            return outcome;
        const ps_phrase text = ps_alarm_text(night->session->genesis, alarm.epoch);
        ps_incidents_add(&night->found, PS_EVENT_FOREIGN_SETTLEMENT, alarm.epoch, 0, text.text);
        if (alarm.state == PS_ALARM_RAISED) {
            PS_TRY(mark_reported(night->session->store, alarm.epoch, error));
            if (any_new)
                ps_error_append(error, ". The same goes for epoch %u", alarm.epoch);
            else
                outcome = ps_fail(error, PS_REFUSED, "%s", text.text);
            any_new = true;
        } else if (outcome == PS_OK) {
            outcome = ps_fail(error, PS_LATER, "%s", text.text);
        }
    }
}
