# Completion of mrx for fish.
function __mrx_offer
    set -l words (commandline -opc)
    set -l typed (commandline -ct)
    $words[1] completion --offer -- $words[2..] "$typed" 2>/dev/null
end
complete -c mrx -e
complete -c mrx -n '__mrx_offer >/dev/null' -f -a '(__mrx_offer)'
