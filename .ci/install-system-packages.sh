#!/usr/bin/env bash
# Installs, on Debian or Ubuntu, what conda-forge does not have: the emulators, Wine and mingw-w64.
set -euo pipefail

packages=(
    qemu-user bochs bochs-term bochsbios vgabios busybox-static isolinux syslinux-common xorriso cpio
    debian-archive-keyring
    g++-mingw-w64-x86-64-posix libz-mingw-w64-dev wine wine64 gdb curl patch unzip
)
kernel=/usr/local/share/weftcl/vmlinuz

if dpkg --status "${packages[@]}" &>/dev/null && [[ -f $kernel ]]; then
    exit
fi
((EUID == 0)) || exec sudo "$0"

export DEBIAN_FRONTEND=noninteractive
apt-get update -qq
apt-get install -y -qq --no-install-recommends "${packages[@]}" >/dev/null

# The kernel is for Bochs to boot. Installing its package would change how this machine boots.
image=$(apt-cache depends linux-image-cloud-amd64 linux-image-virtual | grep -m 1 -oE 'linux-image-[0-9]\S+')
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
apt-get download -qq "$image"
dpkg-deb --fsys-tarfile ./*.deb | tar -x ./boot
install -D -m 644 boot/vmlinuz-* "$kernel"
