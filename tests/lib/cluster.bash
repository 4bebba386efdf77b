# shellcheck shell=bash
# A real Slurm with the plugin and the Epilog, one for each test file, and an ordinary user's jobs.
# shellcheck source-path=SCRIPTDIR
# shellcheck source=basics.bash
source "$(dirname "${BASH_SOURCE[0]}")/basics.bash"

cluster_script=$(realpath "$(dirname "${BASH_SOURCE[0]}")/../cluster.sh")

# Whether tests/sites/run has given every cluster this setting of CLUSTER_SITE.
site_has() {
    [[ +${NOMAD_TEST_SITE:-}+ == *+$1+* ]]
}

# For what a job must see. A guest's /tmp is in memory, and a job container has its own.
if [[ -n ${NOMAD_GUEST_CGROUP:-} ]] || site_has tmpfs; then : "${shared_tmp:=/var/tmp}"; fi
: "${shared_tmp:=/tmp}"

# In setup_file. The CLUSTER_ variables of tests/cluster.sh apply.
cluster_start() {
    # Not under bats's own folders: it holds sockets, and another user must reach it.
    cluster_use "$(mktemp -d "$shared_tmp/nomad.XXXXXX")"
    chmod 755 "$site"
    # A copy, which the tests of faults may break.
    mkdir -p "$prefix"
    cp -a "$NOMAD_PREFIX/." "$prefix"
    install -m 755 /dev/stdin "$site/epilog" <<END
#!/bin/sh
NOMAD_SPOOL=$NOMAD_SPOOL $prefix/libexec/nomad/epilog
echo "\$SLURM_JOB_ID \$SLURMD_NODENAME \$?" >>$site/epilog.log
END
    : >"$NOMAD_CONFIG"
    plugin_arguments
    mkdir "$site/private"
    [[ -z ${private_directories:-} ]] || export CLUSTER_PRIVATE_DIR=$site/private
    CLUSTER_PLUGSTACK=$site/plugstack.conf CLUSTER_EPILOG=$site/epilog \
        CLUSTER_SITE=${NOMAD_TEST_SITE:-} "$cluster_script" up "$site/slurm"
}

# Point the commands at the cluster in this folder.
cluster_use() {
    export site=$1 prefix=$1$NOMAD_PREFIX
    export SLURM_CONF=$site/slurm/slurm.conf NOMAD_CONFIG=$site/nomad.toml
    export NOMAD_SPOOL=$site/spool NOMAD_DB=$site/nomad.db
    export PATH=$prefix/bin:${NOMAD_WORKLOAD%/*}:$PATH LC_ALL=C
}

cluster_stop() {
    [[ ! -d $site/slurm/pid ]] || "$cluster_script" down "$site/slurm"
    rm -rf --one-file-system "$site"
}

# Slurm reads them again for each step. The longest wait keeps a busy machine from failing a test.
# shellcheck disable=SC2120 # they are optional
plugin_arguments() {
    echo "optional $prefix/lib/nomad/spank_nomad.so spool=$NOMAD_SPOOL wait=20 $*" \
        >"$site/plugstack.conf"
}

# In setup: an empty working directory that is the user's, and the plugin's usual arguments.
enter_new_directory() {
    plugin_arguments
    cd "$(mktemp -d "$site/work.XXXXXX")" || return
    chmod 755 .
    chown "$NOMAD_TEST_USER" .
}

as_user() {
    local become=()
    ((EUID != 0)) || become=(setpriv --reuid "$NOMAD_TEST_USER" --init-groups
        --regid "$(id -g "$NOMAD_TEST_USER")")
    timeout --foreground -k 5 "$patience" "${become[@]}" "$@" 3>&-
}

# A job leaves the queue once its Epilog has run on every node.
queue_is_empty() {
    local jobs
    jobs=$(squeue --noheader --format=%i) && [[ -z $jobs ]]
}

# submit SBATCH-OPTION... sets $job. Its output goes to "out" and "err".
submit() {
    job=$(as_user sbatch --parsable --output=out --error=err "$@")
}

batch() {
    submit "$@"
    await queue_is_empty
}

job_waits() {
    [[ $(slurm_state "$job") == PENDING ]]
}

# hurry_after SECOND COMMAND...
hurry_after() {
    ((EPOCHSECONDS > $1)) || return
    scontrol update job="$job" starttime=now 2>/dev/null
    "${@:2}"
}

# await_restart COMMAND...: after a requeue of $job, hurry its next run until the command succeeds.
# A run that starts in the second in which the last one ended fails at its launch.
await_restart() {
    await job_waits
    await hurry_after $((EPOCHSECONDS + 1)) "$@"
}

# After srun or salloc: set $job to the newest job, once it has left the queue.
await_last_job() {
    await queue_is_empty
    job=$(squeue --noheader --states=all --format=%A | sort -n | tail -n 1)
}

in_mariadb() {
    mariadb --no-defaults --socket="$site/slurm/run/db" --user="$(id -un)" slurm_acct_db <<<"$1"
}

# The start of the month that many months ago, in a format of date's.
month() {
    date -d "$(date +%Y-%m-01) -$1 months" "+${2:-%s}"
}

slurm_state() {
    squeue --noheader --states=all --format=%T --jobs="$1"
}

# The living samplers of this cluster and their helpers; of one node if it is named.
# shellcheck disable=SC2120 # it is optional
samplers() {
    pgrep --full "^$prefix/libexec/nomad/nomad-sampler job .*--node ${1:-}" || true
}

no_process_left() {
    ! pgrep --full "^(/bin/sh )?$prefix/" >/dev/null
}

# In teardown: whatever a test did, no node has drained and nothing of ours stays behind.
check_unharmed() {
    cd / || return
    scancel --partition=main
    await queue_is_empty
    [[ -z $(sinfo --noheader --list-reasons) ]] || {
        sinfo --list-reasons
        return 1
    }
    await no_process_left
    [[ -z $(ls -A "$NOMAD_SPOOL/run" 2>/dev/null) ]]
}

# The hooks of bats. A file that needs more defines its own after sourcing this one.
setup_file() {
    cluster_start
}

teardown_file() {
    cluster_stop
}

setup() {
    enter_new_directory
}

teardown() {
    check_unharmed
}

# holds FILE CONDITION [JQ-OPTION...]: fail, showing the file, unless jq finds the condition true.
holds() {
    jq --exit-status "${@:3}" "$2" "$1" >/dev/null || {
        echo "not true: $2"
        jq --compact-output 'del(.timelines) | to_entries[]' "$1"
        return 1
    } >&2
}

# The same for the summary.json of $job.
summary_holds() {
    holds "nomad-$job/summary.json" "$@"
}

# And for what the database says of it.
stored_holds() {
    await queue_is_empty
    nomad collect --once -C spool >/dev/null
    nomad job --db "$NOMAD_DB" --json "$job" >"$BATS_TEST_TMPDIR/stored.json"
    holds "$BATS_TEST_TMPDIR/stored.json" "$@"
}

# one_line_of_ours TEXT PATTERN: just one line of TEXT starts with "nomad:", and it matches.
one_line_of_ours() {
    local ours
    ours=$(grep '^nomad:' <<<"$1") || true
    # shellcheck disable=SC2053 # a pattern
    [[ $ours != *$'\n'* && $ours == $2 ]] || {
        printf 'wanted one line like "%s" in:\n%s\n' "$2" "$1" >&2
        return 1
    }
}
