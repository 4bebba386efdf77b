# shellcheck shell=bash
# What any test may need: waiting, comparing and skipping.

# Seconds. Nothing waits this long unless it has failed, even in a guest under emulation.
[[ -z ${NOMAD_GUEST_CGROUP:-} ]] || : "${patience:=${NOMAD_TEST_PATIENCE:-180}}"
: "${patience:=${NOMAD_TEST_PATIENCE:-60}}"

# Retry a command until it succeeds.
await() {
    local deadline=$((SECONDS + patience))
    until "$@"; do
        ((SECONDS < deadline)) || {
            echo "gave up waiting for: $*" >&2
            return 1
        }
        sleep "${poll_seconds:-0.05}"
    done
}

# Fail, showing both, unless what was found is what was wanted.
same() {
    [[ $1 == "$2" ]] || {
        printf 'found:  %s\nwanted: %s\n' "$1" "$2" >&2
        return 1
    }
}

needs_root() {
    ((EUID == 0)) || skip "needs root"
}

# An ordinary user with no account, and the words that run a command as them. Without root it is the
# caller, who is ordinary already.
stranger=$EUID become_stranger=()
((EUID != 0)) || stranger=61001 become_stranger=(setpriv --reuid 61001 --regid 61001 --clear-groups)

as_stranger() {
    "${become_stranger[@]}" "$@"
}

# give_stranger PATH...: these become theirs, and they may enter the test's folder.
give_stranger() {
    chmod o+x "$BATS_RUN_TMPDIR" "${BATS_TEST_TMPDIR%/*}" "$BATS_TEST_TMPDIR"
    chown -R "$stranger" "$@"
}

free_port() {
    perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'
}
