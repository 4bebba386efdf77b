# shellcheck shell=bash
# nomad serve with a munged of its own. A visitor is a uid, which needs no account; being one other
# than one's own takes root.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=browser.bash
source "$(dirname "${BASH_SOURCE[0]}")/browser.bash"

PATH=$NOMAD_PREFIX/bin:$PATH:/usr/sbin

# await, without the output.
web_await() { await "$@" &>/dev/null; }

# Sets $web_demo to the folder of a made-up site, which all of a run's tests share: change a copy.
web_demo() {
    export web_demo=$BATS_RUN_TMPDIR/web-demo
    # shellcheck disable=SC2016 # for the inner shell
    flock "$web_demo.lock" sh -c '[ -d "$1" ] || nomad demo "$1"' - "$web_demo" >/dev/null
}

# web_start [OPTION...] sets $web to the server's address. Call web_stop either way.
web_start() {
    web_dir=$(mktemp -d /tmp/nomad-web.XXXXXX)
    chmod 755 "$web_dir"
    export web_dir web_socket=${web_socket:-$web_dir/munge}
    if [[ ! -S $web_socket ]]; then
        head -c 128 /dev/urandom | install -m 600 /dev/stdin "$web_dir/key"
        munged --foreground --key-file="$web_dir/key" --socket="$web_socket" \
            --pid-file="$web_dir/pid" --seed-file="$web_dir/seed" &>/dev/null 3>&- &
        echo $! >>"$web_dir/pids"
    fi
    # Without a cache, since tests change the database between two requests.
    nomad serve --listen 127.0.0.1:0 --munge-socket "$web_socket" --cache 0 "$@" \
        &>"$web_dir/said" 3>&- &
    echo $! >>"$web_dir/pids"
    web_await munge -n -S "$web_socket"
    web_await test -s "$web_dir/said"
    web=$(sed -n 's|^Listening on \(.*\)/$|\1|p' "$web_dir/said")
    export web
    [[ $web ]] || { cat "$web_dir/said" && false; }
}

web_stop() {
    [[ ${web_dir:-} ]] || return 0
    xargs kill -KILL <"$web_dir/pids" 2>/dev/null || true
    rm -rf "$web_dir"
    [[ -S $web_socket ]] || web_socket=
    web_dir=
}

# as_uid UID COMMAND...
as_uid() {
    if (($1 == EUID)); then "${@:2}"; else setpriv --reuid "$1" --regid "$1" --clear-groups "${@:2}"; fi
}

# api UID|nobody 'ROUTE?QUERY' [CURL OPTION...] prints the body, and fails unless it is a 200.
api() {
    local proof=() method=${api_method:-GET}
    [[ $1 == nobody ]] || proof=(--header "Authorization: Munge $(
        as_uid "$1" munge -S "$web_socket" -s "$method /api/v1/${2%%\?*}")")
    curl --silent --globoff --noproxy '*' --max-time 60 --fail-with-body --request "$method" \
        "${proof[@]}" "${@:3}" "$web/api/v1/$2"
}

api_status() {
    api "$@" --output /dev/null --write-out '%{http_code}' || true
}

# visit PATH opens a view, and waits until nothing in it is loading.
visit() {
    webdriver /url "{\"url\": $(json_string "$web/$1")}" >/dev/null
    page_awaits "one('.visitor span, .empty') && !one('[aria-busy]')"
}

# leave_by EXPRESSION, which may load another page. chromedriver runs a script again if the page
# changes under it, and the mark, which the new page lacks, makes that harmless.
leave_by() {
    page 'window.left = true'
    page "window.left && ($1)"
} >/dev/null

# page_awaits EXPRESSION. The browser does the waiting, which starts no process; only a change of
# page ends that early.
page_awaits() {
    web_await page_holds "($1) || new Promise((answer) => {
        const look = (tries) => ($1) ? answer(true)
            : tries ? setTimeout(look, 20, tries - 1) : answer(false);
        look(250);
    })"
}

# page_holds EXPRESSION
page_holds() {
    [[ $(page "Promise.resolve($1).then(Boolean)") == true ]]
}

# sign_in UID, in the browser.
sign_in() {
    local path
    path=$(api_method=POST api "$1" sign-in-link | jq -r .path)
    visit "${path#/}"
}

# texts SELECTOR prints what each such element shows, with "|" between them.
texts() {
    page "all('$1').map((element) => element.innerText.replace(/\s+/g, ' ').trim()).join('|')"
}

# shows FOUND WANTED
shows() { same "$@"; }
