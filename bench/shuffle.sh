#!/usr/bin/env bash
# Measures how much of a slow network's time a job of hashed parts hides behind its map.
#
#   bench/shuffle.sh MRX TRADES [MBIT]
#
# TRADES is the race's trades.csv. Two peers share a link of MBIT (default 1000) Mbit/s in a
# network namespace, which needs Linux, iproute2 and jq. Each time is the best of three.
set -euo pipefail
[[ $# -ge 2 ]] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
[[ ${OWN_NETWORK:-} ]] || OWN_NETWORK=1 exec unshare --map-root-user --net "$0" "$@"
export LC_ALL=C
mrx=$1 trades=$2 mbit=${3:-1000}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# best NAME: prints the least wall time in seconds, and leaves the parts in $work/NAME.
best() {
  local began
  for _ in 1 2 3; do
    rm -rf "${work:?}/$1"
    began=$EPOCHREALTIME
    "$mrx" run "$trades" --key account --map 'symbol, date, price' --reduce-cmd cksum --parts 8 --partition-by account \
      --local-peers 2 --threads 1 --memory 256M --stats "$work/stats" -o "$work/$1"
    echo "$began $EPOCHREALTIME"
  done | awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { print least }'
}

ip link set lo up
free=$(best free)
tc qdisc add dev lo root tbf rate "${mbit}mbit" burst 256kb latency 20ms
slow=$(best slow)
diff -r "$work/free" "$work/slow"
jq -r '"\(.shuffle_bytes) \(.shuffle_bytes_prefetched)"' "$work/stats" | awk -v free="$free" -v slow="$slow" -v mbit="$mbit" '{
  printf "| link | seconds | shuffled |\n|---|---|---|\n| loopback | %.2f | |\n| %g Gbit/s | %.2f | ", free, mbit / 1000, slow
  printf "%.0f MB, which takes the link %.2f s; %.0f%% of it during the map |\n", $1 / 1e6, $1 * 8 / 1e6 / mbit, 100 * $2 / $1
}'
