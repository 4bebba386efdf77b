#!/usr/bin/env bats
# nomad-sender, with real receivers and with parents that misbehave.
# shellcheck disable=SC2030,SC2031,SC2154 # tests are subshells; the library sets them

bats_require_minimum_version 1.5.0
load ../lib/wire

setup_file() { wire_setup_file; }
teardown_file() { wire_teardown_file; }
teardown() { wire_teardown; }

# The node's outbox is filled through a receiver of its own, as a relay's is.
setup() {
    wire_setup
    listen node "$any"
    inlet=$url
    host node
}

# queue CARGO, of the parcels on its input.
queue() {
    batch "$1" >queued
    [[ $(url=$inlet post "$(bearer any)" queued) == 200* ]]
}

# mock NAME JUDGE sets $url; see parent.pl.
mock() {
    mkdir "$1"
    echo "$2" >"$1/judge"
    touch "$1"/{asked,taken}
    perl "$BATS_TEST_DIRNAME/../lib/parent.pl" "$1" 3>&- &
    started+=($!)
    eventually test -s "$1/port"
    url=http://127.0.0.1:$(<"$1/port")
}

taken_by() {
    jq 'select(.stream == "s").number' "$1/taken" | paste -sd ' '
}

was_asked() {
    (($(wc -l <"$1/asked") >= $2))
}

send_once() {
    become sender node --once --send "${1:-$url}"
}

RECORD='{"kind":"record"}'
LOSSES='.items[] | select(.kind == "loss") | "\(.parcels) \(.records) \(.reason)"'

@test "facts go first, and many batches go as one, filtered" {
    parcel 1 alpha '{"kind":"run","type":"run","collector":"nfs","time":1}' | queue samples
    parcel 2 | queue samples
    parcel 3 | queue facts
    mock parent 'echo 200'
    host node 'drop = ["nfs"]'
    run -0 send_once "$url/"
    same "$output" ''
    same "$(taken_by parent), in $(wc -l <parent/asked)" '3 1 2, in 2'
    run -1 grep nfs parent/taken
    same "$(outbox node)" ''
}

@test "a backlog of several loads goes in one send" {
    local number padding
    padding=$(head -c 1500000 /dev/zero | tr '\0' x)
    for number in 1 2 3 4 5; do
        parcel $number alpha "{\"kind\":\"$padding\"}" | queue samples
    done
    listen hub
    run -0 send_once
    same "$(outbox hub), in $(find hub/spool/outbox -name 'samples*' | wc -l)" '1 2 3 4 5, in 3'
}

