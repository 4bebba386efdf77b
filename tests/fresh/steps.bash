# shellcheck shell=bash
# What the trials do inside a root. /shelf has the repository and the packages, and outlives it.
set -Eeuo pipefail
trap 'echo "FAILED at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
export PATH=/usr/lib/ccache:/usr/sbin:/usr/bin:/sbin:/bin DEBIAN_FRONTEND=noninteractive
export CCACHE_BASEDIR=/src CCACHE_NOHASHDIR=1 SLURM_CONF=/srv/slurm/slurm.conf
# As --enable-werror, for every configure.
export enable_werror=yes
MAKEFLAGS=-j$(nproc)
export MAKEFLAGS
# shellcheck source=../lib/basics.bash
. /trials/lib/basics.bash
database=/var/lib/nomad/nomad.db
jobs_run=()

ok() { echo "ok   $*"; }

# Unlike "! COMMAND", this stops the trial.
fails() { ! "$@"; }

quietly() {
    "$@" &>/tmp/output && return
    tail -n 40 /tmp/output >&2
    return 1
}

# One more try shows what is wrong.
eventually() { patience=300 poll_seconds=0.2 await "$@" &>/dev/null || "$@"; }

apt_install() {
    [[ -f /var/lib/apt/updated ]] || { quietly apt-get update && touch /var/lib/apt/updated; }
    quietly apt-get install -y --no-install-recommends "$@"
}

clone() {
    apt_install git ${CCACHE_DIR:+ccache}
    rm -rf /src
    git clone -q file:///shelf/nomad.git /src/nomad
    cd /src/nomad
}

install_build_tools() {
    apt_install autoconf automake
    quietly apt-get build-dep -y --no-install-recommends ./packaging
}

install_slurm() {
    apt_install slurmctld slurmd slurm-client munge jq
    id ann &>/dev/null || useradd --create-home ann
}

# start_cluster PLUGIN EPILOG: with the two lines of docs/install.md.
start_cluster() {
    echo "optional $1 default=summary user=nomad-sampler" >/etc/slurm/plugstack.conf
    rm -rf /srv/slurm
    CLUSTER_PLUGSTACK=/etc/slurm/plugstack.conf CLUSTER_EPILOG=$2 CLUSTER_CONF=MessageTimeout=60 \
        /trials/cluster.sh up /srv/slurm
}

stop_cluster() { /trials/cluster.sh down /srv/slurm; }

as_ann() { runuser -u ann -- env -C /home/ann "$@"; }

# Sets $job. It writes 20 MiB on each node, and runs until finish_job.
submit_job() {
    rm -f /home/ann/{started,finish}
    cat >/home/ann/job.sh <<'END'
#!/bin/sh
#SBATCH --nomad --nodes=2 --job-name=trial
srun sh -c 'dd if=/dev/zero of=result-$SLURM_PROCID bs=1M count=20 conv=fsync status=none'
touch started
until [ -e finish ]; do sleep 0.2; done
END
    job=$(as_ann sbatch --parsable job.sh)
    eventually test -e /home/ann/started
}

queue_is_empty() { [[ -z $(squeue --noheader) ]]; }

finish_job() {
    touch /home/ann/finish
    eventually queue_is_empty
    cat "/home/ann/slurm-$job.out"
    grep -q "^nomad: job $job \"trial\" completed" "/home/ann/slurm-$job.out"
    [[ -s /home/ann/nomad-$job/report.html ]]
    jobs_run+=("$job")
}

# Every job so far is in the database, with both its nodes and what they wrote.
jobs_are_stored() {
    local id
    for id in "${jobs_run[@]}"; do
        nomad-report job "$id" --db $database --json | jq -e '.job.user == "ann" and
            (.nodes | length) == 2 and .io.write_bytes >= 40 * 1048576' >/dev/null || return
    done
}

collect_jobs() {
    quietly nomad-report collect --once -C spool
    jobs_are_stored
}

main_job() {
    submit_job
    finish_job
    collect_jobs
}

data_checksums() { find /var/lib/nomad /var/spool/nomad /etc/nomad -type f -exec sha256sum {} + | sort; }
