#!/usr/bin/env bats
# nomad import sacct: exports of every shape, and how their runs meet the samplers' records.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    cases=$BATS_TEST_DIRNAME/../fixtures/sacct
    make_export=${NOMAD_WORKLOAD%/*}/sacct-export
    cd "$BATS_TEST_TMPDIR" || return
}

import() {
    "$nomad" import sacct "$@"
}

start_again() {
    rm -f "$NOMAD_DB"*
}

# gives CASE COLUMNS WANTED
gives() {
    start_again
    same "$(import --json "$cases/$1.psv" 2>/dev/null | jq '.files[0].unreadable_rows')" 0
    same "$(sql "SELECT $2 FROM jobs" | paste -s -d ' ')" "$3"
}

# All that is stored of jobs and steps, but for the order of their arrival.
contents() {
    sql -json 'SELECT * FROM jobs ORDER BY raw_id, start_time' | jq 'map(del(.run_id, .unfinished_at))'
    sql -json 'SELECT raw_id, s.* FROM job_steps AS s JOIN jobs USING (run_id) ORDER BY 1, step_id' |
        jq 'map(del(.run_id))'
}

# tell ROW...: accounting's word on some runs of ours on the cluster alpha.
tell() {
    printf '%s\n' 'JobID|State|Submit|Start|End|ElapsedRaw|NCPUS|TotalCPU|MaxRSS|NTasks' "$@" |
        import --cluster alpha - >/dev/null
}

sample() {
    write_record "$@"
    collect >/dev/null
}

# in_any_order COMMAND...: forwards and backwards, they must leave the same.
in_any_order() {
    local i
    for ((i = $#; i > 0; i--)); do eval "${!i}"; done
    contents >backwards
    start_again
    for ((i = 1; i <= $#; i++)); do eval "${!i}"; done
    contents | diff backwards -
}

@test "each kind of export that broke another tool gives the right figures" {
    local hours='sum(cpus * wall_seconds) / 3600'
    gives pipe-in-text "count(*), $hours, count(DISTINCT user_name), min(partition), max(partition)" \
        '3|12.0|1|main|main'
    gives pipe-in-text 'job_name, work_dir' 'cut|sort|/w/user1 fold|/w/a|b x|y|/w/user1'
    gives newline-in-text "count(*), $hours" '3|12.0'
    gives reqmem-suffix 'quote(memory_requested_bytes >> 20)' '6000 5120 NULL NULL'
    gives timelimit-words 'quote(limit_seconds)' 'NULL 0.0 7200.0'
    gives never-started "count(*), count(start_time), $hours, sum(start_time - submit_time)" \
        '3|1|4.0|600.0'
    gives array-range 'array_id, array_task, state, waiting_tasks' '170|1|COMPLETED| 170||PENDING|7'
    gives requeued "count(*), count(DISTINCT job_id), $hours" '2|1|12.0'
    gives typed-gpus 'gpus, gpu_type' '2.0|a40 1.0|l4 3.0|a40,l4 0.0|'
    gives time-formats 'DISTINCT start_time, end_time' '1740996000.0|1740999600.0'
    gives durations 'cpus * wall_seconds / 3600, cpu_seconds / covered_cpus / wall_seconds' \
        '60.0|0.5 1.0|0.75'
    gives maxrss-per-task 'round(100.0 * memory_peak_bytes / covered_memory_bytes)' '93.0'
}

@test "an export gives the same however it was saved" {
    "$make_export" 90 2>/dev/null | sed '/wrap date$/{N; s/\n/ /}; s/in | uniq/in/' >clean
    import clean
    contents >wanted
    gzip <clean >gzipped
    sed 's/$/\r/; 1s/^/\xef\xbb\xbf/' clean >windows
    tr '\n' '\r' <clean >mac
    sed 's/$/|/' clean >trailing-bar
    sed 's/|/|#/g' clean >two-characters
    tr '|' '\t' <clean >tabbed
    tr '|' ',' <clean >commas
    sed 's/|/";"/g; s/.*/"&"/' clean >quoted
    sed 's/$/,,,/' clean >padded
    { printf '%s\n' 'Our jobs' '$ sacct -P -o User,JobID,State' '' && sed '1h; 0~7{G; s/$/\n/}' clean; } >titled
    { head -n 1 clean && tail -n +2 clean | tac; } >reversed
    awk -F'|' '{ for (i = NF; i > 1; i--) printf "%s|", $i; print $1 }' clean >mirrored
    tr '|' '\t' <clean | sed 's/$/\r/' | iconv -t UTF-16 >unicode-text
    { printf '\xfe\xff' && iconv -t UTF-16BE clean; } | gzip >big-endian
    sed 's/"/""/g; /,/s/.*/"&"/' clean >one-cell
    sed -E 's,([0-9]{4})-0?([0-9]+)-0?([0-9]+)T0?,\3.\2.\1 ,g' clean >german
    local file
    for file in unicode-text big-endian one-cell german gzipped windows mac trailing-bar two-characters tabbed quoted padded titled reversed \
        mirrored commas; do
        start_again
        run -0 import $file
        same "$output" "$file: read 30 jobs (30 new) and 60 steps."
        contents | diff wanted -
    done
}

