#!/usr/bin/env bats
# nomad analyze and nomad similarity.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031,SC2154 # tests are subshells; stderr

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    # shellcheck source=../lib/history.bash
    source "$BATS_TEST_DIRNAME/../lib/history.bash"
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
    collect
}

teardown() {
    [[ -z ${shared:-} ]] || rm -r "$shared"
}

analysed() {
    "$nomad" analyze --json "$@" | jq -c '[.analyzed_jobs, .jobs]'
}

shown() {
    "$nomad" similarity --json "${@:2}" | jq -c "$1"
}

# plant FIRST COUNT [KEY=VALUE...] stores jobs whose run time and use vary by a fifth either way.
# Every `failing`th fails. The figures are SQL.
plant() {
    local first=$1 count=$2 seconds=3600 cpus=4 busy=0.5 rate=0 gpus=0 failing=0 uid=1001 user=ann
    shift 2
    (($# == 0)) || local "$@"
    sql "INSERT INTO jobs (accounted, raw_id, job_id, uid, user_name, state, start_time, end_time,
            wall_seconds, cpus, cpu_seconds, write_bytes, gpus)
        SELECT 1, id, id, $uid, '$user', iif(id % $failing = 0, 'FAILED', 'COMPLETED'), id,
            id + wall, wall, $cpus, wall * $cpus * $busy * (0.8 + id * 7 % 11 / 25.0),
            wall * $rate, $gpus
        FROM (SELECT value AS id, $seconds * (0.8 + value % 5 / 10.0) AS wall
              FROM generate_series($first, $first + $count - 1))"
}

@test "every finished job gets the health that nomad job gives it" {
    account 1
    account 2 cpu_time=04:00:00 limit=10:00:00
    account 3 state=FAILED memory=9G
    account 4 state=TIMEOUT gpus=1
    account 5 state=OUT_OF_MEMORY seconds=5
    account 6 cpu_time= limit=UNLIMITED
    account 7 state=CANCELLED
    account 8+0 raw_id=8
    account 8+1 raw_id=9 cpu_time=03:00:00
    account 10 state=RUNNING
    account 11 state=CANCELLED start=
    import_accounts
    write_record 12 exit_code=1
    collect
    same "$(analysed)" '[10,10]'
    local id score
    while IFS='|' read -r id score; do
        same "$id $score" "$id $("$nomad" job --json "$id" | jq '.health.score * 100 | round')"
    done < <(sql 'SELECT job_id, CAST(round(health_score * 100) AS INTEGER)
                  FROM jobs JOIN job_summary USING (run_id)')
    same "$(shown '.job.features | [.health_score, .cpu_efficiency, .cores]' 1)" '[0.66,0.25,4]'
    for id in 10 11; do
        run -1 "$nomad" similarity "$id"
        [[ $output == *"job $id has not run to an end"* ]]
    done
}

@test "a sampled job has its swap, its GPU's use and its share of NFS writes" {
    write_record 1
    sed -i '$s/}}$/,"write_bytes":4000}}/' "$record"
    cat >>"$record" <<'END'
{"detail":{"shortage":{"swap_peak_bytes":4096}}}
{"detail":{"gpu":{"held":1,"cards":[{"scope":"job","utilization":0,"utilization_seconds":90}]}}}
{"detail":{"files":{"filesystems":[{"mount":"/home","type":"nfs4","write_bytes":3000},{"mount":"/","type":"xfs","write_bytes":1000}]}}}
END
    collect
    "$nomad" analyze
    same "$(shown '.job.features | [.had_swap, .held_gpu, .used_gpu, .nfs_ratio, .write_bytes,
        .write_bytes_per_second, .write_bytes_per_cpu_second]' 1)" '[1,1,0,0.75,4000,40,80]'
}

@test "a damaged record costs only its own job" {
    write_record 1
    write_record 2
    collect
    sql "UPDATE job_records SET record = 'damaged' WHERE raw_id = '1'"
    same "$(analysed)" '[1,1]'
}

@test "node features are of the job's own nodes and times, from samples or roll-ups" {
    account 1
    account 2 nodes=n9 node_count=1
    import_accounts
    sample_node n1 $((moment - 3600)) "$moment" 1
    sample_node n1 "$moment" $((moment + 3600)) 0.2
    sample_node n2 "$moment" $((moment + 3600)) 0.4
    sample_node n3 "$moment" $((moment + 3600)) 1
    cluster=beta sample_node n9 "$moment" $((moment + 3600)) 1
    local ticks="generate_series($moment + 60, $moment + 3540, 60)" key="value, 'alpha', 'n1', 60"
    sql "UPDATE mpstat_summary SET imbalance = 0.5, busy_max = 2 * busy;
         INSERT INTO iostat_cpu (time, cluster, node, seconds, iowait)
         SELECT $key, iif(value = $moment + 60, 0.59, 0) FROM $ticks;
         INSERT INTO iostat_device (time, cluster, node, seconds, device, utilization)
         SELECT $key, column1, column2 FROM $ticks, (VALUES ('sda', 0.1), ('sdb', 0.7));
         INSERT INTO vmstat (time, cluster, node, seconds, blocked, swap_in_bytes_per_second,
             swap_out_bytes_per_second)
         SELECT $key, 3, 5, value - $moment FROM $ticks"
    local filter='.job.features | [.avg_iowait, .peak_iowait, .avg_device_util, .avg_core_busy,
        .core_imbalance, .avg_memory_pressure, .peak_swap_bytes_per_second, .avg_procs_blocked]'
    "$nomad" analyze
    same "$(shown "$filter" 1)" '[0.01,0.59,0.7,0.3,0.5,0.3,3540,3]'
    same "$(shown .job.features.max_core_busy 1)" 0.8
    same "$(shown "$filter | unique" 2)" '[null]'
    [[ $(shown .not_measured.avg_iowait 2) == *'no such sample of its nodes'* ]]
    sql "DELETE FROM mpstat_summary WHERE time = $moment; DELETE FROM meminfo WHERE time = $moment"
    "$nomad" collect --once -C rollup
    same "$(sql 'SELECT count(*) FROM vmstat')" 0
    "$nomad" analyze --full
    same "$(shown "$filter" 1)" '[0.01,0.59,0.7,0.3,0.5,0.3,3540,3]'
    same "$(shown .job.features.max_core_busy 1)" 0.8
}

