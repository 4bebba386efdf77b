#!/usr/bin/env bats
# nomad stats: statistics and the waste table.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup_file() {
    "$BATS_TEST_DIRNAME/../make-site" "$BATS_FILE_TMPDIR/site.db" jobs=3000 nodes=20 minutes=1 days=1
}

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    export HOME=$BATS_TEST_TMPDIR
    cd "$BATS_TEST_TMPDIR" || return
    collect
    noon=$(date -d 2024-03-10T12:00 +%s)
}

teardown() {
    [[ ! ${shared-} ]] || rm -r "$shared"
}

# job ID [COLUMN=SQL...] stores one that by default ran for an hour on 4 CPUs and used one of them,
# and 2 GiB of 8.
job() {
    local changes
    changes=$(printf ', %s' "${@:2}")
    sql "INSERT INTO jobs (run_id, raw_id, job_id, user_name, job_name, state, submit_time,
            start_time, end_time, wall_seconds, cpus, covered_cpus, cpu_seconds, memory_peak_bytes,
            memory_requested_bytes, covered_memory_bytes, use_source)
        VALUES ($1, $1, $1, 'ann', 'relax', 'COMPLETED', $noon - 3660, $noon - 3600, $noon, 3600,
            4, 4, 3600, 2 << 30, 8 << 30, 8 << 30, 'sacct');
        UPDATE jobs SET nodes = 1 ${2:+$changes} WHERE run_id = $1"
}

# stats JQ-FILTER [OPTION...]
stats() {
    "$nomad" stats --all --json "${@:2}" | jq -c "$1"
}

@test "the statistics of known values" {
    local id=0 seconds
    for seconds in 9 4 2 5 4 7 4 5; do
        job $((++id)) "wall_seconds = $seconds"
    done
    same "$(stats .figures.wall_seconds)" \
        '{"count":8,"mean":5,"median":4.5,"min":2,"max":9,"range":7,"deviation":2}'
    run -0 "$nomad" stats --all --figure cpus,wait
    same "$output" '8 jobs ran and ended.

      JOBS  MEAN  MEDIAN  MIN  MAX  RANGE  STD DEV
CPUs     8     4       4    4    4      0        0
Wait     8    1m      1m   1m   1m     0s       0s'
}

@test "each group's statistics agree with SQLite's" {
    cp "$BATS_FILE_TMPDIR/site.db" "$NOMAD_DB"
    TZ=EST5
    local by figure
    local -A groups=([day]="date(end_time, 'unixepoch', 'localtime')" [user]=user_name
        [month]="strftime('%Y-%m', end_time, 'unixepoch', 'localtime')" [account]=account
        [partition]=partition [application]=job_name)
    local -A figures=([wall_seconds]=wall_seconds [wait_seconds]='start_time - submit_time'
        [cpus]=cpus [cpu_efficiency]='cpu_seconds / cpus / wall_seconds')
    echo '[report]' >report.toml
    for by in "${!groups[@]}"; do
        local options=(--by "$by")
        [[ $by != application ]] || options+=(--report-config report.toml)
        "$nomad" stats --all --csv "${options[@]}" >ours.csv
        for figure in "${!figures[@]}"; do
            same "$(sql "CREATE TEMP TABLE ours (g, f, n INT, a REAL, m REAL, lo REAL, hi REAL,
                r REAL, d REAL)" '.import --csv --skip 1 --schema temp ours.csv ours' "
            WITH v AS (SELECT ${groups[$by]} AS g, ${figures[$figure]} AS x FROM jobs
                    WHERE end_time NOT NULL),
                ranked AS (SELECT *, row_number() OVER (PARTITION BY g ORDER BY x) AS i,
                    count(*) OVER (PARTITION BY g) AS n, avg(x) OVER (PARTITION BY g) AS a FROM v),
                theirs AS (SELECT g, n, a, avg(x) FILTER (WHERE 2 * i BETWEEN n AND n + 2) AS m,
                    min(x) AS lo, max(x) AS hi, sqrt(avg((x - a) * (x - a))) AS d
                    FROM ranked GROUP BY g)
            SELECT min(coalesce(o.n = t.n AND max(abs(o.a - t.a), abs(o.m - t.m), abs(o.lo - t.lo),
                abs(o.hi - t.hi), abs(o.r - t.hi + t.lo), abs(o.d - t.d)) < 1e-5, 0))
            FROM theirs AS t LEFT JOIN ours AS o ON o.g = t.g AND f = '$figure'")" 1
        done
    done
}

