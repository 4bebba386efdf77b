#!/usr/bin/env bats
# The queue, the nodes, sreport's totals and nomad syscheck, with slurmctld, slurmdbd and MariaDB.
# shellcheck source-path=SCRIPTDIR
# shellcheck disable=SC2030,SC2031 # each test has a shell of its own

bats_require_minimum_version 1.5.0

# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"
# shellcheck source=../lib/syscheck.bash
source "$BATS_TEST_DIRNAME/../lib/syscheck.bash"

setup_file() {
    # One with summer time, and months that do not start when UTC's do.
    export TZ=EST5EDT,M3.2.0,M11.1.0
    mkdir "$BATS_FILE_TMPDIR/files"
    echo 'Name=gpu Type=a File=/dev/null,/dev/zero' >"$BATS_FILE_TMPDIR/files/gres.conf"
    CLUSTER_ACCOUNTING=1 CLUSTER_FILES=$BATS_FILE_TMPDIR/files \
        CLUSTER_NODE='CPUs=4 RealMemory=4096 Gres=gpu:a:2' CLUSTER_CONF='GresTypes=gpu
PartitionName=closed Nodes=n2 State=DOWN
PartitionName=shut Nodes=n2 State=DOWN
PartitionName=unseen Nodes=n2 Hidden=YES' cluster_start
}

setup() {
    enter_new_directory
    export NOMAD_DB=$BATS_TEST_TMPDIR/nomad.db NOMAD_CONFIG=$BATS_TEST_TMPDIR/nomad.toml
    : >"$NOMAD_CONFIG"
}

teardown() {
    local daemon
    for daemon in db slurmdbd slurmctld; do "$cluster_script" start "$site/slurm" $daemon; done
    scancel --user="$NOMAD_TEST_USER"
    check_unharmed
}

collect() {
    nomad collect --once -C "$1" >/dev/null
}

# rows_are QUERY LINE...
rows_are() {
    diff <(printf '%s\n' "${@:2}") <(sqlite3 -nullvalue NULL "$NOMAD_DB" "$1" | sed 's/\.0\b//g')
}

outcome_is() {
    local outcome
    outcome=$(sqlite3 "$NOMAD_DB" "SELECT outcome, reason FROM collectors WHERE collector = '$1'")
    # shellcheck disable=SC2053 # a pattern
    [[ $outcome == $2 ]] || {
        echo "$1: $outcome"
        return 1
    }
}

queue_has() {
    [[ $(squeue --noheader --array --format=%T/%r | grep -c "$2") == "$1" ]]
}

