# Completion of mrx for bash.
_mrx() {
  local line=${COMP_LINE:0:COMP_POINT} words offers offer
  COMPREPLY=()
  # COMP_WORDS would cut --format=csv in three.
  read -ra words <<<"$line"
  [[ $line == *[[:space:]] ]] && words+=('')
  offers=$("$1" completion --offer -- "${words[@]:1}" 2>/dev/null) || return 0
  compopt +o default 2>/dev/null # bash 3 lacks it
  while IFS=$'\t' read -r offer _; do
    [[ $COMP_WORDBREAKS == *=* ]] && offer=${offer#*=}
    [[ $offer ]] && COMPREPLY+=("$offer")
  done <<<"$offers"
  return 0
}
complete -o default -F _mrx mrx
