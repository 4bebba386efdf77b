#!/usr/bin/env bats
# nomad monitor beside real jobs whose costs are known. The plugin is there, but no job gets it unasked.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's and the jobs' variables

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

setup_file() {
    CLUSTER_ACCOUNTING=1 cluster_start
}

setup() {
    enter_new_directory
    export NOMAD_DB=$BATS_TEST_TMPDIR/nomad.db
    log=$BATS_TEST_TMPDIR/monitor.log monitor=
}

teardown() {
    [[ -z $monitor ]] || stop_monitor
    check_unharmed
}

start_monitor() {
    nomad monitor -i 0.2 "$@" >"$log" 2>&1 3>&- &
    monitor=$!
    await test -s "$NOMAD_DB"
}

stop_monitor() {
    local pid=$monitor
    monitor=
    kill "$pid"
    wait "$pid"
}

sql() {
    sqlite3 -cmd '.timeout 10000' "$NOMAD_DB" "$@"
}

gives() {
    [[ $(sql "$1" 2>/dev/null) == "${2:-1}" ]]
}

is() {
    gives "$@" || {
        printf '%s\ngave:   %s\nwanted: %s\n' "$1" "$(sql "$1")" "${2:-1}"
        return 1
    }
}

# script COMMANDS: a job that runs them, and then waits for release.
script() {
    printf '#!/bin/bash\n%s\ntouch worked\nread -r <gate\n' "$1" >script
    mkfifo -m 666 gate
}

await_next_sample() {
    await gives "SELECT max(time) > $EPOCHREALTIME FROM job_metrics"
}

release() {
    await test -e worked
    await_next_sample
    echo >gate
    await queue_is_empty
    await gives "SELECT state FROM jobs WHERE raw_id = '$job'" COMPLETED
}

report_holds() {
    nomad job --json "$job" >"$BATS_TEST_TMPDIR/report.json"
    holds "$BATS_TEST_TMPDIR/report.json" "$@"
}

@test "a job's CPU time, memory and writes are those that its workloads know, and sacct's row is its row" {
    script 'workload --truth cpu.truth children 40 0.02
        workload write data 30
        workload --truth memory.truth forked 3 100 1'
    start_monitor
    submit --job-name='known | cost' -c 2 --mem=600M script
    release
    stop_monitor
    report_holds '(.cpu.seconds / ($cpu[0].cpu_seconds + $memory[0].cpu_seconds) | . > 0.97 and . < 1.25)
        and (.memory.peak_bytes / $memory[0].peak_bytes | . > 0.95 and . < 1.05)
        and (.io.write_bytes / 31457280 | . >= 1 and . < 1.01)
        and .cpu.cores == 2 and .memory.requested_bytes == 629145600
        and .job.name == "known | cost" and .job.user == $user and .job.cluster == "nomad"
        and .monitor.interval_seconds == 0.2 and .monitor.missed_steps == 0' \
        --slurpfile cpu cpu.truth --slurpfile memory memory.truth --arg user "$NOMAD_TEST_USER"
    is "SELECT count(*), source FROM job_records" '1|monitor'
    is "SELECT use_source, cpu_seconds - (SELECT max(cpu_seconds) FROM job_metrics) < 0.001,
        write_bytes = (SELECT max(write_bytes) FROM job_io_samples) FROM jobs" 'monitor|1|1'
    grep "^Job $job on n[12]: found .* after it began there.$" "$log"
    grep "^Job $job on n[12]: gone after [0-9]* samples; missed up to .* at its end.$" "$log"

    accounted() {
        nomad collect --once -C jobs >/dev/null &&
            gives "SELECT use_source FROM jobs WHERE raw_id = '$job'" sacct
    }
    await accounted
    is "SELECT count(*), accounted, (SELECT count(*) FROM job_records WHERE run_id = jobs.run_id)
        FROM jobs WHERE raw_id = '$job'" '1|1|1'
}

@test "a job that began earlier is counted from its start, once, across the monitor's restart" {
    script 'workload --truth truth burn 0.5; srun true; srun sh -c "touch in-step; read -r x <step-gate"; sleep 0.5'
    mkfifo -m 666 step-gate
    submit script
    await test -e in-step
    run -0 nomad monitor --once
    [[ ${lines[-1]} == "Sampled 1 job into $NOMAD_DB." ]]
    start_monitor
    await_next_sample
    echo >step-gate
    release
    is "SELECT count(*) FROM job_records"
    report_holds '(.cpu.seconds - $truth[0].cpu_seconds | . > -0.03 and . < 0.3)
        and .monitor.missed_before_seconds > 0.5 and .monitor.missed_between_seconds > 0
        and .monitor.missed_steps == 1 and .monitor.missed_step_ends >= 1
        and .monitor.missed_step_ends < (.steps | length)
        and [.steps[].id] - ["extern"] == ["batch", "1"]' --slurpfile truth truth
    run -0 nomad job "$job"
    [[ $(tr -s ' \n' ' ' <<<"$output") == *"missed the first "*"never saw at least 1 step."* ]]
}