# through NAME SCRIPT: nomad runs the script in place of that command, which is $real there.
through() {
    local bin=$PWD/bin
    PATH=${PATH#"$bin:"}
    mkdir -p "$bin"
    printf '#!/bin/sh\nreal=%s\n%s\n' "$(type -P "$1")" "$2" |
        install -m 755 /dev/stdin "$bin/$1"
    PATH=$bin:$PATH
}

# The controller's settings as this sed script changes them.
settings_with() {
    through scontrol "\$real \"\$@\" | sed -E '$1'"
}

@test "the queue is counted by partition, and an array by its tasks" {
    submit --array=1-5%2 -c 2 --time=10 --wrap 'sleep 600'
    submit --array=0-999:7,500 --partition=closed --time=1:00:00 --wrap true
    # Left to itself, squeue would show this task as one more of the rest.
    scontrol hold "${job}_7"
    submit --partition=closed,shut -c 3 --wrap true
    await queue_has 2 RUNNING
    await queue_has 3 JobArrayTaskLimit
    await queue_has 144 PartitionDown
    SQUEUE_USERS=nobody SQUEUE_STATES=CD SLURM_TIME_FORMAT=relative collect queue
    rows_are 'SELECT cluster, partition, running_jobs, running_cpus, pending_jobs, pending_cpus,
              pending_cpu_seconds FROM queue_state' \
        "nomad||2|4|148|153|$((3 * 2 * 600 + 144 * 3600))" \
        "nomad|closed|0|0|145|147|$((144 * 3600))" \
        'nomad|main|2|4|3|6|3600' 'nomad|shut|0|0|1|3|NULL' 'nomad|unseen|0|0|0|0|0'
    rows_are "SELECT reason, pending_jobs FROM queue_reasons WHERE partition = ''" \
        'JobArrayTaskLimit|3' 'JobHeldAdmin|1' 'PartitionDown|144'

    local eligible
    eligible=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$job" --Format=EligibleTime)
    rows_are "SELECT partition, longest_wait_seconds = max(0, CAST(time AS INTEGER) - $eligible)
              FROM queue_state WHERE partition = 'shut'" 'shut|1'
}

@test "nodes are stored with their allocation, partitions and the whole reason" {
    submit --nodelist=n1 -c 3 --mem=100 --gres=gpu:1 --wrap 'sleep 600'
    await queue_has 1 RUNNING
    scontrol update nodename=n2 state=drain reason=$'fan | "2" State=IDLE [x@1]\nsee the log'
    scontrol update nodename=n2 comment=$'CPUTot=9\nNodeName=n3'
    collect node_state
    scontrol update nodename=n2 state=resume
    rows_are 'SELECT node, state, unavailable, partitions, cpus, allocated_cpus, memory_bytes >> 20,
              allocated_memory_bytes >> 20, gpus, allocated_gpus, reason,
              abs(time - reason_time) < 600 FROM node_state' \
        'n1|MIXED|0|main|4|3|4096|100|2|1|NULL|NULL' \
        'n2|IDLE+DRAIN|1|main,closed,shut,unseen|4|0|4096|0|2|0|fan | "2" State=IDLE [x@1] see the log|1'
}

@test "monthly totals are filled back across a gap, and only open months are asked for again" {
    # Slurm itself adds up a month in which the cluster was up and one job ran for 10 hours.
    local start end
    start=$(month 3) end=$(month 2)
    batch -c 2 --gres=gpu:1 --wrap true
    job_is_stored() { [[ $(sacct -nXPj "$job" -o state) == COMPLETED ]]; }
    await job_is_stored
    in_mariadb "UPDATE nomad_job_table SET time_submit = $start, time_eligible = $start,
            time_start = $start, time_end = $start + 36000 WHERE id_job = $job;
        INSERT INTO nomad_event_table (time_start, time_end, cluster_nodes, reason, tres)
            VALUES ($start, $end, 'n[1-2]', '', '1=8,1001=4');
        INSERT INTO nomad_usage_month_table (creation_time, id_tres, time_start, count, alloc_secs,
            down_secs, pdown_secs, idle_secs, plan_secs) VALUES (1, 1, $(month 15), 1, 1, 2, 3, 4, 5);
        REPLACE INTO nomad_usage_hour_table (creation_time, id_tres, time_start, count, alloc_secs)
            VALUES (1, 1, $(month 0), 1, 77)"
    sacctmgr --immediate rollup "$(month 3 %F)" "$(month 2 %F)"

    through sreport "echo \"\$*\" >>$PWD/asked; exec \$real \"\$@\""
    collect slurm_usage
    local seconds=$((end - start))
    rows_are "SELECT month, resource, allocated_seconds, down_seconds, planned_down_seconds,
              idle_seconds, planned_seconds, reported_seconds FROM slurm_usage
              WHERE NOT may_be_revised" \
        "$(month 15 %Y-%m)|cpu|1|2|3|4|5|15" \
        "$(month 3 %Y-%m)|cpu|72000|0|0|$((8 * seconds - 72000))|0|$((8 * seconds))" \
        "$(month 3 %Y-%m)|gres/gpu|36000|0|0|$((4 * seconds - 36000))|0|$((4 * seconds))"
    (($(wc -l <asked) <= 20))

    in_mariadb "UPDATE nomad_usage_hour_table SET alloc_secs = 1e9 WHERE time_start = $(month 0)"
    rm asked
    collect slurm_usage
    rows_are "SELECT allocated_seconds >= 1e9, may_be_revised FROM slurm_usage
              WHERE month = '$(month 0 %Y-%m)' AND resource = 'cpu'" '1|1'
    (($(wc -l <asked) <= 2))
}

@test "a month that was stored while open is settled later, and a broken fill goes on" {
    in_mariadb "REPLACE INTO nomad_usage_month_table (creation_time, id_tres, time_start, count,
        alloc_secs) VALUES (1, 1, $(month 5), 1, 5), (1, 1, $(month 7), 1, 7)"
    local months
    months="SELECT allocated_seconds, may_be_revised FROM slurm_usage
            WHERE month IN ('$(month 5 %Y-%m)', '$(month 7 %Y-%m)')"
    through sreport "case \$* in *start=$(month 7 %F)*) exit 1 ;; esac; exec \$real \"\$@\""
    run collect slurm_usage
    outcome_is slurm_usage 'failed|sreport failed'
    rows_are "$months" '5|0'
    sqlite3 "$NOMAD_DB" 'UPDATE slurm_usage SET allocated_seconds = 1, may_be_revised = 1'
    # shellcheck disable=SC2016 # for the script
    through sreport 'exec $real "$@"'
    collect slurm_usage
    rows_are "$months" '7|0' '5|0'
}

