#!/usr/bin/env bats
# The units, the server's account, and the command under another name. tests/fresh has the rest.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031

bats_require_minimum_version 1.5.0

setup() {
    # shellcheck source=../lib/records.bash
    source "$BATS_TEST_DIRNAME/../lib/records.bash"
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
    records_teardown
}

@test "systemd-analyze has no remark on the units" {
    command -v systemd-analyze >/dev/null || skip "needs systemd"
    local unit
    for unit in nomad-{collector,server}.service; do
        sed -E "s|/[^ ]*(/s?bin/nomad-)|$NOMAD_PREFIX\1|" "$NOMAD_PREFIX/lib/systemd/system/$unit" >"$unit"
    done
    run -0 systemd-analyze verify --man=no ./nomad-*.service
    [[ $output != *nomad* ]]
    grep -q "^u $(sed -n 's/^User=//p' nomad-server.service) " "$NOMAD_PREFIX/lib/sysusers.d/nomad-hpc.conf"
}

@test "give creates a database, which root goes on filling and keeping private" {
    needs_root
    same "$("$nomad" db give "$NOMAD_TEST_USER" --json | jq -r .owner)" "$NOMAD_TEST_USER"
    same "$(stat -c %U "$NOMAD_DB"-{wal,shm} | xargs)" "$NOMAD_TEST_USER $NOMAD_TEST_USER"
    chmod o+r "$NOMAD_DB"
    write_record 41
    collect -C spool
    same "$(stat -c '%U %a' "$NOMAD_DB"{,-wal,-shm} | uniq)" "$NOMAD_TEST_USER 600"
    same "$("$nomad" jobs --all --json | jq '.jobs | length')" 1
}

@test "give refuses an unknown account, and a folder that others can change" {
    needs_root
    run -2 "$nomad" db give
    run -1 "$nomad" db give no-such-account
    [[ $output == *'there is no account "no-such-account"' && ! -e $NOMAD_DB ]]
    install -d -o "$NOMAD_TEST_USER" theirs
    install -d -m 1777 open
    install -d theirs/below
    local folder
    for folder in theirs theirs/below open; do
        "$nomad" collect --once -C spool --db $folder/nomad.db
        run -1 "$nomad" db give "$NOMAD_TEST_USER" --db $folder/nomad.db
        [[ $output == *"must be root's"* && -O $folder/nomad.db ]]
    done
}

@test "under another name, the help says so and completion works" {
    mkdir bin
    ln -s "$NOMAD_PREFIX/bin/nomad-report" bin/nmd
    PATH=$PWD/bin:$PATH
    [[ $(nmd --help) == *'Here it is called "nmd"'* && $("$nomad" --help) != *'is called'* ]]
    # shellcheck source=/dev/null
    source "$NOMAD_PREFIX/share/bash-completion/completions/nomad-report"
    COMP_WORDS=(nmd sysc) COMP_CWORD=1
    _nomad_complete nmd sysc
    same "${COMPREPLY[*]}" syscheck
}
