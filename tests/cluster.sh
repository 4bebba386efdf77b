#!/usr/bin/env bash
# A throw-away two-node Slurm cluster (n1, n2) on loopback, kept under DIR.
#
#   cluster.sh up DIR      start it (DIR must be new or empty)
#   cluster.sh env DIR     print the variables that point Slurm's commands at it
#   cluster.sh down DIR    cancel its jobs and stop its daemons (DIR is kept)
#   cluster.sh resume DIR  start its daemons again after a reboot
#   cluster.sh stop DIR DAEMON, cluster.sh start DIR DAEMON
#                          take slurmctld, slurmdbd or db (MariaDB) away, and bring it back
#
# Started by root it runs any user's jobs; started by anyone else, only theirs.
# DIR must be short (it holds sockets) and reachable by the users who submit.
#
# Read by "up":
#   CLUSTER_PORT         first of five TCP ports (default: any that are free)
#   CLUSTER_ACCOUNTING   1 adds slurmdbd and a MariaDB of its own
#   CLUSTER_PLUGSTACK    absolute path of a plugstack.conf
#   CLUSTER_EPILOG       absolute path of an Epilog program
#   CLUSTER_NODE         both nodes' properties (default: CPUs=4 RealMemory=4096)
#   CLUSTER_SELECT       SelectTypeParameters (default: CR_CPU_Memory)
#   CLUSTER_PRIVATE_DIR  a directory where n2 sees a tmpfs of its own (root only)
#   CLUSTER_PROCTRACK    linuxproc (default), pgid, or cgroup (only under tests/guest/boot)
#   CLUSTER_CONF         more lines for slurm.conf, e.g. PrologFlags=Contain
#   CLUSTER_CGROUP_CONF  more lines for cgroup.conf, e.g. IgnoreSystemd=yes
#   CLUSTER_FILES        a directory of files to put beside slurm.conf, e.g. gres.conf
#   CLUSTER_SITE         any of these settings, joined by "+":
#                          contain        PrologFlags=Contain
#                          contain_spank  SlurmdParameters=contain_spank (Slurm 24.05)
#                          tmpfs          job_container/tmpfs, which hides /tmp from jobs (root only)
#                          entire_step    its EntireStepInNS (Slurm 24.11)
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

die() {
    echo "cluster.sh: $*" >&2
    exit 1
}

# A process's start time; empty once it has exited. Guards against pid reuse.
born() {
    sed 's/.*) //' "/proc/$1/stat" 2>/dev/null | awk '$1 != "Z" { print $20 }' || true
}

running() {
    local pid since
    read -r pid since <"$dir/pid/$1"
    [[ -n $since && $(born "$pid") == "$since" ]]
}

# A daemon that kept one of its caller's pipes would make that caller wait for it.
close_inherited() {
    local fd
    for fd in "/proc/$BASHPID/fd/"*; do
        fd=${fd##*/}
        ((fd <= 2)) || exec {fd}>&-
    done
}

start() {
    local name=$1
    shift
    printf '%s\0' "$@" >"$dir/run/$name.command"
    # A core dump then goes with the cluster.
    (close_inherited && cd "$dir/log" && exec setsid "$@") </dev/null >"$dir/log/$name.out" 2>&1 &
    echo "$! $(born $!)" >"$dir/pid/$name"
}

stop() {
    local pid signal=TERM end=$((SECONDS + 15))
    [[ -f $dir/pid/$1 ]] || return 0
    read -r pid _ <"$dir/pid/$1"
    while running "$1"; do
        ((SECONDS < end)) || signal=KILL
        kill -s "$signal" "$pid" 2>/dev/null || true
        signal=0
        sleep 0.05
    done
    rm "$dir/pid/$1"
}

check_daemons() {
    local name
    for name in "$dir"/pid/*; do
        name=${name##*/}
        running "$name" || die "$name did not start: $(tail -n 3 "$dir/log/$name.out")"
    done
}

# await WHAT COMMAND...: retry COMMAND for up to a minute, unless a daemon dies.
await() {
    local what=$1 end=$((SECONDS + 60))
    shift
    until "$@" &>/dev/null; do
        check_daemons
        ((SECONDS < end)) || die "timed out waiting for $what; see $dir/log"
        sleep 0.1
    done
}

nodes_idle() { [[ $(sinfo -h -t idle -o '%t %D') == "idle 2" ]]; }
queue_empty() { [[ -z $(timeout 3 squeue -h -o %i 2>/dev/null) ]]; }

db_client() { mariadb --no-defaults --socket="$dir/run/db" --user="$(id -un)" "$@"; }

answers() {
    case $1 in
    munged) munge --no-input --socket="$dir/run/munge" ;;
    db) db_client --execute='SELECT 1' ;;
    slurmdbd) sacctmgr --noheader list cluster ;;
    slurmctld) sinfo --noheader ;;
    esac
}

start_again() {
    local command
    [[ ! -f $dir/pid/$1 ]] || return 0
    mapfile -d '' command <"$dir/run/$1.command"
    start "$1" "${command[@]}"
    await "$1" answers "$1"
}

