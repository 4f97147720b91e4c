# Sourced by a test: starts a one-node Slurm cluster of the current user's own, and ends it when the shell exits.
# It has its own key, folder and ports, and listens on loopback only.
cluster=$(mktemp -d /tmp/ascsim-slurm-test-XXXXXX)
daemons=()
export SLURM_CONF=$cluster/slurm.conf
PATH=$PATH:/usr/sbin

# Gives up after 30 s, with the daemons' last words.
await() {
  local deadline=$((SECONDS + 30))
  until "$@"; do
    if ((SECONDS > deadline)); then
      echo "gave up waiting for: $*" >&2
      tail -n 20 "$cluster"/*.log >&2
      exit 99
    fi
    sleep 0.05
  done
}
queue_is_empty() { [[ -z $(squeue --noheader) ]]; }
node_is_idle() { [[ $(sinfo --noheader --format=%T 2>/dev/null) == idle ]]; }

stop_cluster() {
  if [[ ${cluster_is_up-} ]]; then
    scancel --user="$(id -u)"
    (await queue_is_empty)
  fi
  kill -KILL "${daemons[@]}"
  wait "${daemons[@]}"
  rm -rf "$cluster"
} 2>/dev/null
trap stop_cluster EXIT

# Below the range from which the kernel picks, so that nothing takes it in the meantime.
free_port() {
  local port
  while port=$((20000 + RANDOM % 10000)); grep -qsi ":$(printf %04x $port) " /proc/net/tcp /proc/net/tcp6; do :; done
  echo $port
}

# Slurm listens on the address of the host's name, so the daemons are told that it is localhost.
start() {
  LD_PRELOAD=libnss_wrapper.so NSS_WRAPPER_HOSTNAME=localhost setpriv --pdeathsig KILL "$@" >"$cluster/$1.log" 2>&1 &
  daemons+=($!)
}

mkdir "$cluster/state" "$cluster/spool"
cat >"$SLURM_CONF" <<CONFIGURATION
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port)
SlurmdPort=$(free_port)
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$cluster/munge.socket
StateSaveLocation=$cluster/state
SlurmdSpoolDir=$cluster/spool
SlurmctldPidFile=$cluster/slurmctld.pid
SlurmdPidFile=$cluster/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MaxArraySize=3
NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=cpu Nodes=node Default=YES State=UP
CONFIGURATION

mungekey --create --keyfile="$cluster/munge.key"
start munged --foreground --force --key-file="$cluster/munge.key" --socket="$cluster/munge.socket" \
  --pid-file="$cluster/munged.pid" --seed-file="$cluster/munged.seed"
await test -S "$cluster/munge.socket"
start slurmctld -D -c
start slurmd -D -N node
await node_is_idle
cluster_is_up=1
