#!/usr/bin/env bats
# Every command, on a database of two clusters that share job ids, uids and node names.
# shellcheck source-path=SCRIPTDIR disable=SC2154 # $stderr is bats's

bats_require_minimum_version 1.5.0

# shellcheck source=../lib/records.bash
source "$BATS_TEST_DIRNAME/../lib/records.bash"

# copy TABLE [COLUMN=VALUE...] prints SQL that gives beta all of alpha's rows, with those changes.
copy() {
    local changes
    printf -v changes ', %s' "${@:2}"
    echo "CREATE TEMP TABLE copy AS SELECT * FROM $1;
          UPDATE copy SET cluster = 'beta'$changes; INSERT INTO $1 SELECT * FROM copy;
          DROP TABLE copy;"
}

# Each of the three databases is analysed by itself. Beta's figures all differ from alpha's.
setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    export NOMAD_CONFIG=$PWD/nomad.toml
    : >nomad.toml
    "$BATS_TEST_DIRNAME/../make-site" both.db jobs=400 nodes=10 minutes=3 days=1
    sqlite3 -bail both.db "UPDATE collectors SET interval_seconds = 3600;
        DELETE FROM jobs WHERE end_time IS NULL;
        UPDATE jobs SET uid = 20001, user_name = 'u1', job_name = 'sim', cpus = 2, covered_cpus = 2;
        INSERT INTO collection_log (time, cluster, node, collector, outcome)
            VALUES (unixepoch(), 'alpha', 'head', 'queue', 'ok');
        INSERT INTO alerts (cluster, rule, node, object, severity, detail, cause, first_time,
            measured_time, checked_time) VALUES ('alpha', 'memory', 'n00001', '', 1, '', '', 1, 1, 1);
        $(copy jobs 'run_id = run_id + 1000' 'cpu_seconds = cpu_seconds / 9' 'limit_seconds = 86400' \
        'memory_peak_bytes = memory_peak_bytes / 7' 'wall_seconds = wall_seconds / 2')
        $(copy node_state 'allocated_cpus = 1') $(copy queue_state 'pending_jobs = 7')
        $(copy queue_reasons 'pending_jobs = 7') $(copy mpstat_summary 'busy = 0.01')
        $(copy meminfo 'available_bytes = 1') $(copy gpu_stats 'utilization = 0')
        $(copy filesystems 'used_bytes = used_bytes / 2') $(copy collectors "outcome = 'failed'")
        $(copy collection_log "outcome = 'failed'") $(copy alerts 'alert_id = 2' 'severity = 2')
        INSERT INTO other_clusters VALUES ('beta');" >/dev/null
    local name table
    for name in alpha beta; do
        cp both.db $name.db
        for table in $(sqlite3 both.db "SELECT t.name FROM sqlite_master t, pragma_table_info(t.name) c
                                        WHERE t.type = 'table' AND c.name = 'cluster'"); do
            echo "DELETE FROM $table WHERE cluster NOT IN ('$name', '');"
        done | sqlite3 -bail $name.db
    done
    for name in both alpha beta; do "$NOMAD_PREFIX/bin/nomad" analyze --db $name.db; done
}

setup() {
    records_setup
    without_slurm
    cd "$BATS_TEST_TMPDIR" || return
    mkdir data
    cp "$BATS_FILE_TMPDIR"/both.db* data
    export NOMAD_DB=$PWD/data/both.db
}

# answer DATABASE CLUSTER FILTER WORD...
answer() {
    "$nomad" "${@:4}" --json --db "$BATS_FILE_TMPDIR/$1.db" --cluster "$2" | jq -ce "$3"
}

