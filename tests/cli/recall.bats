#!/usr/bin/env bats
# Samples that have moved to a real VictoriaMetrics or Prometheus give the answers that they gave in
# SQLite.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/daemon.bash
    source "$BATS_TEST_DIRNAME/../lib/daemon.bash"
    # shellcheck source=../lib/store.bash
    source "$BATS_TEST_DIRNAME/../lib/store.bash"
    # shellcheck source=../lib/limits.bash
    source "$BATS_TEST_DIRNAME/../lib/limits.bash"
    daemon_setup
    mkdir data
    # Collecting ended then, so that even the latest samples move.
    end=$((EPOCHSECONDS / 3600 * 3600 - 6 * 3600 + 30))
}

teardown() {
    stop_store
    [[ -z ${listener-} ]] || kill "$listener"
    [[ -z ${flood_pid-} ]] || kill "$flood_pid"
    daemon_teardown
}

# place JOB NODES FROM TO: in minutes before the end.
place() {
    sql "UPDATE jobs SET node_list = '$2', nodes = NULL, gpus = 1, state = 'COMPLETED',
        start_time = $end - 60 * $3, end_time = $end - 60 * $4, wall_seconds = 60 * ($3 - $4)
        WHERE job_id = '$1'"
}

# make_site NODES MINUTES. Job 1 is short, 2 wide, 3 long, and 4 older than the first sample.
# Job 5 has samples of its own.
make_site() {
    "$BATS_TEST_DIRNAME/../make-site" "$NOMAD_DB" jobs=4 nodes="$1" minutes="$2" days=1 now="$end"
    place 1 n00001 50 20
    place 2 "n[00001-$(printf %05d "$1")]" 45 5
    place 3 n00002 200 1
    place 4 n00001 $(($2 + 20)) $(($2 - 30))
    sql "DELETE FROM filesystems WHERE time < $end - 60 * $2;
        INSERT INTO filesystems SELECT time, cluster, node, '/a\"|' || x'e9', type, source, seconds,
            total_bytes, used_bytes, available_bytes, inodes, used_inodes FROM filesystems
            WHERE node = 'head' AND mount = '/' AND time < $end - 600;
        INSERT INTO nfs_stats (time, cluster, node, mount, export, seconds, read_bytes_per_second)
            SELECT time, cluster, node, '/home', 'store:/home', 60, 1e6 * user FROM iostat_cpu
            WHERE node = 'n00001';
        INSERT INTO meminfo (time, cluster, node, seconds, total_bytes, available_bytes)
            VALUES ($end - 1800, 'beta', 'n00001', 60, 1e15, 0);
        UPDATE node_state SET state = 'IDLE+DRAIN', unavailable = 1, reason = 'a \"bad\" DIMM',
            reason_time = $end - 9000 WHERE node = 'n00002'"
    write_record 5 node=n00001 nodes=n00001 start=$((end - 1500)) samples=10
    "$nomad" collect --once -C spool >/dev/null
    "$nomad" collect --once -C rollup >/dev/null
}

# move_samples [CONDITION]: until that holds, or all are gone.
move_samples() {
    cp "$NOMAD_DB" whole.db
    settings '[remote_write]' "url = '$store'"
    eventually has_moved "${1:-NOT EXISTS (SELECT 1 FROM filesystems UNION ALL SELECT 1 FROM meminfo
        UNION ALL SELECT 1 FROM node_state UNION ALL SELECT 1 FROM vmstat
        UNION ALL SELECT 1 FROM job_metrics UNION ALL SELECT 1 FROM job_io_samples)}"
}

ship() {
    "$nomad" collect --once -C remote_write >/dev/null
    flush_store
}

has_moved() {
    ship
    holds "$1"
}

has_shipped() {
    ship
    [[ $(query_store "$1") == *values* ]]
}

