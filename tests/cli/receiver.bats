#!/usr/bin/env bats
# nomad-receiver: whom it lets in, and what it refuses.
# shellcheck disable=SC2030,SC2031,SC2154 # tests are subshells; the library sets them

bats_require_minimum_version 1.5.0
load ../lib/wire

setup_file() { wire_setup_file; }
teardown_file() { wire_teardown_file; }
teardown() { wire_teardown; }

setup() {
    wire_setup
    parcel 1 | batch >one
}

accepted() {
    [[ $(post "$@") == '200 {"time":'* ]]
}

@test "a MUNGE credential is good once, for its own body and key" {
    listen hub
    parcel 2 | batch >two
    local proof
    proof=$(munged_for one)
    accepted "$proof" one
    same "$(post "$proof" one)" '401 the MUNGE credential has been used before'
    same "$(post "$(munged_for one)" two)" '401 the MUNGE credential was made for another body'
    same "$(post "$(realm=theirs munged_for two)" two)" \
        '401 the MUNGE credential was made with another key, or changed'
    same "$(post "Munge $(munge -n -S "$realms/ours")" two)" \
        '401 the MUNGE credential was made for something else'
    same "$(post 'Munge nonsense' two)" '401 the MUNGE credential is malformed'
    same "$(post '' two)" '401 a MUNGE credential or a token is needed'
    same "$(post "$(bearer any)" two)" '401 the token is not known here'
    same "$(outbox hub)" 1
    cmp one hub/spool/outbox/samples.*
}

@test "root and the service account may send, and no other user" {
    needs_root
    listen hub "user = '$NOMAD_TEST_USER'"
    accepted "$(munged_for one)" one
    accepted "$(munged_for one setpriv --reuid "$NOMAD_TEST_USER")" one
    same "$(post "$(munged_for one setpriv --reuid nobody)" one)" \
        "403 uid $(id -u nobody) is neither root nor the service account"
    same "$(outbox hub)" '1 1'
}

@test "a site's token writes only its own clusters, and gets only their orders" {
    realm=none listen hub "$any" "$tls" "sites = {beta = '$PWD/beta.token', b2 = '$PWD/beta.token'}"
    echo '{"version":"7","orders":[{"cluster":"alpha"},{"cluster":"beta"},{"cluster":null}]}' \
        >hub/spool/orders.json
    drop_root
    { parcel 2 beta && parcel 3 b2; } | batch >own
    { parcel 4 beta && parcel 5 alpha; } | batch >mixed
    same "$(post "$(bearer beta)" mixed)" '403 this token may not write cluster "alpha"'
    accepted "$(bearer beta)" own
    same "$(jq -c .orders answer)" '{"version":"7","orders":[{"cluster":"beta"},{"cluster":null}]}'
    accepted "$(bearer any)" mixed -H 'Nomad-Orders: 6'
    same "$(jq '.orders.orders | length' answer)" 3
    accepted "$(bearer any)" one -H 'Nomad-Orders: 7'
    same "$(jq -c keys answer)" '["time"]'
    same "$(post "$(bearer any)x" one)" '401 the token is not known here'
    same "$(post "$(munged_for one)" one)" "503 the receiver's own munged does not answer"
    same "$(outbox hub)" '2 3 4 5 1'
}

# will_not_start ADDRESS PATTERN [SETTING...]
will_not_start() {
    host hub "${@:3}"
    run -1 become receiver hub --listen "$1:$(free_port)"
    # shellcheck disable=SC2053 # a pattern
    [[ $output == "nomad: "$2 ]]
}

@test "it does not start unless it can let someone in safely" {
    drop_root
    realm=none will_not_start 127.0.0.1 'listening needs MUNGE or a token_file, and munged does*'
    will_not_start 127.0.0.1 'site beta needs a token of its own*' "$beta" "$sites"
    will_not_start 127.0.0.1 'TLS needs both a certificate and its key' "${tls%%$'\n'*}"
    will_not_start 127.0.0.1 '*are not a certificate and its unencrypted key*' "${tls/hub.key/ca.key}"
    install -m 644 "$realms/hub.key" open.key
    will_not_start 127.0.0.1 '*open.key is open to all users*' "${tls/$realms\/hub.key/$PWD/open.key}"
    chmod o+r beta.token
    will_not_start 127.0.0.1 '*beta.token is open to all users*' "$sites"
    echo short >any.token
    will_not_start 127.0.0.1 'the token in */any.token must be 32 or more*' "$any"
}

@test "without TLS no token is taken from the network, and a relay keeps its own for its parent" {
    isolate
    drop_root
    will_not_start 0.0.0.0 'a token would travel in the clear to 0.0.0.0:*' "$any"
    will_not_start 0.0.0.0 'a token would travel in the clear*tree.hosts.HUB.sites*' "$sites" \
        'send = "127.0.0.1:1"'
    host relay "$beta" 'send = "https://127.0.0.1:1"'
    port=$(free_port)
    url=http://127.0.0.1:$port
    start receiver relay --listen "0.0.0.0:$port"
    same "$(post "$(bearer beta)" one)" '401 the token is not known here'
    accepted "$(munged_for one)" one
}

