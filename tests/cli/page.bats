#!/usr/bin/env bats
# report.html, in Chromium. Whatever a test does, the page logs nothing and fetches nothing.
# shellcheck source-path=SCRIPTDIR disable=SC2016 # the quoted text is JavaScript

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/browser.bash
source "$BATS_TEST_DIRNAME/../lib/browser.bash"
# shellcheck source=../lib/history.bash
source "$BATS_TEST_DIRNAME/../lib/history.bash"
# shellcheck source=../lib/large_job.bash
source "$BATS_TEST_DIRNAME/../lib/large_job.bash"
# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

setup_file() {
    command -v chromedriver >/dev/null || skip "needs Chromium and chromedriver"
    browser_start "$BATS_FILE_TMPDIR"
    export week=$BATS_FILE_TMPDIR/week
    write_large_job "$week" 3
    "$NOMAD_PREFIX/bin/nomad" job "$week" --html "$week.html"
}

teardown_file() {
    browser_stop
}

setup() {
    records_setup
    cd "$BATS_TEST_TMPDIR" || return
    browser_emulate 1280 900 light
}

teardown() {
    local messages requests
    messages=$(browser_messages) requests=$(browser_requests | sed '\|^file:///.*\.html$|d')
    same "$messages$requests" ''
}

# shows EXPRESSION VALUE
shows() {
    same "$(page "$1")" "$2"
}

choose() {
    page "Object.assign($1, {value: '$2'}).dispatchEvent(new Event('change'))" >/dev/null
}

# place PLOT ACROSS [DOWN] brings a plot into sight, and prints a place on it as members of JSON.
place() {
    page "plot('$1').scrollIntoView({block: 'center'})" >/dev/null
    page "(({left, top, width, height}) => \`\"x\": \${Math.round(left + width * $2)},
        \"y\": \${Math.round(top + height * ${3:-0.5})}\`)(
        plot('$1').querySelector('canvas').getBoundingClientRect())"
}

# mouse Moved|Pressed|Released PLACE [CLICKS]
mouse() {
    local button=left
    [[ $1 != Moved ]] || button=none
    devtools Input.dispatchMouseEvent \
        "{\"type\": \"mouse$1\", $2, \"button\": \"$button\", \"clickCount\": ${3:-1}}" >/dev/null
}

# drag PLOT FROM TO
drag() {
    local from to
    from=$(place "$1" "$2") to=$(place "$1" "$3")
    mouse Pressed "$from"
    devtools Input.dispatchMouseEvent "{\"type\": \"mouseMoved\", $to, \"button\": \"left\"}" \
        >/dev/null
    mouse Released "$to"
}

# fingers Start|Move|End [PLACE PLACE]
fingers() {
    devtools Input.dispatchTouchEvent "{\"type\": \"touch$1\",
        \"touchPoints\": [${2:+{$2, \"id\": 0\}, {$3, \"id\": 1\}}]}" >/dev/null
}

# pixel PLOT ACROSS DOWN prints the colour that was drawn there.
pixel() {
    place "$1" 0 >/dev/null
    page "((pen, canvas) => {
            pen.drawImage(canvas, -Math.floor(canvas.width * $2), -Math.floor(canvas.height * $3));
            return pen.getImageData(0, 0, 1, 1).data.join();
        })(new OffscreenCanvas(1, 1).getContext('2d'), plot('$1').querySelector('canvas'))"
}

# open_edited FILTER: the page of the week's summary alone, as jq changes it.
open_edited() {
    jq "$1" "$week/summary.json" >edited.json
    "$nomad" job edited.json --html edited.html
    browser_open edited.html
}

@test "a real run leaves a page with its figures and its memory's peak" {
    "$nomad" run --out run -i 0.1 -- "$NOMAD_WORKLOAD" hold 200 1 2>summary
    grep -q 'Plots and data: run/report.html$' summary
    browser_open run/report.html
    shows 'one(".title").innerText' $'workload\nCompleted'
    local peak
    peak=$(jq '.memory.peak_bytes / 1048576 | round' run/summary.json)
    shows 'all(".tile")[1].innerText.split("\n").filter(Boolean)' \
        "[\"Memory\",\"$peak MiB\",\"at its peak\"]"
    [[ $(legend Memory) == 'Needed 20'[0-9]' MiB'* ]]
}