@test "dates, durations and exit codes are read as spreadsheets spell them" {
    local row
    for row in '10/19/2025 1:55;0:05:16;45:00.5;1:00' '19.10.2025 01:55;00:05:16;45:00,5;01:00:00' \
        '10/19/25 01:55 AM;12:05:16 AM;45:00.50;01:00:00 AM' '19/10/2025 01:55:00;0:05:16;45:00.5;1:0' \
        '19-10-2025 1:55;0:05:16;45:00.5;1:0' '2025/10/19 1:55;0:05:16;45:00.5;1:0'; do
        start_again
        printf '%s\r\n' 'JobID;State;Start;Elapsed;TotalCPU;ExitCode' "7;FAILED;$row" | import -
        same "$(sql 'SELECT start_time, wall_seconds, cpu_seconds, exit_code, signal FROM jobs')" \
            '1760838900.0|316.0|2700.5|1|'
    done
    start_again
    printf '%s\n' JobID,State,ExitCode 1,OUT_OF_MEMORY,{0:125,0.086805556,02:05:00} |
        awk '{ sub(/^1/, NR) } 1' | import -
    same "$(sql 'SELECT count(*), count(exit_code), count(signal) FROM jobs')" '3|0|0'
    run -1 import - <<<$'Account,JobID,Elapsed\nlab,7,1:55\nTotal,7,'
    [[ $output == *'"1:55", not a duration in hours, minutes and seconds'*'a row of totals'* ]]
}

@test "the order of day and month is taken from any row that shows it, and never guessed" {
    first_day() { sql "SELECT date(start_time, 'unixepoch') FROM jobs WHERE raw_id = 1"; }
    { echo JobID,Start && seq 60000 | sed 's,$,\,03/04/2025 10:00:00,'; } >doubtful
    run -1 import doubtful
    [[ $output == *'line 2, "03/04/2025 10:00:00"'*'no row shows which; give --dates day-first'* ]]
    [[ ! -e $NOMAD_DB ]]
    import --dates month-first - <doubtful
    same "$(first_day)" 2025-03-04
    start_again
    { cat doubtful && echo '60001,13/04/2025 10:00:00'; } | iconv -t UTF-16 | gzip -1 >shown
    run -1 import - < <(cat shown)
    [[ $output == *'a pipe cannot be searched'* ]]
    run -0 import shown
    [[ $output == *'read 60001 jobs (60001 new) and 0 steps.' ]]
    same "$(first_day)" 2025-04-03
    start_again
    import - <<<$'JobID,Start,End,Elapsed\n1,3/4/2025 23:30,3/5/2025 0:30,1:00:00'
    same "$(first_day)" 2025-03-04
    run -2 import --dates american shown
}

