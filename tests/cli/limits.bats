#!/usr/bin/env bats
# The limits of docs/limits.md, under ulimit. What reads on for ever runs out of CPU time or memory.
# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2030,SC2031,SC2034,SC2154 # tests are subshells, and share with libraries

bats_require_minimum_version 1.5.0
load ../lib/daemon
load ../lib/limits
load ../lib/wire

setup() {
    daemon_setup
    mkdir bin
    started=() inside=()
    header='JobID|User|State|Start|End|NodeList|AllocCPUS'
    row='u1|COMPLETED|2025-01-01T00:00:00|2025-01-01T01:00:00|n1|1'
    mkfifo fifo
    truncate -s 100G sparse
}

teardown() {
    started+=(${flood_pid:+"$flood_pid"})
    wire_teardown
}

limited() (
    confine
    exec timeout -s KILL 120 "$nomad" "$@"
)

# ends STATUS TEXT ARGUMENT...: nomad exits so, and says that.
ends() {
    run limited "${@:3}"
    [[ $status == "$1" && $output == *"$2"* ]] || {
        printf 'wanted %s and "%s"; found %s and:\n%.2000s\n' "$1" "$2" "$status" "$output" >&2
        return 1
    }
}

# pad FILE BYTES fills it up with a comment.
pad() {
    local size
    size=$(stat -c %s "$1")
    repeat '#' $(($2 - size)) >>"$1"
}

one_job() {
    printf '%s\n' "$header" "1|$row"
}

report() {
    ends "$1" "$2" usage-report --sacct <(one_job) --from 2025-01-01 --to 2025-02-01 --out out "${@:3}"
}

@test "a device, a FIFO or a huge file is no settings, database, summary or token" {
    local file
    for file in /dev/zero "$PWD/fifo" "$PWD/sparse"; do
        ends 1 "$file is not a plain file of at most 64 KiB" jobs --config "$file"
        report 1 "$file is not a plain file of at most 4096 KiB" --config "$file"
        ends 1 "$file is not a" jobs --db "$file"
        ends 1 "$file is not a" import nomad-db "$file"
        ends 1 "$file is not a plain file of at most 64 MiB" job "$file"
    done
    chmod 600 sparse
    ends 1 'sparse must be UTF-8, under' collect --once -C meminfo --token-file sparse \
        --send "http://127.0.0.1:$(free_port)"
    same "$(stat -c %s:%b sparse)" $((100 << 30)):0
}

@test "settings are read up to their size, and refused a byte past it or nested deeply" {
    echo 'node = "last"' >site.toml
    pad site.toml $((64 << 10))
    ends 0 'Node last' collect --list --config site.toml
    echo >>site.toml
    ends 1 'site.toml is not a plain file of at most 64 KiB' collect --list --config site.toml
    : >report.toml
    pad report.toml $((4 << 20))
    report 0 '' --config report.toml

    { echo -n 'a = ' && repeat '[' 60000; } >deep.toml
    ends 1 'deep.toml:1: Error while parsing value: exceeded maximum nested value depth of 256' \
        jobs --config deep.toml
    { repeat a. 2048 && echo 'a = 1'; } >deep.toml
    ends 1 'deep.toml:1: unknown setting "a"' jobs --config deep.toml
    { repeat a. 9999 && echo 'a = 1'; } >deep.toml
    ends 1 'deep.toml has more than 2048 dots' jobs --config deep.toml
    { echo -n 'a = ' && repeat '{a=' 64; } >deep.toml
    limits='-s 256' ends 1 'deep.toml:1: Error while parsing' jobs --config deep.toml
    repeat '{a=' 192 >>deep.toml
    limits='-s 256' ends 1 'deep.toml has more than 64 opening brackets' jobs --config deep.toml
}

@test "a user map is read up to 32 MiB" {
    { echo user,department && seq -f "u%.0f,$(repeat d 200)" 200000; } >users.csv
    truncate -s $((32 << 20)) users.csv
    report 0 '' --user-map users.csv
    echo >>users.csv
    report 1 'users.csv is larger than 32 MiB' --user-map users.csv
    report 1 '/dev/zero is larger than 32 MiB' --user-map /dev/zero
}

