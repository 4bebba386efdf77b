# shellcheck shell=bash
# What the trials in this folder share. They set the clock, add swap and mount file systems.
# shellcheck source-path=SCRIPTDIR

: "${NOMAD_GUEST_CGROUP:?run this with tests/run guest-faults}"
# shellcheck source=../../lib/cluster.bash
source "$(dirname "${BASH_SOURCE[0]}")/../../lib/cluster.bash"
# Looking often is dear under emulation.
# shellcheck disable=SC2034 # await reads it
poll_seconds=2

# Shell code for a job: it says that it has come this far, and goes on when the test lets it.
# shellcheck disable=SC2016,SC2034
pause='pause() { : >"$1"; while [ -e "$1" ]; do sleep 2; done; }'

# What a user would read, into the test's output.
show() {
    cat "$@" | sed 's/^/# /' >&3
}

seconds_since_boot() {
    cut -d ' ' -f 1 /proc/uptime
}

# Nothing of the job that ended is left, and each of its nodes ran our Epilog.
left_cleanly() {
    [[ $(slurm_state "$job") == COMPLETED && -z $(sinfo --noheader --list-reasons) ]]
    grep -q "^$job n1 0$" "$site/epilog.log"
}

start_collector() {
    nomad collect "$@" >>"$site/collector.log" 2>&1 3>&- &
    collector=$!
}

stop_collector() {
    [[ -n ${collector:-} ]] || return 0
    kill "$collector"
    wait "$collector"
    collector=
}

sql() {
    sqlite3 -readonly -cmd '.timeout 60000' "$NOMAD_DB" "$1"
}

# Whether an SQL expression is true, which it is not while its tables are missing.
db_holds() {
    [[ -s $NOMAD_DB && $(sql "SELECT $1" 2>/dev/null) == 1 ]]
}

# grows 'TABLE WHERE CONDITION': wait for two more such rows.
grows() {
    await db_holds "count(*) > 0 FROM $1"
    await db_holds "count(*) >= $(sql "SELECT count(*) + 2 FROM $1") FROM $1"
}