@test "only what is new, changed or gone is analysed again" {
    plant 1 5000
    same "$(analysed)" '[5000,5000]'
    same "$(analysed)" '[0,5000]'
    sql "UPDATE jobs SET state = 'FAILED' WHERE run_id = 7;
         UPDATE jobs SET state = 'RUNNING' WHERE run_id = 8;
         DELETE FROM jobs WHERE run_id IN (9, 4999, 5000)"
    plant 6000 1 cpus=64
    same "$(shown .job.features.cores 6000)" 64
    same "$(analysed)" '[2,4997]'
    local state=('SELECT * FROM job_summary' 'SELECT cluster_id, name, jobs FROM clusters') before
    before=$(sql "${state[@]}")
    same "$(analysed --full)" '[4997,4997]'
    same "$(sql "${state[@]}")" "$before"
}

@test "the nearest jobs come in order, whatever their outcome" {
    local id
    for id in 1 2 3 4 5 6; do
        account "$id" seconds=$((3600 << id)) limit=UNLIMITED cpu_time="$((1 << id)):00:00" \
            state="$( ((id == 2)) && echo FAILED || echo COMPLETED)" name=$'a\e[2Jb'
    done
    account 7 seconds=7200 cpu_time=02:00:00 state=FAILED
    import_accounts
    "$nomad" analyze
    same "$(shown '[[.neighbours[].id], .neighbours[0].distance, .failure_rate]' --limit 4 1)" \
        '[["7","2","3","4"],0,0.5]'
    same "$(shown '.neighbours[2] | [.unlike, (.alike | index("cpu_efficiency"))]' 1)" \
        '[["runtime_seconds"],0]'
    run -0 "$nomad" similarity 1
    [[ $output == *'Of the 6 nearest among 7 finished jobs, 2 failed.'* && $output != *$'\e'* ]]
    [[ $output =~ CPU\ efficiency\ +25%\ +25%\ +6\ of\ 6 ]]
}

@test "what was not measured is neither 0 nor a match" {
    plant 5 1 busy=0
    plant 10 1 busy=NULL
    plant 15 1 busy=0.1
    "$nomad" analyze
    same "$(shown '[.neighbours[] | [.id, .distance]]' 5)" '[["15",0.104],["10",0.25]]'
    same "$(shown '[.job.features.cpu_efficiency, .neighbours[].distance]' 10)" '[null,0,0]'
}

@test "job_similarity keeps the neighbours of the latest jobs and of those asked for" {
    plant 1 100
    "$nomad" analyze
    same "$(sql 'SELECT count(DISTINCT run_id), count(*), sum(run_id = 5) FROM job_similarity')" \
        '20|200|0'
    local ids
    ids=$(shown '[.neighbours[].id | tonumber]' 5)
    same "$(sql 'SELECT json_group_array(similar_run_id) FROM job_similarity WHERE run_id = 5')" \
        "$ids"
}