@test "an export that goes on with no rows is refused, and those before are kept" {
    local barren='it has had no readable row for 256 MiB or 2000000 lines'
    ends 1 'sparse: it is not text' import sacct sparse
    ends 1 "at line 3, $barren" import sacct <(one_job && cat /dev/zero)
    same "$(sql 'SELECT job_id FROM jobs')" 1
    ends 1 "$barren" import sacct <(one_job && yes '')
    ends 1 "$barren" import sacct <(one_job && yes junk)
    ends 1 '64 MiB of the gzip data hold next to nothing' \
        import sacct <(one_job | gzip && cat /dev/zero)
    head -c 16M /dev/zero | gzip >zeros.gz
    one_job | gzip >bomb.gz
    for _ in {1..20}; do cat zeros.gz{,,,,}; done >>bomb.gz
    ends 1 "bomb.gz: at line 3, $barren" import sacct bomb.gz
    report 1 "bomb.gz: at line 3, $barren" --sacct bomb.gz

    ends 0 '' import sacct <(one_job && repeat $'\n' 2000000 && echo "2|$row" &&
        repeat $'\n' 2000000 && echo "3|$row")
    same "$(sql 'SELECT count(*) FROM jobs')" 3
}

@test "a usage report takes 262144 nodes" {
    { echo "$header" && printf "%s|${row/n1/%s[1-65536]}\n" 2 a 3 b 4 c 5 d; } >wide.psv
    sed -i 's/d\[1-/d[2-/' wide.psv
    report 0 '' --sacct wide.psv
    sed -i 's/d\[2-/d[1-/' wide.psv
    report 1 "the period's jobs name over 262144 nodes" --sacct wide.psv
}

@test "a record past its limits is set aside whole, and holds up no other" {
    write_record 1 && truncate -s $(((256 << 20) + 1)) "$record"
    write_record 2 && repeat x $((256 << 10)) >>"$record"
    write_record 3 && { repeat '[' 200000 && echo; } >>"$record"
    write_record 4 && seq -f '{"step":{"id":"%.0f"}}' 1024 >>"$record"
    write_record 5 && seq -f '{"step":{"id":"%.0f"}}' 1023 >>"$record"
    run limited collect --once -C spool
    [[ $output == *'.n1.jsonl is larger than 256 MiB'* && $output == *'a line of over 256 KiB'* ]]
    [[ $output == *'not a line of a job record'* && $output == *'more than 1024 of "step"'* ]]
    same "$(spooled damaged | cut -d. -f1 | xargs)" '1 2 3 4'
    same "$(sql 'SELECT job_id FROM jobs')" 5
}

@test "a job directory's files are refused past their limits, and lack of memory is called that" {
    write_record 1
    mkdir -p job/n1 job/n2
    cp "$record" job/n1/totals-1.jsonl
    ln sparse job/n2/totals-1.jsonl
    ends 0 'larger than 256 MiB' job job --json
    repeat '[' 1000000 >job/summary.json
    ends 1 'job/summary.json:1: not valid JSON' job job
    can_limit_memory || return 0
    { echo -n '[' && repeat 1, 2000000 && echo '1]'; } >job/summary.json
    kib=100000 ends 1 'cannot read job/summary.json: out of memory' job job
}

@test "slurm.conf is read up to 16 MiB with its includes, which cannot multiply" {
    local why='was left out: slurm.conf and what it includes must be at most 4096 plain files'
    echo ClusterName=first >slurm.conf
    pad slurm.conf $((16 << 20))
    ends 0 'first' collect --list
    echo >>slurm.conf
    ends 0 "slurm.conf $why" collect --list
    SLURM_CONF=/dev/zero ends 0 "/dev/zero $why" collect --list
    printf '%s\n' 'Include fifo' ClusterName=second >slurm.conf
    ends 0 "fifo $why" collect --list
    [[ $output == *second* ]]
    repeat $'Include slurm.conf\n' 100 >slurm.conf
    ends 0 "slurm.conf $why" collect --list
}

