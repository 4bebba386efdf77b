#!/usr/bin/env bats
# The collector as a daemon: its schedule, settings and triggers, and the faults that it outlasts.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/daemon.bash
    source "$BATS_TEST_DIRNAME/../lib/daemon.bash"
    daemon_setup
}

teardown() {
    daemon_teardown
    [[ -z ${hangfs:-} ]] || kill "$hangfs"
    ! mountpoint -q "$BATS_TEST_TMPDIR/data" || umount -l "$BATS_TEST_TMPDIR/data"
}

# The names of the collectors that would run.
enabled() {
    "$nomad" collect --list --json "$@" | jq -r '[.collectors[] | select(.enabled).name] | join(" ")'
}

@test "one run has rates, and logs every collector with the reason for nothing" {
    echo 'ClusterName=Alpha' >slurm.conf
    echo 'mounts = ["/"]' >>"$NOMAD_CONFIG" # other tests hang theirs
    run -0 "$nomad" collect --once --node n7
    [[ $output == *$'\nvmstat '*' ok      1 row'$'\n'* ]]
    same "$(sql 'SELECT cluster, node, seconds > 0.9, context_switches_per_second > 0 FROM vmstat')" \
        'alpha|n7|1|1'
    same "$(sql 'SELECT collector FROM collection_log ORDER BY 1')" "$(enabled | xargs -n 1 | sort)"
    holds "count(*) = 0 FROM collection_log WHERE outcome <> 'ok' AND reason IS NULL"
    logged queue absent '% is not in %(slurm_bin)'
    holds 'count(interval_seconds) = 0 FROM collectors'
}

@test "-C takes the names of tables and the specification's, and refuses others" {
    same "$(enabled -C 'disk, slurm' -C mpstat_core,HWMON)" 'filesystems mpstat hwmon queue'
    run -2 "$nomad" collect --once -C vmstat,vmsat
    [[ $output == *'no collector is named "vmsat"; there are spool, '* && ! -e $NOMAD_DB ]]
    run -2 "$nomad" collect --once -C ,
}

@test "a compute node leaves the cluster's chores to others, unless it is told" {
    printf 'SlurmctldHost=elsewhere\nNodeName=c1 NodeHostname=%s\n' "$HOSTNAME" >slurm.conf
    [[ $(enabled) != *queue* && $(enabled) == *rollup* ]]
    run -0 "$nomad" collect --list
    [[ $output == 'Node c1, '*'off: this is a compute node'* ]]
    same "$(enabled -C queue)" queue
    settings 'for_cluster = true'
    [[ $(enabled) == *queue* ]]
    settings
    echo "SlurmctldHost=$HOSTNAME" >>slurm.conf
    [[ $(enabled) == *queue* ]]
    settings 'for_cluster = false' '[collectors.node_state]' 'enabled = true'
    [[ $(enabled) != *queue* && $(enabled) == *node_state* ]]
}

@test "a wrong name in the settings is refused with its line" {
    settings '' '[collectors.vmsat]'
    run -1 "$nomad" collect -i 1
    [[ $output == "nomad: $NOMAD_CONFIG:4: no collector is named \"vmsat\""* ]]
    settings '[triggers.t]' 'when = "iostat_cpu.wait"' 'above = 1' 'run = "iostat"'
    run -1 "$nomad" collect --list
    [[ $output == *':3: iostat_cpu has no column "wait"; it has user, '* ]]
    settings '[triggers.t]' 'when = "iostat.iowait"' 'above = 1' 'run = "iostat"'
    run -1 "$nomad" collect --list
    [[ $output == *':3: iostat is a collector; name one of its tables, such as iostat_cpu' ]]
}

@test "a percentage is refused where a trigger needs a share" {
    local threshold
    for threshold in 'above = 20' 'below = 20'; do
        settings '[triggers.t]' 'when = "iostat_cpu.iowait"' "$threshold" 'run = "iostat"'
        run -1 "$nomad" collect --list
        [[ $output == *':3: iostat_cpu.iowait is a share from 0 to 1; for 20%, write 0.2' ]]
    done
    settings '[triggers.t]' 'when = "iostat_device.reads_per_second"' 'above = 20' 'run = "iostat"'
    run -0 "$nomad" collect --list
}

