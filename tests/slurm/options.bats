#!/usr/bin/env bats
# What users and sites ask for: --nomad's options, NOMAD and the plugin's arguments.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2154 # text for the job's shell; $stderr is bats's

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"
# shellcheck source=../lib/limits.bash
source "$BATS_TEST_DIRNAME/../lib/limits.bash"

spooled() {
    find "$NOMAD_SPOOL" -name "$job.*" 2>/dev/null
}

@test "srun, sbatch and salloc explain the option" {
    local program
    for program in srun sbatch salloc; do
        run -0 as_user "$program" --help
        [[ $output == *--nomad*nomad-JOBID/*interval=SECONDS* ]]
    done
}

@test "a mistyped option is refused at submission, with the valid ones" {
    local valid='interval=SECONDS, out=DIR, tag=NAME, mpi, summary, record, off'
    run ! as_user srun --nomad=intervl=3 touch ran
    [[ $output == *'unknown option "intervl=3"'*"$valid"* ]]
    run ! as_user sbatch --nomad=interval=soon --wrap 'touch ran'
    [[ $output == *'interval= needs seconds'*"$valid"* ]]
    run ! as_user env NOMAD=sumary salloc touch ran
    [[ $output == *'unknown option "sumary"'*"$valid"* ]]
    queue_is_empty
    [[ ! -e ran ]]
}

@test "under ulimit, options past their lengths are refused at submission" {
    run ! confined as_user srun --nomad="$(repeat , 100000)" touch ran
    [[ $output == *'the options are longer than 2047 bytes'* ]]
    run ! confined as_user env NOMAD="$(repeat , 2048)" salloc touch ran
    [[ $output == *'the options are longer than 2047 bytes'* ]]
    run ! confined as_user sbatch --nomad=tag="$(repeat a 65)" --wrap 'touch ran'
    [[ $output == *'tag= is longer than 64 bytes'* ]]
    run ! confined as_user sbatch --nomad=out="$(repeat a 1024)" --wrap 'touch ran'
    [[ $output == *'out= is longer than 1023 bytes'* ]]
    queue_is_empty
    [[ ! -e ran ]]
}

@test "without the option a job gets nothing" {
    run -0 as_user srun --quiet -N2 true
    await_last_job
    [[ -z $output && -z $(ls -A) && -z $(spooled) ]]
}

@test "NOMAD in the environment opts in" {
    as_user env NOMAD=1 srun true
    await_last_job
    summary_holds '.job.state == "COMPLETED"'
    NOMAD=tag=flow batch --wrap 'srun true'
    one_line_of_ours "$(<err)" "nomad: job $job *"
    summary_holds '.job.tag == "flow" and (.steps | length) == 2'
}

@test "default=summary gives every job one summary and no directory" {
    plugin_arguments default=summary
    run -0 --separate-stderr as_user srun true
    one_line_of_ours "$stderr" '* completed in * on 1 node'
    run -0 --separate-stderr as_user srun -N2 true
    one_line_of_ours "$stderr" '* completed in * on 2 nodes'
    [[ $stderr == *'Covers 2 of 2 nodes'* && $stderr != *out=* ]]
    run -0 --separate-stderr as_user salloc -N2 sh -c 'srun true; srun true'
    one_line_of_ours "$stderr" '* completed in * on 2 nodes'
    batch -N2 --wrap 'srun true; srun true'
    one_line_of_ours "$(<err)" '* completed in * on 2 nodes'
    grep -q 'Covers 2 of 2 nodes' err
    [[ $(ls -A) == $'err\nout' ]]
    stored_holds '(.steps | length) == 3'
}

@test "summary with out= makes no directory, and says so" {
    run -0 as_user srun --nomad=summary,out=kept -N2 true
    [[ $output == *'out= made no directory; for one, leave out "summary".'* ]]
    batch --nomad=out=kept,summary --wrap true
    grep -q 'out= made no directory' err
    same "$(ls -A)" $'err\nout'
}

@test "default=record stores every job in silence" {
    plugin_arguments default=record
    run -0 as_user srun --quiet -N2 workload burn 0.1
    await_last_job
    [[ -z $output && -z $(ls -A) ]]
    stored_holds '.cpu.seconds >= 0.2 and .job.user == $user' --arg user "$NOMAD_TEST_USER"
    batch -N2 --wrap 'srun true'
    [[ ! -s err && $(ls -A) == $'err\nout' ]]
    stored_holds '.job.state == "COMPLETED" and .coverage.covered_nodes == 2'
}

@test "a job can ask for more than the default, or for nothing" {
    plugin_arguments default=summary
    batch -N2 --wrap 'srun true; srun --nomad true'
    one_line_of_ours "$(<err)" "nomad: job $job *"
    summary_holds '[.steps[].id] == ["batch", "0", "1"]'
    [[ $(ls -A) == $'err\n'"nomad-$job"$'\nout' ]]
    batch --nomad=off -N2 --wrap 'srun true'
    [[ ! -s err && -z $(spooled) ]]
}

@test "with squeue=off the time limit is not measured, and the reason is given" {
    plugin_arguments squeue=off
    run -0 as_user srun --nomad -t 5 true
    await_last_job
    summary_holds '.time.limit_seconds == null and .job.state == "COMPLETED"'
    [[ $output == *'limit not measured: squeue is turned off here'* ]]
}

@test "a bad or overlong plugin argument stops no job, with the longest options and under ulimit" {
    plugin_arguments default=everything interval=never "user=$(repeat a 3000)"
    run -0 confined as_user srun --nomad="$(repeat , 2047)" true
    one_line_of_ours "$output" '* completed *'
}

@test "a forged environment cannot store a job under another's name" {
    as_user env SLURM_JOB_USER=root USER=root SLURM_JOB_UID=0 SLURM_CLUSTER_NAME=other \
        SLURMD_NODENAME=../n9 NOMAD=record srun true
    await_last_job
    stored_holds '.job.user == $user and .job.cluster == "nomad" and (.nodes[0].name | test("^n[12]$"))' \
        --arg user "$NOMAD_TEST_USER"
}

@test "the summary fits 80 columns, and is drawn with blocks only in a UTF-8 locale" {
    run -0 as_user srun --nomad -N2 -J "$(printf 'long%.0s' {1..40})" workload burn 0.3
    [[ ${output//$'\n'/} != *[^[:print:]]* && $(wc -L <<<"$output") -le 80 ]]
    LC_ALL=C.UTF-8 batch --nomad --wrap 'workload burn 0.3'
    grep -q '█' err
}

@test "the plugin needs no library but libc" {
    run -0 ldd -r "$prefix/lib/nomad/spank_nomad.so"
    run ! grep -vE 'vdso|ld-linux|lib(c|dl)\.so|undefined symbol: (spank|slurm)_' <<<"$output"
}
