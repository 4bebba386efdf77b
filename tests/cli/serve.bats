#!/usr/bin/env bats
# nomad serve itself: its ways in, headers, errors and limits. tests/unit/web_runs.c has the queue.
# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2030,SC2031 # each test has its own server

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/web.bash
source "$BATS_TEST_DIRNAME/../lib/web.bash"
# shellcheck source=../lib/limits.bash
source "$BATS_TEST_DIRNAME/../lib/limits.bash"
# shellcheck source=../lib/syscheck.bash
source "$BATS_TEST_DIRNAME/../lib/syscheck.bash"

setup_file() {
    ((EUID == 0)) || skip "being several users takes root"
    web_demo
}

setup() {
    dir=$(mktemp -d /tmp/nomad-serve.XXXXXX)
    chmod 755 "$dir"
    cd "$dir" || return
    db=$web_demo/nomad.db
}

teardown() {
    web_stop
    rm -rf "$dir"
}

# configure LINE... of [server]
configure() {
    printf '%s\n' '[server]' "$@" >nomad.toml
}

# serve LINE... sets $server to its pid.
serve() {
    configure "$@"
    web_start --db "$db" --config nomad.toml "${flags[@]}"
    server=$(tail -n 1 "$web_dir/pids")
}

# refuses MESSAGE LINE...
refuses() {
    configure "${@:2}"
    run -1 timeout 60 nomad serve --db "$db" --config nomad.toml --munge-socket "$dir/none"
    [[ $output == *"$1"* ]]
}

get() {
    curl --silent --globoff --noproxy '*' --max-time 60 "$@"
}

status_of() {
    get --output /dev/null --write-out '%{http_code}' "$@"
}

# header NAME, of the reply that --dump-header left in "headers".
header() {
    sed -n "s/^$1: \(.*\)\r/\1/Ip" headers
}

# trade LINK [CURL OPTION...] as the page's script does. The cookie goes to "jar".
trade() {
    status_of --dump-header headers --cookie-jar jar --header 'X-Requested-With: test' \
        --data "${1#*#}" "${@:2}" "$web/sign-in"
}

link_for() {
    api_method=POST api "$1" sign-in-link "${@:2}" | jq -r .path
}

