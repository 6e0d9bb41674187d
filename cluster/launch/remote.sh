# Runs under sh on the host, with the peer's arguments as its own. It takes turns with the
# coordinator, and answers on standard error, in order with the peer's announcement.
#
#   says  host SYSTEM CPU [SSH_CONNECTION]
#   reads HASH SIZE
#   says  binary missing, and reads SIZE bytes     (unless the cache has that build)
#   says  binary ready
#   reads HOST:PORT, and becomes the peer, which reads the secret

say() { printf '\nmrx-launch: %s\n' "$*" >&2; }
fail() { printf '%s\n' "$*" >&2; exit 1; }
sha256() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }
is_the_build() { [ -f "$1" ] && [ -x "$1" ] && [ "$(sha256 <"$1")" = "$hash  -" ]; }

echo # ends the last line of what the login printed
say host "$(uname -sm)" "$SSH_CONNECTION"
read -r hash size || exit

cache=${XDG_CACHE_HOME:-$HOME/.cache}/mrx
(umask 077 && mkdir -p "$cache") && [ -O "$cache" ] && chmod 700 "$cache" ||
	fail "cannot make $cache a private directory: set XDG_CACHE_HOME on the host to one that you own"
binary=$cache/mrx-$hash

if ! is_the_build "$binary"; then
	# Builds that no job has used for a month, and uploads that a crash cut short.
	find "$cache" -type f \( -name 'mrx-*' -mtime +30 -o -name 'upload.*' -mtime +1 \) -exec rm -f {} +
	upload=$(mktemp "$cache/upload.XXXXXX") || exit
	trap 'rm -f "$upload"' EXIT
	trap 'exit 1' HUP PIPE TERM
	say binary missing
	head -c "$size" >"$upload" && chmod 700 "$upload" || fail "cannot write to $cache: make room there"
	[ -x "$upload" ] || fail "programs may not run from $cache: set XDG_CACHE_HOME on the host to a place where they may"
	is_the_build "$upload" || fail "the upload does not have the SHA-256 hash of the original"
	# On NFS, replacing the file of a peer that has just started would break that peer.
	is_the_build "$binary" || mv -f "$upload" "$binary" || exit
	rm -f "$upload"
	trap - EXIT HUP PIPE TERM
fi
touch "$binary"
say binary ready
read -r address || exit

# A frozen peer cannot notice that its input has closed, so the input passes through a
# watcher, which then wakes the peer, gives it five seconds to clean up, and kills it.
input=$(mktemp -u "$cache/input.XXXXXX") && mkfifo "$input" || exit
exec 3<&0
(
	# A frozen peer may also have let the pipe fill up, so it is woken when the login ends.
	(while kill -0 $PPID && kill -0 $$; do sleep 1; done; kill -CONT $$) 3<&- &
	cat -u <&3 >"$input"
	kill $!
	tries=0
	while kill -CONT $$; do
		[ $((tries += 1)) -le 100 ] || { kill -KILL $$; break; }
		sleep 0.05
	done
) >/dev/null 2>&1 &
exec <"$input" 3<&-
rm -f "$input"
exec "$binary" peer --attached --listen "$address" "$@"