@test "a coordinator sees an account's jobs and its sub-accounts', for as long as Slurm says so" {
    needs_root
    sacctmgr --immediate add account faculty,elsewhere
    sacctmgr --immediate add account lab parent=faculty
    sacctmgr --immediate add account bench parent=lab
    sacctmgr --immediate add user "$NOMAD_TEST_USER" account=faculty,lab,bench,elsewhere
    sacctmgr --immediate add user carol,dave account=elsewhere
    sacctmgr --immediate add coordinator account=lab names=carol
    sacctmgr --immediate add coordinator account=bench names=dave
    local account
    for account in faculty lab bench elsewhere; do
        submit --account=$account --job-name=in-$account --mem=10 --wrap true
    done
    is_listed() { [[ $(sacct -anXP -A faculty,lab,bench,elsewhere -o state | grep -c COMPLETED) == 4 ]]; }
    await is_listed
    seen_by() {
        NOMAD_VISITOR="{\"uid\": 64123, \"user\": \"$1\"}" nomad jobs --all --json |
            jq -r '[.jobs[].name] | sort | join(" ")'
    }
    collect jobs,coordinators
    [[ $(seen_by carol) == 'in-bench in-lab' && $(seen_by dave) == in-bench ]]
    sacctmgr --immediate modify account bench set parent=elsewhere
    collect coordinators
    [[ $(seen_by carol) == in-lab && $(seen_by dave) == in-bench ]]
    sacctmgr --immediate remove coordinator account=lab,bench names=carol,dave
    collect coordinators
    rows_are 'SELECT cluster, accounts FROM coordinator_lists' 'nomad|{}'
    [[ -z $(seen_by carol)$(seen_by dave) ]]
}

@test "without MariaDB or slurmdbd the totals fail with the cause, and the queue is still stored" {
    "$cluster_script" stop "$site/slurm" db
    run collect slurm_usage,coordinators,queue
    outcome_is coordinators 'failed|sacctmgr failed*'
    outcome_is slurm_usage 'failed|sreport failed: *database*'
    outcome_is queue 'ok|'
    finds accounting failed database 'start slurmdbd'
    "$cluster_script" stop "$site/slurm" slurmdbd
    run collect slurm_usage
    outcome_is slurm_usage 'failed|*Connection refused'
    finds accounting failed 'Connection refused'
    rows_are 'SELECT count(*) FROM slurm_usage' 0
}

@test "without slurmctld nothing is stored, least of all an empty queue" {
    "$cluster_script" stop "$site/slurm" slurmctld
    # So that the commands give up sooner.
    cat "$SLURM_CONF" - <<<MessageTimeout=1 >impatient.conf
    SLURM_CONF=$PWD/impatient.conf run collect queue,node_state
    outcome_is queue 'failed|*Unable to contact slurm controller*'
    outcome_is node_state 'failed|*Unable to contact slurm controller*'
    rows_are 'SELECT count(*) FROM queue_state UNION ALL SELECT count(*) FROM node_state' 0 0
    SLURM_CONF=$PWD/impatient.conf finds controller failed 'Unable to contact' slurmctld
}

@test "with accounting off, the totals are absent and no failure" {
    grep -v ^AccountingStorage "$SLURM_CONF" >plain.conf
    SLURM_CONF=$PWD/plain.conf collect slurm_usage,coordinators
    outcome_is coordinators "absent|Slurm's accounting is off"
    outcome_is slurm_usage "absent|Slurm's accounting is off"
}

@test "syscheck passes a whole installation" {
    collect queue
    run -0 nomad syscheck
    [[ $(grep -c '^ok ' <<<"$output") == 12 && ${lines[-1]} == '0 failures, 0 warnings.' ]]
}

@test "syscheck reads plugstack.conf as Slurm does" {
    local plugin=$prefix/lib/nomad/spank_nomad.so conf=$site/plugstack.conf
    offers_option() { srun --help 2>/dev/null | grep -q -e --nomad; }
    : >"$conf"
    finds plugstack failed 'does not name the plugin' "optional $plugin default=summary\$"
    printf 'optional %s\r\n' "$plugin" >"$conf"
    finds plugstack failed 'plugstack.conf:1.*carriage return'
    run ! offers_option
    echo "include $PWD/*.conf" >"$conf"
    echo "optional $plugin" >a.conf
    finds plugstack ok a.conf:1
    offers_option
    finds spool failed "plugin writes to $prefix/var/spool" 'spool = "'
    echo "required $plugin" >b.conf
    finds plugstack failed 'a.conf:1 and .*b.conf:1'
    rm a.conf
    finds plugstack warning required
    plugin_arguments default=sumary user=no-such-user squeue=/no/squeue
    finds plugstack failed 'ignores "default=sumary"'
    finds plugstack failed 'no account "no-such-user"'
    finds plugstack warning /no/squeue
}

