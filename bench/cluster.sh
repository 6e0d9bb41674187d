#!/usr/bin/env bash
# Measures what peers cost, how a job bears their failures, and how it grows with them.
#
#   bench/cluster.sh MRX LINES [failures] [ssh] [links] [spark]
#
# LINES is a file to sort, such as one from `mrx teragen 1GB --style ascii`. Each
# time is the best of RUNS (default 3), and every output is compared with the local one.
# ssh measures ssh alone, and links peers whose links are slowed to MBIT (default 50) Mbit/s.
# Those two need root on Linux, iproute2 and sshd, and use network namespaces of their own.
# spark runs only if it is named, with pyspark from PYTHON (default python3).
set -euo pipefail
[[ $# -ge 2 ]] || { sed -n '2,10s/^# \?//p' "$0" >&2; exit 2; }
if [[ $UID == 0 && $(uname) == Linux && ! ${OWN_NETWORK:-} ]]; then OWN_NETWORK=1 exec unshare --net "$0" "$@"; fi
if [[ ${OWN_NETWORK:-} ]]; then ip link set lo up; fi
export LC_ALL=C MRX_SECRET=$RANDOM-$RANDOM-$RANDOM-for-one-benchmark
mrx=$1 lines=$(realpath "$2") runs=${RUNS:-3} timeout=2 wanted=${*:3}
wants() { [[ ${wanted:-failures ${OWN_NETWORK:+ssh links}} == *$1* ]]; }
work=$(mktemp -d)
pids=() meddler=
trap 'stop; rm -rf "$work"' EXIT

# start N: starts standing peers of one thread each, and lists them in $peers.
start() {
  local i
  peers=
  for i in $(seq "$1"); do
    : >"$work/$i.log"
    "$mrx" peer --listen 127.0.0.1:0 --root / --threads 1 --memory "${peer_memory:-256M}" 2>"$work/$i.log" &
    pids+=($!)
    disown
    until grep -q 'listening on' "$work/$i.log"; do kill -0 $!; sleep 0.01; done
    peers+=${peers:+,}$(sed -n 's/^listening on //p' "$work/$i.log")
  done
}
stop() {
  kill -KILL $meddler "${pids[@]}" 2>/dev/null || true
  for pid in $meddler "${pids[@]}"; do
    while kill -0 "$pid" 2>/dev/null; do sleep 0.01; done
  done
  pids=() meddler=
}

undisturbed() { :; }
kill_half_way() { sleep "$(awk "BEGIN { print $two / 2 }")"; kill -KILL "${pids[2]}"; }
freeze_half_way() { sleep "$(awk "BEGIN { print $two / 2 }")"; kill -STOP "${pids[2]}"; }
slow_tenfold() { while kill -STOP "${pids[2]}"; do sleep 0.045; kill -CONT "${pids[2]}"; sleep 0.005; done; }

# best PEERS TROUBLE: sets $took to the least wall time in seconds.
best() {
  local began where
  for _ in $(seq "$runs"); do
    where=(--threads 2)
    if (($1 > 0)); then
      start "$1"
      where=(--peers "$peers" --peer-timeout "${timeout}s")
      "$2" 2>/dev/null &
      meddler=$!
      disown
    fi
    rm -f "$work/out"
    began=$EPOCHREALTIME
    "$mrx" sort --memory 256M "${where[@]}" "$lines" >"$work/out" 2>"$work/said" || { cat "$work/said" >&2; exit 1; }
    echo "$began $EPOCHREALTIME"
    stop
    if (($1 > 0)); then cmp "$work/want" "$work/out" >&2; else mv "$work/out" "$work/want"; fi
  done >"$work/times"
  took=$(least)
}
least() { awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print least }' "$work/times"; }
row() { awk -v what="$1" -v a="$took" -v against="$2" -v b="$3" 'BEGIN { printf "| %s | %.2f | %s | %.2f | %.2f |\n", what, a, against, b, a / b }'; }

echo '| sort | seconds | against | its seconds | ratio |'
echo '|---|---|---|---|---|'
if wants failures; then
  best 0 undisturbed; alone=$took
  best 2 undisturbed; two=$took
  row 'two peers' 'two local threads' "$alone"
  best 3 kill_half_way; row 'three peers, one killed half-way' 'two peers' "$two"
  best 3 freeze_half_way; row "three peers, one frozen half-way (time-out $timeout s)" 'two peers' "$two"
  best 3 slow_tenfold; row 'three peers, one slowed tenfold' 'two peers' "$two"
else
  "$mrx" sort "$lines" >"$work/want"
fi

# best_parts FLAG...: sets $took for a sort into 16 parts, which the peers must write.
best_parts() {
  local began
  for _ in $(seq "$runs"); do
    rm -rf "$work/parts"
    sync # or the parts would wait for the disk behind what came before
    began=$EPOCHREALTIME
    "$mrx" sort --memory 256M --parts 16 -o "$work/parts" --stats "$work/stats" "$@" "$lines" 2>"$work/said" || { cat "$work/said" >&2; exit 1; }
    echo "$began $EPOCHREALTIME"
    cat "$work"/parts/part-* | cmp "$work/want" - >&2
    grep -q '"output_bytes_shipped": 0' "$work/stats"
  done >"$work/times"
  took=$(least)
}

if wants spark; then
  read -r version spark < <(SPARK_LOCAL_IP=127.0.0.1 "${PYTHON:-python3}" "$(dirname "$0")/spark.py" "$lines" "$work/spark" "$runs" 2>"$work/said") ||
    { cat "$work/said" >&2; exit 1; }
  cat "$work"/spark/part-* | cmp "$work/want" - >&2
  rm -r "$work/spark"
  peer_memory=3G start 2 # together, what Spark has
  best_parts --peers "$peers"
  stop
  ours=$took took=$spark
  row "Spark $version on two threads, warm, into parts" 'two peers' "$ours"
fi

# through_ssh ROUTE [PREFIX]: each login starts an sshd of its own, under PREFIX.
through_ssh() {
  local flags=(--threads 1 --ssh 127.0.0.1,127.0.0.2 --ssh-command "ssh -F $work/ssh -o 'ProxyCommand=${2:-} /usr/sbin/sshd -i -f $work/sshd'")
  "$mrx" sort "${flags[@]}" /dev/null 2>/dev/null # the upload is not timed
  best_parts "${flags[@]}"
  [[ $(grep -c "\"route\": \"$1\"" "$work/stats") == 2 ]]
}
if wants ssh; then
  mkdir -p /run/sshd
  ssh-keygen -q -t ed25519 -N '' -f "$work/key"
  echo "bench $(<"$work/key.pub")" >"$work/known"
  printf '%s\n' "IdentityFile $work/key" "UserKnownHostsFile $work/known" 'HostKeyAlias bench' >"$work/ssh"
  printf '%s\n' "HostKey $work/key" "AuthorizedKeysFile $work/key.pub" 'StrictModes no' "SetEnv XDG_CACHE_HOME=$work" >"$work/sshd"
  through_ssh direct; direct=$took
  through_ssh ssh 'unshare --net'; row 'two peers through ssh alone, into parts' 'direct links' "$direct"
fi

# start_slow N: starts peers on a bridge, each with a link that is slow both ways.
start_slow() {
  local i link slow=(root tbf rate "${mbit}mbit" burst 64kb latency 50ms)
  peers=
  for i in $(seq "$1"); do
    : >"$work/$i.log"
    unshare --net "$mrx" peer --listen :7000 --root / --threads 2 --memory 256M 2>"$work/$i.log" &
    pids+=($!)
    disown
    until grep -q 'listening on' "$work/$i.log"; do kill -0 $!; sleep 0.01; done
    link=peer$1-$i
    ip link add "$link" master hub up type veth peer name eth0 netns $!
    tc qdisc add dev "$link" "${slow[@]}"
    nsenter -n -t $! sh -ec "ip address add 198.18.$1.$i/16 dev eth0; ip link set eth0 up; tc qdisc add dev eth0 ${slow[*]}"
    peers+=${peers:+,}198.18.$1.$i:7000
  done
}
wants links || exit 0
mbit=${MBIT:-50}
ip link add hub address 02:00:00:00:00:fe up type bridge
ip address add 198.18.0.254/16 dev hub
for n in 2 4 8; do
  start_slow $n
  # A peer maps one nth of the input, and sends all but one nth of that.
  link=$(awk "BEGIN { print $(wc -c <"$lines") * ($n - 1) / $n / $n * 8 / 1e6 / $mbit }")
  for codec in auto none; do
    best_parts --peers "$peers" --spill-codec $codec
    row "$n peers at $mbit Mbit/s, into parts, --spill-codec $codec" 'the lines that must cross one link' "$link"
  done
  stop
done
