#!/usr/bin/env bats
# Bytes by file system, on a real disk and a real tmpfs, for the ways in which programs write.
# Runs alone: others would fill the same file systems.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # jq's variables, and scripts for a shell

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"
# shellcheck source=../lib/server.bash
source "$BATS_TEST_DIRNAME/../lib/server.bash"
wait_for=eventually

setup() {
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
    memory=''
    [[ $(findmnt -fno FSTYPE -T .) =~ ^(ext4|xfs|btrfs)$ && $(stat -f -c %T /dev/shm) == tmpfs ]] ||
        skip "needs a disk under TMPDIR, and /dev/shm"
    memory=$(mktemp -d /dev/shm/nomad.XXXXXX)
    disk=$(pwd -P)/disk disk_mount=$(findmnt -fno TARGET -T .)
    mkdir "$disk"
    export memory disk PATH=${NOMAD_WORKLOAD%/*}:$PATH
}

teardown() {
    unmount_servers
    [[ -z $memory ]] || rm -rf "$memory"
    rm -rf "$BATS_TEST_TMPDIR/disk"
}

measure() {
    rm -rf out
    "$nomad" run --out out -- "$@" >stdout 2>stderr </dev/null
}

holds() {
    jq --exit-status "${@:2}" --arg disk "$disk_mount" '
        def on($mount; f): [.io.filesystems[] | select(.mount == $mount) | f] | add // 0;
        def near($mib): (. / 1048576 - $mib | fabs) <= ([0.1 * $mib, 0.5] | max);
        '"$1" out/summary.json >/dev/null || {
        echo "not true: $1"
        jq --compact-output '.io | to_entries[]' out/summary.json
        return 1
    }
}

# wrote MIB-TO-DISK MIB-TO-MEMORY [MIB-ELSEWHERE], each within 10%.
wrote() {
    holds "(on(\$disk; .write_bytes) | near($1)) and (on(\"/dev/shm\"; .write_bytes) | near($2))"
    [[ -z ${3:-} ]] || holds ".io.unplaced.write_bytes | near($3)"
}

placed_by() {
    holds 'all(.io.filesystems[] | select(.write_bytes > 1e6); .method | startswith($method))' \
        --arg method "$1"
}

@test "files that stay open: the figures, the busiest files, the text and the samples" {
    measure workload streams 200 1 write "$disk/log" 128 write "$memory/state" 384
    wrote 25 75
    placed_by offsets
    holds '[.io.filesystems[0:2][] | [.mount, .kind]] == [["/dev/shm", "memory"], [$disk, "local"]]'
    holds '.io.files | map(.path)[0:2] == [env.memory + "/state", env.disk + "/log"] and
        (.[0].write_bytes | near(75))'
    grep -E '^  Wrote   [0-9]+% to /dev/shm \(tmpfs\), [0-9]+% to /' stderr
    "$nomad" job --all out >all
    grep -E '^  /dev/shm +.* MiB +offsets.* tmpfs$' all
    grep -E "^  $memory/state +.* MiB +offsets" all
    grep -q ',/dev/shm,tmpfs,' out/*/filesystems.csv
}

@test "appending to files that are large already" {
    truncate -s 1G "$disk/log" "$memory/log"
    measure workload streams 200 1 append "$disk/log" 256 append "$memory/log" 128
    wrote 50 25
}

@test "several processes that append to the same files" {
    measure sh -c 'for i in 1 2 3 4; do
        workload streams 100 1 append "$disk/log" 64 append "$memory/log" 128 & done; wait'
    wrote 25 50
}

@test "pwrite, which moves no offset" {
    measure workload streams 200 1 pwrite "$disk/data" 256 pwrite "$memory/data" 128
    wrote 50 25
    placed_by growth
}

@test "many short-lived files" {
    measure workload streams 4000 0 files "$disk/part" 32 files "$memory/part" 16
    wrote 125 62.5
}

@test "short-lived files that are deleted at once" {
    measure workload streams 10000 0 scratch "$disk/part" 64 scratch "$memory/part" 128
    wrote 625 1250
    placed_by sampled
}

@test "short-lived processes" {
    measure bash -c 'for i in {1..100}; do
        dd if=/dev/zero of="$disk/$i" bs=1M count=2; dd if=/dev/zero of="$memory/$i" bs=1M count=1
    done'
    wrote 200 100
}

@test "pipes and sockets are no file's, though files are open and written beside them" {
    measure workload streams 200 1.5 write "$disk/log" 256 pwrite "$memory/data" 128 \
        pipe - 512 socket - 512
    wrote 50 25 200
    measure sh -c 'exec 5>"$disk/idle" 6>"$memory/idle"; workload streams 200 0.5 pipe - 512'
    wrote 0 0 100
}

@test "reads, by offset and with pread" {
    truncate -s 100M "$disk/input" "$memory/input"
    measure workload streams 200 1 read "$disk/input" 256 read "$memory/input" 128
    holds '(on($disk; .read_bytes) | near(50)) and (on("/dev/shm"; .read_bytes) | near(25))'
    measure workload streams 200 1 pread "$memory/input" 256
    holds 'on("/dev/shm"; .read_bytes) | near(50)'
}

@test "what cannot be told apart is not placed" {
    truncate -s 1M "$disk/input" "$memory/input"
    measure workload streams 100 0.5 pread "$disk/input" 256 pread "$memory/input" 768
    holds '.io.unplaced.read_bytes | near(100)'
}

@test "a network file system beside a local one" {
    mount_server remote
    measure workload streams 200 1 write remote/data 256 pwrite "$disk/data" 128
    wrote 25 0
    holds '.io.filesystems[0] | .type == "fuse.sshfs" and .kind == "network" and
        (.mount | endswith("/remote")) and (.write_bytes | near(50))'
}

@test "short-lived files on a slow file system and on a fast one" {
    unshare --map-root-user --mount true || skip "needs mount namespaces"
    mount_server remote
    mkdir fast
    # A tmpfs of its own, which nobody else fills.
    unshare --map-root-user --mount sh -c 'mount -t tmpfs private fast && exec "$@"' sh \
        "$nomad" run --out out -- workload streams 2000 0 files remote/part 64 files fast/part 128
    # How much of the slow one's is placed depends on the looks that fall in so short a burst.
    holds '.io.unplaced.write_bytes as $rest |
        [.io.filesystems[] | select(.write_bytes > 1e6) | {(.source): .write_bytes}] | add |
        .hangfs > 0 and (.hangfs + $rest | near(125)) and (.private | near(250))'
}

@test "a mount that only the job's own namespace has" {
    unshare --map-root-user --mount true || skip "needs mount namespaces"
    mkdir 'in side'
    measure unshare --map-root-user --mount sh -c 'mount -t tmpfs private "in side" &&
        exec workload streams 100 1 write "in side/data" 256 write "$disk/data" 128'
    wrote 12.5 0
    holds '.io.filesystems[0] | .source == "private" and (.mount | endswith("/in side")) and
        (.write_bytes | near(25))'
}

@test "small writes to a network file system, and twins that buffer them or keep them local" {
    mount_server remote
    local job pids=()
    for job in 'small 6000 remote/log 0.125' 'large 600 remote/data 64' 'local 6000 disk/log 0.125'; do
        read -r name turns path kib <<<"$job"
        "$nomad" run --out "$name" -- workload streams "$turns" 6 write "$path" "$kib" 2>"$name.txt" &
        pids+=($!)
    done
    wait "${pids[@]}"
    [[ $(tr -s ' \n' ' ' <small.txt) == *' writes of 128 B on average to '*'/remote (fuse.sshfs) in '*'/remote/log. '*'Buffer them'* ]]
    ln -s small out
    holds 'any(.advice[]; .id == "small-writes") and
        (.io.filesystems[] | select(.kind == "network").small_writes | . > 5400 and . <= 6000)'
    for job in large local; do
        ln -sfn $job out
        holds 'all(.advice[]; .id != "small-writes") and .stalls == []'
    done
}
