#!/usr/bin/env bats
# Jobs long enough to be judged, whose advice Slurm must then accept.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2154 # text for the job's shell; $job is the library's

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

setup_file() {
    CLUSTER_NODE='CPUs=16 RealMemory=16000' cluster_start
}

# They share their ten seconds.
@test "memory advice keeps the request's form, and leaves room for files in /dev/shm" {
    local shm=/dev/shm/${site##*/}
    printf '%s\n' '#!/bin/sh' '#SBATCH -c4 --mem-per-cpu=1G' 'exec workload hold 100 "$1"' >script
    submit --nomad=out=per-cpu script 10.5
    submit --nomad=out=as-default -c8 --mem=2G --wrap 'sleep 10.5'
    batch --nomad=out=files --mem=4G --wrap "workload write $shm 40; sleep 10.5; rm $shm"
    holds per-cpu/summary.json '.sbatch | test("^#SBATCH --cpus-per-task=1 --mem-per-cpu=[0-9]+M$")'
    holds as-default/summary.json 'any(.advice[]; .id == "low-memory")'
    jq --slurp --exit-status 'map(.node? // empty) | last
        | .memory_ceiling_bytes - .memory_peak_bytes > 30e6' files/n?/totals-*

    sed -i "2a $(jq --raw-output .sbatch per-cpu/summary.json)" script
    batch --nomad script 0
    summary_holds '.job.state == "COMPLETED" and .cpu.cores == 1'
}

is_suspended_for() {
    [[ $(slurm_state "$job") == SUSPENDED ]] && ((SECONDS - suspended_at > $1))
}

@test "time spent suspended is no part of a job's wall time" {
    touch hold
    as_user srun --nomad sh -c 'touch started; while [ -e hold ]; do sleep 0.05; done' 2>err &
    await test -e started
    job=$(squeue --noheader --format=%A)
    scontrol suspend "$job"
    suspended_at=$SECONDS
    await is_suspended_for 6
    scontrol resume "$job"
    rm hold
    wait $!
    summary_holds '.job.ended - .job.started - .wall_seconds >= 4'
}
