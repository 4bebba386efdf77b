#!/usr/bin/env bats
# The jobs collector, with slurmctld, slurmdbd and MariaDB.
# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2030,SC2031 # each test has a shell of its own

bats_require_minimum_version 1.5.0

# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

setup_file() {
    export TZ=EST5EDT,M3.2.0,M11.1.0
    CLUSTER_ACCOUNTING=1 CLUSTER_CONF=JobAcctGatherFrequency=1 cluster_start
}

setup() {
    enter_new_directory
    export NOMAD_DB=$BATS_TEST_TMPDIR/nomad.db
}

teardown() {
    [[ -z ${hub:-} ]] || { kill -KILL "$hub" && wait "$hub"; } 2>/dev/null || true
    "$cluster_script" start "$site/slurm" slurmdbd
    check_unharmed
}

collect() {
    nomad collect --once -C "${1:-jobs}" >/dev/null
}

sql() {
    sqlite3 "$NOMAD_DB" "$@" | paste -s -d ' '
}

# stored ID COLUMNS WANTED
stored() {
    local found
    found=$(sql "SELECT $2 FROM jobs WHERE '$1' IN (raw_id, array_id, het_id)
        ORDER BY submit_time, job_id")
    [[ $found == "$3" ]] || {
        echo "found \"$found\"" >"$BATS_TEST_TMPDIR/last"
        return 1
    }
}

collected() {
    collect && stored "$@"
}

# Slurm's accounting learns of things a moment late.
becomes() {
    await collected "$@" || {
        cat "$BATS_TEST_TMPDIR/last"
        return 1
    }
}

# Change slurmdbd's own table of jobs, to make what takes days or a crash.
alter_accounting() {
    mariadb --no-defaults --socket="$site/slurm/run/db" --user="$(id -un)" slurm_acct_db \
        --execute="$1"
}

@test "a job is followed to its end, with its steps and what they used" {
    local name=$'a|b\n7|c'
    # shellcheck disable=SC2016 # for perl
    submit --job-name="$name" --ntasks=2 --mem=400M --time=5 --wrap \
        'srun perl -e "\$x = q(x); \$x x= 50 << 20; 1 while (times)[0] + (times)[1] < 0.31; sleep 1 until -e q(go)"; exit 3'
    becomes "$job" 'state, end_time, cpu_seconds' 'RUNNING||'
    has_sampled() { [[ $(sstat --noconvert -n -P -o TRESUsageInTot -j "$job.0") =~ ,mem=[0-9]{9} ]]; }
    await has_sampled
    touch go
    becomes "$job" 'state, exit_code, user_name, cpus, limit_seconds, memory_requested_bytes >> 20,
        use_source, cpu_seconds BETWEEN 0.6 AND 2, memory_peak_bytes >> 20 BETWEEN 100 AND 130' \
        "FAILED|3|$NOMAD_TEST_USER|2.0|300.0|400|sacct|1|1"
    [[ $(sqlite3 "$NOMAD_DB" "SELECT job_name FROM jobs WHERE raw_id = $job") == "$name" ]]
    stored "$job" '(SELECT group_concat(step_id || "/" || tasks) FROM job_steps AS s
        WHERE s.run_id = jobs.run_id AND step_id != "extern")' '0/2,batch/1'
    sacct -a -D -P -o ALL -j "$job" >export.psv
    run -0 nomad import sacct export.psv
    local steps=2
    if site_has contain || site_has tmpfs; then steps=3; fi
    [[ $output == "export.psv: read 1 job (0 new) and $steps steps." ]]
}

@test "a line break in a job's name passes for a row in an export, but not for the collector" {
    submit --job-name=$'mine\n900001|root|COMPLETED|00:01:00|claimed' --wrap true
    becomes "$job" state COMPLETED
    stored 900001 user_name ''
    sacct -a -X -P -o JobID,User,State,Elapsed,JobName -j "$job" | nomad import sacct -
    stored 900001 'user_name, job_name' 'root|claimed'
}

@test "the sampler's records and accounting's runs become the same jobs, whichever comes first" {
    batch --nomad=record --array=1-2 --wrap 'srun true'
    local array=$job
    batch --nomad=record --wrap 'srun --het-group=0,1 true' -n1 : -n1
    cp -a "$NOMAD_SPOOL" spool
    becomes "$job" 'state, use_source' 'COMPLETED|sacct COMPLETED|sacct'
    collect spool
    check() {
        stored "$array" 'job_id, accounted, use_source' "${array}_1|1|sampler ${array}_2|1|sampler"
        stored "$job" 'job_id, accounted, use_source' "$job+0|1|sampler $job+1|1|sampler"
    }
    check
    NOMAD_DB=$BATS_TEST_TMPDIR/other.db
    NOMAD_SPOOL=$PWD/spool collect spool
    collect
    check
}

