#!/usr/bin/env bats
# nomad job: one job, from the database or from its directory.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
}

# shown FILTER ARGUMENT... prints part of a job's JSON.
shown() {
    local filter=$1
    shift
    "$nomad" job --json "$@" | jq -c "$filter"
}

# write_totals DIR JOB [KEY=VALUE...] makes the directory of a job that has no summary yet.
write_totals() {
    local dir=$1
    shift
    write_record "$@"
    mkdir -p "$dir/n1"
    mv "$record" "$dir/n1/totals-1.jsonl"
}

# fails STATUS PATTERN ARGUMENT... expects one line on stderr, and nothing on stdout.
# shellcheck disable=SC2053,SC2154 # a pattern; bats sets stderr
fails() {
    local wanted=$1 pattern=$2
    shift 2
    run "-$wanted" --separate-stderr "$nomad" job "$@"
    same "$output" ''
    [[ $stderr == "nomad: "$pattern && $stderr != *$'\n'* ]] || same "$stderr" "nomad: $pattern"
}

@test "a stored job is shown with its figures and advice" {
    write_record 41
    collect
    run -0 "$nomad" job 41
    same "${lines[0]}" 'nomad: job 41 "relax" completed in 1m 40s on 1 node'
    same "${lines[1]}" '  CPU     ######......  50% of 1 core (2 CPUs held)'
    same "${lines[2]}" '  Memory  ###.........  1.0 GiB of 4.0 GiB'
    [[ $output == *'- It kept its core busy 50% of the time.'* ]]
}

@test "--json has the fixed keys, and null for what was not measured" {
    write_record 41 uid=0
    collect
    same "$(shown '[.format, .wall_seconds, .nodes[].name]' 41)" '[1,100,"n1"]'
    same "$(shown '.job | [.id, .name, .user, .state, .exit_code]' 41)" \
        '["41","relax","root","COMPLETED",0]'
    same "$(shown '.cpu | [.seconds, .cores, .efficiency]' 41)" '[50,2,0.25]'
    same "$(shown '.memory | [.peak_bytes, .requested_bytes, .efficiency]' 41)" \
        '[1073741824,4294967296,0.25]'
    same "$(shown '[.health | .score, .reasons[].id]' 41)" '[0.81,"idle-cpu"]'
    same "$(shown '.advice | map([.id, (.text | type)])' 41)" '[["low-cpu","string"]]'
    same "$(shown '["memory.method", "io.read_bytes", "io.write_bytes", "io.filesystems", "gpus",
                    "overhead.cpu_seconds", "overhead.samples", "overhead.peak_rss_bytes"]
                   - [paths(. == null) | map(tostring) | join(".")]' 41)" '[]'
}

@test "the locale chooses the characters, and a name cannot act on the terminal" {
    write_record 41 name='é\u001b[2J\nx'
    collect
    run -0 "$nomad" job 41
    [[ ${lines[0]} == *'"??[2J?x"'* && $output != *[^$'\n'\ -~]* ]]
    run -0 env LC_ALL=C.UTF-8 "$nomad" job 41
    [[ ${lines[0]} == *'"é?[2J?x"'* && ${lines[1]} == *█* ]]
    same "$(shown .job.name 41)" '"é\u001b[2J\nx"'
}

@test "--all lists the nodes that the summary only counts" {
    write_record 41 'nodes=n[1-20]'
    collect
    run -0 "$nomad" job 41
    [[ $output == *'and 12 more; "nomad job --all 41" lists every node'* ]]
    [[ $output == *'Covers 1 of 20 nodes.'*'no record from the other nodes.'* ]]
    run -0 "$nomad" job --all 41
    same "$(grep -c '^  n[0-9]' <<<"$output")" 20
}

@test "--run chooses among a stored job's runs" {
    write_record 41 start=1000000000 token=a exit_code=1
    write_record 41 start=1000009000 token=b
    collect
    same "$(shown '[.job.exit_code, .notes[]]' 41)" \
        '[0,"This is run 2 of 2; --run chooses another."]'
    same "$(shown .job.exit_code --run 1 41)" 1
    fails 1 'job 41 has 2 runs, so there is no run 3*' --run 3 41
}

