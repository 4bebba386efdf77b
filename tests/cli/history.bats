#!/usr/bin/env bats
# nomad job and nomad jobs for jobs that did not opt in: accounting, and the samples of their nodes.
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
}

teardown() {
    [[ -z ${shared:-} ]] || rm -r "$shared"
}

shown() {
    local filter=$1
    shift
    "$nomad" job --json "$@" | jq -c "$filter"
}

listed() {
    "$nomad" jobs --all --json "$@" | jq -r '[.jobs[].id] | join(" ")'
}

@test "a job that did not opt in is shown from accounting, and says so" {
    account 41
    account 41.batch cpu_time=00:00:01 memory=10M
    account 41.0 name=solver tasks=4 cpu_time=00:59:59 memory=2G
    import_accounts
    run -0 "$nomad" job 41
    same "$output" 'nomad: job 41 "relax" completed in 1h on 2 nodes
  CPU     ###.........  25% of 4 cores (1h used)
  Memory  ###.........  2.0 GiB of 8.0 GiB
  Time    ############  1h of 1h 2m
  I/O     not measured: Slurm'\''s accounting has no such figure for it
  Health  66/100  -34: its cores were busy 25% of the time
  When    started 2020-09-13 13:00, after 10m in the queue
  Where   on n[1-2], partition main, account lab, user ann

  Step   Program   Tasks  Time  CPU time   Memory  Written  Exit
  batch  (script)      1    1h      1.0s   10 MiB        -  0
  0      solver        4    1h   59m 59s  2.0 GiB        -  0

  - It took 97% of its time limit. Ask for more, or a slower run may be
    stopped.
  - It kept its cores busy 25% of the time. Check that it has work for them
    all, and look for what it waits on: files, the network, another task or a
    sleep.
  Next time: #SBATCH --time=1:30:00

  Sources: the job'\''s figures from Slurm'\''s accounting.
  Covers 2 of 2 nodes.
  Slurm misses processes that it did not start, and may miss those that it
  killed. Its memory figure is sampled, and may hold page cache.'
    same "$(shown '[.figure_sources[]] | unique' 41)" '["sacct"]'
    same "$(shown '[.io.read_bytes, .nodes[].cpu_seconds, .gpus, .whole_nodes]' 41)" \
        '[null,null,null,null,null]'
}

@test "accounting tells a sampled job how it ended, and the sampler's use stands" {
    write_record 41 start="$moment" uid=1001 exit_code=null
    collect
    account 41 state=NODE_FAIL seconds=100 nodes=n1 node_count=1 cpu_time=00:00:07
    import_accounts
    same "$(shown '[.job.state, .cpu.seconds, .time.limit_seconds]' 41)" '["NODE_FAIL",50,3720]'
    same "$(shown '.figure_sources | [.["job.state", "cpu.seconds", "time.limit_seconds"]]' 41)" \
        '["sacct","sampler","sacct"]'
    run -0 "$nomad" job 41
    [[ $output == *"Sources: state and time limit from Slurm's accounting; time, CPU, memory,"* ]]
}

@test "the monitor's figures stand until accounting has better, each under its source" {
    local figures='[.job.state, .cpu.seconds, .memory.peak_bytes,
        .figure_sources["job.state", "cpu.seconds", "memory.peak_bytes"]]'
    account 41 state=RUNNING seconds=10 nodes=n1 node_count=1 cpu_time=00:00:00
    import_accounts
    write_record 41 start="$moment" uid=1001
    sed -i 's/"scope":"batch"/"scope":"monitor"/; $s/"cpus"/"first_seen":'"$moment"',&/' "$record"
    sed -i '$s/"ended"/"updated":'$((moment + 100))',&/' "$record"
    sed -i '/^{"node".*"started":[0-9]*}}$/s/}}/,"first_seen":'"$moment"'}}/' "$record"
    echo '{"slurm":{"state":"COMPLETED"}}' >>"$record"
    collect
    same "$(shown "$figures" 41)" '["COMPLETED",50,1073741824,"monitor","monitor","monitor"]'
    account 41 seconds=100 nodes=n1 node_count=1 cpus=2 cpu_time=00:01:00
    import_accounts
    same "$(shown "$figures" 41)" '["COMPLETED",60,1073741824,"sacct","sacct","monitor"]'
    same "$(shown .cpu.efficiency 41)" 0.3
    in_list() { "$nomad" jobs --all --json | jq -c '.jobs[0] | [.cpu_seconds, .memory_peak_bytes]'; }
    same "$(in_list)" '[60,1073741824]'
    printf '%s\n' 'JobID|NTasks|MaxRSS|TotalCPU' '41.batch|1|1M|01:00.000' | "$nomad" import sacct -
    same "$(in_list)" '[60,1048576]'
}

