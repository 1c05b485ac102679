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