@test "--cluster chooses among jobs with one id" {
    write_record 41 start=1000000000 name=first
    write_record 41 start=1000009000 name=second cluster=beta
    collect
    fails 1 'several clusters have a job 41 *--cluster*' 41
    same "$(shown .job.name --cluster alpha 41)" '"first"'
}

@test "--cluster passes over a directory of another cluster" {
    write_totals nomad-41 41
    same "$(shown .directory --cluster alpha 41)" '"nomad-41"'
    fails 1 '*nomad-41/ here is of cluster alpha*' --cluster beta 41
    fails 1 'nomad-41 is of cluster alpha, not beta' --cluster beta nomad-41
    write_record 41 cluster=beta name=other
    collect
    same "$(shown .job.name --cluster beta 41)" '"other"'
    fails 1 '*nomad-41/ here is of cluster alpha*' --cluster nope 41
    run -0 "$nomad" job --cluster beta 41 --compare nomad-41
}

@test "a directory's summary.json shows as the stored job does, wherever it was moved" {
    write_record 41
    collect
    mkdir moved
    shown '.directory = "nomad-41"' 41 >moved/summary.json
    same "$("$nomad" job moved/)" "$("$nomad" job 41)"$'\n  Data: moved/'
    same "$(shown .cpu moved/summary.json)" "$(shown .cpu 41)"
}

@test "a summary.json that an editor saved again is read" {
    printf '\xef\xbb\xbf{"format": 1.0,\r\n"job": {"id": "41", "name": "caf\xe9"}}\r\n' >saved.json
    run -0 "$nomad" job --json saved.json
    [[ $output == *'"caf?"'* ]]
}

@test "a job with no summary yet is shown from its nodes' totals" {
    write_totals dir 41
    mkdir dir/n2
    echo junk >dir/n2/totals-1.jsonl
    same "$(shown .cpu.seconds dir)" 50
    same "$(shown .notes dir)" '["It has no summary yet, so this is what its nodes last wrote.",'\
'"Left out: n2/totals-1.jsonl:1: not a job record."]'
}

# write_running DIR NODE STARTED UPDATED: a node of two that kept its 2 CPUs busy until it wrote.
write_running() {
    mkdir -p "$1/$2"
    cat >"$1/$2/totals-1.jsonl" <<EOF
{"nomad_record":1}
{"job":{"id":"41","name":"relax","scope":"srun"}}
{"allocation":{"id":"41","nodes":"n[1-2]","tasks":4}}
{"step":{"id":"0","started":$3}}
{"node":{"name":"$2","started":$3,"updated":$4,"cpus":2,"cpu_seconds":$((2 * ($4 - $3)))}}
EOF
}

@test "a node that has stopped writing is named, and its CPUs are not counted as idle" {
    local now=$EPOCHSECONDS
    write_running dir n1 $((now - 36000)) $((now - 300))
    write_running dir n2 $((now - 36000)) $((now - 18000))
    same "$(shown '[.progress | .status, .confirmed, .silent_nodes[].name]' dir)" \
        '["running",false,"n2"]'
    same "$(shown '[.cpu.efficiency, .nodes[].cpu_efficiency]' dir)" '[1,1,1]'
    run -0 "$nomad" job dir
    same "${lines[0]}" 'nomad: job 41 "relax" is running, 10h so far on 2 nodes'
    [[ $output == *'nothing from n2 since '*', 5h ago.'*'100% of 4 cores'* ]]
    [[ $output == *'  n1 '*'  5m'*' ago'*'  n2 '*'silent for 5h'* ]]
}