@test "each user's waste agrees with SQLite's" {
    cp "$BATS_FILE_TMPDIR/site.db" "$NOMAD_DB"
    same "$(stats '[.waste.cores.groups[:20][].name]' --waste)" \
        "$(sql "SELECT json_group_array(user_name) FROM (SELECT user_name FROM jobs GROUP BY 1
            ORDER BY sum(cpus * wall_seconds - cpu_seconds) DESC LIMIT 20)")"
    same "$(stats '[.waste.cores, .waste.memory | .total.idle_hours | round]' --waste)" \
        "$(sql "SELECT printf('[%.0f,%.0f]', sum(cpus * wall_seconds - cpu_seconds) / 3600,
            sum((state != 'OUT_OF_MEMORY') * (memory_requested_bytes - memory_peak_bytes)
                * wall_seconds) / 3600 / (1 << 30)) FROM jobs")"
}

@test "a job counts once, in the period that it ended in" {
    job 1 "start_time = $noon - 86400"
    job 2 "state = 'RUNNING', end_time = NULL"
    job 3 "state = 'CANCELLED', start_time = NULL, wall_seconds = NULL"
    local counts='[.jobs, .jobs_not_ended, .jobs_never_started]'
    same "$(stats "$counts")" '[1,1,1]'
    same "$(stats "$counts" --to 2024-03-09)" '[0,1,0]'
    same "$(stats '[.groups[].name]' --from 2024-03-10 --by day)" '["2024-03-10"]'
    same "$(TZ=AAA-13 stats '[.groups[].name]' --by day)" '["2024-03-11"]'
    run -0 "$nomad" stats
    [[ $output == '0 jobs ran and ended since '*'--all reaches further'* ]]
}

@test "what was not measured is left out of the statistics, and says why" {
    job 1
    job 2 "user_name = NULL, uid = 77, cpu_seconds = NULL"
    same "$(stats '[.groups[] | [.name, (.figures.cpu_efficiency | .count, .mean)]]' --by user)" \
        '[["77",0,null],["ann",1,0.25]]'
    run -0 "$nomad" stats --all --figure gpus,time
    [[ $output == *'GPUs: not measured; accounting gave no job a count of GPUs.' ]]
}

