#!/bin/sh
# with_slurm.sh COMMAND...: runs the command beside a Slurm of two nodes, a and b, whose state is in
# ./slurm. All of it is in new namespaces, so it sees only its own loopback and ends with the command.
set -eu
if [ $$ != 1 ]; then
    exec unshare --net --mount --uts --pid --fork --kill-child --mount-proc sh "$0" "$@"
fi

home=$PWD/slurm
rm -rf "$home"
mkdir -p "$home/state" "$home/a" "$home/b"
# With 127.0.0.1 alone, getaddrinfo takes the machine to have no IPv4.
ip link set lo up
ip address add 127.0.0.9/8 dev lo
echo "127.0.0.1 localhost a b" >"$home/hosts"
mount --bind "$home/hosts" /etc/hosts
hostname a

export SLURM_CONF="$home/conf"
printf '%s\n' ClusterName=test SlurmctldHost=a SlurmUser=root AuthType=auth/none CredType=cred/none \
    ProctrackType=proctrack/linuxproc SelectType=select/cons_tres SelectTypeParameters=CR_CPU \
    SlurmdParameters=config_overrides \
    SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,bf_interval=1 MailProg=/bin/true \
    "StateSaveLocation=$home/state" "SlurmctldPidFile=$home/pid" "SlurmctldLogFile=$home/log" \
    "SlurmdSpoolDir=$home/%n" "TmpFS=$home/%n" "SlurmdPidFile=$home/%n/pid" \
    "SlurmdLogFile=$home/%n/log" "NodeName=a Port=7001 CPUs=16" "NodeName=b Port=7002 CPUs=16" \
    "PartitionName=both Nodes=ALL Default=YES" >"$SLURM_CONF"
slurmctld
for node in a b; do
    unshare --mount --uts sh -ec "mount -t tmpfs shm /dev/shm; hostname $node; slurmd"
done
timeout 60 sh -c 'until sinfo -h -o "%D %T" | grep -qx "2 idle"; do sleep 0.1; done'

# The nodes share no memory, and have no network but the loopback.
export OMPI_MCA_btl=self,tcp OMPI_MCA_pml=ob1 OMPI_MCA_btl_tcp_if_include=lo \
    OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_hwloc_base_binding_policy=none \
    OMPI_MCA_mpi_yield_when_idle=1
"$@"
