#!/usr/bin/env bash
# Measures the log index against gzip, rg and zgrep on one web log.
#
#   bench/logsearch.sh MRX LOG [SCRATCH]
#
# Each time is the best of several runs, process start included. The index of
# ten times the logs needs about twice LOG's size in SCRATCH.
set -euo pipefail
[[ $# -ge 2 ]] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
export LC_ALL=C
mrx=$1 log=$2
work=$(mktemp -d "${3:-${TMPDIR:-/tmp}}/logsearch.XXXXXX")
trap 'rm -rf "$work"' EXIT

# best RUNS COMMAND...: prints the least wall time in seconds. The output goes
# to a pipe, since grep stops at the first match when it sees /dev/null.
best() {
  local start end
  for _ in $(seq "$1"); do
    start=$EPOCHREALTIME
    "${@:2}" >&3
    end=$EPOCHREALTIME
    echo "$start $end"
  done 3> >(cat >/dev/null) | awk '{ t = $2 - $1; if (NR == 1 || t < least) least = t } END { printf "%.4f", least }'
}
row() { awk -v what="$1" -v a="$2" -v rival="$3" -v b="$4" 'BEGIN { printf "| %s | %s | %s | %s | %.3f |\n", what, a, rival, b, a / b }'; }
compress() { gzip -6 <"$log" >"$work/log.gz"; }
build() { rm -rf "$work/one"; "$mrx" index -o "$work/one" "$log" 2>/dev/null; }

echo '| what | mrx | rival | its figure | ratio |'
echo '|---|---|---|---|---|'
row 'build, s' "$(best 3 build)" 'gzip -6' "$(best 1 compress)"
row 'size, bytes' "$(cat "$work"/one/* | wc -c)" 'gzip -6' "$(wc -c <"$work/log.gz")"

# The rarest last part of a path among fifty lines from the end.
rare=$(tail -n 50 "$log" | awk '{ n = split($7, parts, "/"); print parts[n] }' |
  while read -r word; do echo "$("$mrx" search --count "$work/one" "$word") $word"; done | sort -n | awk 'NR == 1 { print $2 }')
cmp <("$mrx" search "$work/one" "$rare") <(rg -iwF "$rare" "$log")
one=$(best 30 "$mrx" search "$work/one" "$rare")
row "a rare word ($rare), s" "$one" 'rg -iwF' "$(best 5 rg -iwF "$rare" "$log")"
row 'a word in every line, s' "$(best 3 "$mrx" search "$work/one" GET)" 'zgrep -iwF' "$(best 1 zgrep -iwF GET "$work/log.gz")"

# Standard input is always new, so the word is ten times as frequent too.
for _ in {1..9}; do cat "$log"; done | "$mrx" index -o "$work/one" 2>/dev/null
row 'the rare word in ten times the logs, s' "$(best 30 "$mrx" search "$work/one" "$rare")" 'one time' "$one"
