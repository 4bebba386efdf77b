#!/usr/bin/env bats
# Memory limits on a node that has swap. Run by tests/run guest-faults.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2154 # text for the job's shell; $job is the library's

bats_require_minimum_version 1.5.0
# shellcheck source=faults.bash
source "$BATS_TEST_DIRNAME/faults.bash"

setup_file() {
    fallocate --length 512M /var/tmp/swap
    chmod 600 /var/tmp/swap
    mkswap --quiet /var/tmp/swap
    CLUSTER_CGROUP_CONF=${CLUSTER_CGROUP_CONF/AllowedSwapSpace=0/AllowedSwapSpace=100} cluster_start
}

teardown_file() {
    cluster_stop
    rm /var/tmp/swap
}

teardown() {
    swapoff /var/tmp/swap 2>/dev/null || true
    stop_collector
    check_unharmed
}

# Grows by 2 MB a second until it is killed.
leak='perl -e "while (1) { push @kept, q(x) x 1e6; select undef, undef, undef, 0.5 }"'

warned_before_kill() {
    show err
    [[ $(grep -m 1 -e '^nomad: ' -e oom-kill err) == 'nomad: warning: '*' of its 60 MiB memory limit'* ]]
    [[ $(slurm_state "$job") == OUT_OF_MEMORY ]]
    dmesg | grep "Memory cgroup out of memory: Killed process $(jq .memory.oom.pid "nomad-$job/summary.json") (perl)"
    summary_holds '.job.state == "OUT_OF_MEMORY" and .memory.oom_kills == 1
        and .memory.oom.victim == "perl" and .advice[0].id == "out-of-memory"'
}

# In MiB.
advised_memory() {
    jq -r '.sbatch | capture("--mem=(?<size>[0-9]+)M").size' "nomad-$job/summary.json"
}

@test "with no swap, a job that leaks is warned, and the victim is the one in the kernel's log" {
    batch --nomad --mem=60M --wrap "exec $leak"
    warned_before_kill
    summary_holds '.memory.swap_peak_bytes == 0'
}

@test "with swap, it is told what it had swapped out, and to ask for more than it held in all" {
    # shellcheck disable=SC2034 # for await: the leak alone takes 90 seconds
    local patience=900
    swapon /var/tmp/swap
    batch --nomad --mem=60M --wrap "exec $leak"
    warned_before_kill
    # Slurm 22.05 lets it swap as much as its memory and swap together.
    summary_holds '.memory | .swap_peak_bytes > 45 * 1048576 and .swap_peak_bytes <= 120 * 1048576
        and $advised * 1048576 >= 2 * (.peak_bytes + .swap_peak_bytes)' --argjson advised "$(advised_memory)"
}

@test "a job that lives on swap is told how much, as the kernel counts it, and so is the node" {
    swapon /var/tmp/swap
    start_collector -i 5 -C vmstat
    grows vmstat
    submit --nomad --mem=100M --wrap "$pause; workload hold 160 10000 & pause holding; kill \$!"
    await test -e holding
    local counter
    counter=$(find /sys/fs/cgroup -path "*/job_$job/step_batch/user/memory.swap.current")
    await awk '{ exit $1 < 60 * 1048576 }' "$counter"
    await db_holds 'max(swap_used_bytes) >= 60 * 1048576 AND max(swap_out_bytes_per_second) > 0 FROM vmstat'
    grows vmstat
    cp "$counter" truth
    rm holding
    await queue_is_empty
    show err truth
    left_cleanly
    grep -q '^  Swap    .* MiB more was swapped out' err
    summary_holds '.memory | (.swap_peak_bytes / $truth[0] - 1 | fabs) < 0.1
        and .peak_bytes <= 100 * 1048576 and .oom_kills == 0' --slurpfile truth truth
    (($(advised_memory) > 160))
    stored_holds '.memory.swap_peak_bytes > 55 * 1048576'
}
