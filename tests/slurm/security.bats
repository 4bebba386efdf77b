#!/usr/bin/env bats
# The claims of docs/security.md that need a cluster, tried by ordinary users.
# shellcheck source-path=SCRIPTDIR disable=SC2016,SC2030,SC2031 # inner shells; each test has a shell of its own

bats_require_minimum_version 1.5.0
# shellcheck source=../lib/cluster.bash
source "$BATS_TEST_DIRNAME/../lib/cluster.bash"

setup_file() {
    needs_root
    cluster_start
}

setup() {
    enter_new_directory
    held='touch started; while [ -e hold ]; do sleep 0.05; done'
    monitor=
}

teardown() {
    [[ -z $monitor ]] || { kill "$monitor" && wait "$monitor"; }
    check_unharmed
}

as_account() {
    setpriv --reuid "$1" --regid "$(id -g "$1")" --clear-groups "${@:2}"
}

let_go() {
    rm hold started
    await queue_is_empty
}

@test "the sampler's ids and environment, and the Epilog's, are not the user's to choose" {
    plugin_arguments user=daemon
    as_user cp "$SLURM_CONF" own.conf
    as_user sh -c 'echo nonsense >own.toml'
    local own=(env SLURM_CONF="$PWD/own.conf" NOMAD_CONFIG="$PWD/own.toml" NOMAD_SPOOL="$PWD/spool"
        LD_LIBRARY_PATH="$PWD" NOMAD=record)
    local launch pid uid service
    uid=$(id -u "$NOMAD_TEST_USER") service=$(id -u daemon)
    for launch in 'srun sh -c' 'sbatch --output=out --wrap'; do
        touch hold
        # shellcheck disable=SC2086 # a list of words
        as_user "${own[@]}" $launch "$held" 3>&- &
        await test -e started
        pid=$(samplers | head -n 1)
        [[ $(grep ^Uid "/proc/$pid/status" | xargs) == "Uid: $service $uid $service $uid" ]]
        [[ $(tr '\0' '\n' <"/proc/$pid/environ") == "SLURM_CONF=$SLURM_CONF" ]]
        run ! as_account nobody kill -0 "$pid"
        as_account daemon kill -0 "$pid"
        let_go
        wait $!
        await_last_job
        compgen -G "$NOMAD_SPOOL/done/$job.$uid.*"
    done
    [[ ! -e spool && -z $(find . ! -user "$NOMAD_TEST_USER") ]]
}

@test "the account of user=, by default nobody, can kill a sampler" {
    touch hold
    submit --nomad --wrap "$held; echo result"
    await test -e started
    as_account nobody kill -KILL "$(samplers | head -n 1)"
    let_go
    same "$(<out)" result
    one_line_of_ours "$(<err)" 'nomad: no summary: the sampler has died'
}

@test "a user can misstate their own job, and its nodes and limit if Slurm is not asked" {
    cat >task <<'END'
use Socket;
system('nomad', 'mark', 'claimed');
socket(my $notes, AF_UNIX, SOCK_DGRAM, 0) or die;
send($notes, "mpi 0 1 1 1 1 1000000000\nclaimed\nMPICH 4\nMPI_Send 77 5000 8", 0,
    "\1\0\0nomad/$ENV{NOMAD_SOCKET}") or die;
END
    misstate() {
        as_user salloc -J true -t 5 env SLURM_JOB_NAME=claimed SLURM_ARRAY_JOB_ID=9000 \
            SLURM_ARRAY_TASK_ID=4 SLURM_JOB_NODELIST='n[1-2]' SLURM_JOB_START_TIME=1000 \
            SLURM_JOB_END_TIME=8200 srun --nomad=record perl task
        await_last_job
    }
    misstate
    stored_holds '.job.name == "claimed" and .job.id == "9000_4" and .phases[1].name == "claimed"
        and .mpi.library == "MPICH 4" and .coverage.nodes == 1 and .time.limit_seconds == 300'
    plugin_arguments squeue=off
    misstate
    stored_holds '.coverage.nodes == 2 and .time.limit_seconds == 7200 and .job.started > 8200'
}

