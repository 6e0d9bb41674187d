#!/usr/bin/env bash
# Measures what --checkpoint costs and saves, and prints a table. It needs Linux and Go.
#
#   bench/checkpoint.sh MRX [MB [JOB...]]
#
# The input is twenty files of MB megabytes, by default 100, and half of that for
# the sort. Each time is the median of three, and each answer is compared with a fresh
# run's. A job is killed once it has used nine tenths of the processor time of a first run.
# JOB is report, median or sort; by default all three.
set -euo pipefail
[[ $# -ge 1 ]] || { sed -n '2,9s/^# \?//p' "$0" >&2; exit 2; }
export LC_ALL=C
mrx=$(realpath "$1") mb=${2:-100} wanted=${*:3}
work=$(mktemp -d "${TMPDIR:-/tmp}/checkpoint.XXXXXX")
trap 'rm -rf "$work"' EXIT
(cd "$(dirname "$0")" && go build -o "$work/gen" ./race/gen)
cd "$work"

# timed NAME ARGUMENT...: runs the job, and adds its processor and wall seconds to NAME.
timed() {
  rm -f got
  sync # or its own syncs would wait behind what came before
  local TIMEFORMAT='%U %S %R'
  { time "$mrx" "${job[@]}" "${@:2}" in 2>&3; } 3>&2 2>&1 | awk '{ print $1 + $2, $3 }' >>"$1.times"
}
median() { cut -d' ' -f"$2" "$1.times" | sort -g | sed -n 2p; }

kill_at_nine_tenths() {
  local ticks stat used=0
  ticks=$(tail -1 first.times | awk -v hz="$(getconf CLK_TCK)" '{ print int($1 * hz * 0.9) }')
  while :; do # one that finishes first is the measure for the next
    rm -rf kept got
    "$mrx" "${job[@]}" --checkpoint kept -o got in &
    while read -ra stat <"/proc/$!/stat" && [[ ${stat[2]} != Z ]] && (((used = stat[13] + stat[14]) < ticks)); do sleep 0.005; done
    kill -KILL $! || true
    wait $! || return 0
    ticks=$((used * 9 / 10))
  done 2>/dev/null
}

row() {
  awk -v what="$1" -v c="$(median "$2" 1)" -v w="$(median "$2" 2)" -v C="$(median whole 1)" -v W="$(median whole 2)" \
    'BEGIN { printf "| %s | %.2f | %.2f | %.2f | %.2f |\n", what, c, c / C, w, w / W }'
}

# measure WHAT SHAPE EXTENSION ARGUMENT...
measure() {
  local job=("${@:4}")
  [[ ${wanted:-$1} == *$1* ]] || return 0
  rm -rf in ./*.times
  mkdir in
  ./gen -mb $((20 * mb)) "$2" >all
  split -n l/20 --numeric-suffixes=1 --additional-suffix=".$3" all in/
  if [[ $3 == csv ]]; then sed -i "1i $(head -1 all)" in/{02..20}.csv; fi
  rm all
  sync
  for _ in 1 2 3; do
    sleep 2 # the files must have rested
    rm -rf kept want
    timed whole -o want
    timed first --checkpoint kept -o got
    cmp want got
    kill_at_nine_tenths
    timed resumed --checkpoint kept -o got
    cmp want got
    cp "in/20.$3" new && mv new "in/20.$3"
    sleep 2
    timed daily --checkpoint kept -o got
    cmp want got
  done
  row "$1, without a checkpoint" whole
  row "$1, first run" first
  row "$1, resumed" resumed
  row "$1, one new file" daily
}

echo '| job | processor, s | ratio | wall, s | ratio |'
echo '|---|---|---|---|---|'
measure report trades csv run --key symbol --reduce 'count, sum(volume), mean(price)'
measure median trades csv run --key symbol --reduce 'median(price)'
mb=$((mb / 2))
measure sort tera txt sort