@test "a copy that has lost its seconds joins the runs that have them, and takes none away" {
    local header='JobID|State|Submit|Start|End|Elapsed'
    printf '%s\n' "$header" '7|REQUEUED|1700000045|1700000046|1700000050|00:00:04' \
        '7|COMPLETED|1700000050|1700000070|1700000090|00:00:20' >exact
    printf '%s\n' "$header" '7|REQUEUED|11/14/2023 22:14|11/14/2023 22:14|11/14/2023 22:14|0:00:04' \
        '7|COMPLETED|11/14/2023 22:14|11/14/2023 22:14|11/14/2023 22:14|0:00:20' >copy
    in_any_order 'import exact' 'import copy'
    same "$(sql 'SELECT state, start_time - submit_time FROM jobs ORDER BY start_time' | paste -s)" \
        $'REQUEUED|1.0\tCOMPLETED|20.0'
    start_again
    run -0 import - < <(sed 2d copy)
    [[ $output == *'its times have no seconds'* ]]
    sample 7 start=1700000070
    same "$(sql 'SELECT count(*), accounted, use_source FROM jobs')" '1|1|sampler'
}

@test "a text that is not UTF-8 is read as Windows-1252, and damaged UTF-16 is named" {
    run -0 import - <<<$'JobID;JobName\n1;café\n2;caf\xe9 \x80\x81'
    [[ $output == *'the first at line 3, were read as Windows-1252'* ]]
    same "$(sql 'SELECT job_name FROM jobs' | paste -s)" $'café\tcafé €?'
    run -1 import - < <(iconv -t UTF-16 "$cases/requeued.psv" | head -c -1)
    [[ $output == *'at line 3, its UTF-16 stops short'* ]]
}

@test "a job of unknown length is not called short, and Slurm's year is no limit" {
    import "$cases/maxrss-per-task.psv"
    [[ $("$nomad" job 271) == *'its time was not measured'* ]]
    import - <<<$'JobID|Timelimit\n7|365-00:00:00'
    same "$(sql 'SELECT limit_seconds FROM jobs WHERE raw_id = 7')" 0.0
}

@test "rows that cannot be read are counted and shown with their line, and the rest are stored" {
    sed '3s/|4|/|four|/; 4s/|fold.*//' "$cases/typed-gpus.psv" >jobs.psv
    run -0 --separate-stderr import jobs.psv
    same "$output" 'jobs.psv: read 2 jobs (2 new) and 0 steps; left out 2 unreadable rows.'
    # shellcheck disable=SC2154 # bats sets it
    same "$stderr" 'nomad: jobs.psv:3: row left out: AllocCPUS is "four", not a whole number in plain digits
nomad: jobs.psv:4: row left out: it has 7 of the header'\''s 19 fields'
    same "$(import --json jobs.psv 2>/dev/null | jq -c '.files[0] | [.new_jobs, .problems[].line]')" \
        '[0,3,4]'
}

@test "a row past the limits is left out, and so is a file of nothing else" {
    { echo 'JobID|JobName|NCPUS' && printf '1|%2000000s|1\n' x && printf '2|%2000s|1\n' x | tr ' ' '|' &&
        echo '3|fine|1'; } >long
    run -0 import long
    [[ $output == *':2: row left out: it is longer than 1 MiB'*':3: '*'more than 1000 times'*'read 1 job'* ]]
    run -1 import - < <(echo 'JobID|Start' && yes '1|3/4/25')
    [[ $output == *'none of its first 1000 rows can be read' ]]
}

@test "a file that is no export says why, makes no database, and stops no other" {
    : >empty
    tail -n +2 "$cases/requeued.psv" >headless
    printf '%s\n' 'JobID           JobName  Partition' '------------ ---------- ----------' >padded
    iconv -t UTF-16LE "$cases/requeued.psv" >wide
    run -1 import empty headless padded wide missing .
    [[ $output == *'is empty'*'without -n'*'with sacct -P'*'CSV UTF-8'*'No such file'*'Is a directory' ]]
    [[ ! -e $NOMAD_DB ]]
    sqlite3 other.db 'CREATE TABLE jobs (id)'
    printf 'PK\3\4\0' >book.xlsx
    run -1 import other.db book.xlsx
    [[ $output == *'import nomad-db'*'a workbook'* ]]
    run -1 import empty "$cases/requeued.psv"
    same "$(sql 'SELECT count(*) FROM jobs')" 2
    run -2 import
    run -2 import --cluster= empty
}