@test "each node of a job has its own record and share, and an array's task its own name" {
    script 'srun workload hold 50 1.5'
    start_monitor
    submit -N 2 -n 3 --mem=300M --array=7 script
    release
    is "SELECT job_id, nodes, covered_nodes, cpus, memory_requested_bytes FROM jobs" \
        "${job}_7|2|2|3.0|629145600"
    job=${job}_7 report_holds '[.nodes[] | [.name, .cores, (.memory_peak_bytes / 52428800 | round)]]
        == [["n1", 2, 2], ["n2", 1, 1]]'
}

@test "writes are placed on their file systems" {
    script 'workload streams 40 3 write disk 128 write "$1/memory" 384'
    local memory
    memory=$(as_user mktemp -d /dev/shm/nomad.XXXXXX)
    start_monitor
    submit script "$memory"
    release
    rm -r "$memory"
    report_holds '[.io.filesystems[] | select(.write_bytes > 1e6) | .write_bytes / 1048576] | sort
        | length == 2 and .[0] > 4 and .[0] < 5.5 and .[1] > 12 and .[1] < 16'
}

@test "an orphan counts by its session, and a process that only has the job's variables does not" {
    script 'echo "$SLURMD_NODENAME" >node; (workload hold 60 600 & echo $! >orphan)'
    start_monitor
    submit script
    await test -s node
    as_user env SLURM_JOB_ID="$job" SLURMD_NODENAME="$(<node)" workload hold 200 1
    await gives "SELECT max(needed_bytes) > 60 << 20 FROM job_metrics"
    kill "$(<orphan)"
    release
    report_holds '.memory.peak_bytes < 70 * 1048576'
}

@test "a job that the plugin samples is not counted twice, even if only one of its steps asks" {
    script 'workload burn 0.2'
    start_monitor
    submit --nomad=record script
    await grep -q "^Job $job on n[12]: left to the plugin.$" "$log"
    echo >gate
    await queue_is_empty

    echo $'#!/bin/bash\nread -r <gate\nsrun --nomad=record true\nread -r <gate' >script
    submit script
    await gives "SELECT source FROM job_records WHERE raw_id = '$job'" monitor
    echo >gate
    await grep -q "^Job $job on n[12]: left to the plugin.$" "$log"
    echo >gate
    await queue_is_empty
    stop_monitor
    nomad collect --once -C spool
    is "SELECT count(*), count(DISTINCT run_id), group_concat(DISTINCT source) FROM job_records" '2|2|sampler'
    is "SELECT count(*) FROM job_metrics WHERE record_id NOT IN (SELECT record_id FROM job_records)" 0
}

@test "without Slurm's answers a job is its tasks' owner's, and kill -9 loses no sample" {
    script true
    submit script
    await test -e worked
    start_monitor --no-squeue --json
    await_next_sample
    run -1 nomad monitor --once
    [[ $output == *"another nomad monitor is using $NOMAD_SPOOL" ]]
    kill -9 "$monitor"
    monitor=
    await no_monitor_left
    nomad collect --once -C spool
    is "SELECT count(*) >= $(grep '^{' "$log" | jq -s 'map(.sampled) | add') FROM job_metrics"
    is "SELECT user_name, state, cpus IS NULL FROM jobs" "$NOMAD_TEST_USER|UNKNOWN|1"
    [[ $(slurm_state "$job") == RUNNING ]]
}

@test "samples wait in the spool while the database is locked, and a requeue is a run of its own" {
    script true
    start_monitor
    submit --requeue script
    await_next_sample
    coproc sql
    echo "BEGIN IMMEDIATE; SELECT 1;" >&"${COPROC[1]}"
    read -r <&"${COPROC[0]}"
    local locked=$EPOCHREALTIME
    await grep -q 'locked' "$log"
    echo "COMMIT;"$'\n'.quit >&"${COPROC[1]}"
    await gives "SELECT count(*) >= 5 FROM job_metrics WHERE time BETWEEN $locked AND $locked + 5"

    scontrol requeue "$job"
    await gives "SELECT state FROM jobs" REQUEUED
    rm worked
    # A run that starts in the second in which the last one ended fails at its launch.
    local ended=$EPOCHSECONDS
    starts_again() {
        ((EPOCHSECONDS > ended + 1)) || return
        scontrol update job="$job" starttime=now 2>/dev/null
        [[ -e worked ]]
    }
    await starts_again
    await gives "SELECT count(*), count(DISTINCT run_id) FROM job_records" '2|2'
}

no_monitor_left() {
    ! pgrep --full "^$prefix/libexec/nomad/nomad-sampler monitor" >/dev/null
}
