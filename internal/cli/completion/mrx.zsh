#compdef mrx
_mrx() {
  local output
  local -a offers
  if output=$($words[1] completion --offer -- "${(@)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null); then
    offers=(${${(f)output}/$'\t'/:})
    _describe mrx offers
  else
    compset -P '--*='
    _files
  fi
}
# As a file in fpath, this is the body of _mrx.
if [[ $funcstack[1] == _mrx ]]; then _mrx "$@"; else compdef _mrx mrx; fi
