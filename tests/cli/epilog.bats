#!/usr/bin/env bats
# The Epilog script, run with as bare an environment as Slurm gives it.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    epilog=$NOMAD_PREFIX/libexec/nomad/epilog
}

teardown() {
    records_teardown
}

# as_slurm [NAME=VALUE...] PROGRAM
as_slurm() {
    env -i SLURM_JOB_ID=41 SLURMD_NODENAME=n1 NOMAD_SPOOL="$NOMAD_SPOOL" NOMAD_DB="$NOMAD_DB" \
        NOMAD_CONFIG="$NOMAD_CONFIG" "$@"
}

# Put the script under a DESTDIR of its own, with the shell commands in $1 as its collector.
stage_with_collector() {
    local stage=$BATS_TEST_TMPDIR/stage installed collector
    installed=$(sed -n "s/^installed='\(.*\)'/\1/p" "$epilog")
    collector=$(sed -n "s/^collector='\(.*\)'/\1/p" "$epilog")
    install -D "$epilog" "$stage$installed"
    install -D /dev/null "$stage$collector"
    printf '#!/bin/sh\n%s\n' "$1" >"$stage$collector"
    epilog=$stage$installed
}

@test "it hands over only this job's finished records on this node" {
    write_record 410 folder=active
    write_record 41 folder=active node=n2
    write_record 41 folder=active start=9000
    hold "$record"
    write_record 41 folder=active
    run -0 as_slurm "$epilog"
    same "$output" ''
    same "$(spooled 'done')" "${record##*/}"
    same "$(spooled active | wc -l)" 3
    [[ ! -e $NOMAD_DB ]]
}

@test "without NOMAD_SPOOL it takes the spool from the settings" {
    write_record 41 folder=active
    echo "spool = \"$NOMAD_SPOOL\"" >"$NOMAD_CONFIG"
    as_slurm NOMAD_SPOOL= "$epilog"
    same "$(spooled 'done')" "${record##*/}"
}

@test "a site's Epilog can run it, also through a link, and go on" {
    write_record 41 folder=active
    ln -s "$epilog" "$BATS_TEST_TMPDIR/50-nomad"
    run -0 as_slurm /bin/sh -ec "'$BATS_TEST_TMPDIR/50-nomad'; echo next"
    same "$output" next
    same "$(spooled 'done')" "${record##*/}"
}

@test "it exits 0 with an unusable spool, bad settings or no job" {
    run -0 as_slurm NOMAD_SPOOL="$NOMAD_CONFIG/spool" "$epilog"
    run -0 as_slurm SLURM_JOB_ID= "$epilog"
    echo '= =' >"$NOMAD_CONFIG"
    run -0 as_slurm "$epilog"
    same "$output" ''
}

@test "it exits 0 when the collector crashes" {
    stage_with_collector "touch '$BATS_TEST_TMPDIR/ran'; kill -KILL \$\$"
    run -0 as_slurm "$epilog"
    same "$output" ''
    [[ -e $BATS_TEST_TMPDIR/ran ]]
}

@test "it ends a collector that hangs, and leaves nothing holding its output" {
    local lock=$BATS_TEST_TMPDIR/lock
    stage_with_collector "trap '' TERM; flock '$lock' sleep 120"
    # cat ends only once every writer to the pipe has.
    run -0 as_slurm "$(command -v timeout)" 60 /bin/sh -c "{ '$epilog'; echo \$?; } | /bin/cat"
    same "$output" 0
    [[ -e $lock ]]
    eventually flock -n "$lock" true
}
