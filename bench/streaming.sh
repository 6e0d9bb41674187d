#!/usr/bin/env bash
# Times a word count with awk commands under mrx streaming and under Hadoop's local runner.
#
#   bench/streaming.sh MRX [MEGABYTES]
#
# The text is made here: 200 MB unless MEGABYTES says otherwise. Hadoop is the one
# that `.ci/servers install` fetches, with its default settings and the JVM's.
set -euo pipefail
[[ $# -ge 1 ]] || { sed -n '2,7s/^# \?//p' "$0" >&2; exit 2; }
export LC_ALL=C
mrx=$(realpath "$1") megabytes=${2:-200} ci=$(dirname "$(realpath "$0")")/../.ci
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

"$ci/servers" install
eval "$(MRX_SERVERS=$work "$ci/servers" env)"
mkdir conf
cp "$ci/hadoop/log4j.properties" conf
echo "127.0.0.1 localhost $(hostname)" >conf/hosts
HADOOP_OPTS=-Djdk.net.hosts.file=$work/conf/hosts

# 100,000 words, whose frequencies fall off as in prose.
awk -v size="${megabytes}e6" 'BEGIN {
  srand(1)
  for (i = 1; i <= 1e5; i++)
    for (n = 2 + log(i) * rand() * 0.8; n >= 1; n--) word[i] = word[i] sprintf("%c", 97 + int(26 * rand()))
  for (top = log(1e5); written < size + 0; written += length(line) + 1) {
    line = word[int(exp(top * rand()))]
    for (i = 1; i < 12; i++) line = line " " word[int(exp(top * rand()))]
    print line
  }
}' >text
echo '{ for (i = 1; i <= NF; i++) print $i "\t1" }' >map.awk
echo '$1 "" != key { if (NR > 1) print key "\t" n; key = $1 ""; n = 0 } { n += $2 } END { if (NR) print key "\t" n }' >sum.awk

# measure OUTPUT PROGRAM: prints the wall time and the CPU time, commands included.
measure() {
  local TIMEFORMAT='%R %U %S'
  { time "$2" streaming -input text -output "$1" -mapper 'awk -f map.awk' -reducer 'awk -f sum.awk' 2>"$1.log"; } 2>&1 |
    awk '{ print $1, $2 + $3 }' || { tail "$1.log" >&2; exit 1; }
}
ours=$(measure ours "$mrx")
theirs=$(measure theirs mapred)
cmp ours/part-00000 theirs/part-00000
echo "$ours $theirs" | awk '{
  print "| seconds | mrx | Hadoop | ratio |\n|---|---|---|---|"
  printf "| wall | %.1f | %.1f | %.1f |\n| CPU | %.1f | %.1f | %.1f |\n", $1, $3, $3 / $1, $2, $4, $4 / $2
}'
