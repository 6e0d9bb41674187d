#!/usr/bin/env bash
# Measures the log index against gzip and ripgrep, and prints a table for each log.
#
#   bench/logsearch.sh MRX LOG...
#
# Each time is the best of several runs, process start included, and each answer
# is first compared with ripgrep's. TMPDIR needs room for twice the largest LOG.
set -euo pipefail
[[ $# -ge 2 ]] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
export LC_ALL=C
mrx=$1
work=$(mktemp -d "${TMPDIR:-/tmp}/logsearch.XXXXXX")
index=$work/index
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
build() { rm -rf "$index"; "$mrx" index -o "$index" "$log" 2>/dev/null; }
search() { "$mrx" search "$index" "$@"; }

# race WHAT MRX-ARGUMENTS... -- RG-ARGUMENTS...: leaves mrx's time in $took.
race() {
  local what=$1 own=()
  while shift && [[ $1 != -- ]]; do own+=("$1"); done
  cmp <(search "${own[@]}") <(rg "${@:2}" "$log")
  took=$(best 9 search "${own[@]}")
  row "$what, s" "$took" "rg $2" "$(best 3 rg "${@:2}" "$log")"
}

# wordsIn COUNT: the words of the log's last lines, each after its count, the rarest first.
wordsIn() { tail -n "$1" "$log" | grep -oE '\w+' | sort | uniq -c | sort -sn; }

for log in "${@:2}"; do
  printf '\n| %s | mrx | rival | its figure | ratio |\n|---|---|---|---|---|\n' "$(basename "$log")"
  row 'build, s' "$(best 3 build)" 'gzip -6' "$(best 1 compress)"
  row 'size, bytes' "$(cat "$index"/* | wc -c)" 'gzip -6' "$(wc -c <"$work/log.gz")"

  rare=$(wordsIn 50 | awk 'length($2) >= 8 && $2 ~ /[a-z]/ && ++n <= 40 { print $2 }' |
    while read -r word; do echo "$(search --count "$word") $word"; done | sort -sn | awk 'NR == 1 { print $2 }')
  part=${rare:1:7}
  common=$(wordsIn 1000 | awk '$2 ~ /^[A-Za-z]+$/ && $1 < 950 { word = $2 } END { print word }')
  wordsIn 20000 | awk '$2 ~ /[a-z]/ && length($2) >= 5 { print $2 }' | shuf -n 1000 --random-source="$log" >"$work/list"

  race "a rare word ($rare)" "$rare" -- -iwF "$rare"
  once=$took
  race "a part of it ($part)" "*$part*" -- -iF "$part"
  race 'a pattern that holds that' -E "\\w$part.*\\W" -- -e "\\w$part.*\\W"
  race "counting a common word ($common)" --count "$common" -- -ciwF "$common"
  race 'any of 1,000 words' -f "$work/list" -- -iwFf "$work/list"
  row "--newest --limit 20 $common, s" "$(best 9 search --newest --limit 20 "$common")" 'a rare word' "$once"

  # The rare word is from the last lines, so the last tenth has it too.
  rm -rf "$index"
  tail -c $(($(wc -c <"$log") / 10)) "$log" | "$mrx" index -o "$index" 2>/dev/null
  row 'the rare word in all of the log, s' "$once" 'in a tenth of it' "$(best 9 search "$rare")"
done
