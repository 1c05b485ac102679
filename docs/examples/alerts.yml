groups:
  - name: playshare
    rules:
      - alert: PlayshareHasNotSucceeded
        expr: time() - playshare_last_success_timestamp_seconds > 26 * 3600 or absent(playshare_last_success_timestamp_seconds)
        annotations:
          summary: No good run for more than a day. See playshare status --audit.
      - alert: PlayshareEpochIsOverdue
        expr: playshare_epochs_due > 0
        for: 6h
        annotations:
          summary: An epoch is held, waiting or refused.
      - alert: PlayshareTelemetryIsBad
        expr: playshare_failed_files > 0 or playshare_rejected_rows > 0.0005 * playshare_rows
        annotations:
          summary: A telemetry file failed, or rejects are near the limit.
      - alert: PlayshareBooksDisagree
        expr: playshare_reconciled == 0 or playshare_free_wei < 0
        annotations:
          summary: The vault does not hold what the settlements and plans add up to.
      - alert: PlayshareForeignSettlement
        expr: playshare_event_foreign_settlement > 0
        annotations:
          summary: An epoch was not settled as planned. The operator's key may be stolen.
      - alert: PlaysharePlanIsHeld
        expr: playshare_event_held > 0
        annotations:
          summary: A plan waits for a person. See playshare approve --dry-run.
      - alert: PlayshareEpochIsWaiting
        expr: playshare_event_waiting > 0
        annotations:
          summary: An epoch is overdue, and waits for its telemetry or its transaction.
      - alert: PlayshareFailed
        expr: playshare_event_failed > 0
        for: 90m
        annotations:
          summary: A file, an epoch or the whole night has failed twice in a row.
      - alert: PlayshareSkippedAnEpoch
        expr: max_over_time(playshare_event_skipped[1d]) > 0
        annotations:
          summary: An epoch had nothing to settle, and was skipped.
      - alert: PlayshareLateRows
        expr: max_over_time(playshare_event_late_rows[1d]) > 0
        annotations:
          summary: Play has come in for an epoch whose plan is frozen or settled.
      - alert: PlayshareHasNotSettled
        expr: max_over_time(playshare_event_settled[50h]) == 0
        for: 1d
        annotations:
          summary: No epoch has been settled for days.
      - alert: PlayshareLowGas
        expr: playshare_event_low_gas > 0
        annotations:
          summary: The operator's address has less than a week of gas.
      - alert: PlayshareNearSweep
        expr: playshare_event_near_sweep > 0
        annotations:
          summary: Unclaimed shares can be swept within two weeks.
      - alert: PlayshareUnpayable
        expr: playshare_event_unpayable > 0
        annotations:
          summary: A creator's address takes no ETH, so their shares are left out of the claims.
