#!/usr/bin/env bats
# nomad collect as a node, a relay and a hub, on loopback.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031 # each test has its own database

# shellcheck source=../lib/daemon.bash
source "$BATS_TEST_DIRNAME/../lib/daemon.bash"
# shellcheck source=../lib/wire.bash
source "$BATS_TEST_DIRNAME/../lib/wire.bash"

setup_file() { wire_setup_file; }
teardown_file() { wire_teardown_file; }

setup() {
    daemon_setup
    wire_setup
    declare -gA pids
    NOMAD_DB=$PWD/hub/nomad.db
    hub=127.0.0.1:$(free_port)
    settings 'cluster = "alpha"'
}

teardown() { wire_teardown; }

# collect_on HOST [OPTION...], in a subshell. All hosts share one nomad.toml.
collect_on() {
    exec "$nomad" collect --node "$1" --spool "$PWD/$1/spool" --db "$PWD/$1/nomad.db" \
        --munge-socket "$realms/ours" "${@:2}"
}

once() { (collect_on "$@" --once); }

boot() {
    mkdir -p "$1"
    collect_on "$@" >>"$1/said" 2>&1 3>&- &
    pids[$1]=$!
    started+=($!)
}

# Its receiver listens before it opens its database.
boot_hub() {
    boot hub --listen "$hub" -i 60 -C spool "$@"
    eventually holds "count(*) > 0 FROM collection_log"
}

halt() {
    kill "${pids[$1]}"
    wait "${pids[$1]}"
}

child_of() { pgrep -P "${pids[$1]}" -x "$2"; }
has_other_child() { [[ $(child_of "$1" "$2") && $(child_of "$1" "$2") != "$3" ]]; }
is_listening() { (: <"/dev/tcp/${1/://}") 2>/dev/null; }
waiting_on() { find "$1/spool" -name '*.jsonl' -o -name 'samples.*' -o -name 'facts.*'; }

# end_job HOST JOB [KEY=VALUE...], as the Epilog hands it over.
end_job() {
    write_record "$2" node="$1" nodes="$1" "${@:3}"
    mkdir -p "$1/spool/done"
    mv "${record:?}" "$1/spool/done"
}

@test "--once sends a node's samples and records, and makes no database there" {
    boot_hub
    end_job n1 7
    run once n1 --send "http://$hub/" -C meminfo,spool
    same "$status $output" "0 meminfo  ok      1 row
Put 1 record in the outbox.
Sent all that waited."
    eventually holds "count(*) = 1 FROM meminfo WHERE cluster = 'alpha' AND node = 'n1'"
    same "$("$nomad" job 7 --json | jq -c '[.cpu.seconds, .nodes[].name]')" '[50,"n1"]'
    same "$(ls n1) $(waiting_on n1)" 'spool '
}

@test "root with the MUNGE key, and a user with the tree's token, store any job under any name" {
    boot_hub --token-file any.token
    end_job n1 7 uid=61002
    once n1 --send "http://$hub" -C spool --cluster beta
    end_job n2 8 uid=61002
    give_stranger n2 any.token
    as_stranger "$nomad" collect --once -C spool --node n2 --spool n2/spool --send "http://$hub" \
        --token-file any.token --cluster gamma
    halt hub
    same "$(sql 'SELECT job_id, uid, cluster FROM jobs ORDER BY 1' | xargs)" '7|61002|beta 8|61002|gamma'
}

# Never remake these files: nodes that send such batches outlive a hub's upgrade.
@test "a hub takes batches of format 1, once each" {
    local file url=http://$hub
    boot_hub
    for file in "$BATS_TEST_DIRNAME"/../fixtures/batch-1/{facts,samples,facts,samples}.zst; do
        [[ $(post "$(munged_for "$file")" "$file") == 200* ]]
    done
    halt hub
    holds "count(*) = 2 AND min(busy) = 0.99499999999999944 FROM mpstat_summary WHERE node = 'n01'"
    same "$(sql 'SELECT cluster, numa_node, kind, CAST(free_bytes AS INTEGER) FROM numa')" \
        'alpha|0|DRAM|22921179136'
    same "$(sql 'SELECT node, state FROM node_state')" 'n01|IDLE'
    same "$(sql 'SELECT node, runs, records, reason FROM losses')" 'n01|1|0|the spool reached its cap'
    same "$("$nomad" job 42 --json | jq -c '[.cpu.seconds, .nodes[].name]')" '[50,"n01"]'
    holds "count(*) = 0 FROM collection_log WHERE outcome = 'failed'"
}