# stand_in SCRIPT takes the place of nomad-report, in a copy of the installation. It first adds its
# pid to "runs".
stand_in() {
    local copy=$dir/copy$NOMAD_PREFIX
    mkdir -p "$copy"/{bin,libexec/nomad}
    cp "$NOMAD_PREFIX/libexec/nomad/nomad-server" "$copy/libexec/nomad"
    printf '#!/bin/sh\nshift\nexec %s "$@"\n' "$copy/libexec/nomad/nomad-server" >"$copy/bin/nomad"
    printf '#!/bin/sh\ncd %s\necho $$ >>runs\n%s\n' "$dir" "$1" >"$copy/bin/nomad-report"
    chmod +x "$copy"/bin/*
    PATH=$copy/bin:$PATH
}

is_gone() {
    [[ ! -e /proc/$1 ]]
}

make_certificate() {
    local new=(req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1)
    openssl "${new[@]}" -subj /CN=ca -keyout ca.key -out ca.pem
    openssl "${new[@]}" -subj /CN=head -addext subjectAltName=IP:127.0.0.1 -CA ca.pem \
        -CAkey ca.key -keyout head.key -out head.pem
    tls=("certificate = '$dir/head.pem'" "key = '$dir/head.key'")
} 2>/dev/null

@test "an ordinary user without MUNGE is given a link to their own demo site" {
    local uid=1900123 link
    install -o $uid -m 600 "$db" nomad.db
    chown $uid .
    web_dir=$dir
    env -u JOURNAL_STREAM setpriv --reuid $uid --regid $uid --clear-groups \
        nomad serve --db nomad.db --listen 127.0.0.1:0 --munge-socket "$dir/none" &>said 3>&- &
    echo $! >pids
    web_await grep -q 'sign-in#' said
    link=$(grep -o 'http.*#.*' said)
    web=${link%/sign-in#*}
    [[ $(trade "$link") == 200 ]]
    [[ $(header Set-Cookie) == nomad_session=*'; Max-Age=43200; HttpOnly; SameSite=Strict' ]]
    [[ $(get --cookie jar "$web/api/v1/me" | jq -c '[.uid, .admin]') == "[$uid,true]" ]]
    [[ $(get --cookie jar "$web/api/v1/jobs?limit=3" | jq '.jobs | length') == 3 ]]
    [[ $(trade "$link") == 401 ]]
}

@test "a link is not written to the journal" {
    web_dir=$dir
    JOURNAL_STREAM=8:1 nomad serve --db absent.db --listen 127.0.0.1:0 --munge-socket "$dir/none" \
        &>said 3>&- &
    echo $! >pids
    web_await grep -q "cannot read the database $dir/absent.db" said
    run ! grep sign-in said
}

@test "with a certificate it speaks only TLS, and its cookie is Secure" {
    make_certificate
    serve "${tls[@]}"
    [[ $web == https://* ]]
    [[ $(trade "$(link_for 7 --cacert ca.pem)" --cacert ca.pem) == 200 ]]
    [[ $(header Set-Cookie) == *'; HttpOnly; SameSite=Strict; Secure' ]]
    [[ $(get --cacert ca.pem --cookie jar "$web/api/v1/me" | jq .uid) == 7 ]]
    run ! get "${web/https/http}/"
    chmod 644 head.key
    refuses head.key 'listen = "127.0.0.1:0"' "${tls[@]}"
    refuses 'both a certificate and its key' 'listen = "127.0.0.1:0"' "${tls[0]}"
}

@test "plain HTTP goes beyond loopback only if the admin says so" {
    refuses 'in the clear' 'listen = "127.0.0.1:0"' 'url = "http://head.invalid/nomad"'
    unshare --net true || skip "it needs a network namespace"
    local serve=(unshare --net nomad serve --db "$db" --config nomad.toml --munge-socket "$dir/none")
    configure 'listen = "0.0.0.0:8470"'
    run -1 timeout 60 "${serve[@]}"
    [[ $output == *'in the clear'*'allow_plain_http = true' ]]
    configure 'listen = "0.0.0.0:8470"' 'allow_plain_http = true'
    web_dir=$dir
    "${serve[@]}" &>said 3>&- &
    echo $! >pids
    web_await grep -qx 'Listening on http://0.0.0.0:8470/' said
}

@test "the user's header counts only on the proxy's socket, from the proxy's account" {
    local proxy=("proxy_socket = '$dir/proxy'" 'proxy_user = "daemon"')
    through() {
        as_uid "$1" curl --silent --noproxy '*' --unix-socket "$dir/proxy" \
            --header "X-Forwarded-User: $2" http://localhost/api/v1/me
    }
    serve "${proxy[@]}"
    [[ $(through 1 bin) == *'not signed in'* ]]
    web_stop
    # The socket of the server that was killed is still there.
    web_await is_gone "$server"
    serve "${proxy[@]}" 'proxy_header = "X-Forwarded-User"'
    [[ $(through 1 bin | jq -c '[.uid, .user, .admin, .proxied]') == '[2,"bin",false,true]' ]]
    [[ $(through 2 bin) == *'this socket is for the front proxy'* ]]
    [[ $(through 0 bin) == *'this socket is for the front proxy'* ]]
    [[ $(through 1 root) == *'root cannot sign in'* ]]
    [[ $(through 1 'bin, daemon') == *'has no account here'* ]]
    [[ $(through 1 '') == *'not signed in'* ]]
    [[ $(status_of --header 'X-Forwarded-User: bin' "$web/api/v1/me") == 401 ]]
    refuses 'Address already in use' 'listen = "127.0.0.1:0"' "${proxy[@]}"
    [[ -S proxy ]]
    refuses 'needs both proxy_socket and proxy_user' 'proxy_header = "X-Forwarded-User"'
    refuses "is no account's name" "${proxy[0]}" 'proxy_user = "no-such-account"'
    kill "$server"
    wait "$server"
    [[ ! -e proxy ]]
}

@test "every reply has the policy, assets last, and large answers are compressed and tagged" {
    serve
    local script tag list='jobs?from=2000-01-01&limit=100'
    script=$(get --dump-header headers "$web/jobs/1" | sed -n 's|.*src="\.\./\([^"]*\)".*|\1|p')
    [[ $(header Content-Security-Policy) == "default-src 'none'; script-src 'self'; "* ]]
    [[ $(header Content-Security-Policy) != *unsafe* && $(header Cache-Control) == no-store ]]
    [[ $(header X-Content-Type-Options) == nosniff && $(header Referrer-Policy) == no-referrer ]]
    script=${script/main/parts}
    get --dump-header headers --header 'Accept-Encoding: br, gzip' "$web/$script" | gunzip |
        cmp - "$BATS_TEST_DIRNAME/../../reporter/web/app/parts.js"
    [[ $(header Cache-Control) == *immutable && $(header Vary) == Accept-Encoding ]]
    get --dump-header headers --header 'Accept-Encoding: gzip;q=0' "$web/$script" >/dev/null
    [[ -z $(header Content-Encoding) ]]

    [[ $(api 0 "$list" --compressed --dump-header headers | jq '.jobs | length') == 100 ]]
    [[ $(header Content-Encoding) == gzip && $(header Cache-Control) == 'private, no-cache'* ]]
    tag=$(header ETag)
    [[ $(api_status 0 "$list" --header "If-None-Match: $tag") == 304 ]]
    [[ $(api_status 0 "${list}0" --header "If-None-Match: $tag") == 200 ]]
    [[ $(api_status nobody "$list" --header "If-None-Match: $tag") == 401 ]]
    api 0 me --dump-header headers
    [[ $(header Cache-Control) == no-store ]]
}

# answers STATUS UID ROUTE TEXT, and names no path of the server's.
answers() {
    run api "$2" "$3" --write-out '%{http_code}'
    [[ $output == *"$4"*"$1" && $output != *"$dir"* && $output != *.db* ]]
}

@test "404 is for what does not exist, and 503 for what cannot be read" {
    cp "$db" real.db
    ln -s real.db nomad.db
    db=nomad.db
    serve
    local id route
    id=$(api 0 'jobs?limit=1&source=sacct&state=completed' | jq -r '.jobs[0].id')
    answers 404 0 jobs/99999999 'in the database'
    answers 404 0 jobs/99999999/advice 'in the database'
    answers 404 0 jobs/99999999/similar 'in the database'
    for route in job advise similarity; do
        answers 200 7 "terminal/$route?operand=99999999" 'in the database'
    done
    answers 404 0 'site?cluster=other' 'no cluster'
    answers 404 0 nothing 'no such route'
    answers 400 0 'jobs?from=then' 'is not a date'
    [[ $(api 0 'jobs?from=then') != *--help* ]]
    answers 200 7 'terminal/jobs?from=then' 'nomad jobs --help'
    answers 403 7 'stats?slow-nodes' ''
    answers 422 0 "jobs/$id?steps" --steps
    echo 'not toml' >nomad.toml
    answers 503 0 jobs "the server's log says why"
    answers 503 7 terminal/jobs "the server's log says why"
    grep -q "jobs failed: $dir/nomad.toml:1" "$web_dir/said"
    configure
    # Its first pages are whole, so it opens.
    dd if=/dev/zero of=real.db bs=4096 seek=100 count=$(($(stat -c %s real.db) / 4096 - 100)) \
        conv=notrunc status=none
    answers 503 0 "jobs/$id" 'cannot be read'
    rm real.db
    for route in jobs "jobs/$id" "jobs/$id/similar" "jobs/$id/advice" stats status alerts site; do
        answers 503 0 "$route" 'cannot be read'
    done
}

@test "requests past the limits are refused" {
    serve
    [[ $(api_status 0 'jobs?limit=10001') == 400 ]]
    [[ $(api_status 0 "jobs?$(printf 'tag=a&%.0s' {1..24})tag=a") == 400 ]]
    [[ $(trade "#$(printf '%01024d' 0)") == 401 && $(trade "#$(printf '%01025d' 0)") == 413 ]]
    [[ $(status_of --header "X-Long: $(printf '%033000d' 0)" "$web/") == 431 ]]
    [[ $(status_of "$web/$(printf '%033000d' 0)") == 414 ]]
    [[ $(status_of --data '' "$web/sign-out") == 403 ]]
}

@test "connections past the limit are closed, until one ends" {
    serve 'connections = 4'
    local first fd
    exec {first}<>"/dev/tcp/127.0.0.1/${web##*:}"
    exec {fd}<>"/dev/tcp/127.0.0.1/${web##*:}"
    exec {fd}<>"/dev/tcp/127.0.0.1/${web##*:}"
    run ! get "$web/"
    exec {first}>&- {fd}>&-
    web_await get --fail "$web/"
}

@test "a report that is too slow or too large, or that crashes, is ended and explained" {
    # shellcheck disable=SC2016 # for the stand-in
    stand_in 'case $1 in jobs) exec sleep 600 ;; stats) exec yes ;; *) kill -SEGV $$ ;; esac'
    serve 'timeout = 0.2'
    answers 503 0 jobs 'took over 0.2 s'
    web_stop
    serve
    answers 422 0 stats 'over 15 MiB'
    answers 500 0 status 'the report failed'
    local pid
    while read -r pid; do is_gone "$pid"; done <runs
}

@test "50 clients on one page cost one run" {
    stand_in 'echo {}'
    flags=(--cache 300)
    serve
    trade "$(link_for 7)"
    [[ $(get --cookie jar --parallel --parallel-immediate --parallel-max 50 \
        "$web/api/v1/status#"{1..50} 2>/dev/null | grep -c '{}') == 50 ]]
    [[ $(wc -l <runs) == 1 ]]
    api 8 status
    [[ $(wc -l <runs) == 2 ]]
}

# Sends 300 requests at once, for a report that waits until open_gate. Sets $rush.
rush_confined_server() {
    stand_in 'flock gate echo {}'
    # shellcheck disable=SC2317 # for web_start
    nomad() { kib=1000000 confine && exec nomad "$@"; }
    serve 'timeout = 300'
    trade "$(link_for 7)"
    exec {gate}>gate
    flock "$gate"
    get --no-progress-meter --cookie jar --parallel --parallel-immediate --parallel-max 300 \
        --header 'Connection: close' --write-out '%{stderr}%{http_code}\n' \
        "$web/api/v1/status#"{1..300} >/dev/null 2>statuses 3>&- &
    rush=$!
}

open_gate() {
    flock --unlock "$gate"
    wait "$rush"
}

refusals_are() {
    [[ $(grep -c 429 statuses) == "$1" ]]
}

@test "under ulimit, 128 of a user's requests wait and the rest are refused" {
    rush_confined_server
    await refusals_are 172
    open_gate
    same "$(grep -c 200 statuses)" 128
}

@test "a server that may have only 128 descriptors answers a rush, and goes on" {
    is_full() { [[ $(find "/proc/$server/fd" -type l | wc -l) -ge 120 ]]; }
    limits='-n 128' rush_confined_server
    await is_full
    open_gate
    same "$(grep -cE '^(200|429|503)$' statuses)" 300
    same "$(api 7 status)" '{}'
}

@test "on SIGTERM it ends its reports and exits with 0" {
    stand_in 'exec sleep 600'
    serve 'timeout = 600'
    api 0 jobs 3>&- &
    web_await test -s runs
    kill "$server"
    wait "$server"
    is_gone "$(<runs)"
}

@test "syscheck tells what would stop the server, and what it lacks" {
    make_certificate
    serve
    local usual=("listen = '${web#*//}'" "munge_socket = '$web_socket'")
    syscheck_flags=(--config nomad.toml --db "$db" --spool "$dir/spool" --no-plugin)
    # So that it asks no Slurm.
    mkdir empty
    check() {
        configure "${@:3}"
        sed -i "1i slurm_bin = '$dir/empty'" nomad.toml
        finds server "$1" "$2"
    }
    check ok 'can listen on 127.0.0.1' "${usual[@]}" "${tls[@]}"
    check failed 'not a certificate and its' "${usual[@]}" "${tls[0]}" "key = '$dir/ca.key'"
    check failed 'nomad.toml:5: unknown setting "worker"' "${usual[@]}" 'worker = 3'
    check warning 'munged does not answer' "munge_socket = '$dir/none'"
    check warning "is no group's name" "${usual[@]}" 'admin_group = "no-such-group"'
    syscheck_flags[3]=$dir/absent.db
    check skipped 'where the database' "certificate = '$dir/absent'"
}