refused() {
    cat >body
    # shellcheck disable=SC2053 # a pattern
    [[ $(post "$(bearer any)" body "${@:2}") == $1 ]] || { cat headers answer && false; }
}

@test "a bad batch is refused whole, with a reason" {
    listen hub "$any"
    echo '{}' | refused '400 the batch is not valid zstd*'
    refused '400 *' </dev/null
    head -c -1 one | refused '400 the batch is not valid zstd*'
    { parcel 1 && echo '{"stream"'; } | batch | refused '400 line 3 of the batch: it is not JSON'
    parcel 0 | batch | refused '400 line 2 of the batch: "number" must be*'
    parcel 1 alpha "$(printf '[%.0s' {1..99})" | batch | refused '413 line 2 of the batch: *deep*'
    head -c 100M /dev/zero | zstd | refused '413 the batch inflates to more than 23 MiB'
    refused '413 the body is larger than 24 MiB' -H "Content-Length: $(((24 << 20) + 1))" <one
    echo '{"format":2}' | zstd | refused '422 the batch has format 2, and this version reads up to 1*'
    refused '411 *' -H 'Transfer-Encoding: chunked' <one
    refused '405 *' -X PUT <one
    refused '404 *' --request-target /v2/batches <one
    batch </dev/null | refused '200 *'
    same "$(ls hub/spool/outbox)" ''
}

# announce AUTHORIZATION BYTES sends only headers, and sets $status_line. The connection stays.
announce() {
    local socket
    exec {socket}<>"/dev/tcp/127.0.0.1/$port"
    printf '%s\r\n' 'POST /v1/batches HTTP/1.1' 'Host: hub' "Authorization: $1" \
        "Content-Length: $2" 'Expect: 100-continue' '' >&"$socket"
    read -r -t 30 status_line <&"$socket"
}

@test "only those who are let in get memory, and only so much of it" {
    listen hub "$any"
    announce 'Bearer stranger' $((24 << 20))
    [[ $status_line == *' 401 '* ]]
    announce "$(bearer any)" $((24 << 20))
    [[ $status_line == *' 100 '* ]]
    announce "$(bearer any)" $((9 << 20))
    [[ $status_line == *' 503 '* ]]
    accepted "$(bearer any)" one
}

# Post 40 batches at once, of both cargoes and with no final newline, and count the statuses.
crowd() {
    local number cargo requests=()
    for number in {1..40}; do
        ((number % 2)) && cargo=samples || cargo=facts
        printf '{"format":1,"cargo":"%s"}\n' $cargo >"crowd.$number"
        parcel "$number" $cargo >>"crowd.$number"
        requests+=(--next -s --noproxy '*' -H "Authorization: Bearer $(<any.token)" -o /dev/null
            -w '%{http_code}\n' --data-binary "@crowd.$number.zst" "$url/v1/batches")
    done
    truncate -s -1 crowd.{1..40}
    zstd -qf crowd.{1..40}
    curl -q --parallel --parallel-immediate "${requests[@]:1}" 2>/dev/null | sort | uniq -c | xargs
}

@test "batches that come together are each kept once, with their own cargo" {
    listen hub "$any"
    same "$(crowd)" '40 200'
    same "$(outbox hub | tr ' ' '\n' | sort -n | xargs)" "$(echo {1..40})"
    local cargo
    for cargo in samples facts; do
        same "$(zstd -dc hub/spool/outbox/$cargo.* | jq -r '.cargo // .cluster' | uniq)" $cargo
    done
}

@test "what the disk will not take is to be sent again" {
    listen hub "$any"
    prlimit --pid "$pid" --fsize=0:
    same "$(crowd)" '40 503'
    refused '503 cannot write to */outbox: File too large' <one
    grep -q '^Retry-After: 5' headers
    prlimit --pid "$pid" --fsize=unlimited:
    accepted "$(bearer any)" one
    same "$(outbox hub)" 1
}

@test "refusals cannot flood stderr or the log of runs" {
    listen hub 'send_interval = 0.05'
    same "$(post '' one)" '401 a MUNGE credential or a token is needed'
    local reason='from 127.0.0.1: a MUNGE credential or a token is needed (401)'
    eventually outbox_is hub "receive: refused 1 request; the last was $reason" \
        '.items[] | "\(.collector): \(.note)"'
    curl -q -s --noproxy '*' -d '' "$url/v1/batches?[1-99]" >/dev/null
    kill "$pid"
    wait "$pid"
    same "$(uniq -c hub/said | tr -s ' ')" " 10 nomad: refused a request $reason
 1 nomad: refused 90 more requests; the last was $reason"
    same "$(outbox hub .node)" hub
}
