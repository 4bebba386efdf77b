#!/usr/bin/env bats
# nomad web, and the commands that ask the server where they cannot read the database.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/web.bash
source "$BATS_TEST_DIRNAME/../lib/web.bash"

setup_file() {
    ((EUID == 0)) || skip "being several users takes root"
    web_demo
    site=$(mktemp -d /tmp/nomad-client.XXXXXX)
    chmod 755 "$site"
    install -d -m 700 "$site/closed"
    install -d -m 777 "$site/out"
    install -m 644 "$web_demo/nomad.db" "$site/open.db"
    ln "$site/open.db" "$site/closed/nomad.db"
    # A user with a sampled job, who is also given an array with a tag and an odd name.
    local name
    IFS='|' read -r uid name id < <(one "uid, user_name, job_id FROM jobs
        WHERE use_source = 'sampler' AND state = 'COMPLETED' AND array_id IS NULL ORDER BY end_time DESC")
    array=$(one "array_id FROM jobs WHERE job_id = array_id || '_1' AND state = 'COMPLETED'
        ORDER BY end_time DESC")
    foreign=$(one "job_id FROM jobs WHERE uid != $uid AND array_id IS NULL ORDER BY end_time DESC")
    sqlite3 "$site/open.db" "UPDATE jobs SET uid = $uid, user_name = '$name', tag = 'a&b=c d',
        job_name = 'blåbær \"1\", <b>' WHERE array_id = '$array'"
    export site uid id array foreign
    start_with_frozen_clock
}

one() {
    sqlite3 "$site/open.db" "SELECT $1 LIMIT 1"
}

# $frozen/bin/nomad-report is nomad at one moment, and is also what a copy of the server runs.
start_with_frozen_clock() {
    # A program finds the others only if its path ends as it would when installed.
    export frozen=$site$NOMAD_PREFIX
    local library
    library=$(find /usr/lib{,64} -maxdepth 3 -name libfaketimeMT.so.1 | head -n 1)
    [[ $library ]] || skip 'needs libfaketime'
    install -D -m 755 /dev/stdin "$frozen/bin/nomad-report" <<EOF
#!/bin/sh
LD_PRELOAD=$library FAKETIME_FMT=%s FAKETIME=$EPOCHSECONDS FAKETIME_DONT_FAKE_MONOTONIC=1 NO_FAKE_STAT=1 \\
    ASAN_OPTIONS=verify_asan_link_order=0 exec "$NOMAD_PREFIX/bin/nomad" "\$@"
EOF
    install -D {"$NOMAD_PREFIX","$frozen"}/libexec/nomad/nomad-server
    # shellcheck disable=SC2317 # web_start calls it
    nomad() { TZ=America/Lima exec "$frozen/libexec/nomad/nomad-server" "${@:2}"; }
    web_start --db "$site/open.db"
    unset -f nomad
}

teardown_file() {
    web_stop
    rm -rf "${site:-}"
}

setup() {
    export NOMAD_CONFIG=$site/nomad.toml
    export TZ=Asia/Kathmandu LC_ALL=C.UTF-8
    unset NOMAD_DB
    configure "url = '$web/'"
    cd "$site" || return
}

teardown() {
    browser_stop
    stop_mock
}

# configure LINE...: those of [server], on a host that may not read the database.
configure() {
    printf '%s\n' "database = '$site/closed/nomad.db'" "slurm_bin = '$site/slurm'" '[server]' \
        "munge_socket = '$web_socket'" "$@" >"$NOMAD_CONFIG"
    [[ $* == *client_timeout* ]] || echo 'client_timeout = 60' >>"$NOMAD_CONFIG"
    chmod 644 "$NOMAD_CONFIG"
}

user() {
    as_uid "$uid" nomad "$@"
}

@test "the link of nomad web signs its user in, at the job's page" {
    run -0 --separate-stderr user web "$id"
    [[ $output == "$web/sign-in?job=$id#"* && ${#lines[@]} == 1 ]]
    # shellcheck disable=SC2154 # run sets it
    [[ $stderr == *"within 5 minutes"*"ssh -N -L ${web##*:}:127.0.0.1:${web##*:} "*"$HOSTNAME" ]]
    browser_start "$BATS_TEST_TMPDIR"
    visit "${output#"$web/"}"
    page_awaits "location.pathname === '/jobs/$id' && one('.eyebrow')"
    [[ $(page "fetch('/api/v1/me').then((reply) => reply.json()).then((me) => me.uid)") == "$uid" ]]
}

@test "nomad web finds the server by listen, --url or api_url" {
    configure "listen = ':${web##*:}'"
    [[ $(user web --json --cluster 'a&b' | jq -r .url) == "$web/sign-in?cluster=a%26b#"* ]]
    configure "url = 'https://portal.example.org/nomad'" "api_url = '$web'"
    run -0 user web --json
    [[ $(jq -c '[.url[:41], .valid_seconds, .tunnel]' <<<"$output") == \
        '["https://portal.example.org/nomad/sign-in#",300,null]' ]]
    [[ $(user web --url "HTTP://${web#*//}//" 2>/dev/null) == "$web/sign-in#"* ]]
}

@test "nomad web says what is wrong" {
    run -2 user web ../15
    [[ $output == *"is not a job's id"* ]]
    run -1 user web --munge-socket "$site/none"
    [[ $output == "nomad: cannot sign in to $web, since munged does not answer"* ]]
    configure "url = '${web#*//}'"
    run -1 user web
    [[ $output == "nomad: $NOMAD_CONFIG:5: url must be an address such as"* ]]
}

# outcome WORD...: the status, what was printed and to where, and the page that was written.
outcome() {
    local status=0 page=$site/out/page.html
    rm -f "$page"
    as_uid "$uid" "$frozen/bin/nomad-report" "$@" 2>"$site/errors" || status=$?
    echo "status $status"
    cat "$site/errors"
    [[ ! -e $page ]] || { stat -c 'page of %u' "$page" && cat "$page"; }
}

# both_ways PATTERN WORD...: the server gives the user what the database gives, and that matches.
both_ways() {
    echo "nomad ${*:2}"
    # The server keeps the path to itself.
    NOMAD_DB=$site/open.db outcome "${@:2}" | sed "s|$site/open.db|the database|" >"$site/read"
    outcome "${@:2}" >"$site/served"
    diff "$site/read" "$site/served"
    # shellcheck disable=SC2053 # it is a pattern
    [[ $(<"$site/served") == *$1* ]] || { head -n 20 "$site/served" && false; }
}

@test "nomad job prints the same through the server" {
    both_ways "$id*status 0*made up" job "$id"
    both_ways "status 0" job "$id" --all --run 1
    both_ways "\"id\":?\"$id\"" job --json "$id"
    both_ways "page of $uid*<title>Job $id*\"series\">{" job "$id" --html out/page.html
    both_ways "status 1*cannot write page.html" job "$id" --html page.html
    both_ways "blåbær*status 0" job "$array"
    both_ways "status 1*one job" job "$array" --html out/page.html
    both_ways "a&b=c d*status 0" job 'tag=a&b=c d' --from 400d --to today
    both_ways "status 0" job "$id" --compare "$array"_1
    both_ways "status 2" job "$id" --from today
    both_ways "status 1" job "$id" --run 9
    both_ways "status 1" job "$id" --steps
    both_ways "status 1*no nomad-$foreign/ here" job "$foreign"
    both_ways "status 1*no directory here has the tag" job --tag none
}

@test "nomad jobs, advise, status, stats, disk and similarity print the same through the server" {
    both_ways "blåbær*status 0" jobs --since 90d --tag 'a&b=c d'
    both_ways "WAIT*left out*status 0" jobs --all --lim 3 --sort=-wait --min time=1s --min cpus=1 -u "$uid"
    both_ways '"blåbær ""1"", <b>"*status 0' jobs --csv --all --limit 20000
    both_ways "status 0*left out" jobs --csv --all --limit 1
    both_ways '{"jobs"*status 0' jobs --json --to yesterday --limit 2
    both_ways "No jobs of yours match*status 0" jobs --name ''
    both_ways "status 0" advise "$id"
    both_ways '"time"*status 0' advise --json --name "$(one "job_name FROM jobs WHERE job_id = '$id'")"
    both_ways "status 1" advise "$foreign"
    both_ways "status 1" advise -- --db=/etc/passwd
    both_ways "Nodes*status 0" status
    both_ways "status 0" status --json
    both_ways "status 0" status --log --limit 3 --all
    both_ways "status 1*nowhere" status --cluster nowhere
    both_ways 'no cluster "nowhere"*status 0' jobs --cluster nowhere
    both_ways 'status 0*no cluster "nowhere"' stats --cluster nowhere --all
    both_ways "status 0" stats --by month --histogram
    both_ways "status 0" stats --waste --csv
    both_ways "status 1" stats --slow-nodes
    both_ways "/home*status 0" disk
    both_ways "status 0" similarity "$id" --limit 3
}

@test "the answer is in the user's locale and time zone, however those are set" {
    LC_ALL=C both_ways 'bl[?]b[?]r' jobs --all --tag 'a&b=c d'
    local zone ended
    ended=$(one "CAST(end_time AS INTEGER) FROM jobs WHERE job_id = '${array}_1'")
    install -m 644 /usr/share/zoneinfo/Asia/Tokyo out/copy
    for zone in Asia/Kathmandu :/usr/share/zoneinfo/Asia/Kolkata '<-0330>3:30' "$site/out/copy" '' unset; do
        TZ=$zone
        [[ $zone != unset ]] || unset TZ
        both_ways "$(date -d "@$ended" '+%F %T')" jobs --csv --all --tag 'a&b=c d'
    done
}

@test "a watch asks again each time" {
    local first second
    { read -r first && read -r second; } < <(user status --json --interval 0.1 3>&-)
    [[ $(jq -r .cluster <<<"$first") == made-up && $second == '{"'*'}' ]]
}

@test "the server takes no path, and no option but its routes'" {
    local query
    for query in 'jobs?db=x' 'jobs?operand=x' 'jobs?zone=/etc/localtime' 'jobs?zone-rule=../../x' \
        'jobs?zone=:x' 'job?operand=1&html=x' 'advise?backtest=x' 'stats?report-config=x' \
        'disk?operand=/' 'status?watch'; do
        [[ $(api_status "$uid" "terminal/$query") == 400 ]]
    done
    echo '{"format": 1, "job": {"id": "7", "name": "secret"}}' >closed/summary.json
    run -0 api 0 "terminal/job?operand=$site/closed/summary.json"
    [[ $(jq -c '.pieces[-1].stdout | fromjson | [.document, .look_elsewhere]' <<<"$output") == '[null,true]' ]]
    run -1 user disk /home
    [[ $output == *'takes no path'* ]]
    run -1 user advise --backtest out/advice.csv
    [[ $output == *'--backtest needs the database'* ]]
    run -1 user jobs --db closed/nomad.db
    [[ $output == *'Permission denied' ]]
}

# other_server DATABASE starts one with the present settings, and names it in them.
other_server() {
    nomad serve --listen 127.0.0.1:0 --db "$1" &>"$BATS_TEST_TMPDIR/said" 3>&- &
    mock=$!
    web_await grep Listening "$BATS_TEST_TMPDIR/said"
    mock_url=$(sed -n 's|^Listening on \(.*\)/$|\1|p' "$BATS_TEST_TMPDIR/said")
    configure "url = '$mock_url'"
}

@test "a server that has lost its database tells its log, and nomad job goes on" {
    ln open.db lost.db
    other_server "$site/lost.db"
    rm lost.db
    run -1 user jobs
    [[ $output == "nomad: the server at $mock_url answered: the site's data cannot be read now"* ]]
    grep -q lost.db "$BATS_TEST_TMPDIR/said"
    stand_in_for_sacct
    run -0 user job 900001
    [[ ${lines[0]} == *'cannot be read now'* && $output == *"from Slurm's accounting"* ]]
}

@test "an answer that is too large says what to do" {
    other_server open.db
    NOMAD_DB=/nonexistent run -1 nomad jobs --all --json
    [[ $output == 'nomad: the server sends up to 12 MiB'*'--limit' ]]
}

# A sacct that knows the user's job under a new id, as if it had just been run again.
stand_in_for_sacct() {
    mkdir -p slurm
    local like
    like=$(one "job_id FROM jobs WHERE uid = $uid AND array_id IS NULL AND state = 'COMPLETED'
        ORDER BY end_time DESC")
    awk -v id="$like" 'NR == 1 || sub("\\|" id "\\|" id, "|900001|900001")' "$web_demo/sacct.psv" >slurm/answer
    printf '#!/bin/sh\ncat %s\n' "$site/slurm/answer" >slurm/sacct
    chmod -R a+rX slurm
    chmod 755 slurm/sacct
}

@test "a job that only sacct has yet is advised from the history on the server" {
    stand_in_for_sacct
    both_ways '"history"*status 0' job 900001 --json
}

@test "the history on the server has nothing of a job that is described as another's" {
    local job name
    job=$(one "json_object('raw_id', raw_id, 'uid', uid, 'submit_time', submit_time,
        'run', json_object('state', state)) FROM jobs WHERE job_id = '$foreign'" | jq -Rr @uri)
    name=$(one "user_name FROM jobs WHERE job_id = '$foreign'")
    [[ $(api 0 "terminal/history?operand=$job") == *"$name"* ]]
    run -0 api "$uid" "terminal/history?operand=$job"
    [[ $output != *"$name"* ]]
}

stop_mock() {
    [[ -z ${mock:-} ]] || { kill -KILL "$mock" && wait "$mock"; } 2>/dev/null || mock=
}

# mock_server [STATUS BODY] answers every request so, or else never. It notes each after its port.
mock_server() {
    stop_mock
    rm -f "$BATS_TEST_TMPDIR/port"
    python3 - "$@" >"$BATS_TEST_TMPDIR/port" 3>&- <<'EOF' &
import http.server, signal, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        print("asked", flush=True)
        if len(sys.argv) < 3:
            signal.pause()
        self.send_response_only(int(sys.argv[1]))
        self.end_headers()
        self.wfile.write(sys.argv[2].encode())
server = http.server.HTTPServer(("127.0.0.1", 0), Handler)
print(server.server_port, flush=True)
server.serve_forever()
EOF
    mock=$!
    web_await test -s "$BATS_TEST_TMPDIR/port"
    mock_url=http://127.0.0.1:$(<"$BATS_TEST_TMPDIR/port")
    configure "url = '$mock_url'"
}

@test "a server that is newer, older, something else, slow or down gets a clear message" {
    mock_server 200 '{"format": 2, "version": "9.0"}'
    run -1 user jobs
    [[ $output == "nomad: the server at $mock_url is version 9.0, too new for this "* ]]
    mock_server 404 '{"error": "there is no such route"}'
    run -1 user status
    [[ $output == *'may be of another version'*'no such route' ]]
    mock_server 502 '<html>'
    run -1 user advise "$id"
    [[ $output == "nomad: the answer from $mock_url (HTTP 502) is not that of \"nomad serve\"" ]]

    stand_in_for_sacct
    mock_server
    configure "url = '$mock_url'" 'client_timeout = 0.2'
    run -0 user job 900001
    [[ ${lines[0]} == *"the server at $mock_url did not answer in 0.2 s" && $output == *"from Slurm's accounting"* ]]
    stop_mock
    configure "url = '$mock_url'"
    run -0 user job 900001 --compare 900001
    [[ ${lines[0]} == "nomad: cannot reach the server at $mock_url: "* && ${lines[1]} == 'nomad: B took as long as A' ]]
}

@test "a job's end reads history_dir and never asks the server, and nomad advise falls back on it" {
    mock_server 502 ''
    install -d history
    ln -f open.db "history/$uid.db"
    sed -i "1i history_dir = '$site/history'" "$NOMAD_CONFIG"
    local began=$((EPOCHSECONDS - 100))
    SLURM_SPANK_NOMAD=summary SLURM_NOMAD_RUN=batch:token:/ run -0 user job-end --record --no-directory \
        --wait=60 <<EOF
{"nomad_record":1}
{"job":{"id":"900002","uid":$uid,"name":"relax","scope":"batch","run":"token"}}
{"allocation":{"id":"900002","nodes":"n1"}}
{"step":{"id":"batch","started":$began,"ended":$EPOCHSECONDS,"exit_code":0}}
{"node":{"name":"n1","started":$began,"ended":$EPOCHSECONDS,"cpus":2,"cpu_seconds":50}}
EOF
    [[ $output == *'job 900002 "relax" completed'* && $(<"$BATS_TEST_TMPDIR/port") != *asked ]]
    run -0 user advise "$id"
    [[ ${lines[0]} == *'HTTP 502'* && $(<"$BATS_TEST_TMPDIR/port") == *asked ]]
}

@test "a private certificate needs its ca_file" {
    openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2 -subj /CN=head \
        -addext subjectAltName=IP:127.0.0.1 -keyout closed/key.pem -out ca.pem 2>/dev/null
    chmod 644 ca.pem
    configure "certificate = '$site/ca.pem'" "key = '$site/closed/key.pem'"
    other_server open.db
    run -1 user jobs
    [[ $output == *certificate*'ca_file under [server]'* ]]
    configure "url = '$mock_url'" "ca_file = '$site/ca.pem'"
    [[ $(user jobs --all --limit 1 --json | jq .jobs[0].uid) == "$uid" ]]
}

@test "nomad leaves libcurl to nomad-client" {
    [[ $(ldd "$NOMAD_PREFIX/bin/nomad") != *libcurl* ]]
    [[ $(ldd "$NOMAD_PREFIX/libexec/nomad/nomad-client") == *libcurl* ]]
}
