#!/usr/bin/env bats
# The usage report against sreport, with slurmctld, slurmdbd and MariaDB.
# shellcheck source-path=SCRIPTDIR

bats_require_minimum_version 1.5.0

# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

setup_file() {
    export TZ=EST5EDT,M3.2.0,M11.1.0
    CLUSTER_ACCOUNTING=1 cluster_start
}

teardown() {
    "$cluster_script" start "$site/slurm" slurmctld
    check_unharmed
}

all_are_stored() {
    [[ $(sacct -a -nXP -s COMPLETED -S now-1hour -E now -o JobID | wc -l) == "$1" ]]
}

@test "the core-hours of a month are sreport's, from an export and from the database" {
    export NOMAD_DB=$BATS_TEST_TMPDIR/nomad.db
    local from to jobs=() options
    from=$(month 3) to=$(month 2)
    for options in '-c 2' '-N 2 -n 2' '-c 3'; do
        # shellcheck disable=SC2086 # they are several words
        submit $options --wrap true
        jobs+=("$job")
    done
    await queue_is_empty
    await all_are_stored 3
    # A late message from it could undo the moves.
    "$cluster_script" stop "$site/slurm" slurmctld
    # move JOB START END
    move() {
        in_mariadb "UPDATE nomad_job_table SET time_submit = $2, time_eligible = $2,
                    time_start = $2, time_end = $3 WHERE id_job = $1"
    }
    # In the month: 2 cores for 5 hours, 2 for 10.5 hours, and 3 for 1,234 s.
    move "${jobs[0]}" $((from - 7200)) $((from + 18000))
    move "${jobs[1]}" $((from + 86400)) $((from + 86400 + 37800))
    move "${jobs[2]}" $((to - 1234)) $((to + 5000))
    in_mariadb "INSERT INTO nomad_event_table (time_start, time_end, cluster_nodes, reason, tres)
                VALUES ($from, $to, 'n[1-2]', '', '1=8')"
    sacctmgr --immediate rollup "$(month 3 %F)" "$(month 2 %F)"
    local seconds
    seconds=$(sreport -nP -t seconds cluster utilization format=allocated \
        start="$(month 3 %F)" end="$(month 2 %F)")
    ((seconds == 2 * 18000 + 2 * 37800 + 3 * 1234))

    : >report.toml
    sacct -a -D -P -o ALL -S "$(month 4 %F)" >jobs.psv
    nomad import sacct jobs.psv
    nomad collect --once -C slurm_usage
    for options in --sacct=jobs.psv --cluster=nomad; do
        nomad usage-report "$options" --config report.toml --from "$(month 3 %F)" \
            --to "$(month 2 %F)" --json >report.json
        # shellcheck disable=SC2016 # for jq
        holds report.json '.facts | map_values(.value) | .["headline.jobs"] == 3 and
            all(.["headline.core_hours", "headline.check.core_hours",
                  "headline.check.slurm_core_hours"]; . * 3600 - $seconds | fabs < 0.01)' \
            --argjson seconds "$seconds"
    done
}