@test "a job reaches nothing in the spool, and its sampler heeds no other user" {
    touch hold
    submit --nomad --wrap 'echo "$NOMAD_SOCKET" >socket; nomad mark own; '"$held"
    await test -e started
    local file files=("$NOMAD_SPOOL"/{run,active}/"$job".*)
    ((${#files[@]} == 3))
    for file in "${files[@]}"; do
        run -1 as_user stat "$file"
        [[ $output == *'Permission denied' ]]
    done
    run -0 as_stranger env NOMAD_SOCKET="$(<socket)" nomad mark strange
    as_user env NOMAD_SOCKET="$(<socket)" nomad mark later
    let_go
    summary_holds '[.phases[].name] | index("own") and index("later") and (index("strange") | not)'
}

@test "a job directory is the user's, and as open as their umask" {
    (umask 077 && submit --nomad=out=closed --wrap true)
    (umask 022 && submit --nomad=out=open --wrap true)
    await queue_is_empty
    [[ -s closed/summary.json && -z $(find closed open ! -user "$NOMAD_TEST_USER") ]]
    [[ -z $(find closed -perm /077) && -z $(find open -perm /022) ]]
    run -1 as_stranger cat closed/summary.json
    run -0 as_stranger cat open/summary.json
}

@test "a job directory that another user made first is not used" {
    chmod 1777 .
    as_stranger mkdir -m 777 one array
    submit --nomad=out=one --wrap true
    submit --nomad=out=array --array=3 --error=array.err --wrap true
    await queue_is_empty
    [[ -z $(find one array -type f) ]]
    tr -s ' \n' ' ' <err | grep 'one belongs to someone else'
    tr -s ' \n' ' ' <array.err | grep 'array/3 belongs to someone else'
}

@test "the plugin follows no user's link to the spool, and the job goes on" {
    mkdir -p "$site/roots/run"
    as_user ln -s "$site/roots" spool
    plugin_arguments "spool=$PWD/spool"
    run -0 as_user srun --nomad echo result
    [[ ${lines[0]} == result && $output == *'which root does not follow'* ]]
    [[ $(cd "$site/roots" && find . -mindepth 1 -printf '%P %m') == 'run 755' ]]
}

@test "a job that claims to be part of another's neither changes nor sees it" {
    local other
    other=$(sbatch --parsable --nomad=record -J s3cret --output=/dev/null --wrap true)
    # Slurm numbers jobs in turn.
    as_user env SLURM_JOB_ID_HET_GROUP_0="$other" SLURM_JOB_ID_HET_GROUP_1=$((other + 1)) \
        SLURM_ARRAY_JOB_ID="$other" SLURM_ARRAY_TASK_ID=1 srun --nomad=record -J forged true
    job=$other
    stored_holds '.job.user == "root" and .job.name == "s3cret" and (.nodes | length) == 1
        and (tostring | contains("forged") | not)'
    sqlite3 "$NOMAD_DB" 'PRAGMA journal_mode = DELETE' ".backup open.db"
    chmod 644 open.db
    as_user nomad job --db open.db --json $((other + 1)) >own.json
    holds own.json '.job.name == "forged" and (tostring | contains("s3cret") | not)'
    run as_user nomad job --db open.db --json "$other"
    [[ $output != *s3cret* ]]
}

@test "the monitor takes no user's process for Slurm's, and sees only files that the user may" {
    export NOMAD_DB=$BATS_TEST_TMPDIR/nomad.db
    touch hold
    # The kernel keeps a user out of a process whose program they may not read.
    install -m 711 /bin/bash sealed
    as_user cp /bin/bash slurmstepd
    as_user bash -c 'exec -a "slurmstepd: [7.batch]" ./slurmstepd -c "$0"' \
        'while [ -e hold ]; do sleep 0.05; done' 3>&- &
    local pretender=$!
    echo 'exec >"$1"; while [ -e hold ]; do printf %99999s; sleep 0.05 >/dev/null; done' >writer
    submit --wrap './sealed writer unseen & bash writer seen; wait'
    await test -s unseen
    nomad monitor -i 0.1 &>/dev/null 3>&- &
    monitor=$!
    has_file() { nomad job --db "$NOMAD_DB" --json "$job" 2>/dev/null >report && grep -q /seen report; }
    await has_file
    rm hold
    wait $pretender
    run ! grep /unseen report
    [[ $(nomad jobs --json | jq -r '.jobs[].id') == "$job" ]]
}