# prints COMMAND SCRIPT stands in for one of Slurm's commands.
prints() {
    printf '#!/bin/sh\n%s\n' "$2" >"bin/$1"
    chmod +x "bin/$1"
}

@test "plugstack.conf is read up to its limits, however it includes" {
    # shellcheck disable=SC2016 # for the stand-in
    prints scontrol 'case $1 in --version) echo slurm 22.05.8 ;; *) echo "ClusterName = alpha" ;; esac'
    checks() {
        run limited syscheck --json
        [[ $status == 1 && $(jq -r '.checks[] | select(.id == "plugstack").text' <<<"$output") == *"$1"* ]]
    }
    : >plugstack.conf
    pad plugstack.conf $((1 << 20))
    checks 'does not name the plugin'
    echo >>plugstack.conf
    checks 'plugstack.conf is not a plain file of at most 1 MiB'
    echo 'include fifo' >plugstack.conf
    checks 'fifo is not a plain file'
    echo -n 'include plugstack.conf ' >plugstack.conf
    pad plugstack.conf $((1 << 20))
    checks 'plugstack.conf includes itself, or is included over 16 deep'
    mkdir more && touch more/{1..255}
    echo 'include more/*' >plugstack.conf
    checks 'does not name the plugin'
    touch more/256
    checks 'is one of over 256 included files'
    repeat $'include */*/none\n' 50000 >plugstack.conf
    checks 'plugstack.conf:257: there are over 256 includes'
}

@test "a table of the kernel that has no end, or too many rows for memory, gives no reading" {
    local pair
    mkdir -p root/proc/{net,self}
    for pair in mpstat:stat meminfo:meminfo vmstat:vmstat procinterrupts:interrupts net:net/dev \
        iostat:diskstats; do
        ln sparse "root/proc/${pair#*:}"
        ends 1 "cannot read /proc/${pair#*:}: it is over 16 MiB" probe "${pair%:*}" --root root
    done
    ln sparse root/proc/self/mountstats
    ends 1 'cannot read /proc/self/mountstats: it is over 64 MiB' probe nfs --root root
    can_limit_memory || return 0
    rm root/proc/stat
    seq -f 'cpu%.0f 1 1 1 1 1 1 1 1 1 1' 0 99999 >root/proc/stat
    kib=40000 ends 1 'mpstat is absent: out of memory' probe mpstat --root root
}

@test "a node takes 1000 orders for 65536 nodes each, and none from a file past its limits" {
    local list=(collect --list --node n7) file=$NOMAD_SPOOL/orders.json
    orders() {
        jq -n --argjson count "$1" '{version: "v", time: 1, orders: [range($count) | {probe: "theirs",
            action: "enable", cluster: null, nodes: "n[1-65536]", interval_seconds: null, until: null}]}' >"$file"
    }
    orders 1000
    ends 0 'an order asks for theirs' "${list[@]}"
    orders 1001
    ends 0 'there are more than 1000 orders; the orders stay as they were' "${list[@]}"
    { echo -n '[' && repeat 1, 4000000 && echo '1]'; } >"$file"
    ends 0 'orders.json: it has more than 1000000 values' "${list[@]}"
    repeat '[' 100000 >"$file"
    ends 0 'orders.json: it is nested more than 16 deep' "${list[@]}"
    ln -f sparse "$file"
    ends 0 'orders.json is larger than 8.0 MiB' "${list[@]}"
}

@test "a Slurm command that prints without end is stopped, and nothing of it is stored" {
    local once=(collect --once --cluster alpha -C)
    prints scontrol 'exec cat /dev/zero'
    prints sacct 'exec yes'
    ends 1 'scontrol printed a line of over 32 MiB' "${once[@]}" node_state
    ends 1 'sacct printed over 10000000 lines' "${once[@]}" jobs
    prints scontrol "exec yes $(repeat x 8000)"
    ends 1 'scontrol printed over 1024 MiB' "${once[@]}" queue
    same "$(sql 'SELECT count(*) FROM jobs UNION SELECT count(*) FROM queue_state')" 0
}

