# shellcheck shell=bash
# Source this in the guest to start the test cluster with Slurm's cgroup plugins.

# Anywhere else these settings would change the machine's own cgroups.
: "${NOMAD_GUEST_CGROUP:?source this only under tests/guest/boot}"

export CLUSTER_PROCTRACK=cgroup
# Emulation is slow, hence the long timeout.
export CLUSTER_CONF='TaskPlugin=task/cgroup
JobAcctGatherType=jobacct_gather/cgroup
MessageTimeout=60'
# No ConstrainCores: the nodes claim more CPUs than the guest has.
export CLUSTER_CGROUP_CONF='ConstrainRAMSpace=yes
ConstrainSwapSpace=yes
AllowedSwapSpace=0'
if [[ $NOMAD_GUEST_CGROUP == v2 ]]; then
    # There is no systemd to ask for slurmstepd's scope.
    CLUSTER_CGROUP_CONF+=$'\nIgnoreSystemd=yes'
fi
