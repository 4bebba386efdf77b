#!/usr/bin/env bats
# The pages of the cluster, a node, storage and collectors, in Chromium. tests/lib/site.sql has the
# figures.
# shellcheck source-path=SCRIPTDIR disable=SC2030,SC2031 # a test may have its own database

# shellcheck source=../lib/web.bash
source "$BATS_TEST_DIRNAME/../lib/web.bash"

setup_file() {
    ((EUID == 0)) || skip "being several users takes root"
    cd "$BATS_FILE_TMPDIR" || return
    export NOMAD_DB=$PWD/nomad.db TZ=UTC now=$EPOCHSECONDS markup='<img src=x>'
    "$BATS_TEST_DIRNAME/../make-site" nomad.db jobs=400 nodes=200 minutes=4 days=4 now="$now"
    sqlite3 -bail nomad.db "
        UPDATE collectors SET interval_seconds = 600;
        UPDATE node_state SET reason = '$markup' WHERE node = 'n00050';
        UPDATE node_state SET load = 128 WHERE node = 'n00001';
        DELETE FROM mpstat_summary WHERE node = 'n00002';
        UPDATE filesystems SET mount = '/$markup' WHERE mount = '/';
        UPDATE collectors SET outcome = 'failed', reason = '$markup'
            WHERE collector = 'vmstat' AND node < 'n00010';
        UPDATE collectors SET time = time - 7200 WHERE node = 'n00011';
        INSERT INTO senders VALUES ('alpha', 'n00003', $now, $now - 400, -400),
            ('alpha', 'n00011', $now, $now - 7200, 0);
        INSERT INTO losses (time, cluster, node, runs, records, reason)
            VALUES ($now, 'alpha', 'n00007', 42, 1, 'the spool reached its cap');
        INSERT INTO probe_orders (time, user, probe, action, cluster, nodes, interval_seconds, until_time)
            VALUES ($now, 'root', 'nfs', 'enable', NULL, 'n[00001-00008]', 5, NULL),
            ($now, 'root', 'gpu', 'disable', NULL, NULL, NULL, $now - 1),
            ($now, 'root', 'lustre', 'disable', 'beta', NULL, NULL, NULL)"
    nomad alerts check >/dev/null
    web_start --db "$NOMAD_DB"
    browser_start "$BATS_FILE_TMPDIR"
    sign_in 0
}

teardown_file() {
    browser_stop
    web_stop
}

teardown() {
    shows "$(browser_messages)" ''
}

# The text of each element, with "|" between them.
texts() {
    page "all('$1').map((element) => element.textContent).join('|')"
}

press() {
    webdriver /actions "$(jq -n --argjson key "\"$1\"" '{actions: [{type: "key", id: "keys",
        actions: [{type: "keyDown", value: $key}, {type: "keyUp", value: $key}]}]}')" >/dev/null
}

@test "the cluster's page has its tiles, alerts, queue and backlog" {
    visit cluster
    shows "$(texts 'header p')" \
        '70% of the CPUs are allocated. 600 jobs wait. 5 nodes are out of service.'
    shows "$(texts '.tile b')" '195|70%|70%|53%|600|3h 5m'
    shows "$(texts '.shares b')" 'Priority|400|Resources|200'
    shows "$(rows partitions)" $'batch|2,000|400|4h 10m|6,400\ngpu|200|200|1d 2h|3,200'
    shows "$(legend Jobs)" 'Running 2,200, Waiting 600'
    [[ $(texts '#alerts li') == *"Out of servicen00050IDLE+DRAIN: $markup."* ]]
    visit 'cluster?partition=gpu&from=6h'
    shows "$(legend Jobs)" 'Running 200, Waiting 200'
    leave_by "all('#backlog .choice a').find((a) => a.text === '7 days').click()"
    page_awaits "location.search.includes('from=7d') && !one('[aria-busy]')"
    [[ $(texts '#backlog p.note') == 'Each step of 30m is a mean of samples.'* ]]
}