resume() {
    local name
    rm -f "$dir"/pid/*
    for name in munged db slurmdbd slurmctld n1 n2; do
        [[ ! -f $dir/run/$name.command ]] || start_again $name
    done
}

port_used() {
    grep -qs "^ *[0-9]*: [0-9A-F]*:$(printf %04X "$1") " /proc/net/tcp /proc/net/tcp6
}

# Below 32768, where the kernel gives no ports to outgoing connections.
free_ports() {
    local first port
    for _ in {1..100}; do
        first=$((17000 + RANDOM % 3000 * 5))
        for ((port = first; port < first + 5; port++)); do
            ! port_used $port || continue 2
        done
        echo $first
        return
    done
    die "found no free ports"
}

site_has() { [[ +${CLUSTER_SITE:-}+ == *+$1+* ]]; }

# Without cgroups a process is known by its job and node, so clusters on one host share no job id.
write_slurm_conf() {
    cat >"$SLURM_CONF" <<END
ClusterName=nomad
SlurmctldHost=$(hostname -s)($addr)
SlurmctldPort=$port
FirstJobId=$((port * 1000))
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$dir/run/munge
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool/%n
SlurmctldPidFile=$dir/run/slurmctld.pid
SlurmdPidFile=$dir/run/slurmd-%n.pid
SlurmctldLogFile=$dir/log/slurmctld.log
SlurmdLogFile=$dir/log/slurmd-%n.log
SlurmdParameters=config_overrides$(! site_has contain_spank || echo ,contain_spank)
ProctrackType=proctrack/${CLUSTER_PROCTRACK:-linuxproc}
JobAcctGatherType=jobacct_gather/linux
SelectType=select/cons_tres
SelectTypeParameters=${CLUSTER_SELECT:-CR_CPU_Memory}
SchedulerParameters=batch_sched_delay=0,sched_interval=1,bf_interval=1
DefMemPerCPU=256
KillWait=5
ReturnToService=2
MailProg=/bin/true
${CLUSTER_PLUGSTACK:+PlugStackConfig=$CLUSTER_PLUGSTACK}
${CLUSTER_EPILOG:+Epilog=$CLUSTER_EPILOG}
NodeName=DEFAULT ${CLUSTER_NODE:-CPUs=4 RealMemory=4096}
NodeName=n1 NodeHostname=$(hostname -s) NodeAddr=$addr Port=$((port + 1))
NodeName=n2 NodeHostname=$(hostname -s) NodeAddr=$addr Port=$((port + 2))
PartitionName=main Nodes=n[1-2] Default=YES
${CLUSTER_CONF:-}
END
    if site_has contain || site_has tmpfs; then
        echo PrologFlags=Contain >>"$SLURM_CONF"
    fi
}

write_container_conf() {
    local node
    echo JobContainerType=job_container/tmpfs >>"$SLURM_CONF"
    for node in n1 n2; do
        echo "NodeName=$node AutoBasePath=true BasePath=$dir/spool/$node-tmp" \
            "$(! site_has entire_step || echo EntireStepInNS=true)"
    done >"$dir/job_container.conf"
}

# slurmd loads a cgroup plugin even when nothing uses it, and the one for v2 then asks systemd for
# a scope. The one for v1 touches nothing, and from Slurm 24.05 there can be none.
cgroup_plugin() {
    if [[ ${CLUSTER_PROCTRACK:-} == cgroup || ${CLUSTER_CONF:-} == */cgroup* ]]; then
        echo autodetect
    elif [[ $(slurmd -V) =~ \ (1[0-9]|2[0-3])\. ]]; then
        echo cgroup/v1
    else
        echo disabled
    fi
}

start_munge() {
    head -c 128 /dev/urandom | install -m 600 /dev/stdin "$dir/munge.key"
    start munged munged --foreground --key-file="$dir/munge.key" --socket="$dir/run/munge" \
        --pid-file="$dir/run/munged.pid" --seed-file="$dir/run/munge.seed"
    await munged answers munged
}

start_mariadb() {
    local options=(--no-defaults --datadir="$dir/db" --user="$(id -un)" --innodb-log-file-size=8M
        --innodb-buffer-pool-size=32M --innodb-flush-log-at-trx-commit=0 --tmpdir="$dir/run")
    mariadb-install-db "${options[@]}" --skip-test-db --auth-root-socket-user="$(id -un)" \
        &>"$dir/log/db-install.out" || die "cannot set up MariaDB; see $dir/log"
    start db mariadbd "${options[@]}" --socket="$dir/run/db" --pid-file="$dir/run/db.pid" \
        --bind-address=127.0.0.1 --port=$((port + 4))
    await MariaDB answers db
    # Left to create it, slurmdbd connects twice, after which MariaDB 11.8's library refuses results.
    db_client <<<"CREATE DATABASE slurm_acct_db;
        GRANT ALL ON slurm_acct_db.* TO slurm@localhost IDENTIFIED BY '$1'"
}

