#!/usr/bin/env bash
# Boots Linux in Bochs and runs a shell line there, for `weftcl matrix`: qemu has no AVX-512.
#
#     run-in-bochs.sh MODEL HIDDEN_FEATURES LINE FILE...
#
# The files, and the libraries that they need, appear in the guest at the same paths. The line's output and
# status become this script's. Status 127 means that something is missing on this machine.
set -euo pipefail

model=$1 hidden=$2 line=$3
shift 3

missing() {
    echo "cannot run Bochs: $1 is missing (Debian's package $2)" >&2
    exit 127
}

# first_file WHAT PACKAGE CANDIDATE...
first_file() {
    local file
    for file in "${@:3}"; do
        [[ -f $file && -r $file ]] && echo "$file" && return
    done
    missing "$1" "$2"
}

copy_to_guest() {
    mkdir -p "$work/root$(dirname "$1")"
    cp -L "$1" "$work/root$1"
}

copy_with_libraries() {
    local library
    copy_to_guest "$1"
    while IFS= read -r library; do
        [[ -e $work/root$library ]] || copy_to_guest "$library"
    done < <(ldd "$1" 2>/dev/null | sed -nE 's|^\t(.* => )?(/.*) \(0x[0-9a-f]+\)$|\2|p')
}

for program in bochs xorriso cpio busybox; do
    command -v $program >/dev/null || missing $program $program
done
kernels=(/usr/local/share/weftcl/vmlinuz /boot/vmlinuz-*)
kernel=$(first_file "a Linux kernel to boot" linux-image-cloud-amd64 "${WEFTCL_MATRIX_KERNEL:-${kernels[@]}}")
isolinux=$(first_file isolinux.bin isolinux /usr/lib/ISOLINUX/isolinux.bin /usr/share/syslinux/isolinux.bin)
ldlinux=$(first_file ldlinux.c32 syslinux-common {/usr/lib/syslinux/modules/bios,/usr/share/syslinux}/ldlinux.c32)
bios=$(first_file "the BIOS" bochsbios /usr/share/bochs/BIOS-bochs-latest)
video_bios=$(first_file "the video BIOS" vgabios /usr/share/bochs/VGABIOS-lgpl-latest)
busybox=$(command -v busybox)

work=$(mktemp -d)
emulator=
trap '[[ -z $emulator ]] || kill -KILL $emulator 2>/dev/null; rm -rf "$work"' EXIT
mkdir -p "$work"/{root/{proc,dev,tmp},disc/isolinux}

cp "$(dirname "$0")/bochs-gathers.so" "$work/root"
for file in "$busybox" "$@"; do
    [[ -d $file ]] || copy_with_libraries "$file"
done
cd "$work"
cat >root/init <<END
#!$busybox sh
$busybox mkdir -p /applets
$busybox --install -s /applets
export PATH=/applets GLIBC_TUNABLES=glibc.cpu.hwcaps=-XSAVEC
mount -t proc proc /proc
export LD_PRELOAD=/bochs-gathers.so
$line
echo "guest status \$?"
# Waits until the serial port has sent everything.
stty sane
poweroff -f
END
chmod +x root/init
(cd root && find . | cpio --quiet -o -H newc) >disc/initrd

cp "$kernel" disc/vmlinuz
cp "$isolinux" "$ldlinux" disc/isolinux
# Bochs gives sizes for the compacted XSAVE format that make Linux turn off AVX, and glibc overrun its stack.
cat >disc/isolinux/isolinux.cfg <<END
default guest
label guest
kernel /vmlinuz
append initrd=/initrd console=ttyS0,115200 loglevel=1 mitigations=off nokaslr cryptomgr.notests init_on_alloc=0 \
panic=-1 reboot=triple clearcpuid=xsaves,xsavec${hidden:+,$hidden}
END
xorriso -as mkisofs -quiet -R -o disc.iso -b isolinux/isolinux.bin -no-emul-boot -boot-load-size 4 \
    -boot-info-table disc 2>/dev/null

cat >bochsrc <<END
megs: 1024
cpu: model=$model, count=1, ips=200000000, reset_on_triple_fault=0
romimage: file=$bios, options=fastboot
vgaromimage: file=$video_bios
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
display_library: term
com1: enabled=1, mode=file, dev=serial
clock: sync=none
speaker: enabled=0
sound: driver=dummy
log: bochs.log
panic: action=fatal
END
# Debian's Bochs starts in its debugger.
printf 'continue\nquit\n' >commands
touch serial
TERM=vt100 bochs -q -f bochsrc -rc commands </dev/null >screen 2>&1 &
emulator=$!
tail --pid=$emulator -n +1 -f serial | sed -u '/^guest status/,$d'
emulator=

status=$(sed -nE 's/^guest status ([0-9]+).*/\1/p' serial)
[[ -n $status ]] || echo "the guest did not finish: $(grep -ahE 'PANIC|rror' screen bochs.log | tail -n 1)" >&2
exit "${status:-127}"
