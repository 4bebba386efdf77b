#!/usr/bin/env bats
# The claims of docs/security.md that need no cluster, tried by an ordinary user.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031,SC2154 # tests are subshells; the libraries set them

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/daemon.bash
source "$BATS_TEST_DIRNAME/../lib/daemon.bash"
# shellcheck source=../lib/web.bash
source "$BATS_TEST_DIRNAME/../lib/web.bash"
# shellcheck source=../lib/syscheck.bash
source "$BATS_TEST_DIRNAME/../lib/syscheck.bash"
# shellcheck source=../lib/store.bash
source "$BATS_TEST_DIRNAME/../lib/store.bash"

ann=61001 bob=61002 service=61003

# A site in a folder that users can reach, with a job of ann's and one of bob's in the spool.
new_site() {
    ((EUID == 0)) || skip "being several users takes root"
    site=$(mktemp -d /tmp/nomad.XXXXXX)
    chmod 755 "$site"
    BATS_TEST_TMPDIR=$site daemon_setup
    write_record 1 uid=$ann name=anns
    write_record 2 uid=$bob name=bobs
    install -d -m 1777 open
}

teardown() {
    web_stop
    stop_store
    [[ ${site:-} ]] || return 0
    BATS_TEST_TMPDIR=$site daemon_teardown
    rm -rf "$site"
}