@test "a stored job's page has the verdict and the advice above the timelines" {
    write_record 41 samples=20
    collect
    run -0 "$nomad" job 41 --html job.html
    same "$output" ''
    browser_open job.html
    shows 'all("section").slice(0, 2).map((section) => section.id)' '["verdict","timelines"]'
    shows 'one(".dial b").textContent' 81
    shows 'one(".advice li").textContent' "$("$nomad" job --json 41 | jq -r '.advice[0].text')"
    shows 'all(".tile > b").map((b) => b.textContent)' '["50%","1.0 GiB","1m 40s","not measured"]'
    same "$(legend CPU)" 'Busy 0.2'
}

@test "a job named <script> is only text, and so is every other name" {
    local name='</script><script>alert(1)</script><img src=x><!--&amp;'
    write_record 41 'name=<script>'
    collect
    "$nomad" job 41 --html job.html
    browser_open job.html
    shows '[document.title, one("h1").textContent]' '["Job 41 <script>","<script>"]'

    cp -r "$week" named
    sed -i "s|/scratch|${name//&/\\&}|" named/n*/totals-1.jsonl
    jq --arg name "$name" '.advice = [{text: ""}] | .notes = [""] | .sbatch = "" |
        .not_measured[$name] = "" | (.. | strings) = $name' "$week/summary.json" >named/summary.json
    "$nomad" job named --html named.html
    browser_open named.html
    same "$(page 'all("h1, .advice li, .next code, .phases button, #gpus td:first-child")
        .concat(all(".plot h3").filter((h3) => h3.textContent[0] === "<"))
        .map((element) => element.textContent).join("\n")' | uniq -c)" "     19 $name"
    shows '[document.scripts.length, document.images.length]' '[3,0]'
}

@test "the page's policy stops what it did not bring, and the test would see it" {
    sed 's|<body>|&<script>document.title = "ran"</script><img src="x.png">|' "$week.html" >more.html
    browser_open more.html
    shows document.title 'Job 7 climate'
    same "$(browser_messages | grep -c 'Content Security Policy')" 2
    browser_requests >/dev/null
}

@test "without its script the page is the plain summary" {
    sed '/^<script>/,/^<\/script>/d' "$week.html" >plain.html
    browser_open plain.html
    shows 'one("pre").textContent' "$(LC_ALL=C.UTF-8 "$nomad" job "$week")"
}

@test "the whole job is the sum of its nodes, and each node can be seen alone" {
    browser_open "$week.html"
    same "$(legend CPU)" 'Busy 320'
    same "$(legend 'GPU use')" 'All 10.8'
    shows 'all(".plot h3").map((h3) => h3.textContent).join()' \
        "CPU,Each node,Each core,Threads,Memory,Each GPU,GPU use,GPU memory,GPU power,$(
        )GPU temperature,I/O,/home,/scratch,Network,Power,Temperature"
    mouse Moved "$(place 'Each node' 0.61)"
    same "$(legend 'Each node')" 'n2: 100%'
    mouse Moved "$(place 'Each node' 0.3)"
    same "$(legend 'Each node'), $(legend CPU)" 'n2: 75%, Busy 288'
    choose 'plot("Each node").querySelector("select")' Memory
    mouse Moved "$(place 'Each node' 0.61)"
    same "$(legend 'Each node')" 'n2: 240 GiB'

    mouse Pressed "$(place 'Each node' 0.61)"
    mouse Released "$(place 'Each node' 0.61)"
    shows 'one(".toolbar select").value' n2
    page 'all("#nodes td button")[2].click()' >/dev/null
    shows 'one(".toolbar select").value' n3
    same "$(legend 'GPU use')" 'GPU 0 90%, GPU 1 90%, GPU 2 90%, GPU 3 90%'
}

@test "a drag, a phase and the keys move all the plots together" {
    browser_open "$week.html"
    local spike='31,85,184,255'
    [[ $(pixel 'Each node' 0.61 0.5) == "$spike" && $(pixel 'Each node' 0.5 0.5) != "$spike" ]]
    drag Memory 0.59 0.628
    [[ $(page 'one(".status").textContent') == 'Peaks from 4d 3h '*' to 4d 9h '* ]]
    same "$(pixel 'Each node' 0.5 0.5)" "$spike"
    shows 'all(".lane button:not([hidden])").map((bar) => bar.textContent)' '["4 model","control"]'

    page 'one(".phases button").click()' >/dev/null
    shows 'one(".status").textContent' 'Peaks from 0 to 2d 13h 36m'
    same "$(legend CPU)" 'Busy 288'
    page 'one(".timelines").focus()' >/dev/null
    devtools Input.dispatchKeyEvent '{"type": "keyDown", "key": "0"}' >/dev/null
    shows 'one(".status").textContent' 'Peaks of the whole run'
    same "$(legend CPU)" 'Busy 320'
}

