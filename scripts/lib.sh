# shellcheck shell=bash
# What the scripts share: installing packages, building, and a temporary installed copy.
# Set top, the source tree, before sourcing it.

: "${top:?}"
build=$(realpath -m "${NOMAD_BUILD:-$top/build}")
PATH=$PATH:/usr/sbin:/sbin

# shellcheck disable=SC2034 # for the scripts
{
    build_packages=(gcc g++ libc6-dev make autoconf automake pkg-config libcjson-dev libsqlite3-dev
        libtomlplusplus-dev libisal-dev libpcre2-dev libcsv-dev libcurl4-openssl-dev libhwloc-dev
        libmicrohttpd-dev libmunge-dev nettle-dev libzstd-dev libsnappy-dev)
    test_packages=(bats libcmocka-dev libfuse3-dev fuse3 jq sqlite3 time procps sysstat numactl iproute2
        libopenmpi-dev openmpi-bin libmpich-dev mpich gfortran chromium chromium-driver curl
        mariadb-server-core mariadb-client-core zstd openssl libio-socket-ssl-perl
        prometheus victoria-metrics nftables libfaketime mandoc)
    lint_packages=(clang clang-format clang-tidy shellcheck node-typescript)
}

say() { echo "==> $*"; }

die() {
    echo "${0##*/}: $*" >&2
    exit 1
}

# The comment at the top of the script.
show_help() {
    sed -n '2,/^[^#]/ s/^# \{0,1\}//p' "$0"
    exit 0
}

have() { command -v "$1" >/dev/null; }