@test "a site probe's flood costs only its own reading" {
    puppet flood flood
    puppet calm 5
    ends 1 '16 MiB' collect --once -C flood,calm
    same "$(sql 'SELECT level FROM calm')" 5.0
}

@test "options and variables are refused past their lengths, with the cause" {
    local long
    long=$(repeat a 100000)
    write_record 1 && collect
    ends 0 relax jobs --node 'n[1-65536]'
    ends 2 'up to 65536 nodes' jobs --node 'n[1-65537]'
    ends 2 'up to 65536 nodes' db forget 'n[1-999]a[1-999]b[1-999]'
    ends 0 relax jobs --name "$(repeat '*' 4096)"
    ends 0 'No job' jobs --name "$(repeat '[' 4096)"
    ends 2 '--name takes a pattern of at most 4096 bytes' jobs --name "$(repeat '*' 4097)"
    ends 2 '--name takes a pattern of at most 4096 bytes' stats --name "$long"
    ends 2 '--tag needs 1 to 64 bytes' run --tag "$long" -- true
    ends 2 '--out needs 1 to 1023 bytes' run --out "$long" -- true
    ends 1 'is too long: over 4095 bytes' jobs --db "$long"
    NOMAD_SPOOL=$long ends 1 'is too long: over 4095 bytes' collect --once
    ends 1 'aaa: File name too long' job "$long"
}

@test "a job's marks are cut to 64 bytes, and those after 512 are counted" {
    # shellcheck disable=SC2016 # for perl
    ends 0 '' run --out run -- perl -MSocket -e '
        system($ARGV[0], "mark", "a" x 100000) == 0 or die;
        socket(my $notes, AF_UNIX, SOCK_DGRAM, 0) or die;
        connect($notes, "\1\0\0nomad/$ENV{NOMAD_SOCKET}") or die;
        send($notes, $_, 0) for "x" x 100000, map { "marks $_" } 1 .. 600' "$nomad"
    same "$(jq -sc 'map(.detail?.marks | values) | last | [(.marks | length, (.[0].name | length)), .left_out]' \
        run/*/totals-*)" '[512,64,89]'
}

@test "a limit on file size fails a write with its cause, and leaves no half of a file" {
    write_record 1 && collect
    limits='-f 32' ends 1 'cannot write page.html: File too large' job 1 --html page.html
    limits='-f 1' report 1 'File too large'
    limits='-f 1' ends 1 'nomad: ' analyze --full
    limits='-f 1' ends 1 'nomad: ' alerts check
    same "$(find . -name page.html -o -path './out/*')" ''
    ends 0 '' db check
    # The measured command still gets the signal.
    limits='-f 200' ends 153 '' run --out run -- sh -c 'exec cat /dev/zero >filler'
}

@test "the collector works with fewer descriptors than it has collectors" {
    limits='-n 24' ends 0 '' collect --once -C meminfo
    same "$(sql 'SELECT count(*) FROM meminfo')" 1
    limits='-n 8' ends 1 'Too many open files' collect --once -C meminfo
}

@test "a listener refuses what is too large, and goes on" {
    wire_setup
    kib=1000000 confine
    realms=/nonexistent
    listen hub "$any"
    parcel 1 | batch >one
    head -c 1G /dev/zero | zstd -1 >bomb
    parcel 2 alpha "$(repeat 1, 1000000)1" | batch >wide
    [[ $(post "$(bearer any)" bomb) == '413 the batch inflates to more than 23 MiB' ]]
    [[ $(post "$(bearer any)" wide) == '413 line 2 of the batch: '*1000000* ]]
    [[ $(post "$(bearer any)" one -H "X-Long: $(repeat a 40000)") == 431* ]]
    [[ $(post "$(bearer any)" one) == 200* ]]
    outbox_is hub 1

    local fd held=()
    has_threads() { [[ $(find "/proc/$pid/task" -mindepth 1 -maxdepth 1 | wc -l) -ge $1 ]]; }
    for _ in {1..80}; do
        exec {fd}<>"/dev/tcp/127.0.0.1/$port"
        held+=("$fd")
    done
    eventually has_threads 64
    # The last is past those of one address.
    run -1 read -r -t "$patience" -u "$fd"
    for fd in "${held[@]}"; do exec {fd}>&-; done
    is_taken() { [[ $(post "$(bearer any)" one) == 200* ]]; }
    eventually is_taken
}