@test "steps that opted in do not pass for their job, and --steps shows them" {
    write_record 41 start="$moment" uid=1001
    sed -i 's/"scope":"batch"/"scope":"steps"/' "$record"
    collect
    account 41
    import_accounts
    same "$(shown '[.wall_seconds, .cpu.seconds, .job.scope]' 41)" '[3600,3600,null]'
    same "$(shown '[.wall_seconds, .cpu.seconds, .job.scope]' --steps 41)" '[100,50,"steps"]'
}

@test "a job's directory is preferred to accounting, unless it is another run's" {
    account 41
    import_accounts
    mkdir nomad-41
    saved() {
        echo "{\"format\": 1, \"job\": {\"id\": \"41\", \"started\": $1}}" >nomad-41/summary.json
        shown .directory 41
    }
    same "$(saved $((moment + 1)))" '"nomad-41"'
    same "$(shown .directory --db "$NOMAD_DB" 41)" null
    same "$(saved $((moment - 610)))" null
    ((EUID == 0)) || return 0
    chown 1001 nomad-41
    same "$(saved $((moment + 1)))" null
}

@test "a running job's directory is preferred to what the database has so far" {
    local start=$((EPOCHSECONDS - 160))
    write_uneven_job nomad-41
    account 41 state=RUNNING start=$start seconds=10 cpu_time=00:00:00
    import_accounts
    same "$(shown .cpu.seconds 41)" 84
    same "$(shown .cpu.seconds --db "$NOMAD_DB" 41)" null
    same "$(NOMAD_VISITOR='{"uid": 1001, "user": "ann"}' shown .cpu.seconds 41)" null
    sed -i 's/"scope":"batch"/"scope":"steps"/' nomad-41/*/totals-1.jsonl
    same "$(shown .cpu.seconds 41)" 84
    write_uneven_job nomad-41
    # One node's steps have ended, and its record has been collected.
    write_record 41 start=$start uid=1001 node=n2 nodes='n[1-2]'
    sed -i 's/"id":"batch"/"id":"0"/' "$record"
    collect
    same "$(shown .cpu.seconds --db "$NOMAD_DB" 41) $(shown .cpu.seconds 41)" '50 84'
}

@test "another user's directory of a running job is only pointed to" {
    ((EUID == 0)) || skip "being several users takes root"
    chmod 755 .
    write_uneven_job nomad-41
    account 41 state=RUNNING start=$((EPOCHSECONDS - 160)) seconds=10 cpu_time=00:00:00
    import_accounts
    local pointer='any(.notes[]?; contains("nomad job nomad-41"))'
    chown -R 1002 nomad-41
    same "$(shown "[.cpu.seconds, $pointer]" 41)" '[null,false]'
    chown -R 1001 nomad-41
    same "$(shown "[.cpu.seconds, $pointer]" 41)" '[null,true]'
    "$nomad" job 41 | grep -q 'live figures'
}

@test "a job that waits, runs or never started has no use and no score" {
    account 1 state=PENDING start=
    account 2 state=CANCELLED start=
    account 3 state=RUNNING cpu_time=00:00:00
    import_accounts
    for id in 1 2 3; do
        same "$(shown '[.cpu.seconds, .health.score, .advice[]]' $id)" '[null,null]'
    done
    run -0 "$nomad" job 1
    same "${lines[0]}" 'nomad: job 1 "relax" is waiting'
    same "${lines[1]}" '  Asked   2 nodes, 4 CPUs, 8.0 GiB, for 1h 2m'
    run -0 "$nomad" job 2
    same "${lines[0]}" 'nomad: job 2 "relax" was cancelled before it started'
    run -0 "$nomad" job 3
    same "${lines[0]}" 'nomad: job 3 "relax" is running, 1h so far on 2 nodes'
    same "$(listed --state pd,r)" '1 3'
}

@test "an export without times still gives a job's use" {
    printf '%s\n' 'JobID|State|Elapsed|AllocCPUS|TotalCPU' '7|COMPLETED|01:00:00|2|01:30:00' >sacct.psv
    import_accounts
    run -0 "$nomad" job 7
    same "${lines[1]}" '  CPU     #########...  75% of 2 cores (1h 30m used)'
    same "$("$nomad" jobs --all --json | jq -c '.jobs[] | [.wall_seconds, .start_time]')" '[3600,null]'
}

@test "idle cores beside GPUs that were not measured get no advice" {
    account 41 gpus=2 cpu_time=00:00:00.500 limit=01:30:00
    import_accounts
    same "$(shown '[.gpus_held, .health.score, .advice[].id]' 41)" '[2,0.9]'
    run -0 "$nomad" job 41
    [[ $output == *'GPU     not measured: it needs the sampler'* ]]
}

@test "an array counts its waiting tasks, and each task can be named" {
    account 15_1 raw_id=16
    account 15_2 raw_id=17 state=FAILED
    account '15_[3-9:2%2]' raw_id=15 state=PENDING start=
    import_accounts
    same "$(shown '[.group.jobs, .states, .use_sources.sacct, .jobs[0].node]' 15)" \
        '[6,{"COMPLETED":1,"FAILED":1,"PENDING":4},2,"n1"]'
    run -0 "$nomad" job 15
    [[ $output == *'1 of 6 tasks completed'*'4 PENDING: 3-9:2'*"from Slurm's accounting for 2"* ]]
    same "$(shown '.job | [.id, .state]' 15_2)$(shown .job.id 17)" '["15_2","FAILED"]"15_2"'
    same "$(shown '.job | [.id, .state]' 15_7)" '["15_7","PENDING"]'
    run -1 "$nomad" job 15_6
}

@test "a heterogeneous job is the sum of its components" {
    account 63+0 raw_id=63 nodes=n1 node_count=1
    account 63+1 raw_id=64 nodes=n2 node_count=1 cpus=12 state=FAILED
    account 63+1 raw_id=64 nodes=n9 node_count=1 start=$((moment - 400 * 86400))
    import_accounts
    local figures='[.job.id, .job.state, .cpu.cores, .cpu.efficiency, .nodes[].name]'
    same "$(shown "$figures" 63)" '["63","FAILED",16,0.125,"n1","n2"]'
    same "$(shown "$figures" 63+0)" '["63+0","COMPLETED",4,0.25,"n1"]'
    same "$(shown "$figures" 63+1)" '["63+1","FAILED",12,0.083333,"n2"]'
}

@test "requeued runs, reused ids and clusters are told apart" {
    account 41 state=REQUEUED
    account 41 start=$((moment + 4300))
    account 42 name=old
    account 42 name=new start=$((moment + 400 * 86400))
    account 43
    account 43_1 raw_id=44 cluster=beta
    import_accounts
    same "$(shown '[.job.state, .notes[-1]]' --run 1 41)" \
        '["REQUEUED","This is run 1 of 2; --run chooses another."]'
    [[ $(shown '[.job.name, .notes[-1]]' 42) == '["new",'*'to more than one job."]' ]]
    run -1 "$nomad" job 43
    [[ $output == *'several clusters have a job 43'* ]]
    same "$(shown .job.id --cluster alpha 43)$(shown .group.kind --cluster beta 43)" '"43""array"'
}

@test "the nodes' samples stand apart, and are of the job's nodes, cluster and time" {
    account 41
    import_accounts
    sample_node n1 $((moment - 600)) "$moment" 1
    sample_node n1 "$moment" $((moment + 1800)) 0.25
    sample_node n1 $((moment + 1800)) $((moment + 3600)) 0.75
    sample_node n1 $((moment + 3600)) $((moment + 4200)) 1
    sample_node n3 "$moment" $((moment + 3600)) 1
    cluster=beta sample_node n2 "$moment" $((moment + 3600)) 1
    same "$(shown '.whole_nodes | [.scope, .method, .cpu_busy_share, .memory_peak_bytes,
        .nfs_read_bytes_per_second, .gpu_busy_share, .covered_nodes, .nodes[1].cpus,
        .timelines.cpu_busy_share[29, 30]]' 41)" '["node","samples",0.5,750,3000,null,1,null,0.25,0.75]'
    same "$(shown '[.cpu.efficiency, .memory.peak_bytes]' 41)" '[0.25,null]'
    run -0 "$nomad" job 41
    [[ $output == *"Not the job's own figures"*'n1 '*' 50% '*'Only 1 of its 2 nodes have samples.'* ]]
    [[ $output$(shown . 41) != *bob* ]]
}

@test "roll-ups give what the samples gave, before and after those expire" {
    local start=$(((EPOCHSECONDS / 3600 - 72) * 3600 + 1800))
    local figures='.whole_nodes | [.method, .cpu_busy_share, .memory_peak_bytes, .gpu_busy_share,
        .nfs_read_bytes_per_second, .covered_share] | map(numbers |= (. * 100 | round) / 100)'
    account 41 start=$start seconds=18000 nodes=n1 node_count=1 gpus=1
    account 42 start=$((start + 600)) seconds=60 nodes=n1 node_count=1
    import_accounts
    sample_node n1 $start $((start + 9000)) 0.25
    sample_node n1 $((start + 9000)) $((start + 18000)) 0.75
    same "$(shown "$figures" 41)" '["samples",0.5,750,0.25,3000,1]'
    collect -C rollup
    same "$(shown "$figures" 41)" '["samples and hourly roll-ups",0.5,750,0.25,3000,1]'
    echo 'keep_days = 1' >>"$NOMAD_CONFIG"
    collect -C rollup
    # Which halves of the first and the last hour were sampled is no longer known.
    same "$(shown "$figures" 41)" '["hourly roll-ups",0.5,750,0.25,3000,0.9]'
    run -0 "$nomad" job 42
    [[ $output == *'These figures span 1h, so also what ran'* ]]
}

@test "a comparison says where two jobs' figures are of different sources" {
    write_record 40
    collect
    account 41
    import_accounts
    run -0 "$nomad" job 40 --compare 41
    [[ $output == *'Not measured in B, so not compared: Memory'* ]]
    [[ $output == *"A's CPU time is from the sampler and B's from Slurm's accounting"* ]]
}

@test "a reader who is not the owner finds and lists only their own jobs" {
    needs_root
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    chmod 755 "$shared"
    cd "$shared"
    cp "$nomad" "$NOMAD_CONFIG" .
    export NOMAD_DB=$shared/nomad.db NOMAD_CONFIG=$shared/nomad.toml
    account 41 user="$NOMAD_TEST_USER" uid=
    account 41 start=$((moment + 86400)) cluster=beta
    account 42 user="$NOMAD_TEST_USER" uid=0
    import_accounts
    chmod a+r nomad.db*
    local reader=(setpriv --reuid "$NOMAD_TEST_USER" --regid "$(id -g "$NOMAD_TEST_USER")"
        --clear-groups ./nomad)
    same "$("${reader[@]}" job --json 41 | jq -c '[.job.user, .notes[1:][]]')" "[\"$NOMAD_TEST_USER\"]"
    same "$("${reader[@]}" jobs --all --json | jq -c '[.jobs[].id, .left_out]')" '["41",0]'
    run -1 "${reader[@]}" job 42
    same "${output//42/43}" "$("${reader[@]}" job 43 2>&1)"
    chmod go-r nomad.db*
    run -1 "${reader[@]}" job 41
    [[ $output == *'sacct is not in /nonexistent'*'Try a login node'*'Permission denied'* ]]
}

@test "jobs are filtered by what they were and what they used" {
    account 1
    account 2 user=bob uid=1002 account=art partition=gpu gpus=1 nodes='g[08-10]' name='fit[a]'
    account 3 state=OUT_OF_MEMORY cpu_time=03:00:00 nodes=n12
    account 4 state=PENDING start=
    import_accounts
    write_record 5 node=g09 nodes=g09 name=fit
    collect
    same "$(listed --user bob,nobody)$(listed --account ART)$(listed --partition gpu)" 222
    same "$(listed --state oom --state pending)" '4 3'
    same "$(listed --node g09)/$(listed --node 'n[1-3]')" '2 5/1'
    same "$(listed --name 'fit*')/$(listed --name 'fit[a]')" '2 5/2'
    same "$(listed --min efficiency=50%)/$(listed --max efficiency=0.25 --min time=1h)" '3/1 2'
    same "$(listed --min gpus=1)/$(listed --source sampler)/$(listed --since 2h)" '2/5/5'
    same "$(listed --until 2020-09-13T12:55)" 4
    same "$(listed --account "') OR 1=1 --")$(listed --name "' OR '1")" ''
}

@test "a sort comes before the limit, and puts what was not measured last" {
    account 9 cpu_time=02:00:00
    account 10
    account 11 state=PENDING start=
    account 12 cpu_time=03:00:00
    import_accounts
    same "$(listed --sort efficiency)/$(listed --sort -efficiency)" '10 9 12 11/12 9 10 11'
    same "$(listed --sort -id --limit 3)" '12 11 10'
    run -0 "$nomad" jobs --all --sort -idle --limit 1
    same "$output" 'JOB  NAME   USER  STATE      STARTED     TIME  CPU  MEMORY  IDLE
10   relax  ann   COMPLETED  2020-09-13    1h  25%       -    3h
3 jobs left out.'
}

@test "a job that has run for longer than the default window is listed" {
    account 1 state=RUNNING start=$((EPOCHSECONDS - 9 * 86400)) limit=14-00:00:00
    account 2 state=RUNNING
    import_accounts
    same "$("$nomad" jobs --json | jq -c '[.jobs[].id, .left_out]')" '["1",1]'
}

@test "CSV holds the JSON's figures, and no name becomes a formula" {
    local name id=0
    for name in '=1+1' ' @a' '-2' 'a;+b' 'x,\"y\"' '\t=a\nb' 'é'; do
        write_record $((++id)) name="$name" start=$((moment + id)) memory=null
    done
    collect
    run -0 --separate-stderr "$nomad" jobs --all --csv --config "$NOMAD_CONFIG"
    same "${lines[0]}" "$("$nomad" jobs --all --json | jq -r '.jobs[0] | keys_unsorted | join(",")')"
    echo "$output" >jobs.csv
    same "$(sqlite3 :memory: '.import --csv jobs.csv t' "SELECT group_concat(name, '|') FROM t" \
        'SELECT start_time, cpu_efficiency, memory_peak_bytes FROM t LIMIT 1')" \
        "'=1+1|' @a|'-2|a;'+b|x,\"y\"|?=a?b|é"$'\n2020-09-13 13:00:01|0.25|'
    run -0 --separate-stderr "$nomad" jobs --csv
    same "${#lines[@]} $stderr" '1 7 older jobs left out; add --all to see every one.'
}

@test "a filter that could mean two things is refused" {
    local words
    for words in '--max efficiency=20' '--min time=30' '--min memory=4' '--min name=3' \
        '--state done' '--node n[1' '--sort size' '--limit 0' '--csv --json' '--since 14:30'; do
        read -ra words <<<"$words"
        run -2 "$nomad" jobs "${words[@]}"
    done
}