@test "nodes that wrote at different times give whole cores, and no false drop" {
    write_uneven_job dir
    same "$(shown '[.progress | .updated - .sampled]' dir)" '[8]'
    same "$(shown '[.timelines | .busy_cores, .memory_bytes | map(values) | unique[]]' dir)" \
        '[1,2147483648]'
    [[ $("$nomad" job dir) == *'50% of 2 cores'* ]]
    sed -i 's/"tasks":2/"tasks":1/; s/"cpu_seconds":[0-9]*/"cpu_seconds":9/' dir/*/totals-1.jsonl
    [[ $("$nomad" job dir) == *' of 1 core (2 CPUs held)'* ]]
}

@test "a job whose nodes have all stopped writing is not taken for running" {
    write_running dir n1 1000000000 1000000600
    same "$(shown .progress.status dir)" '"silent"'
    run -0 "$nomad" job dir
    same "${lines[0]}" 'nomad: job 41 "relax" has gone silent; it was seen for 10m on 2 nodes'
}

@test "a run that a later one moved aside is over, however fresh" {
    write_running dir/run-1 n1 $((EPOCHSECONDS - 10)) "$EPOCHSECONDS"
    touch dir/.run
    same "$(shown .progress.status --run 1 dir)" '"ended"'
    fails 1 'dir has no figures yet*' dir
}

@test "what Slurm says of another job with the same id is not used" {
    local now=$EPOCHSECONDS
    write_running dir n1 $((now - 100)) "$now"
    mkdir bin
    answer() {
        printf '#!/bin/sh\necho "41|FAILED|None|0|N/A|%s|%s|10:00|1:00|1|1||n1|main||%s|"\n' \
            "$1" "$1" $(($1 + 60)) | install -m 755 /dev/stdin bin/squeue
        PATH=$PWD/bin:$PATH shown '[.progress.status, .job.state]' dir
    }
    same "$(answer $((now - 101)))" '["ended","FAILED"]'
    same "$(answer $((now - 86400)))" '["running","UNKNOWN"]'
}

@test "an id that is not stored is looked for here, unless --db was given" {
    write_totals nomad-41 41
    write_totals nomad-15/3 18
    same "$(shown .directory 41)" '"nomad-41"'
    same "$(shown .directory 15_3)" '"nomad-15/3"'
    fails 1 'there is no database at other.db*' --db other.db 41
}

@test "--run chooses among a directory's runs" {
    write_totals dir/run-1 41 exit_code=1
    write_totals dir 41
    same "$(shown .job.exit_code --run 1 dir)$(shown .job.exit_code --run 2 dir)" 10
    fails 1 'dir has no run 3; the last is 2' --run 3 dir
}

@test "a job that is not found says where it was looked for" {
    fails 1 "there is no database at $NOMAD_DB*no nomad-7/ here*" 7
    write_record 41
    collect
    fails 1 "no job 7 in $NOMAD_DB*no nomad-7/ here*" 7
    fails 1 '"relax" is neither a job id nor a directory here' relax
    fails 1 'cannot open a/b: No such file or directory' --run 2 a/b
    mkdir empty
    fails 1 "empty holds no job's data" empty
}

@test "a summary that cannot be used says why" {
    mkdir dir
    local file=dir/summary.json
    : >$file
    fails 1 "$file is empty" dir
    printf '{"format": 1,\n"wall_seconds": NaN}\n' >$file
    fails 1 "$file:2: not valid JSON at \"NaN}\"" dir
    echo '{"format": 2}' >$file
    fails 1 "$file: format 2 needs a newer version of nomad" dir
    echo '[]' >$file
    fails 1 "$file: not a job's summary: *" dir
    fails 1 "$file is one run's summary; --run needs the job's directory" --run 1 $file
    chmod 0 $file
    run -1 without_privilege "$nomad" job dir
    same "$output" "nomad: cannot read $file: Permission denied"
    rm $file
    mkfifo $file
    fails 1 "$file is not a plain file*" dir
}

@test "wrong usage exits 2" {
    fails 2 'give one job id or directory*'
    fails 2 'give one job id or directory*' 41 42
    fails 2 '--run needs a number from 1, not "0"*' --run 0 41
    fails 2 'unknown option --frob*' --frob 41
    fails 2 'unknown option --frob=1*' --frob=1 41
    fails 2 '--json takes no value*' --json=1 41
    [[ $("$nomad" help job) == 'Usage: nomad job '* ]]
    run -0 "$nomad" job --help
    [[ ${lines[0]} == 'Usage: nomad job '* ]]
}