@test "syscheck passes a site that does without the plugin" {
    : >"$site/plugstack.conf"
    settings_with 's|^(Epilog[][0]* +=).*|\1 (null)|'
    collect queue
    run -1 nomad syscheck
    run -0 nomad syscheck --no-plugin
    [[ $(grep -c '^skipped ' <<<"$output") == 3 && ${lines[-1]} == '0 failures, 0 warnings.' ]]
    sqlite3 "$NOMAD_DB" "INSERT INTO collectors (cluster, node, collector, time, outcome,
        interval_seconds) VALUES ('nomad', 'n1', 'monitor', $EPOCHSECONDS, 'ok', 30)"
    run -0 nomad syscheck
    echo "optional $prefix/lib/nomad/spank_nomad.so" >"$site/plugstack.conf"
    finds epilog failed 'runs none'
}

@test "syscheck finds a plugin that is missing, damaged, another release's or not root's alone" {
    cd "$(mktemp -d "$site/plugin.XXXXXX")"
    echo "optional $PWD/spank_nomad.so" >"$site/plugstack.conf"
    finds plugin failed 'No such file' "name $prefix/"
    head -c 3000 "$prefix/lib/nomad/spank_nomad.so" >spank_nomad.so
    finds plugin failed 'cannot load' 'make clean install'
    cc -shared -x c -o spank_nomad.so - <<<'const unsigned plugin_version = 0x150803;'
    finds plugin failed 'built for Slurm 21.08' --with-slurm
    cp "$prefix/lib/nomad/spank_nomad.so" .
    finds plugin warning "not this installation's"
    chmod o+w .
    finds plugin failed "others can change $PWD," 'chmod go-w'
    chmod o-w .
    ln -sf "$prefix/lib/nomad/spank_nomad.so" .
    echo 'optional spank_nomad.so' >"$site/plugstack.conf"
    finds plugin failed 'not in PluginDir'
    settings_with "/^PluginDir/ s|\$|:$PWD|"
    finds plugin ok
}

@test "syscheck follows the Epilog, also where there are several" {
    printf '#!/bin/sh\n# %s\n' "$prefix/libexec/nomad/epilog" >own
    settings_with 's|^(Epilog[][0]* +=).*|\1 (null)|'
    finds epilog failed 'runs none' "Epilog=$prefix/libexec/nomad/epilog"
    settings_with "s|^(Epilog[][0]* +=).*|\\1 $PWD/own|"
    finds epilog failed 'own cannot be run'
    chmod +x own
    finds epilog warning 'does not name ours'
    mkdir epilog.d
    ln -s "$prefix/libexec/nomad/epilog" epilog.d/50-nomad
    settings_with "s|^Epilog[][0]* +=.*|Epilog[0] = $PWD/own\\nEpilog[1] = $PWD/epilog.d/*|"
    finds epilog ok 50-nomad
}

@test "syscheck warns of a spool that a job's container would hide" {
    local spool=/dev/shm/${site##*/} setting
    plugin_arguments "spool=$spool"
    NOMAD_SPOOL=$spool finds spool ok
    for setting in 'JobContainerType = job_container/tmpfs' 'NamespaceType = namespace/linux'; do
        settings_with "s|^JobContainerType .*|$setting|"
        NOMAD_SPOOL=$spool finds spool warning 'each job has its own'
    done
}

@test "syscheck says what accounting leaves out, and what an ordinary account cannot see" {
    settings_with 's|,gres/gpu[a-z]*||g; s|jobacct_gather/linux|(null)|'
    finds accounting warning GPUs AccountingStorageTRES
    finds accounting warning 'CPU or memory' JobAcctGatherType
    settings_with 's|accounting_storage/slurmdbd|(null)|'
    finds accounting warning 'is off'
    needs_root
    settings_with 's|^(PrivateData +=).*|\1 jobs,usage|'
    syscheck_as=(as_user env "NOMAD_CONFIG=$site/nomad.toml")
    finds controller warning PrivateData=jobs
    finds spool skipped 'only root'
}
