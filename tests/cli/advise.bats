#!/usr/bin/env bats
# nomad advise, on histories whose right advice can be worked out by hand.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031 # tests are subshells

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
    echo 'JobID|JobIDRaw|User|JobName|State|Submit|Start|End|ElapsedRaw|TimelimitRaw|NNodes|'\
'AllocTRES|TRESUsageInTot|NodeList' >jobs.psv
    last=0 clock=1600000000
}

teardown() {
    records_teardown
    [[ -z ${shared:-} ]] || rm -r "$shared"
}

# runs COUNT [KEY=VALUE...] adds runs, each submitted `gap` seconds after the last. By default they
# take 10 minutes of 24 hours, and 2 GiB of 16. In id and name, @ is the run's number.
runs() {
    local count=$1 id=@ user=ann name=relax state=COMPLETED seconds=600 minutes=1440 nodes=1 cpus=4
    local memory=16G peak=2G gap=100000
    shift
    (($# == 0)) || local "$@"
    awk -v OFS='|' -v last="$last" -v clock="$clock" "BEGIN {
        for (i = 1; i <= $count; i++) {
            id = \"$id\"; name = \"$name\"; start = clock + i * $gap
            gsub(/@/, last + i, id); gsub(/@/, last + i, name)
            end = \"$state\" ~ /RUNNING|PENDING/ ? \"Unknown\" : sprintf(\"%d\", start + $seconds)
            print id, last + i, \"$user\", name, \"$state\", sprintf(\"%d\", start),
                \"$state\" == \"PENDING\" ? \"Unknown\" : sprintf(\"%d\", start), end, $seconds,
                \"$minutes\", $nodes, \"cpu=$cpus,mem=$memory,node=$nodes\", \"mem=$peak\",
                \"n[1-$nodes]\"
        }
    }" >>jobs.psv
    last=$((last + count)) clock=$((clock + count * gap))
}

advised() {
    "$nomad" import sacct jobs.psv >/dev/null
    "$nomad" advise --json "${@:2}" | jq -c "$1"
}

# shellcheck disable=SC2120 # options are optional
backtest() {
    "$nomad" import sacct jobs.psv >/dev/null
    "$nomad" advise --backtest advice.csv "$@"
}

@test "a repeated job gets lines to paste, with their evidence" {
    runs 1 seconds=9000
    runs 199
    "$nomad" import sacct jobs.psv
    run -0 "$nomad" advise 200
    same "$output" 'Runs like job 200: relax, user ann, 4 CPUs
  Time    2h in place of 1d would have fitted 199 of the last 200 runs. The
          long ones take 10m.
  Memory  3.0 GiB in place of 16 GiB would have fitted 200 of the last 200
          runs. The large ones need 2.0 GiB.

#SBATCH --time=2:00:00
#SBATCH --mem=3G'
}

@test "it is silent on too few runs, on a good request and on what was not measured" {
    local verdicts='[.time.verdict, .memory.verdict, .sbatch[]]'
    runs 19 name=few
    runs 40 name=few state=FAILED seconds=5
    runs 30 name=good minutes=15 peak=9G
    runs 30 name=wide nodes=2 minutes=UNLIMITED
    runs 30 name=brief seconds=20 minutes=10
    same "$(advised "$verdicts" --name few)" '["too-few-runs","too-few-runs"]'
    same "$(advised "$verdicts" --name good)" '["fits","fits"]'
    same "$(advised "$verdicts" --name wide)" '["no-request","several-nodes"]'
    same "$(advised "$verdicts" --name brief)" '["fits","too-few-runs"]'
    run -0 "$nomad" advise --name good
    same "${lines[-1]}" 'History justifies no change.'
}

@test "a run that was killed or failed is a lower bound" {
    runs 200 name=late
    runs 1 name=late state=TIMEOUT seconds=86400
    same "$(advised '[.time.verdict, .time.advised_seconds]' --name late)" '["killed",null]'
    runs 1 name=once state=TIMEOUT seconds=86400
    runs 5 name=old state=TIMEOUT seconds=86400
    runs 5 name=old state=OUT_OF_MEMORY
    runs 30 name=old
    same "$(advised .sbatch --name once)" '[]'
    run -0 "$nomad" advise --name once
    [[ $output == *'twice as long'* && $output != *'no change'* ]]
    [[ $("$nomad" advise --name old | xargs) == *'and 5 ran out of time.'*'and 5 ran out of memory.'* ]]
    runs 30 name=big
    runs 1 name=big state=OUT_OF_MEMORY peak=1G
    same "$(advised '[.memory.verdict, .sbatch[1]]' --name big)" '["raise","#SBATCH --mem=32G"]'
    runs 1 name=big
    same "$(advised '[.memory.verdict, .sbatch[1]]' --name big)" '["killed",null]'
    runs 1 name=crash state=FAILED seconds=21600 peak=4G
    runs 30 name=crash
    same "$(advised .sbatch --name crash)" '["#SBATCH --time=12:00:00","#SBATCH --mem=6G"]'
}

@test "advice stays above a smaller request that killed the job" {
    runs 1 state=TIMEOUT minutes=180 seconds=10800
    runs 1 state=OUT_OF_MEMORY memory=4G peak=1G
    runs 30
    same "$(advised .sbatch 32)" '["#SBATCH --time=6:00:00","#SBATCH --mem=6G"]'
}

@test "only the last 1,000 runs count" {
    runs 50 seconds=21600
    runs 1000
    same "$(advised '.time | [.advised_seconds, .fitted, .runs]' 1)" '[7200,1000,1000]'
}

@test "varying names and an array's tasks are grouped, and other rules and sizes are not" {
    local found='[.job.stem, .time.runs]'
    runs 21 name='nf-ALIGN_(s@)'
    runs 2 name='nf-ALIGN_QC_(s@)'
    runs 22 name=snakejob.step1.@.sh
    runs 3 name=snakejob.step2.@.sh
    runs 23 name=smk-sort-sample=x@
    runs 24 name=fit-@
    runs 4 name=stage1
    runs 5 name=stage2
    runs 6 name=0b9e51f2-7c1d-4e0a-9d55-3f6a8c2e1@
    runs 7 name=sweep cpus=8
    runs 25 name=sweep id=5000_@
    same "$(advised "$found" --name ALIGN)" '["nf-ALIGN",21]'
    same "$(advised "$found" --name 'nf-ALIGN (new)')" '["nf-ALIGN",21]'
    same "$(advised "$found" --name step1)" '["snakejob.step1",22]'
    same "$(advised "$found" --name sort)" '["smk-sort",23]'
    same "$(advised "$found" --name fit-9999)" '["fit-*",24]'
    same "$(advised "$found" --name stage1)" '["stage1",4]'
    same "$(advised "$found" 110)" '["*",6]'
    same "$(advised "$found" 5000)" '["sweep",25]'
}

@test "the back-test lists every job, with what was known as it was submitted" {
    runs 21
    runs 1 seconds=21600
    runs 1 gap=60
    runs 1 state=RUNNING
    runs 1 state=PENDING gap=60
    run -0 backtest --json
    same "$(jq -c '[.jobs, .time.lowered, .time.judged, .time.fitted]' <<<"$output")" '[25,5,3,2]'
    same "$(sed -n '1,2p;21,$p' advice.csv)" 'job_id,time_seconds,memory_bytes
1,,
20,,
21,7200,3221225472
22,7200,3221225472
23,7200,3221225472
24,43200,3221225472
25,43200,3221225472'
}

@test "runs that are still going hold the advice back" {
    runs 20
    runs 1 seconds=80000
    runs 1 gap=7201
    runs 20 name=batch
    clock=$((clock + 1000))
    runs 22 name=batch gap=1
    backtest
    same "$(grep -E '^(21|22|63|64),' advice.csv | cut -d, -f2 | paste -sd,)" '7200,,7200,'
}

@test "one user's runs are neither used for another nor shown to them" {
    runs 30
    runs 1 user="${NOMAD_TEST_USER:-bob}"
    same "$(advised '[.time.runs, .sbatch[]]' 31)" '[1]'
    same "$(advised .time.runs --name relax --user ann)" 30
    needs_root
    run -1 "$nomad" advise --name relax
    [[ $output == *'choose one with --user' ]]
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    cp "$nomad" "$NOMAD_CONFIG" "$NOMAD_DB"* "$shared"
    cd "$shared"
    touch advice.csv
    chmod -R a+rwX .
    export NOMAD_DB=$shared/nomad.db NOMAD_CONFIG=$shared/nomad.toml
    local reader=(setpriv --reuid "$NOMAD_TEST_USER" --regid "$(id -g "$NOMAD_TEST_USER")"
        --clear-groups ./nomad advise)
    same "$("${reader[@]}" --name relax --json | jq -c '[.job.id, .time.runs]')" '["31",1]'
    run -1 "${reader[@]}" --name relax --user ann
    run -1 "${reader[@]}" 30
    same "${output/30/99}" "$("${reader[@]}" 99 2>&1)"
    "${reader[@]}" --backtest advice.csv
    same "$(sed 1d advice.csv)" '31,,'
}

@test "wrong usage and files that cannot be written are named" {
    runs 1 name='\033[2Jx'
    backtest
    run -0 "$nomad" advise 1
    [[ $output == *'job 1: ?['* ]]
    run -2 "$nomad" advise
    run -2 "$nomad" advise 1 --name relax
    run -2 "$nomad" advise --backtest "$NOMAD_DB"
    run -1 "$nomad" advise --backtest /dev/full
    same "$output" 'nomad: cannot write /dev/full: No space left on device'
    run -1 "$nomad" advise --name other
    [[ $output == 'nomad: no job named like "other" in '* ]]
}

@test "Snakemake's jobs, all named by a UUID, are grouped by the rule in their comment" {
    runs 25 name=0a1b2c3d-0000-4000-8000-0123456789ab
    runs 25 name=fa1b2c3d-0000-4000-8000-0123456789ab seconds=80000
    runs 1 name=by-hand
    awk '{ print $0 "|" (NR == 1 ? "Comment" : NR <= 26 ? "rule_sort_bam_wildcards_s" NR : "rule_call") }' \
        jobs.psv >commented && mv commented jobs.psv
    local facts='[.job.stem, .time.runs, .time.verdict]'
    same "$(advised "$facts" 25)" '["smk-sort_bam",25,"lower"]'
    same "$(advised "$facts" --name sort_bam)" '["smk-sort_bam",25,"lower"]'
    same "$(advised "$facts" --name call)" '["smk-call",25,"fits"]'
    same "$(advised "$facts" 51)" '["by-hand",1,"too-few-runs"]'
    same "$(sql 'SELECT workflow_name FROM jobs WHERE job_id = 1')" smk-sort_bam-s2
}

summary() {
    "$nomad" import sacct jobs.psv >/dev/null
    "$nomad" job "$1" --json | jq -c '[[.advice[].id | select(test("memory|time"))], .sbatch]'
}

@test "a job's summary takes its sizes from history" {
    runs 1 seconds=9000
    runs 199
    same "$(summary 200)" '[["history-memory","history-time"],"#SBATCH --mem=3G --time=2:00:00"]'
    [[ $("$nomad" job 200 | tr -s ' \n' ' ') == *'2h in place of 1d would have fitted 199 of the last 200 runs'* ]]
    runs 1 state=FAILED
    same "$(summary 201)" '[[],null]'
}

@test "what earlier runs had in swap was needed too" {
    local job
    for job in {1..20}; do
        write_record "$job" start=$((EPOCHSECONDS - 9000 + 200 * job)) memory=$((2 ** 29))
        echo '{"detail":{"shortage":{"swap_peak_bytes":536870912}}}' >>"$record"
    done
    collect
    same "$("$nomad" advise --json 20 | jq .memory.need_bytes)" $((2 ** 30))
}

@test "one small run is not told to ask for less than earlier ones needed" {
    runs 1 seconds=1000
    same "$(summary 1)" '[["low-time"],"#SBATCH --time=0:25:00"]'
    runs 1 seconds=70000 peak=14G
    runs 1 seconds=1000
    same "$(summary 3)" '[[],null]'
    runs 3 state=OUT_OF_MEMORY
    runs 1 seconds=1000
    same "$(summary 7)" '[["history-out-of-memory"],"#SBATCH --mem=32G"]'
}

@test "each user gets a copy of their own jobs, which no other can read" {
    ((EUID == 0)) || skip 'needs root'
    shared=$(mktemp -d)
    clock=$((EPOCHSECONDS - 100 * 100000))
    runs 30 user=nobody && runs 5 user=daemon name=s3cret && runs 1 user=no-such-user
    "$nomad" import sacct jobs.psv
    run -1 "$nomad" analyze --copies
    echo "history_dir = '$shared/history'" >>"$NOMAD_CONFIG"
    "$nomad" collect --once -C analyze
    same "$(cd "$shared/history" && stat -c '%n %U %a' -- *)" $'1.db daemon 400\n65534.db nobody 400'
    run -1 grep -c s3cret "$shared/history/65534.db"
    cp "$nomad" "$NOMAD_CONFIG" "$shared"
    chmod a+rX "$shared" "$shared"/nomad*
    local as_nobody=(env NOMAD_CONFIG="$shared/nomad.toml" setpriv --reuid=65534 "$shared/${nomad##*/}")
    same "$("${as_nobody[@]}" advise --name relax --json | jq .time.runs)" 30

    local before
    before=$(stat -c %i "$shared/history/1.db")
    clock=$((EPOCHSECONDS - 1000))
    runs 1 user=nobody gap=1
    "$nomad" import sacct jobs.psv
    "$nomad" analyze --copies
    same "$("${as_nobody[@]}" advise --name relax --json | jq .time.runs)" 31
    same "$(stat -c %i "$shared/history/1.db")" "$before"
    sql "UPDATE jobs SET cluster = iif(run_id % 2, 'home', 'away'); INSERT INTO other_clusters (cluster) VALUES ('away')"
    "$nomad" analyze --copies
    same "$(sqlite3 "$shared/history/65534.db" 'SELECT DISTINCT cluster FROM jobs')" home
    chmod g+w "$shared/history"
    run -1 "$nomad" analyze --copies
    [[ $output == *'writable by no one else' ]]
}
