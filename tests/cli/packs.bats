#!/usr/bin/env bats
# The short cuts to many jobs give what reading every row gives.

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    PATH=$NOMAD_PREFIX/bin:$PATH
    touch nomad.toml
    export PATH NOMAD_CONFIG=$PWD/nomad.toml TZ=America/New_York
    # The clocks went back on 2 November 2025.
    "$BATS_TEST_DIRNAME/../make-site" rows.db jobs=4500 nodes=10 minutes=1 days=1 now=1762250000
    sqlite3 -bail rows.db "
        UPDATE jobs SET cluster = 'beta' WHERE run_id % 11 = 0;
        UPDATE jobs SET cluster = NULL, account = NULL, user_name = NULL WHERE run_id % 101 = 0;
        UPDATE jobs SET uid = NULL, account = '' WHERE run_id % 7 = 0;
        UPDATE jobs SET state = 'RUNNING', end_time = NULL, unfinished_at = 1, limit_seconds = 9e5
        WHERE run_id = 300;
        UPDATE jobs SET state = 'CANCELLED', start_time = NULL, wall_seconds = 0 WHERE run_id = 1500;
        UPDATE jobs SET start_time = NULL, end_time = NULL WHERE run_id = 2500"
    cp rows.db packed.db
    nomad analyze --db packed.db >/dev/null
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{rows,packed}.db .
}

blocks() {
    sqlite3 packed.db 'SELECT group_concat(block) FROM job_packs'
}

# A sum's last digits depend on the order of its terms, and a page advises only as time allows.
answer() {
    nomad "${@:2}" --db "$1" |
        jq 'del(.jobs[]? | .health, .health_reason, .advice) |
            walk(if type == "number" then . * 1e3 | round else . end)'
}

# agree COMMAND...
agree() {
    answer rows.db "$@" >expected
    [[ -s expected ]]
    answer packed.db "$@" | diff expected -
}

@test "statistics are the same from packs as from rows" {
    [[ $(blocks) == 0,1,2,3 ]]
    agree stats --json --all --histogram
    agree stats --json --all --waste --by account
    agree stats --json --from 2025-11-01 --to 2025-11-02 --by user --cluster beta
    agree stats --json --from 2025-11-02 --by application
    agree view job-list --from 2025-11-01 --to 2025-11-02 --limit 1
    diff <(nomad view job-list --db packed.db | jq -r '.states | to_entries[] | "\(.key)|\(.value)"') \
        <(sqlite3 rows.db 'SELECT state, count(*) FROM jobs GROUP BY 1')
}

