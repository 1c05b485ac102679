#!/bin/sh
# A signer.command that signs with Foundry's cast and an encrypted keystore. It needs jq, and no network.
#
#   signer.command = /usr/local/bin/cast-signer.sh /etc/playshare/operator /etc/playshare/password
set -eu
request=$(cat)
field() { printf '%s' "$request" | jq -er ".$1"; }
number() { printf '%d' "$(field "$1")"; }

exec cast mktx --keystore "$1" --password-file "$2" --chain "$(number chainId)" --nonce "$(number nonce)" \
    --gas-limit "$(number gas)" --gas-price "$(number maxFeePerGas)" \
    --priority-gas-price "$(number maxPriorityFeePerGas)" "$(field to)" "$(field data)"
