#!/usr/bin/env bats
# Slow runs in nomad job, and nomad stats --slow-nodes.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
    collect
    noon=$(date -d 2024-03-10T12:00 +%s)
    habit 10 ann
}

teardown() {
    [[ ! ${shared-} ]] || rm -r "$shared"
}

# ran ID USER NODE SECONDS [DAYS-AGO] stores a run that used an hour of CPU time on 4 CPUs.
ran() {
    local start=$((noon - ${5:-0} * 86400))
    sql "INSERT INTO jobs (run_id, cluster, raw_id, job_id, user_name, job_name, state, submit_time,
            start_time, end_time, wall_seconds, nodes, covered_nodes, node_list, cpus, covered_cpus,
            cpu_seconds, memory_peak_bytes, read_bytes, use_source, accounted)
        VALUES ($1, 'alpha', $1, $1, '$2', 'relax', 'COMPLETED', $start, $start, $start + $4, $4,
            1, 1, '$3', 4, 4, 3600, 1 << 30, 1 << 30, 'sacct', 1)"
}

# habit FIRST-ID USER: five runs of about 15 minutes on n1.
habit() {
    local i
    for i in {0..4}; do
        ran $(($1 + i)) "$2" n1 $((880 + 10 * i)) $((3 + i))
    done
}

# Three runs by two other users take twice their usual time on NODE.
others_are_slow_on() {
    habit 20 bob
    habit 30 cy
    ran 25 bob "$1" 1800
    ran 26 bob "$1" 1800
    ran 35 cy "$1" 1800
}

# busy SHARE: of n2's 8 CPUs, for half an hour from noon.
busy() {
    sql "WITH RECURSIVE minutes(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM minutes WHERE i < 30)
        REPLACE INTO mpstat_summary (time, cluster, node, seconds, cpus, busy)
        SELECT $noon + 60 * i, 'alpha', 'n2', 60, 8, $1 FROM minutes"
}

# of ID JQ-FILTER
of() {
    "$nomad" job --json "$1" | jq -c ".repeatability | $2"
}

@test "a much slower run says so, and what differed" {
    ran 1 ann n2 2700
    sql 'UPDATE jobs SET read_bytes = 8 << 30 WHERE run_id = 1'
    same "$(of 1 '[.earlier_runs, .usual_seconds, .slowdown, .slow, .cause]')" '[5,900,3,true,null]'
    run -0 "$nomad" job 1
    [[ $output == *'  This run took 3.0 times the usual 15m of its last 5 runs.
  - Read: 8.0 GiB instead of 1.0 GiB.
  - Nodes: n2 instead of n1.
'* ]]
}

@test "a slow run's saved summary is shown without its differences too" {
    ran 1 ann n2 2700
    "$nomad" job --json 1 | jq 'del(.repeatability.differences)' >saved.json
    run -0 "$nomad" job saved.json
    [[ $output == *'of its last 5 runs.
  Nothing that was measured of it says why.'* ]]
}

@test "a usual run, a faster one and one of a job that varies are not slow" {
    ran 1 ann n1 1200
    ran 2 ann n1 100
    same "$(of 1 .slow) $(of 2 .slow)" 'false false'
    run -0 "$nomad" job 1
    [[ $output != *'times the usual'* ]]
    ran 3 ann n1 2700
    sql 'UPDATE jobs SET wall_seconds = 200 << (run_id - 10) WHERE run_id >= 10'
    same "$(of 3 .slow)" false
}

@test "only earlier, completed runs of the same job are compared" {
    same "$(of 10 .)" null
    ran 1 ann n1 2700
    local change
    sql 'CREATE TABLE kept AS SELECT * FROM jobs WHERE run_id = 12'
    for change in "user_name = 'bob'" "job_name = 'fit'" 'cpus = 8' "work_dir = '/x'" \
        'array_task = 2' "cluster = 'beta'" "state = 'FAILED'"; do
        sql "REPLACE INTO jobs SELECT * FROM kept; UPDATE jobs SET $change WHERE run_id = 12"
        same "$("$nomad" job --json 1 | jq -r .not_measured.repeatability)" \
            'fewer than 5 earlier runs of the same job were found'
    done
}

@test "a node that is slow for others too is blamed, and listed" {
    others_are_slow_on n2
    ran 1 ann n2 1800
    ran 2 ann n3 1800
    ran 3 ann n2 9000
    same "$(of 1 '.cause | [.kind, .node, .evidence.slow_runs]')" '["slow-node","n2",3]'
    same "$(of 2 .cause) $(of 3 .cause)" 'null null'
    run -0 "$nomad" job 1
    [[ $output == *"not your fault: other users' jobs were slow on n2 too."* ]]
    sql 'DELETE FROM jobs WHERE run_id IN (2, 3)'
    run -0 "$nomad" stats --slow-nodes --to 2024-03-10
    same "${lines[-1]}" 'alpha    n2       4     4      3      x2.0'
    same "$("$nomad" stats --slow-nodes --json | jq -c .slow_nodes)" '[]'
    run -2 "$nomad" stats --slow-nodes --user ann
}

@test "no node is blamed for more data, for one other user, or when all are slow" {
    others_are_slow_on n2
    ran 1 ann n2 1800
    ran 2 ann n2 1800
    sql 'UPDATE jobs SET memory_peak_bytes = 4 << 30 WHERE run_id = 2'
    same "$(of 2 .cause)" null
    ran 36 cy n3 1800
    ran 27 bob n2 1800
    same "$(of 1 .cause)" null
    ran 28 bob n3 1800
    same "$("$nomad" stats --slow-nodes --to 2024-03-10 --json | jq -c .slow_nodes)" '[]'
}

@test "a neighbour is blamed only if it used more CPUs than were left to it" {
    ran 1 ann n2 1800
    busy 1
    same "$(of 1 .cause)" null
    ran 40 bob n2 1800
    same "$(of 1 .cause)" '{"kind":"neighbour","node":"n2","evidence":[{"id":"40"}]}'
    run -0 "$nomad" job 1
    [[ $output == *'not your fault: other work on n2 took CPU time'*"jobs there: 40."* ]]
    busy 0.75
    same "$(of 1 .cause)" null
}

@test "a reader who is not the owner learns the cause, and nothing of others' jobs" {
    needs_root
    ran 1 ann n2 1800
    ran 40 bob n2 1800
    busy 1
    sql "UPDATE jobs SET user_name = '$NOMAD_TEST_USER' WHERE user_name = 'ann'"
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    cp "$nomad" "$NOMAD_CONFIG" "$shared"
    sql "VACUUM INTO '$shared/nomad.db'"
    chmod -R a+rX "$shared"
    local reader=(env NOMAD_DB="$shared/nomad.db" NOMAD_CONFIG="$shared/nomad.toml" setpriv
        --reuid "$NOMAD_TEST_USER" --regid "$(id -g "$NOMAD_TEST_USER")" --clear-groups
        "$shared/nomad")
    same "$("${reader[@]}" job --json 1 | jq -c .repeatability.cause)" \
        '{"kind":"neighbour","node":"n2"}'
    run -1 "${reader[@]}" stats --slow-nodes
    [[ $output == *"for the site's admins" ]]
}