@test "days have the jobs that ended on them, when the clocks change too" {
    diff <(nomad stats --db packed.db --all --by day --json | jq -r '.groups[1:][] | "\(.name)|\(.jobs)"') \
        <(sqlite3 rows.db "SELECT date(end_time, 'unixepoch', 'localtime'), count(*) FROM jobs
            WHERE end_time NOT NULL AND start_time NOT NULL GROUP BY 1")
}

@test "a change to a run removes its pack, and the next analysis makes it again" {
    for database in rows.db packed.db; do
        sqlite3 $database 'UPDATE jobs SET cpus = 4096 WHERE run_id = 1100'
    done
    [[ $(blocks) == 0,2,3 ]]
    agree stats --json --all
    [[ $(nomad stats --db packed.db --all --json | jq .figures.cpus.max) == 4096 ]]
    sqlite3 packed.db 'DELETE FROM jobs WHERE run_id = 5'
    nomad analyze --db packed.db
    [[ $(blocks) == 0,1,2,3 ]]
    sqlite3 packed.db "INSERT INTO jobs (run_id, raw_id, job_id) VALUES (5, '5', '5');
        DELETE FROM jobs WHERE run_id = 4000"
    [[ $(blocks) == 1,2 ]]
}

@test "a pack that is cut short is an error, which a full analysis mends" {
    for size in 2 9 124; do
        sqlite3 packed.db "UPDATE job_packs SET runs = substr(runs, 1, $size) WHERE block = $((size % 4))"
        run nomad stats --db packed.db --all
        [[ $status == 1 && $output == *'job_packs in '*' is damaged'* ]]
        nomad analyze --full --db packed.db
    done
    agree stats --json --all
}

# has_page CONDITION OPTION...
has_page() {
    diff <(nomad view job-list --db rows.db --limit 40 --offset 30 "${@:2}" | jq -r '.jobs[].raw_id') \
        <(sqlite3 rows.db "SELECT raw_id FROM jobs WHERE $1 ORDER BY state != 'RUNNING',
            state != 'PENDING', coalesce(end_time, start_time, submit_time) DESC, run_id DESC
            LIMIT 40 OFFSET 30")
}

@test "a page has the jobs that a sort of all would give" {
    has_page 1
    has_page "state = 'FAILED'" --state failed
    has_page "coalesce(start_time, end_time, submit_time) < 1762056000" --to 2025-11-01
    has_page "account = 'lab3'" --account LAB3
    has_page "user_name IN ('u1', 'u2', 'u4') OR uid = 20007" --user u1,u2,u4,20007
}

@test "a sorted period has the same jobs with packs as without, and the unmeasured ones last" {
    local sort
    for sort in -idle efficiency name -name; do
        agree view job-list --from 2025-11-02 --to 2025-11-03 --sort=$sort --limit 200
    done
    agree jobs --json --all --from 2025-11-04 --sort=-time --state running,failed
    for sort in efficiency -efficiency; do
        nomad jobs --db packed.db --json --all --from 2025-11-04 --sort=$sort |
            jq -e '[.jobs[].cpu_efficiency == null] | . == sort and any and (all | not)'
    done
    sqlite3 packed.db "UPDATE jobs SET job_name = iif(run_id = 4001, 'AB', 'aa')
        WHERE run_id IN (4001, 4002)"
    [[ $(nomad view job-list --db packed.db --from 2025-11-01 --sort=name --limit 2 |
        jq -c '[.jobs[].name]') == '["aa","AB"]' ]]
}

@test "a user's jobs of a period include one that began long before, and still runs" {
    [[ $(NOMAD_VISITOR='{"uid": 20000, "user": "u0", "admin": false}' \
        nomad view job-list --db rows.db --from 2025-11-04 --state running |
        jq -r '.jobs[-1].raw_id') == 300 ]]
}

@test "a coordinator's pages and counts have their own jobs and their account's, each once" {
    sqlite3 rows.db "UPDATE jobs SET end_time = end_time - run_id % 40 * 86400,
            start_time = start_time - run_id % 40 * 86400, unfinished_at = NULL;
        UPDATE jobs SET account = 'lab1' WHERE run_id % 3 = 0;
        INSERT INTO coordinator_lists VALUES ('alpha', strftime('%s'), '{\"lab1\": [\"u1\"]}')"
    local visible="(coalesce(uid = 20001, user_name = 'u1') AND cluster IS NOT 'beta'
        OR (cluster, account) = ('alpha', 'lab1'))"
    export NOMAD_VISITOR='{"uid": 20001, "user": "u1", "admin": false}'
    has_page "$visible"
    has_page "$visible AND state = 'FAILED'" --state failed
    [[ $(nomad jobs --db rows.db --json | jq .left_out) == "$(
        sqlite3 rows.db "SELECT count(*) FROM jobs WHERE $visible")" ]]
}

@test "an import notes its cluster, and removes the pack that its runs fall in" {
    sqlite3 packed.db "CREATE TEMP TABLE kept AS SELECT * FROM job_packs;
        DELETE FROM jobs WHERE run_id > 4000; REPLACE INTO job_packs SELECT * FROM kept"
    [[ $(blocks) == 0,1,2,3 ]]
    printf '%s\n' 'JobID|State|End' '77|COMPLETED|2025-11-03T10:00:00' |
        nomad import sacct --db packed.db --cluster gamma -
    [[ $(blocks) == 0,1,2 ]]
    [[ $(sqlite3 packed.db "SELECT 'gamma' IN cluster_names") == 1 ]]
    [[ $(nomad db check --db packed.db) != *trigger* ]]
}