# agree COMMAND...: but for what tells of the present. VictoriaMetrics keeps 12 digits, which may tip
# a figure that is printed with 6.
agree() {
    "$nomad" "$@" --json --db whole.db >wanted
    "$nomad" "$@" --json >found
    local differences
    differences=$(jq -cs '
        def is_close: map(type) == ["number", "number"] and (.[0] - .[1] | fabs) < (.[0] | fabs) / 1e5;
        map(del(.time, .collectors, .jobs.from_time)) | . as $both
        | [.[] | tostream | select(length == 2)[0]] | unique[] | . as $path
        | $both | map(getpath($path)) | select(.[0] != .[1] and (is_close | not)) | [$path, .]
        ' wanted found)
    same "$differences" ''
}

check_answers() {
    local job
    for job in 1 2 3 4 5; do
        agree job "$job"
        [[ $(jq -r .whole_nodes.method found) == samples* ]]
    done
    same "$(jq .cpu.seconds found)" 50
    agree status
    same "$(jq -c '[.nodes.out[].reason, .queue.reasons[].name, .cpu.nodes]' found)" \
        '["a \"bad\" DIMM","Priority","Resources",'"$1]"
    agree disk
    same "$(jq -c '[.filesystems[].mounted] | sort' found)" '[false,true,true,true]'
    agree disk /home --node n00002
    agree view nodes
    local period=(--from "$(date -d "@$((end - 3000))" +%FT%T)" --to "$(date -d "@$end" +%FT%T)")
    agree view backlog "${period[@]}"
    agree view node-timelines n00001 "${period[@]}"
    same "$(jq -c '[.from_rollups, .lines.load[100], .lines.cpus[100]]' found)" '[false,60,64]'

    "$nomad" analyze --db whole.db
    "$nomad" analyze
    local features='SELECT round(avg_iowait, 6), round(avg_core_busy, 6),
        round(max_core_busy, 6), round(avg_memory_pressure, 6) FROM job_summary ORDER BY run_id'
    same "$(sql "$features")" "$(sqlite3 whole.db "$features")"
    holds 'count(avg_core_busy) = 5 FROM job_summary'
}

# is_not_measured PATTERN: every command gives that reason, and a job's nodes come from roll-ups.
is_not_measured() {
    run -0 "$nomad" status --json
    same "$(jq -c '[.nodes.count, .cpu.busy, .memory.used_bytes, .queue.running_jobs]' <<<"$output")" \
        '[null,null,null,null]'
    # shellcheck disable=SC2053 # it is a pattern
    [[ $(jq -r '[.nodes, .cpu, .memory, .queue, .disks | .not_measured] | unique[]' <<<"$output") == $1 ]]
    run -0 "$nomad" job 1 --json
    same "$(jq -r .whole_nodes.method <<<"$output")" 'hourly roll-ups'
    # shellcheck disable=SC2053
    [[ $(jq -r '.not_measured["whole_nodes.samples"]' <<<"$output") == $1 ]]
}

@test "VictoriaMetrics gives the same answers, for many nodes" {
    make_site 17 80
    start_victoria
    move_samples
    check_answers 17
}

@test "a job's samples may lie in both, and a running site's status needs no store" {
    end=$((EPOCHSECONDS - 30))
    make_site 2 200
    place 1 n00001 170 10
    start_victoria
    move_samples "min(time) > $end - 7300 FROM nfs_stats"
    holds "count(*) >= 50 FROM nfs_stats"
    agree job 1
    same "$(jq -r .whole_nodes.method found)" samples

    # A late row is in both until it is rolled up.
    local late="INSERT INTO nfs_stats (time, cluster, node, mount, export, seconds,
        read_bytes_per_second) VALUES ($end - 9000, 'alpha', 'n00001', '/late', '', 60, 1e9)"
    sql "$late"
    sqlite3 whole.db "$late"
    eventually has_shipped 'nomad_nfs_stats_seconds{mount="/late"}[1d]'
    holds "count(*) = 1 FROM nfs_stats WHERE mount = '/late'"
    agree job 1

    stop_store
    run -0 "$nomad" status --json
    same "$(jq -c '[.nodes, .cpu, .memory, .queue, .disks | .not_measured] | unique' <<<"$output")" '[null]'
}

@test "Prometheus gives the same answers, and none while it is down" {
    make_site 2 240
    start_prometheus
    move_samples
    check_answers 2

    stop_store
    is_not_measured "the store cannot be read: no answer from $store/api/v1/query: *"
    run -0 "$nomad" status
    [[ $output == *'not measured: the store cannot be read: no answer'* ]]
    run -0 "$nomad" disk
    [[ $output == 'No file system has been measured: the store cannot be read: '* ]]
    run -0 "$nomad" job 1
    [[ $output == *'Not measured finer than by the hour: the store cannot be read: '* ]]
}

@test "a store that cannot be asked, or has lost the samples, is named as the reason" {
    make_site 2 60
    start_victoria
    move_samples

    settings
    is_not_measured 'samples are in a store, but no \[remote_write\] names it'
    settings '[remote_write]' "url = '$store'" "token_file = '$PWD/absent'"
    is_not_measured "the store cannot be read: *$PWD/absent*"
    settings '[remote_write]' "url = '$store'" "query_url = '$store/wrong'"
    is_not_measured "the store cannot be read: $store/wrong answered 400*"

    mkdir heard
    perl "$BATS_TEST_DIRNAME/../lib/listener.pl" http heard 3>&- &
    listener=$!
    eventually test -e heard/port
    settings '[remote_write]' "url = 'http://127.0.0.1:$(<heard/port)'"
    is_not_measured "the store's reply is not that of a Prometheus query API"
    # Each command gave up after its first request.
    [[ -e heard/2 && ! -e heard/3 ]]

    # The token is read as the user who typed the command.
    echo sesame >token
    echo "token_file = '$PWD/token'" >>"$NOMAD_CONFIG"
    give_stranger data token
    reason_with() {
        chmod "$1" token
        as_stranger "$nomad" status --json | jq -r .cpu.not_measured
    }
    [[ $(reason_with 000) == *'token: Permission denied' ]]
    [[ $(reason_with 644) == *'token is open to all users'* && ! -e heard/3 ]]
    reason_with 600
    grep -q '^Authorization: Bearer sesame' heard/3.head

    start_flood
    settings '[remote_write]' "url = '$flood'"
    flood_with body
    confined is_not_measured 'the store cannot be read: *the answer is larger than 32 MiB'
    flood_with values 32
    ! can_limit_memory || confined is_not_measured "cannot read the store's reply: out of memory"

    settings '[remote_write]' "url = '$store'"
    stop_store
    rm -r victoria
    start_victoria
    run -0 "$nomad" job 1 --json
    same "$(jq -r '.whole_nodes.method, .not_measured["whole_nodes.samples"]' <<<"$output")" \
        $'hourly roll-ups\nthe store has no samples that old'
    run -0 "$nomad" status --json
    same "$(jq -r .cpu.not_measured <<<"$output")" 'its samples have expired'
}

@test "a reader leaves libcurl to nomad-query" {
    [[ $(ldd "$nomad" "$NOMAD_PREFIX/bin/nomad-report") != *libcurl* ]]
    [[ $(ldd "$NOMAD_PREFIX/libexec/nomad/nomad-query") == *libcurl* ]]
}