@test "the map colours, groups and finds the nodes" {
    visit cluster
    shows "$(texts '.keys button')" \
        'Allocated 111|Partly allocated 56|Idle 28|Drained or draining 4|Down or failing 1'
    shows "$(texts '.map h3')" 'batch 180|gpu 20'
    page "all('#nodes .choice a').find((a) => a.text === 'Load').click()"
    shows "$(texts '.keys button')" \
        'Under 5% 32|25–50% 56|Over 75% 110|Over 120% 1|Down or failing 1'
    page "all('.keys button')[3].click()"
    shows "$(texts '.map a') $(page location.search)" 'n00001200% ?colour=load&only=over'
    visit 'cluster?colour=cpu&only=unmeasured&group=name'
    shows "$(texts '.map h3, .map a')" 'n… 1|n00002not measured'
    visit 'cluster?colour=gpu&find=img'
    shows "$(texts '.map a')" 'n000500%'
    page "one('.map a').focus()"
    [[ $(texts '.callout > *') == "n00050 · drained|$markup|0 of 64 CPUs allocated|"* ]]
}

@test "the keyboard moves about the map, and opens a node" {
    visit cluster
    shows "$(page "all('.map a').filter((a) => a.tabIndex === 0).length")" 1
    local below
    below=$(page "all('.map a').filter((a) => a.offsetLeft === all('.map a')[1].offsetLeft)[1]
        .pathname")
    page "one('.map a').focus()"
    press '\ue014'
    shows "$(texts '.callout b')" 'n00002 · allocated'
    press '\ue015'
    press '\ue007'
    page_awaits "location.pathname === '$below' && one('#timelines .plot')"
}

@test "a node's page has its state, timelines, jobs and collectors" {
    visit 'nodes/n00003?from=7d'
    shows "$(texts '.standing')" 'Partly allocatedSlurm has it as MIXED in batch.'
    [[ $(texts '.tile b') == '32|'[345]?'%|30|'* ]]
    [[ $(legend CPUs) == 'Busy '[345]?'%, Waiting for I/O 0%, Allocated 50%' ]]
    [[ $(legend Memory) == *'Allocated 128 GiB' ]]
    shows "$(page "all('.jobs td.id a').map((a) => a.text).sort().join()")" 142,342
    [[ $(rows collectors) == *$'\nvmstat|Failing|'*"|$markup" ]]
    [[ $(texts '#collectors > .note') == *"6m 40s behind the hub's." ]]

    visit nodes/n00170
    shows "$(texts '.standing .pill, .ruler .slurm button')" 'Down|Out of service'
    shows "$(texts '.tile b')" '0|not measured|0|not measured|0|not measured'
    shows "$(texts '#alerts .what b' | tr '|' '\n' | sort | xargs)" 'Out of service Silent collector'
    visit 'nodes/%3Cb%3E'
    shows "$(texts 'h1, .view > .empty b')" '<b>|Neither Slurm nor a collector has this node now.'
}

@test "storage is drawn with its projection" {
    visit 'storage?mount=/home'
    shows "$(texts '.disk h2, .disk .pill, .level b')" '/home|Full in 20 days|90%'
    [[ $(texts '.disk > p') == *'It grew by 100 GiB a day'* ]]
    # It is drawn for twice the four days of history, at half a per cent a day.
    shows "$(legend Space)" 'Used 90%, Projected 94%'
    [[ $(rows all-file-systems) == *"/$markup|400 GiB|300 GiB|25%|6%|Steady"* ]]
    visit 'storage?of=inodes&node=head&mount=/home'
    shows "$(texts '.level b')" 23%
    visit 'storage?node=n00170'
    shows "$(texts '.empty b')" 'Not measured: no samples come from a node "n00170".'
}

@test "the collectors' page has each kind of problem, and the orders in force" {
    visit collectors
    shows "$(texts '.tile b')" '201|1 host|9 hosts|1 host|1 host|1 host'
    shows "$(texts '.faults .pill, .what b')" "Late|1 host|Silent|1 host|Failing|vmstat on 9 hosts|\
Lost|1 job record and 42 runs|Skewed|6m 40s behind the hub"
    [[ $(texts '.hosts') == *'|n00001n00002n00003n00004n00005n00006and 3 more'* ]]
    [[ $(rows orders) == 'nfs|every 5 s|n[00001-00008]|never|'*'|root' && $(rows orders) != *$'\n'* ]]
    [[ $(rows each-collector) == *$'\nvmstat|200|189|9|2|0|0|10m|'* ]]
}

@test "no page is wider than a phone" {
    local path
    browser_emulate 390 800 dark
    for path in cluster nodes/n00050 storage collectors; do
        visit "$path"
        shows "$path $(page 'document.documentElement.scrollWidth')" "$path 390"
    done
    page_holds "all('.tabs a').every((tab) => tab.getBoundingClientRect().right <= 390)"
    browser_emulate 1280 900 light
}

@test "a user gets the cluster's aggregates, and no node" {
    sign_in 20001
    visit cluster
    shows "$(texts '.tile b')" '195|70%|70%|53%|600|3h 5m'
    shows "$(texts 'h2')" "Partitions|Why jobs wait|Backlog|Everyone's jobs"
    [[ $(texts main) != *n00* ]]
    local ended day
    # The jobs span ten hours, which are all today's or partly yesterday's.
    IFS='|' read -r day ended < <(sqlite3 "$NOMAD_DB" "SELECT date(end_time, 'unixepoch'), count(*)
        FROM jobs WHERE end_time GROUP BY 1 ORDER BY 2 DESC LIMIT 1")
    [[ $(page "all('.daily .tally:first-child [role=img]').map((bar) => bar.ariaLabel).join('|') + '|'") == \
        *"$(date -d "$day" '+%-d %b')"*": $ended|"* ]]
    [[ $(texts '#everyone-s-jobs > p') == "$(api 0 status | jq .jobs.ended) jobs ended in the last 24 hours"* ]]
    nomad analyze >/dev/null
    visit 'patterns?who=all'
    shows "$(texts '#kinds td:nth-child(2)')" \
        "$(api 20001 similarity | jq -r '[.site_clusters[].jobs] | join("|")')"
    [[ $(texts .answer) == 'The jobs fall into '* ]]
    shows "$(browser_messages)" ''
    visit nodes/n00001
    shows "$(page "one('.empty').dataset.status")" 403
    sign_in 0
    browser_messages >/dev/null
}

@test "the nodes come a page at a time" {
    shows "$(api 0 'nodes?limit=2&offset=197' | jq -c '[.nodes[].name, .more]')" \
        '["n00198","n00199",true]'
    shows "$(api 0 'nodes?limit=2&offset=198' | jq -c '[.nodes[].name, .more]')" \
        '["n00199","n00200",false]'
}

@test "a timeline takes roll-ups where samples have expired, and leaves a gap a gap" {
    export NOMAD_DB=$BATS_TEST_TMPDIR/old.db
    local start=$((now / 86400 * 86400 - 2 * 86400))
    "$BATS_TEST_DIRNAME/../make-site" "$NOMAD_DB" jobs=1 nodes=3 minutes=240 days=1 \
        now=$((start + 4 * 3600))
    sqlite3 "$NOMAD_DB" "DELETE FROM node_state WHERE time BETWEEN $start + 3600 AND $start + 7199;
        UPDATE node_state SET load = 10 WHERE time >= $start + 7200"
    nomad collect --once -C rollup --spool "$BATS_TEST_TMPDIR/spool" >/dev/null
    # The load in the middle of each of the first three hours.
    loads() {
        nomad view node-timelines n00003 --from "$(date -d "@$start" +%FT%T)" \
            --to "$(date -d "@$((start + 3 * 3600))" +%FT%T)" |
            jq -c '[.cell_seconds, .lines.load[60, 180, 300], .from_rollups, .lines.gpu_busy_share]'
    }
    shows "$(loads)" '[30,30,null,10,false,null]'
    sqlite3 "$NOMAD_DB" "DELETE FROM node_state WHERE time < $start + 7200"
    shows "$(loads)" '[30,30,null,10,true,null]'
}

@test "a node is found in whichever cluster has it" {
    export NOMAD_DB=$BATS_TEST_TMPDIR/two.db
    nomad db backup --db "$BATS_FILE_TMPDIR/nomad.db" "$NOMAD_DB" >/dev/null
    sqlite3 "$NOMAD_DB" "INSERT INTO cluster_names VALUES ('beta');
        UPDATE collectors SET cluster = 'beta' WHERE node = 'n00003';
        UPDATE node_state SET cluster = 'beta' WHERE node = 'n00003'"
    shows "$(nomad view node n00003 | jq -c '[.cluster, .node.kind]')" '["beta","mixed"]'
    shows "$(nomad view node n00003 --cluster alpha | jq -c '[.cluster, .node.kind]')" '["alpha",null]'
}
