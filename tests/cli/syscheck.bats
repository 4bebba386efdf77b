#!/usr/bin/env bats
# nomad syscheck on a host without a cluster. tests/slurm/cluster.bats has the rest.
# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2016,SC2030,SC2031 # inner shells; each test has a shell of its own

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    # shellcheck source=../lib/syscheck.bash
    source "$BATS_TEST_DIRNAME/../lib/syscheck.bash"
    records_setup
    cd "$BATS_TEST_TMPDIR" || return
    mkdir bin
    PATH=$PWD/bin:$NOMAD_PREFIX/bin:$PATH
    local name
    for name in scontrol squeue sacct sreport; do
        stand_in $name 'echo "fatal: Could not establish a configuration source" >&2; exit 1'
    done
}

stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" | install -m 755 /dev/stdin "bin/$1"
}

# with_mounts SCRIPT: syscheck sees what it mounts.
with_mounts() {
    unshare --mount true 2>/dev/null || skip "needs a mount namespace"
    syscheck_as=(unshare --mount sh -c "$1"' && exec "$@"' sh)
}

new_database() {
    mkdir -p data
    sqlite3 "$NOMAD_DB" <"$NOMAD_PREFIX/share/nomad/schema.sql"
    chmod 600 "$NOMAD_DB"
}

# logged COLLECTOR SECONDS-AGO INTERVAL [OUTCOME REASON]
logged() {
    sqlite3 "$NOMAD_DB" "REPLACE INTO collectors (cluster, node, collector, time, interval_seconds,
        outcome, reason) VALUES ('', 'h1', '$1', $EPOCHSECONDS - $2, $3, '${4:-ok}', '${5:-}')"
}

@test "a new host without Slurm passes, is told what is left to do, and is not changed" {
    rm -r "$NOMAD_SPOOL"
    run -0 nomad syscheck
    [[ $output == *"warning  slurm        this host has no slurm.conf"* ]]
    [[ $output == *'to fix:    "nomad collect --once" creates it'* ]]
    same "${lines[-1]}" '0 failures, 2 warnings.'
    [[ ! -e $NOMAD_SPOOL && ! -e data ]]
    same "$(nomad syscheck --json | jq -r '[.checks[].id] | join(" ")')" \
        'settings programs kernel slurm controller accounting plugstack plugin epilog spool database collector'
    run -0 nomad syscheck --help
    run -2 nomad syscheck everything
}

@test "a mistake in the settings is named with its line" {
    finds settings ok
    printf '\nspool = 3\n' >"$NOMAD_CONFIG"
    finds settings failed 'nomad.toml.*2.*spool'
    finds database skipped
    printf '[collectors.vmstats]\ninterval = 5\n' >"$NOMAD_CONFIG"
    finds settings failed 'nomad.toml:1: .*vmstats'
}

@test "settings that users cannot read" {
    ((EUID == 0)) || skip "the file must be root's"
    install -m 600 /dev/null "$NOMAD_CONFIG"
    finds settings warning 'only root can read' 'chmod a\+r'
}

@test "a program that is missing, and a /proc that is hidden" {
    finds programs ok
    finds kernel ok
    with_mounts "mount --bind /dev/null $NOMAD_PREFIX/libexec/nomad/nomad-sampler &&
        mount --bind /dev/null /proc/vmstat"
    finds programs failed nomad-sampler 'make install'
    finds kernel failed /proc/vmstat
}

@test "Slurm's commands and their release" {
    stand_in scontrol 'echo slurm 21.08.8'
    finds slurm failed '21.08 is too old'
    stand_in scontrol 'echo slurm 26.11.0'
    finds slurm warning '26.11 is newer'
    stand_in scontrol 'echo slurm 26.05.3'
    finds slurm ok 26.05
    stand_in scontrol 'echo "scontrol: fatal: Unable to process configuration file" >&2; exit 1'
    finds slurm failed 'Unable to process' slurm.conf
    echo "slurm_bin = '$PWD/bin'" >"$NOMAD_CONFIG"
    rm bin/sreport
    finds slurm failed 'sreport is not in'
    rm bin/scontrol
    finds slurm failed 'scontrol is not in' slurm_bin
}

@test "the spool's folders and what lies in them" {
    write_record 1
    finds spool ok
    touch -d '3 hours ago' "$record"
    finds spool warning '1 record for over 2h' 'nomad collect'
    mv "$NOMAD_SPOOL"/{done,damaged}
    finds spool warning 'could not read 1 record'
    ln -s damaged "$NOMAD_SPOOL/done"
    finds spool failed 'done is not a folder'
    NOMAD_SPOOL=$NOMAD_CONFIG finds spool failed 'Not a directory'
    NOMAD_SPOOL=$NOMAD_CONFIG/spool finds spool failed 'cannot create.*Not a directory'
}

@test "a file system that is full or read-only" {
    mkdir data
    with_mounts "mount -t tmpfs -o size=1m tmpfs $NOMAD_SPOOL && mount -t tmpfs -o ro tmpfs data"
    finds spool failed '1.0 MiB left'
    finds database failed 'Read-only file system'
}

@test "the database is ours, current and private" {
    new_database
    finds database ok
    chmod 644 "$NOMAD_DB"
    finds database warning 'open to all' 'chmod o='
    sqlite3 "$NOMAD_DB" 'PRAGMA user_version = 999'
    finds database failed 'needs a newer nomad'
    seq 1000 >"$NOMAD_DB"
    finds database failed 'not a nomad database'
}

@test "a collector that never ran, runs, fails or has stopped" {
    new_database
    finds collector warning 'never run'
    nomad collect --once -C meminfo
    finds collector ok "on $(uname -n | cut -d. -f1) "
    sqlite3 "$NOMAD_DB" 'DELETE FROM collectors'
    logged vmstat 600 NULL
    finds collector ok 'on h1 10m.* with --once'
    logged vmstat 86400 NULL
    finds collector warning 'with --once'
    logged vmstat 5 60
    logged turned_off 86400 60 failed 'long ago'
    finds collector ok 'on h1'
    logged queue 5 60 failed $'no \e[2J controller'
    finds collector failed 'queue failed: no' '-C queue'
    run -1 nomad syscheck
    [[ $output == *'no ?[2J controller'* ]]
    logged queue 600 3600
    logged vmstat 600 60
    finds collector failed 'silent on h1 for 10m'
    echo 'node = "h2"' >"$NOMAD_CONFIG"
    finds collector warning 'never run on h2'
}

@test "the monitor and the collector do not answer for each other" {
    new_database
    echo 'node = "h1"' >"$NOMAD_CONFIG"
    logged monitor 5 30
    finds collector warning 'never run'
    logged vmstat 600 60
    finds collector failed '^has been silent on h1'
    logged vmstat 5 60
    finds collector ok
    logged monitor 600 30
    finds collector failed 'monitor has been silent on h1 for 10m' 'db forget h1'
    logged monitor 600 NULL
    finds collector ok
    logged monitor 5 30 failed 'no room'
    finds collector failed 'monitor failed: no room' 'next round'
}
