# shellcheck shell=bash
# A real Chromium, driven through chromedriver. It can resolve no name, so it reaches no network.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=basics.bash
source "$(dirname "${BASH_SOURCE[0]}")/basics.bash"

# browser_start FOLDER, which takes the browser's files.
browser_start() {
    local log=$1/chromedriver.log port session
    local flags=(--headless --disable-gpu --disable-dev-shm-usage --hide-scrollbars
        --remote-debugging-pipe '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
        --no-proxy-server
        "--user-data-dir=$1/profile")
    # Chromium's sandbox does not work for root.
    ((EUID != 0)) || flags+=(--no-sandbox)
    : >"$log"
    HOME=$1 chromedriver --port=0 >"$log" 2>&1 3>&- &
    export browser_pid=$!
    await grep -q 'started successfully on port [0-9]*\.' "$log" || return
    port=$(sed -n 's/.*started successfully on port \([0-9]*\).*/\1/p' "$log")
    export browser_url=http://127.0.0.1:$port/session
    session=$(webdriver '' "$(printf '%s\n' "${flags[@]}" | jq -Rn '{capabilities: {alwaysMatch: {
        "goog:chromeOptions": {args: [inputs]},
        "goog:loggingPrefs": {browser: "ALL", performance: "ALL"}}}}')") || return
    browser_url+=/$(jq -r .sessionId <<<"$session")
    browser_emulate 1280 900 light
}

browser_stop() {
    [[ ${browser_pid:-} ]] || return 0
    curl --silent --noproxy '*' --max-time 30 -X DELETE "${browser_url:-}" >/dev/null || true
    kill "$browser_pid"
    browser_pid=
}

# webdriver PATH JSON prints the answer's value: a string as it is, and anything else as JSON.
webdriver() {
    local answer plain='^\{"value":((true|false|null|[0-9]+)|"([^"\]*)")\}$'
    answer=$(curl --silent --show-error --noproxy '*' --max-time 120 --json "$2" "$browser_url$1")
    # Most answers are simple, and jq takes longer to start than the browser to answer.
    if [[ $answer =~ $plain ]]; then
        printf '%s\n' "${BASH_REMATCH[2]}${BASH_REMATCH[3]}"
    else
        jq -nrc 'input.value | if type == "object" and .error then error(.message) else . end' \
            <<<"$answer"
    fi
}

# json_string TEXT. To start jq for it would take longer than the browser takes to answer.
json_string() {
    local text=${1//\\/\\\\}
    text=${text//\"/\\\"} text=${text//$'\n'/\\n} text=${text//$'\t'/\\t}
    printf '"%s"' "$text"
}

# devtools METHOD JSON
devtools() {
    webdriver /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

# browser_emulate WIDTH HEIGHT light|dark. A narrow screen is a phone's.
browser_emulate() {
    local phone=false scale=1
    (($1 > 600)) || phone=true scale=2
    devtools Emulation.setDeviceMetricsOverride \
        "{\"width\": $1, \"height\": $2, \"deviceScaleFactor\": $scale, \"mobile\": $phone}"
    devtools Emulation.setTouchEmulationEnabled "{\"enabled\": $phone}"
    devtools Emulation.setEmulatedMedia \
        "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"$3\"}]}"
} >/dev/null

browser_open() {
    webdriver /url "$(jq -n --arg path "$(realpath "$1")" '{url: "file://\($path)"}')" >/dev/null
}

# page EXPRESSION prints its value, once what is due has been drawn. one() and all() take a
# selector, and plot() a plot's title.
page() {
    webdriver /execute/sync "{\"args\": [], \"script\": $(json_string "
        const one = (selector) => document.querySelector(selector);
        const all = (selector) => [...document.querySelectorAll(selector)];
        const plot = (title) =>
            all('.plot').find((plot) => plot.querySelector('h3').textContent === title);
        const frame = () => new Promise(requestAnimationFrame);
        return frame().then(frame).then(() => ($1));")}"
}

# What the legend of a plot says.
legend() {
    page "[...plot('$1').querySelectorAll('.legend > button, .legend > b')]
        .map((key) => key.textContent).join(', ')"
}

# The rows of a section's first table, with "|" between the cells.
rows() {
    page "[...one('#$1 tbody').rows].map((row) => [...row.cells].map((cell) => cell.textContent)
        .join('|')).join('\n')"
}

# The console's messages since the last call, one a line.
browser_messages() {
    webdriver /se/log '{"type": "browser"}' | jq -r '.[].message'
}

# The addresses that pages have asked for since the last call, one a line.
browser_requests() {
    webdriver /se/log '{"type": "performance"}' | jq -r '.[].message | fromjson.message |
        select(.method == "Network.requestWillBeSent") | .params |
        select(.documentURL | startswith("chrome") | not) | .request.url'
}

# browser_picture FILE saves what is on the screen.
browser_picture() {
    page 0 >/dev/null
    devtools Page.captureScreenshot '{}' | jq -r .data | base64 -d >"$1"
}
