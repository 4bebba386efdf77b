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

free_port() {
    perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'
}
