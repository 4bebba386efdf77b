# shellcheck shell=bash
# nomad-sender and nomad-receiver without a collector, and batches written by hand. A host is a
# folder with its spool, its nomad.toml and what it has said.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=records.bash
source "$(dirname "${BASH_SOURCE[0]}")/records.bash"

PATH=$PATH:/usr/sbin

# Two munged with different keys, at $realms/{ours,theirs}, and a CA with a certificate.
wire_setup_file() {
    local name
    realms=$(mktemp -d /tmp/nomad-munge.XXXXXX)
    export realms
    chmod 755 "$realms"
    for name in ours theirs; do
        head -c 128 /dev/urandom | install -m 600 /dev/stdin "$realms/$name.key"
        munged --foreground --key-file="$realms/$name.key" --socket="$realms/$name" \
            --pid-file="$realms/$name.pid" --seed-file="$realms/$name.seed" &>/dev/null 3>&- &
        echo $! >>"$realms/pids"
    done
    local new=(req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2)
    for name in ca other-ca; do
        openssl "${new[@]}" -subj "/CN=$name" -keyout "$realms/$name.key" -out "$realms/$name.pem"
    done
    openssl "${new[@]}" -subj /CN=hub -addext subjectAltName=IP:127.0.0.1 -CA "$realms/ca.pem" \
        -CAkey "$realms/ca.key" -keyout "$realms/hub.key" -out "$realms/hub.pem"
    for name in ours theirs; do eventually munge -n -S "$realms/$name"; done
}

wire_teardown_file() {
    xargs kill -KILL <"$realms/pids"
    rm -rf "$realms"
}

wire_setup() {
    cd "$BATS_TEST_TMPDIR" || return
    export LC_ALL=C
    started=() inside=()
    local name
    for name in any beta; do
        openssl rand -hex 32 | install -m 600 /dev/stdin $name.token
    done
    # shellcheck disable=SC2034 # settings for the tests
    {
        any="token_file = '$PWD/any.token'"
        beta="token_file = '$PWD/beta.token'"
        sites="sites = {beta = '$PWD/beta.token'}"
        tls="certificate = '$realms/hub.pem'"$'\n'"key = '$realms/hub.key'"
    }
}

wire_teardown() {
    { kill -KILL "${started[@]}" && wait "${started[@]}"; } 2>/dev/null || true
    tail -n 20 ./*/said 2>/dev/null || true
}

# From here on the programs and post() run in a network of their own, with only a loopback device.
isolate() {
    unshare --net true || skip "needs network namespaces"
    unshare --net sh -c 'ip link set lo up && touch isolated && exec sleep infinity' 3>&- &
    started+=($!)
    inside=(nsenter --net --target $!)
    eventually test -e isolated
}

# drop_root [PATH...]: from here on the programs and post() run as an ordinary user, who owns the
# tokens, the keys of TLS and those paths.
drop_root() {
    give_stranger ./*.token "$realms"/{hub,ca}.key "$@"
    chmod 777 .
    umask 0
    inside+=("${become_stranger[@]}")
}

# host NAME [SETTING...]: the settings are of [tree].
host() {
    mkdir -p "$1"
    printf '%s\n' '[tree]' "${@:2}" >"$1/nomad.toml"
}

# become sender|receiver HOST [OPTION...], in a subshell.
become() {
    exec "${inside[@]}" "$NOMAD_PREFIX/libexec/nomad/nomad-$1" --config "$PWD/$2/nomad.toml" --node "$2" \
        --spool "$PWD/$2/spool" --cluster "${cluster:-alpha}" \
        --munge-socket "$realms/${realm:-ours}" "${@:3}"
}

# The same in the background, until it is ready. Sets $pid.
start() {
    rm -f ready
    become "$@" --ready 7 7>ready 2>>"$2/said" 3>&- &
    pid=$!
    started+=("$pid")
    eventually test -s ready
}

# listen HOST [SETTING...] sets $port, unless it is given, and $url.
listen() {
    host "$@"
    port=${at_port:-$(free_port)}
    url=http://127.0.0.1:$port
    [[ $* != *certificate* ]] || url=https://127.0.0.1:$port
    start receiver "$1" --listen "127.0.0.1:$port"
}

# parcel NUMBER [CLUSTER [ITEM]]
parcel() {
    printf '{"stream":"s","number":%d,"cluster":"%s","node":"n1","time":1000,"items":[%s]}\n' \
        "$1" "${2:-alpha}" "${3:-}"
}

# batch [CARGO] makes one of the parcels on its input.
batch() {
    { echo "{\"format\":1,\"cargo\":\"${1:-samples}\"}" && cat; } >lines
    zstd -qc lines
}

# outbox HOST [FILTER] prints what jq makes of each parcel there; by default, the numbers of those
# that parcel() made.
outbox() {
    find "$1/spool/outbox" -maxdepth 1 -name '[fs]*' | sort | xargs -r zstd -dc |
        jq -r "select(.stream) | ${2:-select(.stream == \"s\").number}" | paste -sd ' '
}

# outbox_is HOST WANTED [FILTER]
outbox_is() {
    [[ $(outbox "$1" "${3:-}") == "$2" ]]
}

# post AUTHORIZATION FILE [CURL-OPTION...] prints the status and the answer.
post() {
    local status
    status=$("${inside[@]}" curl -q -s --noproxy '*' --cacert "$realms/ca.pem" -H "Authorization: $1" -D headers \
        --data-binary "@$2" -o answer -w '%{http_code}' "${@:3}" "$url/v1/batches")
    echo "$status $(<answer)"
}

# munged_for FILE [COMMAND...]: an authorization, made under that command.
munged_for() {
    local sum
    sum=$(sha256sum <"$1")
    echo "Munge $("${@:2}" munge -S "$realms/${realm:-ours}" -s "POST /v1/batches ${sum%% *}")"
}

bearer() {
    echo "Bearer $(<"$1.token")"
}
