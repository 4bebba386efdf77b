#!/usr/bin/env bats
# nomad job ARRAY and nomad job tag=NAME: one summary of many jobs.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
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

# store_with KEYS JOB [KEY=VALUE...] is write_record, with more keys in its "job" line.
store_with() {
    write_record "${@:2}"
    sed -i "2s/\"scope\"/$1,&/" "$record"
}

store_task() {
    store_with "\"array_id\":\"15\",\"array_task\":\"$1\"" $((15 + $1)) "${@:2}"
}

store_tagged() {
    store_with "\"tag\":\"$1\"" "${@:2}"
}

# save DIR ID [KEY=VALUE...] writes a job's summary.
save() {
    local dir=$1 id=$2 name=relax tag=flow uid=$UID state=COMPLETED seconds=100 started=1000000000
    shift 2
    (($# == 0)) || local "$@"
    mkdir -p "$dir"
    echo "{\"format\": 1, \"wall_seconds\": $seconds, \"job\": {\"id\": \"$id\", \"name\": \"$name\",
        \"tag\": \"$tag\", \"uid\": $uid, \"state\": \"$state\", \"started\": $started}}" \
        >"$dir/summary.json"
}

# Moves the test to a folder that the ordinary account can reach, with a copy of the program.
share_with_user() {
    needs_root
    shared=$(mktemp -d /tmp/nomad.XXXXXX)
    chmod 755 "$shared"
    cd "$shared" || return
    cp "$nomad" "$NOMAD_CONFIG" .
    export NOMAD_DB=$shared/nomad.db NOMAD_CONFIG=$shared/nomad.toml
    user_uid=$(id -u "$NOMAD_TEST_USER")
}

nomad_as_user() {
    setpriv --reuid "$user_uid" --regid "$(id -g "$NOMAD_TEST_USER")" --clear-groups ./nomad "$@"
}

@test "a stored array gets its totals, spread, failures and outlier" {
    local task start=1000000000
    for task in 0 1 2 3; do store_task $task start=$start cpu_seconds=$((180 + task * 2)); done
    store_task 4 start=$start cpu_seconds=188 memory=4000000000 node=n7 nodes=n7
    for task in 5 7 8 9; do store_task $task start=$start cpu_seconds=20 exit_code=1; done
    collect
    run -0 "$nomad" job 15
    same "$output" "nomad: array 15 \"relax\": 5 of 9 tasks completed
  Ran     for 1m 40s from 2001-09-09 01:46, as $(id -un)
  CPU     16m 40s in all, 56% of the 30m held
  Memory  the fullest task needed 93% of its limit
  Others  4 FAILED: 5,7-9

  Of 5 completed    Least      10%   Median      90%     Most
  Time             1m 40s   1m 40s   1m 40s   1m 40s   1m 40s
  CPU time             3m    3m 1s    3m 4s    3m 7s    3m 8s
  CPU use             90%      90%      92%      94%      94%
  Memory          1.0 GiB  1.0 GiB  1.0 GiB  2.6 GiB  3.7 GiB
  Read                  -        -        -        -        -
  Written               -        -        -        -        -

  Outliers, the furthest first:
  - 15_4 on n7: memory 3.7 GiB (median 1.0 GiB)

  From the database, which has the jobs that have been collected."
    same "$(shown '[.states, .spread.cpu_seconds, .totals.read_bytes]' 15)" \
        '[{"COMPLETED":5,"FAILED":4},'\
'{"count":5,"min":180,"p10":180.8,"median":184,"p90":187.2,"max":188,"mean":184},null]'
    same "$(shown .job.raw_id 15_0)" '"15"'
    same "$("$nomad" job --all 15 | grep -c '^  15_')" 9
}

@test "a requeued task counts once, and an id that came round again does not mix" {
    store_task 1 start=1000000000 token=a exit_code=1
    store_task 1 start=1000009000 token=b
    store_task 2 start=900000000
    store_task 3 start=1000000000 uid=3999999999
    collect
    same "$(shown '[.states, .notes[0:2][]]' 15)" '[{"COMPLETED":1},'\
'"Left out: 1 earlier run of jobs that ran again.","Left out: 2 tasks of an earlier array."]'
    write_record 15 start=1100000000
    collect
    same "$(shown .job.id 15)" '"15"'
}

@test "an array's directory gives the same figures as the database" {
    local task
    for task in 1 2 3 4; do store_task $task cpu_seconds=$((task ** 3)); done
    collect
    for task in 1 2 3 4; do
        mkdir -p nomad-15/$task
        shown . 15_$task >nomad-15/$task/summary.json
    done
    local figures='del(.notes, .directory, .jobs[].directory, .outliers[].directory)'
    same "$(shown "$figures" nomad-15/)" "$(shown "$figures" 15)"
    rm "$NOMAD_DB"
    same "$(shown '[.directory, .jobs[0].directory]' 15)" '["nomad-15","nomad-15/1"]'
}

@test "a long tail is no outlier, nor is a small difference among equals" {
    local task
    for task in {1..20}; do
        save tail/"$task" "15_$task" seconds=$((task * task + 10))
        save equal/"$task" "15_$task" seconds=$((task == 1 ? 130 : 100))
    done
    same "$(shown .outliers tail)$(shown .outliers equal)" '[][]'
    save equal/2 15_2 seconds=30
    save equal/3 15_3 seconds=900
    same "$(shown '[.outliers[].id]' equal)" '["15_3","15_2"]'
}

@test "a damaged task and an earlier array in the same out= are left out, and counted" {
    save out/1 15_1
    save out/2 15_2
    save out/3 9_3 started=999990000
    echo junk >out/2/summary.json
    ln -s 1 out/4
    same "$(shown '[.jobs[].id, .group.unreadable]' out)" '["15_1",1]'
    run -0 "$nomad" job out
    [[ $output == *'1 task of an earlier array'*'1 job that could not be read'*out/2/summary.json* ]]
}

@test "a tag's jobs are held against those of their own stage" {
    local job
    for job in 1 2 3 4 5; do
        save work/ab/$job/nomad-$job $job name="nf-ALIGN_(s$job)" seconds=$((job == 5 ? 3600 : 1000))
        save work/cd/$job/nomad-1$job 1$job name="sort_$job" seconds=10 started=1000005000
    done
    save work/out 21 name=merge state=TIMEOUT started=1000006000
    save work/out/run-1 20 name=merge started=1000005500
    save work/other 22 tag=another
    mkdir work/foreign
    echo '{"loss": 0.1}' >work/foreign/summary.json
    same "$(shown '[.stages[] | [.name, .jobs, .completed]]' tag=flow work)" \
        '[["nf-ALIGN_*",5,5],["sort_*",5,5],["merge",2,1]]'
    same "$(shown '[.group.unreadable, .wall_seconds]' --tag flow work work/ab)" '[0,6100]'
    run -0 "$nomad" job tag=flow work
    same "${lines[0]}" 'nomad: tag "flow": 11 of 12 jobs completed'
    [[ $output == *'Others  1 TIMEOUT: 21'*'- 5 (nf-ALIGN_*): time 1h (median 16m 40s)'* ]]
    same "$(shown '[.outliers[].id]' tag=flow work)" '["5"]'
}

@test "a tag is looked up in the database and then here, and can be narrowed by date" {
    "$nomad" run --tag flow -- true 2>/dev/null
    same "$(shown '[.jobs[].name]' tag=flow)" '["true"]'
    store_tagged flow 41 start=1000000000
    store_tagged flow 42 start=1100000000
    store_tagged flowers 43
    collect
    same "$(shown '[.jobs[].id]' tag=flow)" '["41","42"]'
    same "$(shown '[.jobs[].id]' tag=flow --to 2002-01-01)" '["41"]'
    same "$("$nomad" jobs --all --json --tag flow | jq -c '[.jobs[].id]')" '["41","42"]'
    run -1 "$nomad" job "tag=' OR 1=1 --"
    [[ $output == *'no directory here'*'the database has no job of yours with the tag'* ]]
}

@test "equal tags of two users or two clusters do not mix" {
    store_tagged flow 41 uid=3999999998
    store_tagged flow 42 uid=3999999999
    collect
    run -1 "$nomad" job --db "$NOMAD_DB" tag=flow
    [[ $output == *'several users'*--user* ]]
    same "$(shown '[.jobs[].id]' tag=flow --user 3999999999)" '["42"]'
    store_tagged flow 43
    collect
    same "$(shown '[.jobs[].id]' tag=flow)" '["43"]'
    store_tagged flow 44 cluster=beta
    collect
    run -1 "$nomad" job tag=flow
    [[ $output == *'several clusters'*--cluster* ]]
    same "$(shown '[.jobs[].id]' tag=flow --cluster beta)" '["44"]'
}

@test "a user who may read the site's database is shown only their own" {
    share_with_user
    store_tagged flow 41 uid="$user_uid"
    store_tagged flow 42 uid=0
    store_tagged secret 43 uid=0
    store_task 0 uid=0
    collect
    chmod a+r nomad.db*
    same "$(nomad_as_user job --json tag=flow | jq -c '[.jobs[].id]')" '["41"]'
    run -1 nomad_as_user job tag=secret
    [[ $output == *'no job of yours'* ]]
    run -1 nomad_as_user job tag=flow --user root
    [[ $output == *"only admins and coordinators"* ]]
    run -1 nomad_as_user job 15
    [[ $output == *'no job 15 of yours'* ]]
}

@test "in a shared folder, whose job it is goes by the directory's owner" {
    share_with_user
    save mine 41 uid="$user_uid"
    save theirs 42 uid="$user_uid"
    save array/1 15_1 tag=none
    save array/2 15_2 tag=none
    chown -R "$user_uid" mine array/2
    chown -R 3999999999 theirs
    same "$(nomad_as_user job --json tag=flow . | jq -c '[.jobs[].id]')" '["41"]'
    same "$(shown '[.jobs[].id]' tag=flow . --user "$NOMAD_TEST_USER")" '["41"]'
    same "$(shown '[.jobs[].id]' array)" '["15_1"]'
}

@test "two tags compare by their totals and stages" {
    save a 41 tag=old
    save b 42 tag=new seconds=400
    same "$(shown '.changes[] | select(.name == "relax") | [.a, .b]' tag=old --compare tag=new)" \
        '[100,400]'
    save c 43 tag=other name=fit seconds=200
    same "$(shown '[.changes[] | select(.a != .b) | [.name, .a, .b]] | unique' \
        tag=old --compare tag=other)" '[[null,100,200]]'
}

@test "5,000 stored tasks get a short summary" {
    collect
    sql "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 5000)
         INSERT INTO jobs (raw_id, job_id, array_id, uid, state, start_time, wall_seconds)
         SELECT 15 + i, '15_' || i, '15', $UID, iif(i % 2, 'COMPLETED', 'FAILED'), 1e9,
                iif(i % 100 = 1, 1000 + i, 100) FROM n"
    same "$(shown '[.group.jobs, (.outliers | length), .outliers[0].id]' 15)" '[5000,50,"15_4901"]'
    run -0 "$nomad" job 15
    ((${#lines[@]} < 25 && $(wc -L <<<"$output") < 80))
    [[ $output == *'2500 FAILED:'*'2,4,6,'*'...'*'and 45 more'* ]]
}

@test "what does not fit a group says so" {
    save array/1 15_1
    run -1 "$nomad" job array --html page.html
    [[ $output == *'--html shows one job'* && ! -e page.html ]]
    run -1 "$nomad" job array --run 1
    run -1 "$nomad" job tag=flow nowhere
    same "$output" 'nomad: cannot open nowhere: No such file or directory'
    run -2 "$nomad" job tag=
    run -2 "$nomad" job tag=flow --run 1
    run -2 "$nomad" job array/1 --user root
}