@test "each test that the page names is there" {
    local claim claims
    # shellcheck disable=SC2016 # Markdown's quotes
    mapfile -t claims < <(grep -oP '`\K(cli|slurm)/\w+: [^`]+' "$BATS_TEST_DIRNAME/../../docs/security.md")
    ((${#claims[@]} >= 20))
    for claim in "${claims[@]}"; do
        echo "$claim"
        same "$(grep ^@test "$BATS_TEST_DIRNAME/../${claim%%:*}.bats" | grep -cF -- "${claim#*: }")" 1
    done
}

@test "nothing is set-uid, and a collector has no port of its own accord" {
    same "$(find "$NOMAD_PREFIX" -type f -perm /6000)" ''
    new_site
    start_daemon -i 0.1 -C spool,meminfo
    grows meminfo
    run ! pgrep -P "$daemon" 'nomad-(receiver|exporter)'
    run ! grep -F "pid=$daemon," <(ss --listening --tcp --udp --processes)
}

@test "whatever root's umask, a user can open nothing that holds jobs, and give no order" {
    new_site
    openssl rand -hex 32 | install -m 600 /dev/stdin token
    umask 0
    collect
    "$nomad" db backup data/backup
    "$nomad" probe enable numa
    start_daemon -i 0.1 --listen 127.0.0.1:0 --token-file token --munge-socket "$site/none" \
        --metrics 127.0.0.1:0
    eventually test -s spool/orders.json -a -d spool/outbox -a -d spool/damaged
    same "$(as_uid $ann find spool data -readable -print -o -prune | sort | xargs)" \
        'data spool spool/orders.json'
    same "$(as_uid $ann find spool data -writable -print -o ! -readable -prune)" ''
    run -1 as_uid $ann "$nomad" jobs --db "$NOMAD_DB"
    [[ $output == *'Permission denied'* ]]
    run -1 as_uid $ann "$nomad" probe disable numa
    [[ $output == *'Permission denied'* ]]
}

@test "the receiver stays root, the exporter does not, and anyone reads /metrics" {
    new_site
    openssl rand -hex 32 | install -m 600 /dev/stdin token
    start_daemon -i 0.1 -C spool,filesystems --listen 127.0.0.1:0 --token-file token \
        --munge-socket "$site/none" --metrics 127.0.0.1:0
    eventually has_said /metrics
    has_mounts() {
        as_uid $ann curl -s --noproxy '*' "$(grep -o 'http://.*/metrics' said)" >page &&
            grep -q 'mount="/"' page
    }
    eventually has_mounts
    run ! grep -E 'anns|bobs' page
    same "$(ps --ppid "$daemon" -o comm=,uid= | awk '/receiver|exporter/' | sort | xargs)" \
        'nomad-exporter 65534 nomad-receiver 0'
}

@test "root follows no user's link to the spool, the database or history_dir" {
    new_site
    mkdir -p roots/run
    as_uid $ann ln -s "$site/roots" open/folder
    as_uid $ann ln -s "$site/roots/new" open/file
    ln -s open/folder indirect
    refused() {
        run -1 "$nomad" "$@"
        [[ $output == *"is a link of uid $ann's, which root does not follow"* ]]
    }
    local place
    for place in open/folder open/folder/below indirect; do
        refused collect --once -C spool --spool $place
        refused collect --once -C spool --db $place/nomad.db
    done
    refused collect --once -C spool --db open/file
    collect
    settings "history_dir = '$site/open/folder/history'"
    refused analyze --copies
    same "$(find roots -mindepth 1 -printf '%P %m')" 'run 755'

    ln -s roots own
    collect --spool own/spool
    [[ -d roots/spool/done ]]
    ln -s loop loop
    run -1 collect --spool loop
    [[ $output == *'Too many levels of symbolic links'* ]]
}

@test "syscheck names the settings, spool and database that a user can change" {
    new_site
    same "$(nomad syscheck --json | jq '[.checks[] | select(.id == "places")]')" '[]'
    as_uid $ann mkdir open/anns
    as_uid $ann touch open/nomad.toml
    as_uid $ann ln -s "$site/spool" open/link
    NOMAD_SPOOL=$site/open/anns/spool finds places warning 'open/anns, and so drop records'
    NOMAD_DB=$site/open/anns/nomad.db finds places warning 'open/anns, and so read and forge'
    NOMAD_SPOOL=$site/open/link finds places failed 'root does not follow'
    cat "$NOMAD_CONFIG" >open/nomad.toml
    NOMAD_CONFIG=$site/open/nomad.toml finds places warning 'nomad.toml, and so run their own code'
}

@test "a record's claim on another user's id is dropped, whichever is stored first" {
    new_site
    claim() {
        write_record "$1" uid=$ann
        sed -i "2s/\"name\"/$2,&/" "$record"
    }
    write_record 9 uid=$bob start=$((EPOCHSECONDS - 40 * 86400))
    claim 3 '"array_id":"1","array_task":"0"'
    claim 4 '"array_id":"2","array_task":"0"'
    claim 5 '"array_id":"8","array_task":"0"'
    claim 6 '"het_id":"8","het_offset":1'
    claim 7 '"array_id":"9","array_task":"0"'
    collect
    write_record 8 uid=$bob
    collect
    same "$(sql "SELECT job_id FROM jobs WHERE uid = $ann ORDER BY raw_id" | xargs)" '1 1_0 4 5 6 9_0'
    same "$("$nomad" job --json 8 | jq -r .job.id)" 8
}

@test "a site probe that a user has left is not loaded" {
    new_site
    chmod 1777 probes
    as_uid $ann touch probes/anns.so
    chmod 755 probes
    run -1 "$nomad" collect --once -C anns
    [[ $output == *"not loaded, since $site/probes/anns.so belongs to user $ann"* ]]
}

@test "whoever may open the database is shown their own jobs, but can read all with sqlite3" {
    new_site
    collect
    chgrp $ann data/*
    chmod g+r data/*
    names() { as_uid $ann "$nomad" jobs --json | jq -c '[.jobs[].name]'; }
    same "$(names)" '["anns"]'
    same "$(NOMAD_VISITOR='{"uid": 61001, "admin": true}' names)" '["anns"]'
    same "$(NOMAD_VISITOR='{"uid": 61002}' names)" '[]'
    same "$(as_uid $ann sqlite3 "$NOMAD_DB" 'SELECT job_name FROM jobs ORDER BY 1' | xargs)" 'anns bobs'
}

@test "the server needs no root, tells users apart, and opens no path that they name" {
    new_site
    collect
    chown $service data/*
    mkdir nomad-3
    echo '{"format": 1, "job": {"id": "3", "name": "kept"}}' >nomad-3/summary.json
    # web_start runs it in a subshell.
    nomad() { exec setpriv --reuid $service --regid $service --clear-groups "$nomad" "$@"; }
    web_start --db "$NOMAD_DB"
    same "$(api $ann jobs | jq -c '[.jobs[].name]')" '["anns"]'
    same "$(api $service jobs | jq '.jobs | length')" 2
    same "$(api_status $ann jobs/2) $(api_status nobody jobs/1)" '404 401'
    local request
    for request in jobs/3 jobs/nomad-3 "jobs/1?compare=$site/nomad-3" "jobs?db=$NOMAD_DB"; do
        [[ $(api_status $ann "$request") == 40[04] ]]
    done
}

@test "whoever can query the store reads every job's samples, by its number" {
    new_site
    start_prometheus
    settings '[remote_write]' "url = '$store'"
    collect
    "$nomad" collect --once -C remote_write
    as_uid $ann curl -sS --noproxy '*' "$store/api/v1/query" \
        --data-urlencode 'query=nomad_job_metrics_needed_bytes[1h]' >found
    same "$(jq -c '[.data.result[] | [.metric.raw_id, .values[][1]]] | sort' found)" \
        '[["1","0","1","2"],["2","0","1","2"]]'
    run ! grep -E "anns|bobs|\"$bob\"" found
}

@test "root's collector runs what the server's account has put into the database" {
    new_site
    "$nomad" db give "$NOMAD_TEST_USER"
    as_uid "$(id -u "$NOMAD_TEST_USER")" sqlite3 "$NOMAD_DB" 'CREATE TABLE seen (uid);
        CREATE TRIGGER own AFTER INSERT ON jobs BEGIN INSERT INTO seen VALUES (new.uid); END'
    collect
    same "$(sql 'SELECT uid FROM seen ORDER BY 1' | xargs)" "$ann $bob"
}

@test "job and import read a user's files, and follow their links, as whoever runs them" {
    new_site
    install -d -o $bob -m 700 bobs
    as_uid $bob tee bobs/summary.json <<<'{"format": 1, "job": {"id": "3", "name": "private"}}'
    as_uid $bob tee bobs/export <<<$'JobID|State|Elapsed|JobName\n4|COMPLETED|00:01:00|private'
    as_uid $ann mkdir open/anns
    as_uid $ann ln -s "$site"/bobs/{summary.json,export} open/anns
    run -1 as_uid $ann "$nomad" job open/anns
    [[ $output != *private* ]]
    run -1 as_uid $ann "$nomad" import sacct --db open/anns/nomad.db open/anns/export
    [[ $output == *'export: Permission denied'* ]]
    same "$("$nomad" job --json open/anns | jq -r .job.name)" private
    "$nomad" import sacct open/anns/export
    same "$(sql 'SELECT job_name FROM jobs')" private
}