@test "--cluster gives what a database of that cluster alone would" {
    local filter words alpha beta
    while IFS='|' read -r filter words; do
        echo "nomad $words"
        read -ra words <<<"$words"
        alpha=$(answer both alpha "$filter" "${words[@]}")
        beta=$(answer both beta "$filter" "${words[@]}")
        same "$alpha" "$(answer alpha alpha "$filter" "${words[@]}")"
        same "$beta" "$(answer beta beta "$filter" "${words[@]}")"
        [[ ${alpha//alpha/beta} != "$beta" ]]
    done <<'EOF'
.|job 42
.|job 100
.|jobs --all
del(.from_time, .to_time)|stats
.waste|stats --waste
.|advise 42
.|advise --name sim
.|advise --backtest advice.csv
[.nodes, .cpu, .memory, .gpus, .queue, .collectors, .jobs.latest, .jobs.cpu_efficiency]|status
.runs|status --log
[.filesystems[].space.used]|disk
[.filesystems[].space.used]|disk /home --node n00001
.alerts|alerts
.job|similarity 42
[.jobs, .clusters, .unclustered]|similarity
EOF
    same "$(answer both beta .jobs analyze)" "$(answer beta beta .jobs analyze)"
    same "$(answer both beta '.jobs * 2' analyze)" "$("$nomad" analyze --json | jq .jobs)"
}

@test "so does the usage report" {
    local name
    for name in both beta; do
        "$nomad" usage-report --db "$BATS_FILE_TMPDIR/$name.db" --cluster beta --out $name \
            --from "$(date -d '-2 days' +%F)" --to "$(date -d '+1 day' +%F)" >/dev/null
    done
    jq -e '.sections[0].measured' beta/*.json
    diff <(jq .sections both/*.json) <(jq .sections beta/*.json)
}

@test "every command that opens the database has the flag" {
    local command count=0
    for command in $("$nomad" --help | sed -n 's/^  \([a-z-]*\) .*/\1/p') 'import sacct' 'import nomad-db'; do
        # shellcheck disable=SC2086 # two words
        run -0 "$nomad" $command --help
        # The server takes a cluster with each request.
        [[ $output == *'--db '* && $command != serve ]] || continue
        [[ $output == *--cluster* ]] || same "$command" 'a command with --cluster'
        count=$((count + 1))
    done
    ((count >= 15))
}

@test "what is ambiguous or unknown is refused" {
    local words
    for words in 'job 42' 'similarity 42' 'advise 42' 'db forget n00001'; do
        read -ra words <<<"$words"
        run -1 "$nomad" "${words[@]}"
        [[ $output == *'several clusters have'*--cluster* ]]
    done
    for words in alerts similarity analyze 'advise --backtest a.csv' 'db forget n00001' 'advise 42' \
        'advise --name sim' 'similarity 42' {'job 42','job tag=x'}" --db $NOMAD_DB"; do
        read -ra words <<<"$words"
        run -1 "$nomad" "${words[@]}" --cluster gamma
        same "$output" 'nomad: the database has no cluster "gamma"; it has alpha, beta'
    done
    for words in 'alerts check' 'alerts test' 'db check' 'db backup'; do
        read -ra words <<<"$words"
        run -2 "$nomad" "${words[@]}" --cluster beta
    done
}

@test "an answer that is empty for an unknown cluster names those that there are" {
    local words cause='the database has no cluster "gamma"; it has alpha, beta'
    run -0 "$nomad" jobs --cluster gamma
    same "$output" "No jobs match: $cause."
    for words in 'jobs --csv' stats 'stats --waste --json' 'stats --slow-nodes' 'probe orders' \
        'probe reset numa' 'jobs --json'; do
        read -ra words <<<"$words"
        run -0 --separate-stderr "$nomad" "${words[@]}" --cluster beta
        [[ $stderr != *'no cluster'* ]]
        run -0 --separate-stderr "$nomad" "${words[@]}" --cluster gamma
        same "$stderr" "nomad: $cause"
    done
    same "$output" '{"jobs": [], "left_out": 0}'
    run -1 "$nomad" usage-report init --cluster gamma --out report.toml
    same "${lines[0]}" "nomad: $cause"
}

@test "a list of both clusters' jobs says whose each is" {
    run -0 "$nomad" jobs --limit 2
    same "$(awk 'NR <= 3 { print $1 }' <<<"$output" | sort | xargs)" 'CLUSTER alpha beta'
    run -0 "$nomad" jobs --limit 2 --cluster beta
    [[ $output == JOB* ]]
    run -0 "$nomad" similarity 42 --cluster alpha --limit 100
    [[ $output == *' on beta '* && $output != *' on alpha '* ]]
}

@test "syscheck does not take another cluster's node for this host" {
    local filter='[.checks[] | select(.id == "collector").status] | unique'
    run "$nomad" syscheck --json --node head --cluster alpha
    same "$(jq -c "$filter" <<<"$output")" '["ok"]'
    run -1 "$nomad" syscheck --json --node head --cluster beta
    same "$(jq -c "$filter" <<<"$output")" '["failed","ok"]'
}

@test "a change keeps to its cluster" {
    run -1 "$nomad" alerts ack 1 --cluster beta
    run -0 "$nomad" alerts close memory --cluster beta
    same "$(sql 'SELECT cluster FROM alerts WHERE cleared_time IS NULL')" alpha
    run -0 "$nomad" db forget n00001 --cluster beta
    same "$(sql "SELECT DISTINCT cluster FROM collectors WHERE node = 'n00001'")" alpha
}

@test "a reader's uid counts at another site only once that is called home" {
    ((EUID == 0)) || skip "needs root, to read as another user"
    local open
    open=$(mktemp -d)
    cp data/both.db* nomad.toml "$open"
    chmod -R a+rX "$open"
    export NOMAD_DB=$open/both.db NOMAD_CONFIG=$open/nomad.toml
    seen() {
        setpriv --reuid 20001 --regid 20001 --clear-groups "$nomad" jobs --all --json |
            jq -r '[.jobs[].cluster] | unique | join(" ")'
    }
    sql 'PRAGMA journal_mode = DELETE'
    local found
    found=$(seen)
    run -1 "$nomad" db home beta,gamma
    same "$("$nomad" db home --json | jq -c '[.clusters[].home]')" '[true,false]'
    for home in beta ''; do
        "$nomad" db home "$home"
        sql 'PRAGMA journal_mode = DELETE'
        chmod a+r "$NOMAD_DB"
        found+=/$(seen)
    done
    rm -r "$open"
    same "$found" 'alpha/alpha beta/alpha'
}