@test "on a phone nothing is too wide, and two fingers zoom" {
    browser_emulate 360 740 light
    browser_open "$week.html"
    shows '[innerWidth, document.documentElement.scrollWidth]' '[360,360]'
    fingers Start "$(place CPU 0.4)" "$(place CPU 0.6)"
    fingers Move "$(place CPU 0.3)" "$(place CPU 0.7)"
    fingers Move "$(place CPU 0.1)" "$(place CPU 0.9)"
    fingers End
    [[ $(page 'one(".status").textContent') == 'Peaks from 2d 1'*' to 4d '* ]]
}

@test "it follows the system into the dark, plots and all, and a button turns it back" {
    browser_emulate 1280 900 dark
    browser_open "$week.html"
    shows 'getComputedStyle(document.body).backgroundColor' 'rgb(15, 18, 23)'
    same "$(pixel 'Each node' 0.61 0.5)" '159,208,255,255'
    page 'one(".theme").click()' >/dev/null
    shows 'getComputedStyle(document.body).backgroundColor' 'rgb(244, 245, 247)'
    same "$(pixel 'Each node' 0.61 0.5)" '31,85,184,255'
}

@test "tables give their figures with units, sort, and open up" {
    browser_open "$week.html"
    same "$(rows gpus | head -n 1)" 'n1|0|NVIDIA H100 80GB HBM3|90%|31 GiB|330 W'
    same "$(rows mpi)" 'MPI_Allreduce|81,234,567|35879d 15h|605 GiB'
    same "$(rows energy | head -n 1)" 'n1|55 kWh|360 W|RAPL'
    shows 'all("#energy dd").map((dd) => dd.textContent).join()' \
        '166 kWh,990 W,1.1 kW,not measured,83 kWh,100%'
    [[ $(page 'one("#energy .note").textContent') == 'These figures are of the whole node'* ]]
    local ranks='all("#mpi .table")[1]'
    shows "$ranks.querySelector('.note').textContent" '12 of 384'
    page "$ranks.querySelectorAll('th button')[1].click()" >/dev/null
    shows "$ranks.querySelector('td').textContent" 383
    page "$ranks.querySelector('.more button').click()" >/dev/null
    shows "$ranks.querySelector('tbody').rows.length" 384
}

@test "troubles are marked on the axis, and what was not measured says why" {
    open_edited '.stalls = [{program: "dd", mount: "/home", since: (.job.started + 302400),
            seconds: 60480}] |
        .time_spent = {running_seconds: 30, io_wait_seconds: 10, reclaim_seconds: null} |
        .energy = null | .not_measured = {energy: "no RAPL"} |
        .sources = {power: {nodes: 0, reason: "no RAPL"},
            lustre: {nodes: 0, reason: "not mounted"}, nfs: {nodes: 3}}'
    shows '((bar, lane) => [bar.textContent, ...[bar.offsetLeft, bar.offsetWidth].map((pixels) =>
        Math.round(pixels / lane.offsetWidth * 100))])(one(".trouble button"), one(".lane"))' \
        '["dd stalled",50,10]'
    shows 'all("#where-the-time-went dd").map((dd) => dd.textContent).join()' \
        '75% 30s,not measured,25% 10s,not measured,not measured'
    shows 'one("#not-measured dl").innerText' $'Energy\nNo RAPL\nLustre\nNot mounted'
    shows 'one("#energy")' null
}

@test "a running job's sum ends where its slowest node last wrote" {
    cp -r "$week" running
    jq '.job.state = "UNKNOWN" | .progress = {status: "running", updated: (.job.started + 302400),
        checked: (.job.started + 604800), silent_nodes: [{name: "n3", since: .job.started}]}' \
        "$week/summary.json" >running/summary.json
    "$nomad" job running --html running.html
    browser_open running.html
    [[ $(page 'one(".title .pill").textContent') == \
        "Running, as of $(LC_ALL=C date -d "@$(jq '.progress.updated | floor' running/summary.json)" '+%-d %b %Y')"* ]]
    shows 'one(".trouble button").textContent' 'n3 silent'
    same "$(legend CPU)" 'Busy 288'
    mouse Moved "$(place CPU 0.55)"
    same "$(legend CPU)" 'Busy –'
}