@test "a histogram's bin has its start and not its end" {
    job 1 'wall_seconds = 59'
    job 2 'wall_seconds = 60'
    job 3 'wall_seconds = 299'
    job 4 'wall_seconds = 900'
    run -0 "$nomad" stats --all --histogram --figure time --csv
    same "${lines[*]}" 'figure,from,below,jobs wall_seconds,10,60,1 wall_seconds,60,300,2'\
' wall_seconds,300,900,0 wall_seconds,900,3600,1'
    run -0 "$nomad" stats --all --histogram --figure time
    [[ $output =~ 1m\ to\ \<\ 5m\ +#{36}\ +2\ +50% ]]
    same "$(stats '.figures.cpu_efficiency.histogram[-1]' --histogram)" \
        '{"from":1,"below":null,"jobs":4}'
}

@test "waste is of what was measured, and has a cost where there is a rate" {
    job 1
    job 2 "user_name = 'bob', cpus = 16, covered_cpus = 8, cpu_seconds = 7200"
    job 3 "user_name = 'cy', cpu_seconds = NULL, memory_peak_bytes = NULL"
    job 4 "cpu_seconds = 20000, state = 'OUT_OF_MEMORY'"
    job 5 "user_name = 'cy', use_source = 'sampler', scope = 'steps'"
    printf '[rates]\ncore_hour = 0.5\ncurrency = "EUR"\n' >>"$NOMAD_CONFIG"
    run -0 "$nomad" stats --all --waste
    same "$output" '5 jobs ran and ended.

Idle core-hours (50% of those held were measured)
  USER   JOBS  HELD  MEASURED  IDLE  SHARE  WORST JOB   EUR
  bob       1    16       50%     6    75%  2          3.00
  ann       2     8      100%     3    38%  1          1.50
  cy        2     8        0%     -      -  -             -
  (all)     5    32       50%     9    56%  2          4.50

Idle GPU-hours: no job is known to have held any.

Idle GiB-hours of memory (60% of those held were measured)
  USER   JOBS  HELD  MEASURED  IDLE  SHARE  WORST JOB
  ann       2    16      100%     6    38%  1
  bob       1     8      100%     6    75%  2
  cy        2    16        0%     -      -  -
  (all)     5    40       60%    12    50%  1'
    same "$(stats '.waste.cores | [.groups[].name, .groups_left_out, .total.idle_cost]' \
        --waste --limit 1)" '["bob",2,4.5]'
}

@test "idle GPU-hours come from the cards that were the job's own" {
    job 1 'gpus = 1'
    same "$(stats '.waste.gpus.total | [.held_hours, .idle_hours]' --waste)" '[1,null]'
    job 2 "gpus = 3, scope = 'batch'"
    local card='{"utilization_seconds":3600,"utilization":' node
    for node in "a ${card}0.25,\"scope\":\"job\"},${card}0,\"scope\":\"node\"}" \
        "b ${card}0.5,\"scope\":\"job\"}"; do
        sql "INSERT INTO job_records (run_id, raw_id, node, started_ms, first_time, last_time, record)
            VALUES (2, 2, '${node%% *}', 0, 0, 0,
                char(10) || '{\"detail\":{\"gpu\":{\"cards\":[${node#* }]}}}' || char(10))"
    done
    same "$(stats '.waste.gpus.total | [.held_hours, .measured_hours, .idle_hours]' --waste)" \
        '[4,2,1.25]'
}

@test "by name, the runs of a repeated job or of a workflow's rule are one group" {
    job 1 "job_name = 'fit-1'"
    job 2 "job_name = 'fit-22'"
    job 3 "job_name = 'a5c1', workflow_name = 'smk-align'"
    same "$(stats '[.groups[] | [.name, .jobs]]' --by name)" '[["fit-*",2],["smk-align",1]]'
}

@test "applications are report.toml's families, or else the jobs' names" {
    job 1 "job_name = 'VASP-3'"
    job 2 "work_dir = '/home/ann/orca/run'"
    job 3
    local sizes='[.groups[] | [.name, .jobs]]'
    same "$(stats "$sizes" --by application)" '[["relax",2],["VASP-3",1]]'
    [[ $("$nomad" stats --all --by application) == *'These are job names'* ]]
    mkdir -p .config/nomad
    printf '[report]\nfamilies = [{ name = "DFT", regex = "vasp|orca" }]\n' >.config/nomad/report.toml
    same "$(stats "$sizes" --by application)" '[["DFT",2],[null,1]]'
    echo 'families = [' >bad.toml
    run -1 "$nomad" stats --by application --report-config bad.toml
    [[ $output == *bad.toml:1:* ]]
}

@test "the filters are those of nomad jobs" {
    job 1
    job 2 "state = 'FAILED', partition = 'gpu', cpus = 64"
    job 3 "user_name = 'bob', job_name = 'fit'"
    same "$(stats .jobs --state f --partition gpu)$(stats .jobs --max cpus=8)" 12
    same "$(stats .jobs --name 'f*')$(stats .jobs --waste --user ann)" 12
}

@test "a job's name stays text" {
    job 1 "job_name = '=1+2,' || char(27) || '[2J' || CAST(x'ff' AS TEXT)"
    run -0 "$nomad" stats --all --by application --figure cpus --csv
    same "${lines[1]}" "\"'=1+2,?[2J?\",cpus,1,4,4,4,4,0,0"
    run -0 "$nomad" stats --all --by application --waste --csv
    same "${lines[1]}" "\"'=1+2,?[2J?\",cores,1,1,4,4,1,3,0.75,,1"
    run -0 "$nomad" stats --all --by application --histogram
    [[ $output == *'=1+2,?[2J?'* && $output != *$'\e'* ]]
}

@test "mistakes are named" {
    local mistake
    for mistake in '--by week' '--figure speed' --figure= '--waste --histogram' '--json --csv' \
        '--state lost' '--limit 10001' '--sort time' '--report-config x' 41; do
        # shellcheck disable=SC2086 # several words
        run -2 "$nomad" stats $mistake
        [[ $output == *'nomad stats --help'* ]]
    done
    for mistake in 'core_hour = -1' 'gpu_hour = "2"' 'cpu_hour = 1'; do
        printf '[rates]\n%s\n' "$mistake" >"$NOMAD_CONFIG"
        run -1 "$nomad" stats --waste
        [[ $output == *nomad.toml:2:*"${mistake%% *}"* ]]
    done
}

@test "a reader who is not the owner gets only their own jobs" {
    needs_root
    job 1 "user_name = '$NOMAD_TEST_USER'"
    job 2 'cpus = 64'
    job 3 "state = 'PENDING'"
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    cp "$nomad" "$NOMAD_CONFIG" "$shared"
    sql "VACUUM INTO '$shared/nomad.db'"
    chmod -R a+rX "$shared"
    local reader=(setpriv --reuid "$NOMAD_TEST_USER" --regid "$(id -g "$NOMAD_TEST_USER")"
        --clear-groups "$shared/nomad" stats --all --db "$shared/nomad.db"
        --config "$shared/nomad.toml")
    same "$("${reader[@]}" --json | jq -c '[.jobs, .jobs_not_ended, .figures.cpus.max]')" '[1,0,4]'
    same "$("${reader[@]}" --json --waste | jq -c '.waste.cores | [.groups[].name, .total.jobs]')" \
        "[\"$NOMAD_TEST_USER\",1]"
    run -0 "${reader[@]}" --user ann
    same "${lines[0]}" '0 jobs of yours ran and ended.'
}