@test "an import that was cut short, ran out of space or was killed can be run again" {
    "$make_export" 40000 >whole 2>totals
    gzip -1 <whole | head -c 200000 >short.gz
    run -1 import short.gz
    [[ $output == *'the gzip data stops short'* ]]
    import_with_little_space() { ulimit -f 1500 && import whole; }
    run -1 import_with_little_space
    [[ $output == *'run the import again to store the rest'* ]]
    local before
    before=$(sql 'SELECT count(*) FROM jobs')
    ((before > 0))
    mkfifo pipe
    "$nomad" import sacct pipe 3>&- &
    local importer=$! feed
    exec {feed}>pipe
    head -n 30000 whole >&$feed
    has_more() { (($(sql 'SELECT count(*) FROM jobs') > before)); }
    eventually has_more
    kill -KILL $importer
    exec {feed}>&-
    "$nomad" db check
    import whole
    same "$(sql "SELECT printf('%d %d %d %d', count(*), (SELECT count(*) FROM job_steps),
        sum(cpus * wall_seconds), sum(gpus * wall_seconds)) FROM jobs")" \
        "$(jq -r 'map(tostring) | join(" ")' totals)"
}

@test "a terminal is shown the progress" {
    "$make_export" 20000 >jobs.psv 2>/dev/null
    run -0 script --quiet --return --command "$nomad import sacct jobs.psv" /dev/null
    [[ $output == *$'\r'"jobs.psv: 20000 rows, 100%"*'read 6668 jobs'* ]]
}

@test "a job with more steps than a batch holds keeps them all" {
    { echo 'JobID|State|NTasks|MaxRSS' && echo '7|COMPLETED||' &&
        seq 0 39999 | sed 's/.*/7.&|COMPLETED|1|&K/'; } | import -
    same "$(sql 'SELECT memory_peak_bytes / 1024, (SELECT count(*) FROM job_steps) FROM jobs')" \
        '39999|40000'
}

@test "an older export undoes nothing, and a narrower one erases nothing" {
    echo 'JobID|Submit|User|State
7_1|1700000000|ann|FAILED' >narrow
    echo 'JobID|JobIDRaw|Submit|Cluster|State
7_1|8|1700000000|alpha|FAILED' >raw
    in_any_order 'tell "7_1|PENDING|1700000000|Unknown|Unknown|0|2|||"' \
        'tell "7_1|RUNNING|1700000000|1700000010|Unknown|5|2|||"' 'import narrow' 'import raw' \
        'tell "7_1|FAILED|1700000000|1700000010|1700000110|100|2|01:00||"'
    same "$(sql 'SELECT raw_id, user_name, state, wall_seconds, cpu_seconds, unfinished_at FROM jobs')" \
        '8|ann|FAILED|100.0|60.0|'
}

@test "one task's memory from a narrow export does not replace that of all tasks" {
    cut -d'|' -f1-4,6,7 "$cases/maxrss-per-task.psv" >narrow
    cp "$cases/maxrss-per-task.psv" wide
    in_any_order 'import wide' 'import narrow'
    same "$(sql 'SELECT memory_peak_bytes >> 20 FROM jobs')" 11400
}

@test "a row with no times joins only a run that it agrees with" {
    printf '%s\n' 'JobID|JobName|User|State' '190|fold|user1|COMPLETED' '190|fold|bob|COMPLETED' >timeless
    cp "$cases/requeued.psv" whole
    in_any_order 'import whole' 'import timeless'
    same "$(sql 'SELECT user_name, state FROM jobs ORDER BY start_time' | paste -s)" \
        $'bob|COMPLETED\tuser1|REQUEUED\tuser1|COMPLETED'
}

@test "the same id at another time or on another cluster is another run" {
    tell '7|FAILED|1700000000|1700000010|1700000110|100|2|||' \
        '7|COMPLETED|1800000000|1800000010|1800000110|100|2|||'
    printf '%s\n' 'JobID|Cluster|Submit' '7|beta|1700000000' | import --cluster alpha -
    same "$(sql 'SELECT cluster, state FROM jobs' | paste -s)" \
        $'alpha|FAILED\talpha|COMPLETED\tbeta|UNKNOWN'
}