@test "a running job has whole cores and one time, however old its nodes' figures are" {
    write_uneven_job dir
    "$nomad" job --no-squeue dir --html uneven.html
    browser_open uneven.html
    shows 'one(".tile .note").textContent' 'of 2 cores; 1m 24s used'
    [[ $(page 'plot("CPU").textContent') == *'; 2 allocated'* ]]
    local time
    time=$(rows steps | grep -o '[2-9]m[ 0-9s]*')
    shows 'one(".about span").textContent' "$time so far on 2 nodes"
    shows 'all(".tile b")[2].textContent' "$time"
    [[ $(page 'one(".caveats").textContent') == *'what its nodes last wrote, up to '* ]]
    mouse Moved "$(place Memory 0.55)"
    same "$(legend Memory)" 'Needed 2.0 GiB'
    mouse Moved "$(place Memory 0.64)"
    same "$(legend Memory)" 'Needed –'
}

@test "a summary that is bare, or has the wrong types, still makes a page" {
    local filter
    for filter in '{format, job: {id: "7"}}' '(.. | numbers) = "x"' '(.. | numbers) = -1e300' \
        '(.. | scalars) = [{}]' '.[] |= [.]' '(.. | numbers) = 0'; do
        open_edited "$filter | .format = 1 | .job = (.job | objects // {}) + {id: \"7\"}"
        shows 'one("h2").textContent' Health
    done
}

@test "a week on 256 nodes stays under 5 MB, and one sample's spike survives the thinning" {
    write_large_job large 256
    "$nomad" job large --html large.html
    (($(stat -c %s large.html) < 5000000))
    browser_open large.html
    [[ $(page 'one("#timelines > .note").textContent') == *'were joined'* ]]
    shows '[one(".toolbar select").length, one("#nodes .note").textContent]' '[257,"12 of 256"]'
    [[ $(page 'one("#mpi .more").textContent') == *'12 of 32,768. This page holds the first '* ]]
    same "$(legend CPU)" 'Busy 24,608'
    choose 'one(".toolbar select")' n2
    same "$(legend CPU), $(legend Memory)" 'Busy 128, Needed 240 GiB, Page cache 31 GiB'
    mouse Moved "$(place 'Each core' 0.61 0.994)"
    same "$(legend 'Each core')" 'cpu127: 100%'
}

@test "a page that cannot be written is reported, and costs no summary" {
    run -1 "$nomad" job "$week" --html missing/page.html
    same "$output" 'nomad: cannot write missing/page.html: No such file or directory'
    run -0 prlimit --fsize=40000 "$nomad" run --out run -- true
    [[ $output == *Health*'report.html was not saved: File too large.'* ]]
    [[ -s run/summary.json && -z $(find run -name '*report*') ]]
}

@test "nor does one whose file system hangs" {
    cc -shared -o hang.so -x c - <<'END'
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
int renameat(int from_dir, const char *from, int to_dir, const char *to)
{
    if (strcmp(to, "report.html") == 0)
        pause();
    return syscall(SYS_renameat2, from_dir, from, to_dir, to, 0);
}
END
    LD_PRELOAD=$PWD/hang.so run -0 "$nomad" run --out run -- true
    [[ $output == *Health*'report.html was not saved: it took too long.'* && -s run/summary.json ]]
}

@test "the page of a job that did not opt in keeps its nodes' figures apart" {
    without_slurm
    account 41 nodes=n1 node_count=1
    import_accounts
    sample_node n1 "$moment" $((moment + 3600)) 0.75
    "$nomad" job 41 --html page.html
    browser_open page.html
    shows "one('.tile').textContent" 'CPU25%of 4 cores; 1h used'
    shows "one('.caveats li').textContent" "From Slurm's accounting: state, time, time limit, CPU."
    shows "all('.plot h3').map((title) => title.textContent).join()" "Nodes' CPUs,Nodes' memory"
    same "$(rows whole-nodes)" 'n1|64|75%|750 B|1.0 KiB|2.9 KiB/s'
}
