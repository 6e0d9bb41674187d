# The Debian package. .ci/release runs nfpm in the directory that it has filled.
name: mrx
version: ${VERSION}
version_schema: none
arch: ${GOARCH}
section: utils
# Debian wants the field; the project has no address to put in it.
maintainer: mrx maintainers
description: |-
  MapReduce in one binary
  Groups, reduces, sorts, joins and searches CSV, JSON Lines and logs of any
  size, with exact numbers and within a memory limit, on one machine or many.
suggests: [openssh-client]
contents:
  - {src: mrx, dst: /usr/bin/mrx}
  - {src: mrx-linux-amd64, dst: /usr/bin/mrx-linux-amd64}
  - {src: mrx-linux-arm64, dst: /usr/bin/mrx-linux-arm64}
  - {src: mrx.1.gz, dst: /usr/share/man/man1/mrx.1.gz}
  - {src: completions/mrx.bash, dst: /usr/share/bash-completion/completions/mrx}
  - {src: completions/mrx.zsh, dst: /usr/share/zsh/vendor-completions/_mrx}
  - {src: completions/mrx.fish, dst: /usr/share/fish/vendor_completions.d/mrx.fish}
