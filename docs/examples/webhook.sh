#!/bin/sh
# A notify.command that posts each notice to a webhook. Slack and Mattermost show its "text". It needs curl.
# The URL is a secret, so it is kept in a file, and never shows among a process's arguments.
#
#   notify.command = /usr/local/bin/webhook.sh /etc/playshare/webhook-url
set -eu
exec curl --fail --silent --show-error --max-time 15 --header 'Content-Type: application/json' \
    --data-binary @- --config /dev/fd/3 3<<END
url = "$(cat "$1")"
END