@test "a record and accounting's row become one job: Slurm's outcome, the sampler's use" {
    in_any_order 'sample 7 start=1700000011' \
        'tell "7|TIMEOUT|1700000000|1700000010|1700000135|125|2|00:40||" "7.batch|CANCELLED||||125|2|00:40|3G|1"'
    same "$(sql 'SELECT state, wall_seconds, use_source, cpu_seconds, memory_peak_bytes >> 30,
        cpu_seconds / covered_cpus / wall_seconds FROM jobs')" 'TIMEOUT|125.0|sampler|50.0|1|0.25'
}

@test "a record tells how a run ended that accounting last saw running" {
    in_any_order 'sample 7 start=1700000011 exit_code=3' \
        'tell "7|RUNNING|1700000000|1700000010|Unknown|20|2|||"'
    same "$(sql 'SELECT state, exit_code, wall_seconds FROM jobs')" 'FAILED|3|100.0'
}

@test "a record restores the 128 that sacct takes off an exit code before Slurm 25.11" {
    printf '%s\n' 'JobID|State|ExitCode|Submit|Start|End' \
        '7|FAILED|9:0|1700000000|1700000010|1700000110' >shortened
    in_any_order 'sample 7 start=1700000011 exit_code=137' 'import shortened'
    same "$(sql 'SELECT state, exit_code, accounted FROM jobs')" 'FAILED|137|1'
}

@test "each attempt of a requeued job gets its own record, even one that came too early" {
    in_any_order 'tell "7|RUNNING|1700000000|1700000010|Unknown|20|2|||"' \
        'sample 7 start=1700000115 token=b cpu_seconds=22' \
        'tell "7|REQUEUED|1700000000|1700000010|1700000110|100|2|00:09||"' \
        'tell "7|COMPLETED|1700000110|1700000115|1700000215|100|2|00:20||"' \
        'sample 7 start=1700000010 token=a cpu_seconds=11'
    same "$(sql 'SELECT state, cpu_seconds FROM jobs ORDER BY start_time' | paste -s)" \
        $'REQUEUED|11.0\tCOMPLETED|22.0'
}

@test "an attempt whose end nobody saw does not keep that of the next" {
    tell '7|RUNNING|1700000000|1700000010|Unknown|20|2|||'
    sample 7 start=1700000115
    tell '7|COMPLETED|1700000110|1700000115|1700000215|100|2|||'
    same "$(sql 'SELECT state, cpu_seconds FROM jobs ORDER BY start_time' | paste -s)" \
        $'UNKNOWN|\tCOMPLETED|50.0'
}

@test "a record joins no run of another time, cluster or user" {
    printf '%s\n' 'JobID|Cluster|UID|Submit|Start|End' "7|alpha|$UID|1600000000|1600000000|1600000100" \
        "7|beta|$UID|1700000000|1700000000|1700000100" \
        "7|alpha|$((UID + 1))|1700000000|1700000000|1700000100" >others
    in_any_order 'import others' 'sample 7 start=1700000001'
    same "$(sql 'SELECT count(*), sum(accounted), count(cpu_seconds) FROM jobs')" '4|3|1'
}

@test "20,000 runs of a scrontab job, which share its id, are told apart within a CPU limit" {
    runs() {
        echo 'JobID|State|Submit|Start|End|ElapsedRaw|NCPUS'
        awk -v from="$1" -v to="$2" 'BEGIN { for (i = from; i < to; i++) {
            t = 1700000000 + 300 * i; printf "7|COMPLETED|%d|%d|%d|100|2\n", t - 200, t, t + 100 } }'
    }
    confined() (ulimit -t 20 && "$@")
    runs 0 19900 | confined import --cluster alpha -
    local i
    for ((i = 19850; i < 19950; i++)); do
        write_record 7 start=$((1700000000 + 300 * i)) token=$i cpu_seconds=$((i - 19800))
    done
    confined collect
    runs 19800 20000 | confined import --cluster alpha -
    same "$(sql 'SELECT count(*), sum(accounted), count(cpu_seconds),
        sum(cpu_seconds = (start_time - 1700000000) / 300 - 19800) FROM jobs')" '20000|20000|100|100'
}