@test "planted groups are recovered and named, and strays fit none" {
    plant 1 12000 seconds=300 cpus=1 rate=50000000 failing=4
    plant 20001 6000 seconds=36000 cpus=128 busy=0.85
    plant 30001 2000 seconds=36000 cpus=128 busy=0.1
    plant 40001 100 gpus=1 failing=2
    plant 50002 1 seconds=360000 cpus=1000
    plant 50007 1 seconds=2 cpus=2048
    "$nomad" analyze
    same "$(shown '.clusters[] | [.name, .jobs, .core_hours, .failure_rate] | .[2] |= round')" \
        '["short, one core, heavy writes",12000,1000,0.25]
["long, very many cores, busy CPUs",6000,7680000,0]
["long, very many cores, idle CPUs",2000,2560000,0]
["medium length, a few cores, GPU",100,400,0.5]'
    same "$(shown '.unclustered | [.jobs, .largest[].id]')" '[2,"50002","50007"]'
    same "$(sql 'SELECT count(*) FROM job_summary GROUP BY cluster_id' | xargs)" \
        '2 12000 6000 2000 100'
    run -0 "$nomad" similarity
    [[ $output =~ 12000\ +1000\ +25%\ +short,\ one\ core ]]
    local before
    before=$(shown .clusters)
    "$nomad" analyze --full
    same "$(shown .clusters)" "$before"
    plant 60001 10 gpus=1
    "$nomad" analyze
    same "$(shown '.clusters[3].jobs')" 110
    plant 70001 1900 gpus=1
    "$nomad" analyze
    same "$(shown '[.clusters[] | [.id, .jobs]]')" '[[1,12000],[2,6000],[4,2010],[3,2000]]'
}

@test "clusters of the same words are told apart from each of the others" {
    plant 1 40 cpus=16 busy=NULL
    plant 101 30 cpus=16 busy=NULL
    plant 201 20 cpus=16 busy=NULL
    sql 'UPDATE jobs SET memory_requested_bytes = 100, memory_peak_bytes = iif(raw_id + 0 > 200, 80, 20),
             wall_seconds = iif(raw_id + 0 BETWEEN 101 AND 130, 90000, 2592000)'
    "$nomad" analyze
    same "$(shown '.clusters[0].name')" \
        '"very long, many cores, 20% of memory used, about 30d"'
    same "$(shown '[.clusters[].name] | unique | length')" 3
}

@test "another reader sees only their own jobs, and clusters made of those alone" {
    needs_root
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    chmod 755 "$shared"
    cd "$shared"
    cp "$nomad" "$NOMAD_CONFIG" .
    export NOMAD_DB=$shared/nomad.db NOMAD_CONFIG=$shared/nomad.toml
    collect
    local own
    own=$(id -u "$NOMAD_TEST_USER")
    plant 1 5 uid="$own"
    plant 6 1 uid=NULL user="$NOMAD_TEST_USER"
    plant 11 50 uid=$((own + 65536)) cpus=8
    plant 101 50 gpus=1 user="$NOMAD_TEST_USER" uid=0
    "$nomad" analyze
    chmod a+r nomad.db*
    local reader=(setpriv --reuid "$own" --regid "$(id -g "$NOMAD_TEST_USER")" --clear-groups ./nomad)
    same "$("${reader[@]}" similarity --json 1 | jq -c '[.jobs, ([.neighbours[].id] | sort)]')" \
        '[6,["2","3","4","5","6"]]'
    same "$("${reader[@]}" similarity --json |
        jq -c '[.jobs, (.clusters[] | .jobs, .centre.cores), .unclustered.jobs]')" '[6,6,4,0]'
    run -1 "${reader[@]}" similarity 11
    same "${output//11/99}" "$("${reader[@]}" similarity 99 2>&1 | sed s/11/99/g)"
    run -1 "${reader[@]}" analyze
}

@test "the collector runs the analysis, and passes on its failure" {
    local run=("$nomad" collect --once -C analyze --json)
    plant 1 3
    same "$("${run[@]}" | jq -c '.collectors[] | [.outcome, .rows]')" '["ok",3]'
    same "$("${run[@]}" | jq -c '.collectors[] | [.outcome, .rows]')" '["empty",0]'
    sql "UPDATE job_points SET points = x'00'; UPDATE jobs SET cpus = 1"
    run -1 "${run[@]}"
    [[ $output == *'job_points in '*' is damaged'* ]]
    same "$(analysed --full)" '[3,3]'
}

@test "what cannot be done is explained" {
    run -1 "$nomad" similarity
    [[ $output == *'have not been analysed; run "nomad analyze"' ]]
    "$nomad" analyze
    run -0 "$nomad" similarity
    [[ $output == 'No cluster among 0 finished jobs'* ]]
    run -1 "$nomad" analyze --db missing.db
    [[ $output == *'there is no database at'* && ! -e missing.db ]]
    run -2 "$nomad" analyze 1
    run -2 "$nomad" similarity 1 2
    run -2 "$nomad" similarity --limit 101 1
    run -2 "$nomad" similarity --limit 5
}
