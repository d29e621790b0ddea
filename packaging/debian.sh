# What the scripts in this folder share.

# Debian's `wine` command first looks for a 32-bit Wine, which isn't needed.
WINE=/usr/lib/wine/wine64
# Wine is quiet, does without Mono and Gecko, prefers Microsoft's C library, and reads file names as UTF-8.
export WINEDEBUG=${WINEDEBUG:--all} WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b" LC_ALL=C.UTF-8

install_packages() {
    dpkg --status "$@" >/dev/null 2>&1 && return
    local as_root=()
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    DEBIAN_FRONTEND=noninteractive "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$@"
}
