#!/usr/bin/env bats
# CPU within 2% and memory within 5% of what a workload knows that it used, under each launcher.
# Here Slurm has no cgroups; tests/run guest repeats this file with cgroup v1 and v2.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

interval=

# Run a workload under each launcher, which gets LAUNCHER/summary.json and LAUNCHER.truth.
measure() {
    local options=${interval:+,interval=$interval}
    as_user nomad run --out run ${interval:+-i "$interval"} -- workload --truth run.truth "$@"
    as_user srun --nomad="out=srun$options" --mem=1500M workload --truth srun.truth "$@"
    printf '#!/bin/sh\nexec workload --truth sbatch.truth "$@"\n' >script
    batch --nomad="out=sbatch$options" --mem=1500M script "$@"
}

# compare FIGURE TRUTH SHARE [SLACK]: print each launcher's error, and fail past SHARE and SLACK.
compare() {
    local launcher status=0
    for launcher in run srun sbatch; do
        jq --raw-output --exit-status --arg launcher $launcher --slurpfile truth $launcher.truth "
            $1 as \$got | \$truth[0].$2 as \$true | (\$got - \$true) as \$error
            | \"# \\(\$launcher): $1 \\(\$got) for \\(\$true), \\(\$error / \$true * 1e4 | round / 100)%\",
              if (\$error | fabs) <= ([$3 * \$true, ${4:-0}] | max) then empty else false end" \
            $launcher/summary.json >&3 || status=1
    done
    return $status
}

# A workload cannot count its own exit, which takes up to 10 ms under emulation.
cpu_is_right() {
    compare .cpu.seconds cpu_seconds 0.02 "${NOMAD_GUEST_CGROUP:+0.02}"
}

memory_is_right() {
    compare .memory.peak_bytes peak_bytes 0.05
}

# Its true need is a few hundred KiB, less than the kernel's counts are exact to.
memory_is_next_to_none() {
    compare .memory.peak_bytes peak_bytes 0.05 $((4 << 20))
}

@test "a job of 0.2 seconds" {
    measure burn 0.2
    cpu_is_right
}

@test "the memory of a job of 0.2 seconds" {
    measure hold 100 0.2
    memory_is_right
}

@test "threads" {
    measure threads 8 0.1
    cpu_is_right
}

@test "hundreds of short-lived children, with no sample to see them" {
    interval=3600
    measure children 400 0.002
    cpu_is_right
}

@test "an orphaned grandchild" {
    measure orphan 3
    cpu_is_right
}

@test "an orphaned grandchild in a session of its own" {
    measure orphan 3 setsid
    cpu_is_right
}

@test "one process's spike between two samples" {
    interval=3600
    measure spike 300 1.2
    memory_is_right
}

@test "processes with private pages" {
    measure private 4 75 1
    memory_is_right
}

@test "processes that share pages after fork" {
    measure forked 5 200 1
    memory_is_right
}

@test "processes that share a mapping" {
    measure shm 5 200 1
    memory_is_right
}

@test "a job that only fills the page cache" {
    [[ $(stat -f -c %T .) != tmpfs ]] || skip "files here are memory"
    measure cache file 200 0.5
    memory_is_next_to_none
}

@test "a job that only maps a file" {
    [[ $(stat -f -c %T .) != tmpfs ]] || skip "files here are memory"
    measure map file 200 0.5
    memory_is_next_to_none
}

@test "a process whose name looks like the rest of its stat line" {
    measure --name $'a) R 1 (\n9 \xff' private 2 100 0.5
    memory_is_right
    measure --name $') Z 1 2 3\n' orphan 3
    cpu_is_right
}

@test "bytes read and written" {
    measure cache file 64
    local launcher
    for launcher in run srun sbatch; do
        holds $launcher/summary.json \
            'all(.io.read_bytes, .io.write_bytes; . >= $size and . < 1.01 * $size)' \
            --argjson size $((64 << 20))
    done
}