@test "a hung probe and a hung Slurm stall nothing, and end with the daemon" {
    mkdir bin
    printf '#!/bin/sh\necho $$ >%q/slurm.pid\nexec sleep 300\n' "$PWD" |
        tee bin/scontrol >bin/squeue
    chmod +x bin/*
    puppet pump hang
    start_daemon -i 0.02 -C pump,queue,vmstat
    eventually test -s slurm.pid
    grows vmstat
    local pid pids
    pids="$(runner pump) $(runner queue) $(<slurm.pid)"
    # The process that forks has no database open.
    [[ $(ls -l "/proc/$daemon/fd") != *nomad.db* ]]
    stop_daemon
    for pid in $pids; do
        eventually has_ended "$pid"
    done
}

@test "a probe that is stuck in the kernel is not started beside itself" {
    [[ -n $NOMAD_HANGFS && -w /dev/fuse ]] || skip 'needs FUSE'
    mkdir hanging
    puppet pump 1 'timeout = 1'
    ln -sf hanging/order pump.order
    "$NOMAD_HANGFS" --uninterruptible hanging >blocked 3>&- &
    hangfs=$!
    eventually mountpoint -q hanging
    start_daemon -i 0.05 -C pump,meminfo
    logged pump failed '%still stuck%'
    same "$(runner pump | wc -l)" 1
    grows meminfo
    kill "$hangfs"
    wait "$hangfs" || true
    hangfs=
    order pump 1
    grows pump
}

@test "SIGHUP reloads, and a bad file keeps the old settings" {
    settings '[collectors.meminfo]' 'interval = 3600'
    start_daemon -i 0.05
    grows vmstat
    holds 'count(*) = 1 FROM meminfo'
    settings '[collectors.meminfo]' 'interval = 0.02' '[collectors.vmstat]' 'enabled = false'
    kill -HUP "$daemon"
    grows meminfo
    holds "count(*) = 0 FROM collectors WHERE collector = 'vmstat'"
    local rows
    rows=$(sql 'SELECT count(*) FROM vmstat')
    settings 'keep_days = "many"'
    kill -HUP "$daemon"
    eventually has_said "$NOMAD_CONFIG:3: keep_days must be a number"
    grows meminfo
    holds "count(*) = $rows FROM vmstat"
    stop_daemon
}

@test "a reload can move to another database, and a deleted one is made again" {
    settings "database = '$NOMAD_DB'"
    NOMAD_DB='' start_daemon -i 0.02 -C meminfo
    grows meminfo
    NOMAD_DB=$PWD/second.db
    settings "database = '$NOMAD_DB'"
    kill -HUP "$daemon"
    grows meminfo
    rm "$NOMAD_DB"*
    grows meminfo
}

@test "high iowait brings a burst of device samples, and then the old interval" {
    mkdir -p root/proc root/sys/block/sda
    echo '8 0 sda 1 0 8 1 1 0 8 1 0 1 1' >root/proc/diskstats
    printf 'cpu  100 0 100 1000 %d 0 0 0\ncpu0 100 0 100 1000 %d 0 0 0\n' 100 100 >root/proc/stat
    settings '[triggers.slow_io]' 'when = "iostat_cpu.iowait"' 'above = 0.2' 'run = "iostat"' \
        'interval = 0.02' 'duration = 1'
    start_daemon -i 0.5 -C iostat --root root
    eventually holds 'count(*) > 0 FROM iostat_device'
    printf 'cpu  100 0 100 1050 %d 0 0 0\ncpu0 100 0 100 1050 %d 0 0 0\n' 150 150 >next
    # In one write, or a reading could fall between the lines.
    cat next 1<>root/proc/stat
    eventually holds '(SELECT max(time) FROM iostat_device) > time + 2 FROM trigger_log'
    same "$(sql 'SELECT name, figure FROM trigger_log')" 'slow_io|0.5'
    has_said 'slow_io: iostat_cpu.iowait is 0.5, so iostat runs every 0.02 s for 1 s'
    holds 'count(*) > 4 FROM iostat_device d, trigger_log t WHERE d.time - t.time BETWEEN 0 AND 1'
    holds 'min(d.seconds) > 0.2 FROM iostat_device d, trigger_log t WHERE d.time > t.time + 1.9'
}

@test "a trigger starts a collector that is off, and stops it again" {
    settings '[triggers.low]' 'when = "pump.level"' 'below = 2' 'run = "detail"' \
        'interval = 0.02' 'duration = 0.5'
    puppet pump 5
    puppet detail 1 'enabled = false'
    start_daemon -i 0.02 -C pump
    grows pump
    holds "count(*) = 0 FROM collection_log WHERE collector = 'detail'"
    order pump 1
    eventually holds '(SELECT max(time) FROM pump) > time + 1.5 FROM trigger_log'
    eventually holds 'count(*) > 0 AND max(d.time - t.time) < 1.4 FROM detail d, trigger_log t'
    holds 'count(*) = 1 FROM trigger_log'
    run -1 runner detail
}

# Every run is in the log exactly if its rows are in their table.
log_matches_rows() {
    same "$(sql 'PRAGMA integrity_check')" ok
    holds "(SELECT count(*) FROM meminfo) = sum(rows) FROM collection_log WHERE collector = 'meminfo'"
}

@test "kill -9 at any moment loses nothing that was committed, and leaves no process" {
    local round pid pids before=0 job=0
    for round in {1..15}; do
        write_record $((++job)) samples=300
        start_daemon -i 0.002 -C spool,meminfo,filesystems,rollup
        ((round <= 3)) || eventually holds "count(*) > $before FROM meminfo"
        sleep "0.0$((RANDOM % 100))"
        ((round <= 3)) || before=$(sql 'SELECT count(*) FROM meminfo')
        pids=$(pgrep -P "$daemon") || true
        kill -KILL "$daemon"
        wait "$daemon" 2>/dev/null || true
        for pid in $pids; do
            eventually has_ended "$pid"
        done
        ((round <= 3)) || holds "count(*) >= $before FROM meminfo"
    done
    collect
    log_matches_rows
    same "$(sql 'SELECT count(*) FROM jobs' 'SELECT count(*) FROM job_metrics')" $'15\n4500'
}

# The puppet prints a line for each reading.
every_reading_is_stored() {
    same "$(($(grep -c chatter said) - $(sql 'SELECT count(*) FROM pump') <= 1))" 1
}

@test "a writer that is killed, stopped or locked out loses no sample" {
    puppet pump 1
    start_daemon -i 0.005 -C pump,meminfo
    for _ in 1 2 3; do
        grows meminfo
        kill -KILL "$(runner database)"
    done
    grows meminfo
    kill -STOP "$(runner database)"
    local readings
    readings=$(($(wc -l <said) + 50))
    eventually awk "END { exit NR < $readings }" said
    kill -CONT "$(runner database)"
    sql 'BEGIN IMMEDIATE' '.system sleep 0.3'
    kill "$(runner database)"
    stop_daemon
    every_reading_is_stored
    log_matches_rows
}

@test "a full disk loses nothing, and is logged once there is room" {
    mkdir data
    mount -t tmpfs -o size=8m full data || skip 'cannot mount'
    puppet pump 1
    start_daemon -i 0.01 -C pump,meminfo,spool
    grows pump
    run -1 dd if=/dev/zero of=data/filler bs=4k
    eventually has_said 'disk is full; samples wait in memory'
    write_record 41 samples=20000 folder=..
    mv ./*.jsonl "$NOMAD_SPOOL/done"
    eventually has_said 'stays in the spool'
    rm data/filler
    logged database failed '%; 0 runs lost'
    eventually holds 'count(*) = 20000 FROM job_metrics'
    stop_daemon
    every_reading_is_stored
    log_matches_rows
}

@test "the systemd unit starts the installed collector" {
    local unit=$NOMAD_PREFIX/lib/systemd/system/nomad-collector.service
    grep -qx 'ExecStart=/.*/sbin/nomad-collector -i 60' "$unit"
    [[ -d $NOMAD_PREFIX/lib/nomad/probes ]]
}