@test "what --once cannot send waits for the next run, and is stored once" {
    end_job n1 7
    run once n1 --send "http://$hub" -C meminfo,spool --json
    same "$status" 1
    [[ $output == *'"sent":false'* && $output == *"waits in $PWD/n1/spool for the next run"* ]]
    boot_hub
    same "$(once n1 --send "http://$hub" -C meminfo,spool --json | jq .sent)" true
    halt hub
    holds "(SELECT count(*) FROM meminfo) = 2 AND (SELECT count(*) FROM job_records) = 1"
    same "$(waiting_on hub)$(waiting_on n1)" ''
}

@test "one nomad.toml makes a node, a relay and a hub, and the node fails over" {
    local relay
    relay=127.0.0.1:$(free_port)
    settings 'cluster = "alpha"' '[collectors.rollup]' 'enabled = true' \
        '[tree]' "send = ['http://127.0.0.1:$(free_port)', 'http://$relay']" 'send_interval = 0.1' \
        '[tree.hosts."relay[1-2]"]' "listen = '$relay'" "send = 'http://$hub'" \
        'drop = ["vmstat"]' '[tree.hosts.hub]' "listen = '$hub'" 'send = []'
    boot hub -i 60 -C spool
    boot relay1 -i 60 -C spool
    boot n1 -i 0.2
    eventually holds "count(*) > 1 FROM mpstat_summary WHERE node = 'n1'"
    holds "count(*) = 0 FROM mpstat_core"
    holds "count(*) = 0 FROM vmstat"
    same "$(echo ./*/nomad.db)" ./hub/nomad.db
    same "$(for host in n1 relay1 hub; do
        (collect_on $host --list --json) | jq -c '[.role, .listen != null, .send[-1], .database != null]'
    done)" "[\"node\",false,\"http://$relay\",false]
[\"relay\",true,\"http://$hub\",false]
[\"hub\",true,null,true]"
}

@test "a job's record goes at once, whatever the intervals" {
    boot_hub
    settings '[tree]' 'send_interval = 3600'
    boot n1 --send "http://$hub" -i 3600 -C spool
    eventually compgen -G 'n1/spool/outbox/samples.*'
    end_job n1 7
    eventually holds "count(*) = 1 FROM job_records"
    # With no Epilog, the sampler's end is the sign.
    write_record 8
    hold "$record"
    started+=("${holders[@]}")
    mv "$record" n1/spool/active
    end_job n1 9
    eventually holds "count(*) = 2 FROM job_records"
    release
    eventually holds "count(*) = 3 FROM job_records"
}

@test "at SIGTERM each hop passes on all that it has" {
    local relay
    relay=127.0.0.1:$(free_port)
    boot_hub
    settings '[tree]' 'send_interval = 3600'
    boot relay --listen "$relay" --send "http://$hub" -i 3600 -C spool
    eventually is_listening "$relay"
    boot n1 --send "http://$relay" -i 3600 -C meminfo,spool
    eventually compgen -G 'n1/spool/outbox/samples.*'
    # A link wakes nobody.
    write_record 7
    ln "$record" n1/spool/done
    halt n1
    halt relay
    halt hub
    holds "(SELECT count(*) FROM meminfo) = 1 AND (SELECT count(*) FROM job_records) = 1"
    same "$(waiting_on n1)$(waiting_on relay)$(waiting_on hub)" ''
}

@test "each part is started again when it dies, and dies with the collector" {
    local part pid
    boot_hub
    boot n1 --send "http://$hub" -i 0.1 -C meminfo
    for part in 'hub nomad-receiver' 'hub nomad:storer' 'n1 nomad-sender' 'n1 nomad:outbox'; do
        eventually child_of "${part% *}" "${part#* }"
        pid=$(child_of "${part% *}" "${part#* }")
        kill -KILL "$pid"
        eventually has_other_child "${part% *}" "${part#* }" "$pid"
    done
    grows meminfo
    grep -q 'nomad-receiver: its process died: Killed; it starts again in 0.25 s' hub/said
    local children
    children=$(pgrep -P "${pids[hub]},${pids[n1]}")
    kill -KILL "${pids[@]}"
    for pid in $children; do eventually has_ended "$pid"; done
}

@test "with keep, a site's hub stores what it passes on" {
    local site
    site=127.0.0.1:$(free_port)
    boot_hub
    settings 'cluster = "alpha"' '[tree.hosts.site]' 'keep = true'
    end_job site 6
    boot site --listen "$site" --send "http://$hub" -i 0.1 -C spool,meminfo
    eventually is_listening "$site"
    end_job n1 7
    once n1 --send "http://$site" -C meminfo,spool
    for NOMAD_DB in "$PWD"/{site,hub}/nomad.db; do
        eventually holds "count(DISTINCT node) = 2 FROM meminfo"
        eventually holds "count(*) = 2 FROM job_records"
    done
}

@test "SIGHUP turns a lone host into a node, which shows a token" {
    boot_hub --token-file any.token
    boot n1 -i 0.1 -C meminfo
    eventually test -s n1/nomad.db
    settings '[tree]' "send = 'http://$hub'" "$any" 'munge_socket = "/nonexistent"'
    kill -HUP "${pids[n1]}"
    grows meminfo
}

@test "a listener that cannot start stops the collector" {
    run collect_on hub --listen "$hub" -i 60 --munge-socket "$PWD/none"
    same "$status ${#lines[@]}" '1 1'
    [[ $output == *munge* && ! -e $NOMAD_DB ]]
    boot_hub
    run collect_on other --listen "$hub" -i 60
    [[ $status == 1 && $output == *'Address already in use'* ]]
}

@test "only a controller asks Slurm for a tree, and only a host that stores analyses" {
    enabled() {
        (collect_on "$@" --list --json) | jq -r '[.collectors[] | select(.enabled).name
            | select(IN("jobs", "rollup", "analyze", "alerts"))] | join(" ")'
    }
    same "$(enabled login --send "http://$hub")" ''
    same "$(enabled hub --listen "$hub")" 'jobs rollup analyze alerts'
    echo 'SlurmctldHost=localhost' >slurm.conf
    same "$(enabled head --send "http://$hub")" 'jobs rollup'
    settings 'for_cluster = false' '[tree.hosts.login]' 'for_cluster = true'
    same "$(enabled login --send "http://$hub")" 'jobs rollup'
    same "$(enabled head --send "http://$hub")" ''
}

@test "a wrong address is wrong usage, and a wrong setting names its line" {
    run collect_on n1 --once --send ftp://hub
    [[ $status == 2 && $output == *--send:*ftp://hub* ]]
    run collect_on n1 --once --listen hub:port
    [[ $status == 2 && $output == *--listen:*hub:port* ]]
    settings '[tree.hosts.other]' 'sned = "http://hub:8426"'
    run collect_on n1 --once
    [[ $status == 1 && $output == *nomad.toml:4:*sned* && ! -e n1 ]]
}

@test "a name in drop that nothing has is pointed out" {
    settings '[tree]' 'drop = ["iostat", "iostat_cpu.iowait", "cpufreq_summary", "iostat.iowait"]'
    run collect_on n1 --list --send "http://$hub"
    same "$status $(grep -o 'drop has "[^"]*"' <<<"$output")" '0 drop has "iostat.iowait"'
}

@test "on a node, nomad monitor reports through the outbox too" {
    boot_hub
    settings '[tree]' "send = 'http://$hub'"
    mkdir bin
    printf '#!/bin/sh\necho "SlurmdSpoolDir = %s"\n' "$PWD" | install /dev/stdin bin/scontrol
    "$nomad" monitor --once --spool "$PWD/n1/spool" --db n1/nomad.db
    once n1 -C spool
    eventually holds "count(*) = 1 FROM collectors WHERE collector = 'monitor'"
    [[ ! -e n1/nomad.db ]]
}
