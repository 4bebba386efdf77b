# shellcheck shell=bash
# The ulimits of docs/limits.md, and input that goes past its limits.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=basics.bash
source "$(dirname "${BASH_SOURCE[0]}")/basics.bash"

# AddressSanitizer reserves terabytes.
can_limit_memory() {
    ! ldd "$NOMAD_PREFIX/bin/nomad" | grep -q libasan
}

# Limit this shell. $limits has further options of ulimit, which outrank these.
confine() {
    ! can_limit_memory || ulimit -S -v "${kib:-300000}"
    ulimit -S -t 10 -n 128 -f 400000 -s 1024
    # shellcheck disable=SC2086 # several words
    [[ -z ${limits:-} ]] || ulimit $limits
}

# confined COMMAND..., which may be a function.
confined() (
    confine
    "$@"
)

# repeat TEXT COUNT
repeat() {
    perl -e 'print $ARGV[0] x $ARGV[1]' -- "$@"
}

# Sets $flood to a server's address, and $flood_pid.
start_flood() {
    mkdir flood
    perl "$(dirname "${BASH_SOURCE[0]}")/flood.pl" flood 3>&- &
    # shellcheck disable=SC2034 # for the test
    flood_pid=$!
    await test -s flood/port
    # shellcheck disable=SC2034
    flood=http://127.0.0.1:$(<flood/port)
}

# flood_with body|headers|values [MIB]: the first two have no end. The last is JSON of a little under
# that size, which takes 40 times as much once parsed.
flood_with() {
    printf '%s\n' 'printf "HTTP/1.1 200 OK\r\n"' >flood/reply
    case $1 in
    body) printf '%s\n' 'printf "\r\n"; exec cat /dev/zero' ;;
    headers) echo "exec yes X-Long: $(repeat a 1000)" ;;
    values) printf '%s\n' "perl -e 'print qq(\r\n[), q(1,) x (($2 << 19) - 2), q(1])'" ;;
    esac >>flood/reply
}
