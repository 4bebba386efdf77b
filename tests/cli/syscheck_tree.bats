#!/usr/bin/env bats
# nomad syscheck on nodes, relays and hubs, and with [remote_write] and [alerts].
# shellcheck disable=SC2154,SC2034,SC2030,SC2031 # the libraries set and read these, in each test

load ../lib/wire
load ../lib/syscheck

setup_file() { wire_setup_file; }
teardown_file() { wire_teardown_file; }

setup() {
    records_setup
    wire_setup
    PATH=$NOMAD_PREFIX/bin:$PATH
    syscheck_flags=(--node n1 --munge-socket "$realms/ours")
}

teardown() { wire_teardown; }

settings() {
    printf '%s\n' 'slurm_bin = "/nonexistent"' "$@" >"$NOMAD_CONFIG"
}

@test "a node is told which parents take its batches, and needs no database" {
    local dead
    dead=http://127.0.0.1:$(free_port)
    listen hub
    echo '{"version": "1", "orders": []}' >hub/spool/orders.json
    settings '[tree]' "send = '$url'"
    finds role ok 'n1 is a node'
    finds send ok "$url takes"
    finds database skipped 'only sends'
    same "$(cd "$NOMAD_SPOOL" && echo *) $(outbox hub .node)" 'active done run '
    syscheck_flags+=(--send "$dead,$url")
    finds send warning "cannot send to $dead"
    syscheck_flags+=(--munge-socket "$realms/theirs")
    finds send failed "cannot send to $url: it answered 401"
    mkdir "$NOMAD_SPOOL/outbox"
    touch -d '-3 hours' "$NOMAD_SPOOL"/outbox/{.ledger,facts.000000000001}
    finds spool warning 'outbox has held 1 file for over'
}

@test "a listener needs MUNGE or a token, and a certificate that fits its key" {
    listen hub
    local lines=('[tree]' "listen = '127.0.0.1:$port'")
    settings "${lines[@]}"
    finds role ok 'n1 is the hub'
    finds listen ok "127.0.0.1:$port"
    syscheck_flags+=(--munge-socket "$PWD/none")
    finds listen failed 'needs MUNGE or a token_file'
    settings "${lines[@]}" "$any" "$tls"
    finds listen ok
    settings "${lines[@]}" "$any" "${tls/hub.key/ca.key}"
    finds listen failed 'key'
    settings "${lines[@]}" "$any"
    chmod o+r any.token
    finds listen failed 'any.token'
    settings "${lines[@]}" '[tree.hosts.other]' 'sned = []'
    finds settings failed 'nomad.toml:5: .*sned'
}

@test "[remote_write] and [alerts] are read everywhere, and their secrets where they are used" {
    local lines=('[remote_write]' 'url = "http://127.0.0.1:1/api/v1/write"' "token_file = '$PWD/token'"
        '[alerts.webhook]' "url_file = '$PWD/hook'")
    settings "${lines[@]}"
    echo secret | install -m 600 /dev/stdin hook
    finds remote_write failed "$PWD/token"
    finds alerts failed 'must hold a URL'
    same "$(nomad syscheck --json --send "http://127.0.0.1:$(free_port)" |
        jq '[.checks[] | select(.id | IN("alerts", "remote_write"))] | length')" 0
    cp hook token
    printf '\xef\xbb\xbfhttp://127.0.0.1:1/hook\r\n' >hook
    finds remote_write ok 'api/v1/write'
    finds alerts ok 'go by webhook'
    settings "${lines[@]}" "ca_file = '$PWD/gone.pem'"
    finds alerts failed 'cannot read .*gone.pem'
    settings '[remote_write]' 'uri = "x"' '[alerts]' 'repeat = "x"'
    finds remote_write failed 'nomad.toml:3: .*uri'
    finds alerts failed 'nomad.toml:5: '
}

@test "[usage_report] is read everywhere, and its files where the database is" {
    settings '[usage_report]' 'allow = "march"'
    finds usage_report failed 'nomad.toml:3: allow must be a list'
    settings '[usage_report]' "user_map = '$PWD/users.csv'"
    syscheck_flags=(--db "$PWD/own.db")
    [[ $(nomad syscheck --json --db own.db) != *usage_report* ]]
    nomad collect --once -C meminfo --db own.db
    finds usage_report failed 'cannot read .*/users.csv'
    touch users.csv
    finds usage_report ok
}