status_of() {
    curl -q -s --noproxy '*' -o /dev/null -w '%{http_code}' "$@"
}

# Sets $url and $pid.
serve() {
    write_record 1 && collect
    url=http://127.0.0.1:$(free_port)
    (kib=1000000 confine && exec "$nomad" serve --listen "${url#*//}" --munge-socket "$PWD/munge") \
        &>said 3>&- &
    pid=$!
    started+=("$pid")
    eventually status_of "$url/" >/dev/null
}

start_munge() {
    head -c 128 /dev/urandom | install -m 600 /dev/stdin munge.key
    munged --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge" \
        --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &>/dev/null 3>&- &
    started+=($!)
    eventually munge -n -S munge &>/dev/null
}

@test "a server with no descriptor for a connection rests, and takes it once it has one" {
    is_alone() { [[ $(find "/proc/$pid/fd" -lname 'socket:*' | wc -l) == 1 ]]; }
    rests() { ! grep -q '^State:.R' "/proc/$pid"/task/*/status; }
    local caller status
    serve
    eventually is_alone
    prlimit --pid "$pid" --nofile=3:
    exec {caller}<>"/dev/tcp/127.0.0.1/${url##*:}"
    printf 'GET / HTTP/1.0\r\nHost: %s\r\n\r\n' "${url#*//}" >&"$caller"
    eventually rests
    is_alone
    prlimit --pid "$pid" --nofile=128:
    read -r -t "$patience" _ status _ <&"$caller"
    same "$status" 200
}

@test "the server refuses what is too large, and goes on" {
    serve
    same "$(status_of "$url/$(repeat a 40000)")" 414
    same "$(status_of -H "X-Long: $(repeat a 40000)" "$url/")" 431
    same "$(status_of -X POST -T sparse "$url/sign-in")" 413
    same "$(status_of "$url/")" 200
}

@test "a parent's reply past its limits is cut off, and the batch is kept" {
    wire_setup
    start_flood
    local once=(collect --once -C meminfo --token-file any.token --send "$flood")
    flood_with body
    ends 1 'the answer is larger than 8.0 MiB' "${once[@]}"
    flood_with headers
    ends 1 "the answer's headers are larger than 256 KiB" "${once[@]}"
    flood_with values 8
    ends 1 'its answer is refused: it has more than 1000000 values' "${once[@]}"
    same "$(find "$NOMAD_SPOOL/outbox" -name 'samples.*' | wc -l)" 3
}

@test "a command refuses a server's reply past its limits" {
    start_munge
    start_flood
    settings '[server]' "url = '$flood'" "munge_socket = '$PWD/munge'"
    unset NOMAD_DB
    flood_with body
    ends 1 'the answer is larger than 16 MiB' web
    flood_with headers
    ends 1 "the answer's headers are larger than 256 KiB" web
    can_limit_memory || return 0
    flood_with values 16
    ends 1 "cannot read the answer from $flood: out of memory" web
}

@test "a store's reply past its limit fails the write, and the samples stay" {
    start_flood
    "$nomad" collect --once -C meminfo
    settings '[remote_write]' "url = '$flood'"
    flood_with body
    ends 1 'the answer is larger than 1.0 MiB' collect --once -C remote_write
    same "$(sql 'SELECT count(*) FROM meminfo')" 1
}

@test "a webhook's reply counts by its status, however long it goes on" {
    export no_proxy='*'
    start_flood
    settings '[alerts.webhook]' "url = '$flood'"
    flood_with body
    ends 0 'webhook' alerts test
    sed -i 's/200 OK/503 Busy/' flood/reply
    ends 1 'the server answered 503' alerts test
    flood_with headers
    ends 1 'cannot send by webhook' alerts test
}