start_accounting() {
    local password
    password=$(od -An -N16 -tx1 /dev/urandom | tr -d ' ')
    start_mariadb "$password"
    install -m 600 /dev/stdin "$dir/slurmdbd.conf" <<END
DbdHost=$(hostname -s)
DbdPort=$((port + 3))
CommunicationParameters=NoInAddrAny
SlurmUser=$(id -un)
AuthInfo=socket=$dir/run/munge
PidFile=$dir/run/slurmdbd.pid
LogFile=$dir/log/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StoragePort=$((port + 4))
StorageUser=slurm
StoragePass=$password
END
    cat >>"$SLURM_CONF" <<END
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=$addr
AccountingStoragePort=$((port + 3))
AccountingStoragePass=$dir/run/munge
AccountingStorageTRES=gres/gpu
END
    start slurmdbd slurmdbd -D
    await slurmdbd answers slurmdbd
}

start_nodes() {
    local private=()
    # shellcheck disable=SC2016 # for the inner shell
    [[ -z ${CLUSTER_PRIVATE_DIR:-} ]] || private=(unshare --mount sh -c
        'mount -t tmpfs -o mode=1777 tmpfs "$0" && exec "$@"' "$CLUSTER_PRIVATE_DIR")
    start n1 slurmd -D -N n1
    start n2 "${private[@]}" slurmd -D -N n2
    await "both nodes" nodes_idle
}

check_requirements() {
    local program
    for program in munged slurmctld slurmd sinfo ${CLUSTER_ACCOUNTING:+slurmdbd mariadbd}; do
        command -v "$program" >/dev/null || die "$program is not installed"
    done
    # Slurm listens either everywhere or on the host name's address.
    [[ $addr == 127.* ]] || die "the host name $(hostname) must resolve to a loopback address"
    [[ ! -e $dir || -z $(ls -A "$dir") ]] || die "$dir is not empty"
    [[ ${CLUSTER_SITE:-}+ =~ ^(\+|((contain|contain_spank|tmpfs|entire_step)\+)+)$ ]] ||
        die "CLUSTER_SITE has an unknown setting: $CLUSTER_SITE"
    if site_has tmpfs; then
        ((EUID == 0)) || die "job_container/tmpfs needs root"
        [[ $dir != /tmp/* ]] || die "with job_container/tmpfs, jobs would not see $dir"
    fi
    if [[ -n ${CLUSTER_PRIVATE_DIR:-} ]]; then
        ((EUID == 0)) || die "CLUSTER_PRIVATE_DIR needs root"
        [[ -d $CLUSTER_PRIVATE_DIR ]] || die "$CLUSTER_PRIVATE_DIR is not a directory"
    fi
}

up() {
    local port addr
    addr=$(getent ahostsv4 "$(hostname)" | awk 'NR == 1 { print $1 }') || true
    check_requirements
    port=${CLUSTER_PORT:-$(free_ports)}
    umask 022
    mkdir -p "$dir"/{log,pid,run,state,spool/n1,spool/n2}
    chmod 755 "$dir"
    trap down EXIT
    write_slurm_conf
    ! site_has tmpfs || write_container_conf
    printf '%s\n' "CgroupPlugin=$(cgroup_plugin)" "${CLUSTER_CGROUP_CONF:-}" >"$dir/cgroup.conf"
    [[ -z ${CLUSTER_FILES:-} ]] || cp -- "$CLUSTER_FILES"/* "$dir"
    start_munge
    [[ -z ${CLUSTER_ACCOUNTING:-} ]] || start_accounting
    start slurmctld slurmctld -D
    await slurmctld port_used "$port"
    start_nodes
    trap - EXIT
}

cancel_jobs() {
    local end=$((SECONDS + 30))
    timeout 3 scancel --partition=main 2>/dev/null || true
    until queue_empty || ((SECONDS >= end)); do sleep 0.1; done
}

# A step that has yet to report its end would try for ever. Each is still where its slurmd started.
kill_steps() {
    local pid
    for pid in $(pgrep --exact slurmstepd); do
        [[ ! /proc/$pid/cwd -ef $dir/log ]] || kill -KILL "$pid" 2>/dev/null || true
    done
}

down() {
    local name stopping=()
    [[ -d $dir/pid ]] || die "no cluster in $dir"
    [[ ! -f $dir/pid/n1 ]] || cancel_jobs
    for name in n1 n2 slurmctld; do
        stop $name &
        stopping+=($!)
    done
    wait "${stopping[@]}"
    kill_steps
    for name in slurmdbd db munged; do stop $name; done
}

usage="usage: cluster.sh up|down|resume|env DIR, or cluster.sh stop|start DIR slurmctld|slurmdbd|db"
[[ $# == 2 || ($# == 3 && $3 =~ ^(slurmctld|slurmdbd|db)$) ]] || die "$usage"
dir=$(realpath -m -- "$2")
export SLURM_CONF=$dir/slurm.conf
case $1/$# in
up/2) up ;;
down/2) down ;;
resume/2) resume ;;
stop/3) stop "$3" ;;
start/3) start_again "$3" ;;
env/2) printf 'export SLURM_CONF=%q\n' "$SLURM_CONF" ;;
*) die "$usage" ;;
esac
