#!/usr/bin/env bash
# Measures what peers cost and how a job bears their failures, all on loopback.
#
#   bench/cluster.sh MRX LINES [RUNS]
#
# LINES is a file to sort, such as one from `mrx teragen 1GB --style ascii`. Each
# time is the best of RUNS (default 3), and every output is compared with the local one.
set -euo pipefail
[[ $# -ge 2 ]] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
export LC_ALL=C MRX_SECRET=$RANDOM-$RANDOM-$RANDOM-for-one-benchmark
mrx=$1 lines=$(realpath "$2") runs=${3:-3} timeout=2
work=$(mktemp -d)
pids=() meddler=
trap 'stop; rm -rf "$work"' EXIT

# start N: starts standing peers of one thread each, and lists them in $peers.
start() {
  local i
  peers=
  for i in $(seq "$1"); do
    : >"$work/$i.log"
    "$mrx" peer --listen 127.0.0.1:0 --root "$(dirname "$lines")" --threads 1 --memory 256M 2>"$work/$i.log" &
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
  took=$(awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print least }' "$work/times")
}
row() { awk -v what="$1" -v a="$took" -v against="$2" -v b="$3" 'BEGIN { printf "| %s | %.2f | %s | %.2f | %.2f |\n", what, a, against, b, a / b }'; }

echo '| sort | seconds | against | its seconds | ratio |'
echo '|---|---|---|---|---|'
best 0 undisturbed; alone=$took
best 2 undisturbed; two=$took
row 'two peers' 'two local threads' "$alone"
best 3 kill_half_way; row 'three peers, one killed half-way' 'two peers' "$two"
best 3 freeze_half_way; row "three peers, one frozen half-way (time-out $timeout s)" 'two peers' "$two"
best 3 slow_tenfold; row 'three peers, one slowed tenfold' 'two peers' "$two"
