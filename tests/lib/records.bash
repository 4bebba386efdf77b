# shellcheck shell=bash
# Spool records written by hand, and a database to collect them into.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=basics.bash
source "$(dirname "${BASH_SOURCE[0]}")/basics.bash"

# Give the test a spool and a database of its own.
records_setup() {
    nomad=$NOMAD_PREFIX/bin/nomad
    export NOMAD_SPOOL=$BATS_TEST_TMPDIR/spool
    export NOMAD_DB=$BATS_TEST_TMPDIR/data/nomad.db
    export NOMAD_CONFIG=$BATS_TEST_TMPDIR/nomad.toml
    export TZ=UTC LC_ALL=C
    : >"$NOMAD_CONFIG"
    mkdir -p "$NOMAD_SPOOL"/{run,active,done}
    holders=()
}

# Keep nomad from whatever Slurm this machine has.
without_slurm() {
    echo 'slurm_bin = "/nonexistent"' >"$NOMAD_CONFIG"
}

records_teardown() {
    local pid
    for pid in "${holders[@]}"; do
        kill "$pid" 2>/dev/null || true
    done
}

# write_record JOB [KEY=VALUE...] writes a record and leaves its path in $record. By default the
# job ran for 100 s on 2 CPUs and used 50 CPU-seconds and 1 GiB of 4, with 3 samples of each probe.
# name is JSON text, without its quotes.
write_record() {
    local job=$1 folder='done' node=n1 nodes=n1 uid=$UID cluster=alpha name=relax token='' samples=3
    local start=$((EPOCHSECONDS - 1000)) cpu_seconds=50 memory=1073741824 exit_code=0
    shift
    (($# == 0)) || local "$@"
    local end=$((start + 100))
    record=$NOMAD_SPOOL/$folder/$job.$uid.${start}000.$node.jsonl
    cat >"$record" <<EOF
{"nomad_record":1}
{"job":{"id":"$job","cluster":"$cluster","name":"$name","scope":"batch","run":"$token"}}
{"allocation":{"id":"$job","nodes":"$nodes"}}
{"node":{"name":"$node","started":$start}}
{"probe":{"name":"cpu","columns":[{"name":"cpu_seconds","unit":"seconds","kind":"counter"}]}}
{"probe":{"name":"memory","columns":[{"name":"needed_bytes","unit":"bytes","kind":"gauge"}]}}
{"probe":{"name":"io","columns":[{"name":"read_bytes","unit":"bytes","kind":"counter"}]}}
$(awk -v start="$start" -v count="$samples" 'BEGIN {
    for (i = 0; i < count; i++) {
        time = sprintf("%.3f", start + 100 * i / count)
        printf "[\"cpu\",%s,%d]\n[\"memory\",%s,%d]\n[\"io\",%s,%d]\n", time, i, time, i, time, i
    }
}')
{"step":{"id":"batch","started":$start,"ended":$end,"exit_code":$exit_code}}
{"node":{"name":"$node","started":$start,"ended":$end,"cpus":2,"memory_limit_bytes":4294967296,\
"cpu_seconds":$cpu_seconds,"memory_peak_bytes":$memory}}
EOF
}

# write_uneven_job DIR: job 41 has run for 160 s, with half a core and 1 GiB on each of two nodes.
# n1 last wrote at 100 s and n2 at 68 s, with its last sample at 60 s.
write_uneven_job() {
    local start=$((EPOCHSECONDS - 160)) node age time
    for node in n1:100 n2:68; do
        age=${node#*:} node=${node%:*}
        mkdir -p "$1/$node"
        cat >"$1/$node/totals-1.jsonl" <<EOF
{"nomad_record":1}
{"job":{"id":"41","cluster":"alpha","name":"relax","scope":"batch"}}
{"slurm":{"limit_seconds":16000}}
{"allocation":{"id":"41","nodes":"n[1-2]","tasks":2}}
{"step":{"id":"0","started":$start}}
{"node":{"name":"$node","started":$start,"updated":$((start + age)),"cpus":1,\
"cpu_seconds":$((age / 2)),"memory_peak_bytes":1073741824,"memory_limit_bytes":2147483648}}
{"probe":{"name":"cpu","columns":[{"name":"cpu_seconds","unit":"seconds","kind":"counter"}]}}
{"probe":{"name":"memory","columns":[{"name":"needed_bytes","unit":"bytes","kind":"gauge"}]}}
$(for ((time = 0; time <= age; time += 10)); do
            echo "[\"cpu\",$((start + time)),$((time / 2))]"
            echo "[\"memory\",$((start + time)),1073741824]"
        done)
EOF
    done
}

# shellcheck disable=SC2120 # options are optional
collect() {
    "$nomad" collect --once -C spool "$@"
}

sql() {
    sqlite3 -cmd '.timeout 10000' "$NOMAD_DB" "$@"
}

# The names in one of the spool's folders, one a line.
spooled() {
    ls "$NOMAD_SPOOL/$1"
}

# await, for what takes a moment.
eventually() { poll_seconds=0.02 await "$@"; }

# hold FILE [BYTE] locks FILE until release: with flock() as a sampler does its record, or one
# byte of it with fcntl().
hold() {
    local ready=$BATS_TEST_TMPDIR/held.${#holders[@]}
    perl -MFcntl=:DEFAULT,:flock -e '
        my ($ready, $path, $byte) = @ARGV;
        open(my $held, "+<", $path) or die;
        my $range = pack("s s x![q] q q x8", F_WRLCK, 0, $byte, 1);
        (defined $byte ? fcntl($held, F_SETLKW, $range) : flock($held, LOCK_EX)) or die;
        open(my $flag, ">", $ready) or die;
        sleep' "$ready" "$@" 3>&- &
    holders+=($!)
    eventually test -e "$ready"
    rm "$ready"
}

release() {
    records_teardown
    wait "${holders[@]}" || true
    holders=()
}

# Run a command that file permissions apply to, even as root.
without_privilege() {
    if ((EUID == 0)); then
        setpriv --bounding-set=-dac_override,-dac_read_search --inh-caps=-all "$@"
    else
        "$@"
    fi
}