# keeps_all PATTERN [URL]
keeps_all() {
    run -1 send_once "${2:-}"
    # shellcheck disable=SC2053 # a pattern
    [[ $output == "nomad: cannot send to ${2:-$url}: "$1 && ${#lines[@]} == 1 ]]
    same "$(outbox node .number)" 1
}

@test "a token goes only to a host that the authority vouches for" {
    parcel 1 beta | queue samples
    listen hub "$tls" "$sites"
    drop_root node
    host node "$beta"
    keeps_all '*certificate*'
    host node "$beta" "authority = '$realms/other-ca.pem'"
    keeps_all '*certificate*'
    host node "$beta" "authority = '$realms/ca.pem'"
    keeps_all '*localhost*' "https://localhost:$port"
    keeps_all 'it hung up without an answer; if it speaks TLS, use https://' "http://127.0.0.1:$port"
    # A plain server answers a handshake or hangs up, by the random bytes in it.
    keeps_all '*it does not speak TLS? use http://*' "https://${inlet#http://}"
    keeps_all 'the secret would travel in the clear; use https://' "http://0.0.0.0:$port"
    run -0 send_once
    same "$(outbox hub)" 1
}

@test "a user sends only with a token that they, but not all, may read" {
    needs_root
    parcel 1 beta | queue samples
    listen hub "$sites"
    drop_root node
    keeps_all 'it answered 403: uid * is neither root nor the service account'
    host node "$beta"
    chown root beta.token
    run -1 send_once
    [[ $output == *'beta.token: Permission denied' ]]
    chmod 644 beta.token
    run -1 send_once
    [[ $output == *'beta.token is open to all users'* ]]
    chgrp "$stranger" beta.token
    chmod 640 beta.token
    run -0 send_once
    same "$(outbox hub)" 1
}

@test "without TLS a user who listens on a stopped relay's port gets its batches, and gives orders" {
    parcel 1 | queue samples
    listen relay
    kill "$pid"
    wait "$pid"
    drop_root
    at_port=$port listen users
    echo '{"version":"1","orders":[{"probe":"numa"}]}' >users/spool/orders.json
    # shellcheck disable=SC2034 # the sender is root again
    inside=()
    umask 022
    keeps_all '*it does not speak TLS? use http://*' "https://127.0.0.1:$port"
    run -0 send_once
    same "$(outbox users)" 1
    same "$(jq -r '.orders[].probe' node/spool/orders.json)" numa
}

@test "a parent that objects to the sender costs it nothing" {
    parcel 1 | queue samples
    listen hub "$sites"
    realm=theirs keeps_all 'it answered 401: the MUNGE credential was made with another key*'
    realm=none keeps_all 'munged does not answer*'
    host node "$beta"
    keeps_all 'it answered 403: this token may not write cluster "alpha"'
    mock parent 'echo 400'
    keeps_all 'it answered 400*'
    echo 'echo 422' >parent/judge
    keeps_all 'it answered 422*'
    printf '%s\n' 'printf "200\n\n<html>"' >parent/judge
    keeps_all 'what answers there is not a relay or a hub'
    [[ ! -e node/spool/damaged ]]
}

@test "parcels that a parent will never take are set aside and counted, and the rest arrive" {
    { parcel 1 beta && parcel 2 alpha "$RECORD" && parcel 3 beta; } | queue facts
    { parcel 4 beta && parcel 5 alpha "$RECORD"; } | queue facts
    listen hub "$sites"
    host node "$beta"
    cluster=beta run -0 send_once
    [[ $output == "nomad: $url will not take 2 parcels (it answered 403: this token may not write"* ]]
    same "$(outbox hub)" '1 3 4'
    same "$(outbox hub "$LOSSES")" '2 2 the next hop refused them'
    same "$(zstd -dc "${output##* }" | jq -sc 'map(.number // .cargo)')" '["facts",2,5]'
    same "$(outbox node .number)" ''
}

@test "a batch that is too large is split, and a bad parcel takes no other with it" {
    local number
    for number in 1 2 3 4 5 6; do parcel $number; done | queue samples
    mock parent "awk '/\"number\":5/ { bad = 1 } END { print (NR > 3 ? 413 : bad ? 400 : 200) }'"
    host node 'spool_cap_mib = 0.1'
    mkdir -m 700 node/spool/damaged
    head -c 30000 /dev/urandom >node/spool/damaged/refused.earlier.zst
    run -0 send_once
    [[ $output == *'will not take 1 parcel (it answered 400: '*'not kept, as '*'/damaged is full' ]]
    same "$(taken_by parent)" '1 2 3 4 6'
    same "$(jq -r "select(.items) | $LOSSES" parent/taken)" '1 0 the next hop refused them'
}

@test "it fails over, says why once, tells the hub, and returns" {
    local first_port first
    first_port=$(free_port)
    first=http://127.0.0.1:$first_port
    listen second
    host node 'send_interval = 0.05'
    start sender node --send "$first,$url"
    parcel 1 | queue samples
    eventually outbox_is second 1
    eventually outbox_is second 'send notice failed' '.items[] | "\(.collector) \(.type) \(.outcome)"'
    [[ $(outbox second '.items[].note') == "cannot send to $first: Failed to connect"* ]]
    at_port=$first_port listen first
    eventually grep -q "sending to $first works again" node/said
    parcel 2 | queue samples
    eventually outbox_is first 2
    same "$(wc -l <node/said) $(outbox second)" '2 1'
}

@test "a parent that asks for a rest gets it" {
    mock busy 'printf "503\nRetry-After: 600"'
    local busy=$url
    mock spare 'echo 200'
    host node 'send_interval = 0.01'
    start sender node --send "$busy,$url"
    eventually was_asked spare 10
    same "$(<busy/asked)" 503
}

@test "a full parent works again only once it takes a parcel" {
    mock full "awk 'END { print (NR > 1 ? 503 : 200) }'"
    local full=$url
    listen spare
    host node 'send_interval = 0.01'
    parcel 1 | queue facts
    start sender node --send "$full,$url"
    eventually was_asked full 3
    same "$(outbox spare) $(grep -c 'works again' node/said)" '1 0'
    echo 'echo 200' >full/new && mv full/{new,judge}
    parcel 2 | queue facts
    eventually grep -q "sending to $full works again" node/said
}

@test "the lead over one parent's clock is not told to another" {
    mock slow 'echo 200'
    local slow=$url
    listen spare
    host node 'send_interval = 86400'
    start sender node --send "$slow,$url"
    parcel 1 | sed s/n1/node/ | queue facts
    eventually was_asked slow 1
    parcel 2 | sed s/n1/node/ | queue facts
    eventually grep -q '"number":2.*"clock_ahead":[0-9]\{10\}' slow/taken
    printf '%s\n' 'printf "503\nRetry-After: 600"' >slow/judge
    parcel 3 | sed s/n1/node/ | queue facts
    eventually outbox_is spare 3
    parcel 4 | sed s/n1/node/ | queue facts
    eventually outbox_is spare '3 4'
    same "$(outbox spare '.clock_ahead | . and fabs < 60'), $(outbox spare 'has("clock_ahead")')" \
        'false true, false true'
}

@test "orders come down even when nothing goes up" {
    listen hub
    host node 'send_interval = 0.05'
    start sender node --send "$url"
    local version
    for version in 1 2; do
        printf '{"version":"%d","orders":[{"until":1767225600.5}]}' $version >orders
        cp orders hub/spool/new && mv hub/spool/{new,orders.json}
        eventually cmp -s orders node/spool/orders.json
    done
    same "$(ls hub/spool/outbox)" ''
}

@test "facts do not wait for the interval, and samples go at the end" {
    listen hub
    host node 'send_interval = 86400'
    start sender node --send "$url"
    parcel 1 | queue facts
    eventually outbox_is hub 1
    parcel 2 | queue samples
    kill "$pid"
    wait "$pid"
    same "$(outbox hub), $(outbox node)" '1 2, '
}

@test "a parent that hangs does not keep the last batches from another" {
    mock mute 'echo hang'
    local mute=$url
    listen hub
    host node 'send_interval = 86400'
    start sender node --send "$mute,$url"
    parcel 1 | queue facts
    eventually was_asked mute 1
    kill "$pid"
    wait "$pid"
    same "$(outbox hub), $(outbox node)" '1, '
}