@test "a controller that sends gives the hub its jobs, nodes and queue in one run" {
    local port flags=(--token-file "$BATS_TEST_TMPDIR/token")
    openssl rand -hex 32 | install -m 600 /dev/stdin "${flags[1]}"
    port=$(perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport')
    nomad collect -i 60 -C spool --node hub --spool "$BATS_TEST_TMPDIR/hub" \
        --listen "127.0.0.1:$port" "${flags[@]}" 3>&- &
    hub=$!
    await test -s "$NOMAD_DB"
    batch --nomad=record --wrap 'srun true'
    sent() {
        nomad collect --once -C jobs,node_state,queue,spool --db "$BATS_TEST_TMPDIR/own.db" \
            --send "http://127.0.0.1:$port" "${flags[@]}" >/dev/null && stored "$@"
    }
    await sent "$job" 'state, accounted, use_source,
        (SELECT count(*) FROM job_steps AS s WHERE s.run_id = jobs.run_id AND step_id != "extern"),
        (SELECT count(DISTINCT node) FROM node_state), (SELECT count(*) > 0 FROM queue_state)' \
        "COMPLETED|1|sampler|2|$(sinfo --noheader --format=%D --partition=main)|1"
}

@test "each attempt of a requeued job is a run with its own record" {
    submit --nomad=record --wrap 'test -e once || { touch once; sleep 100; }'
    await test -e once
    becomes "$job" state RUNNING
    scontrol requeue "$job"
    await_restart queue_is_empty
    collect spool
    becomes "$job" 'state, accounted, (SELECT count(*) FROM job_records AS r
        WHERE r.run_id = jobs.run_id)' 'REQUEUED|1|1 COMPLETED|1|1'
}

@test "the tasks that an array's throttle holds back are stored, and followed" {
    submit --array=1-4%1 --wrap 'until test -e go; do sleep 0.1; done'
    becomes "$job" 'state, waiting_tasks' 'RUNNING| PENDING|3'
    [[ $(nomad job "$job") == *'0 of 4 tasks completed'* ]]
    scancel "$job"
    becomes "$job" 'DISTINCT state' CANCELLED
}

@test "a job that was never eligible is stored once it is cancelled" {
    submit --hold --wrap true
    scancel "$job"
    becomes "$job" 'state, start_time, wall_seconds' 'CANCELLED||'
}

@test "no job is lost while slurmdbd or the collector is away" {
    collect
    "$cluster_script" stop "$site/slurm" slurmdbd
    batch --wrap true
    run -1 collect
    [[ $(sql "SELECT outcome, reason FROM collectors WHERE collector = 'jobs'") == 'failed|sacct failed'* ]]
    "$cluster_script" start "$site/slurm" slurmdbd
    becomes "$job" 'state, end_time > 0' 'COMPLETED|1'

    local back=$((100 * 86400))
    alter_accounting "UPDATE nomad_job_table SET time_submit = time_submit - $back,
        time_eligible = time_eligible - $back, time_start = time_start - $back,
        time_end = time_end - $back WHERE id_job = $job"
    sql "DELETE FROM job_steps; DELETE FROM jobs; UPDATE bookmarks SET time = time - $back - 86400"
    collected "$job" state COMPLETED
    # What lies well before the bookmark is not asked for again.
    sql "UPDATE jobs SET job_name = 'seen'; UPDATE bookmarks SET time = $EPOCHSECONDS"
    collected "$job" job_name seen
}

@test "a job that vanished is UNKNOWN" {
    submit --wrap 'sleep 100'
    becomes "$job" state RUNNING
    local purged=$((job + 1000)) lost=$((job + 2000))
    sql "UPDATE jobs SET raw_id = $purged, job_id = $purged WHERE raw_id = $job"
    collected $purged 'state, end_time, unfinished_at' 'UNKNOWN||'
    stored "$job" state RUNNING

    # The controller has no such job, and accounting has it running.
    alter_accounting "UPDATE nomad_job_table SET id_job = $lost WHERE id_job = $job"
    collected $lost 'state, end_time, wall_seconds' 'UNKNOWN||'
    alter_accounting "UPDATE nomad_job_table SET id_job = $job WHERE id_job = $lost"
    scancel "$job"
    becomes "$job" state CANCELLED
}