as_root() {
    if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

# Run the commands given to at_exit, last first, however the script ends.
exit_commands=()
at_exit() {
    exit_commands=("$(printf '%q ' "$@")" "${exit_commands[@]}")
    trap run_exit_commands EXIT
    trap 'exit 129' HUP
    trap 'exit 130' INT
    trap 'exit 141' PIPE
    trap 'exit 143' TERM
}

run_exit_commands() {
    local command
    trap '' HUP INT PIPE TERM
    for command in "${exit_commands[@]}"; do eval "$command" || true; done
}

# Readable by all, since jobs may run as another user.
make_work_folder() {
    umask 022
    work=$(realpath "$(mktemp -d --tmpdir nomad.XXXXXX)")
    at_exit rm -rf --one-file-system "$work"
    chmod 755 "$work"
}

# Keep what runs next away from the caller's own cluster, job, spool and database.
forget_site() {
    unset NOMAD NOMAD_CONFIG NOMAD_DB NOMAD_SPOOL "${!SLURM@}" "${!SBATCH_@}" "${!SALLOC_@}" \
        "${!SRUN_@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SCANCEL_@}"
    # With none at all, Slurm's commands would ask DNS for a cluster.
    export SLURM_CONF=/dev/null
}

# Who runs the tests' jobs. Fails if root finds no ordinary account.
test_user() {
    local name
    if ((EUID != 0)); then
        id -un
        return
    fi
    for name in "${NOMAD_TEST_USER:-}" nomad-test "${SUDO_USER:-}"; do
        if [[ $name != nobody && $(id -u -- "$name" 2>/dev/null) -gt 0 ]]; then
            echo "$name"
            return
        fi
    done
    return 1
}

# ---- Packages

installed_version() {
    dpkg-query -W -f '${db:Status-Status} ${Version}\n' "$1" 2>/dev/null |
        sed -n 's/^installed //p' | grep -m 1 .
}

# Each argument is PACKAGE or PACKAGE=VERSION.
missing_packages() {
    local package
    for package; do
        installed_version "${package%%=*}" >/dev/null || echo "$package"
    done
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive NEEDRESTART_SUSPEND=1 \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" </dev/null
}

apt_install() {
    local log
    log=$(apt_get update 2>&1) || echo "$log" >&2
    if ! log=$(apt_get install -y --no-install-recommends --no-remove "$@" 2>&1); then
        tail -n 20 <<<"$log" >&2
        return 1
    fi
}

# Say what is missing, and fill the array `missing` with it. Fails if there is nothing to install.
announce_missing() {
    if ! have apt-get; then
        say "This is not Debian, so nothing is installed. There it would take: $*"
        return 1
    fi
    mapfile -t missing < <(missing_packages "$@")
    ((${#missing[@]})) || return 1
    say "Installing with apt-get: ${missing[*]}"
}

install_packages() {
    local missing package
    announce_missing "$@" || return 0
    ((EUID == 0)) || have sudo || die "that needs root or sudo"
    (
        exit_commands=()
        # The tests run their own time-series stores.
        for package in "${missing[@]}"; do
            [[ $package == prometheus || $package == victoria-metrics ]] || continue
            forbid_starting || exit
            at_exit switch_off "$package"
        done
        apt_install "${missing[@]}"
    ) || die "cannot install the packages"
}

# The prefix of a Slurm that does not come from Debian's packages, if there is one.
foreign_slurm() {
    local program
    installed_version slurm-wlm-basic-plugins >/dev/null && return 1
    program=$(command -v sinfo || command -v slurmd) || return 1
    dirname "$(dirname "$(realpath "$program")")"
}

# Debian starts a daemon as it installs it, unless this program forbids it. A site's own stays.
forbid_starting() {
    local policy=/usr/sbin/policy-rc.d
    [[ ! -e $policy && ! -L $policy ]] || return 0
    at_exit as_root rm -f $policy
    printf '%s\n' '#!/bin/sh' \
        'case " $* " in *" munge"* | *" slurm"* | *" prometheus"* | *" victoria"*) exit 101 ;; esac' |
        as_root install -m 755 /dev/stdin $policy
}

switch_off() {
    [[ -e /etc/init.d/$1 ]] || return 0
    as_root update-rc.d "$1" disable &>/dev/null || true
    as_root invoke-rc.d "$1" stop &>/dev/null || true
}

# Only the programs are wanted: the test cluster runs its own daemons. Nothing of a Slurm that is
# already here is upgraded, started or stopped. The arguments are more of its daemons.
# shellcheck disable=SC2120 # they are optional
install_slurm() {
    local missing version service new_services=()
    foreign_slurm >/dev/null && return 0
    version=$(installed_version slurm-wlm-basic-plugins) || true
    local packages=(libslurm-dev slurm-client slurmctld slurmd "$@")
    announce_missing munge "${packages[@]/%/${version:+=$version}}" || return 0
    ((EUID == 0)) || have sudo || return 1
    say "Their system services stay switched off."
    have munged || new_services+=(munge)
    for service in slurmctld slurmd "$@"; do have "$service" || new_services+=("$service"); done
    (
        exit_commands=()
        forbid_starting || exit
        for service in "${new_services[@]}"; do at_exit switch_off "$service"; done
        apt_install "${missing[@]}"
    )
}

# Where configure looks for it. Without it, the one test that needs it is skipped.
install_nvml_header() {
    [[ ! -d $build/nvml ]] && have micromamba || return 0
    say "Installing with micromamba: cuda-nvml-dev"
    quietly micromamba create --yes --prefix "$build/nvml" --channel conda-forge cuda-nvml-dev ||
        rm -rf "$build/nvml"
}

# ---- Debian roots

debian_mirror() {
    local urls
    # shellcheck disable=SC2016 # apt's own fields
    urls=${NOMAD_MIRROR:-$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian')} || true
    grep -m 1 . <<<"$urls" || die "set NOMAD_MIRROR"
}

# is_debian_root FOLDER: whether make_debian_root came to its end there.
is_debian_root() { [[ -x $1/usr/sbin/policy-rc.d ]]; }

# make_debian_root FOLDER SUITE: a minimal one, in which installing a daemon does not start it.
make_debian_root() {
    local url
    url=$(debian_mirror) || exit
    have debootstrap || install_packages debootstrap
    say "Making a root of Debian $2 in $1"
    quietly unshare --mount debootstrap --variant=minbase "$2" "$1" "$url" || die "debootstrap failed"
    printf '%s\n' '#!/bin/sh' 'exit 101' | install -m 755 /dev/stdin "$1/usr/sbin/policy-rc.d"
}

# ---- Building

# Run a command, and show its output only if it fails.
quietly() {
    local log
    log=$("$@" 2>&1) && return
    tail -n 60 <<<"$log" >&2
    return 1
}

make_quietly() { quietly "${MAKE:-make}" -C "$build" --no-print-directory "$@"; }

make_variable() { MAKEFLAGS='' "${MAKE:-make}" -s -C "$build" --no-print-directory "print-$1"; }

use_all_cores() { export MAKEFLAGS=${MAKEFLAGS:--j$(nproc)}; }

# A folder that is configured already keeps its options, but looks again for what is installed.
configure_build() {
    local slurm
    [[ -x $top/configure ]] || quietly autoreconf -i "$top" || die "autoreconf failed"
    mkdir -p "$build"
    [[ -w $build ]] || die "$build belongs to someone else: set NOMAD_BUILD to another folder"
    if [[ -f $build/config.status && $# == 0 ]]; then
        quietly env -C "$build" sh -c './config.status --recheck && ./config.status'
    else
        slurm=$(foreign_slurm) && [[ -f $slurm/include/slurm/spank.h ]] || slurm=
        quietly env -C "$build" "$top/configure" ${slurm:+"--with-slurm=$slurm"} "$@"
    fi || die "configure failed"
}

build_all() {
    say "Building in $build"
    use_all_cores
    configure_build "$@"
    make_quietly || die "the build failed"
}

# Install under the folder $1, and print the prefix there.
stage() {
    make_quietly install DESTDIR="$1" || die "make install failed"
    echo "$1$(make_variable prefix)"
}
