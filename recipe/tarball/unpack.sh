#!/usr/bin/env bash
# unpack.sh SOURCE SHA256 FOLDER: puts the weftcl tarball, or on Windows the zip, at a path or URL into FOLDER.
# A path needs no checksum. Whatever fails, an earlier install in FOLDER stays whole.
set -euo pipefail

fail() {
    echo "weftcl: $*" >&2
    exit 1
}

download() {
    local attempt cause
    for attempt in 1 2 3 4 5; do
        cause="the download failed"
        if curl --fail --location --silent --show-error --connect-timeout 30 --speed-time 60 --speed-limit 1000 \
            --proto '=http,https' --output "$archive" --url "$source"; then
            has_checksum && return
            cause="the download has another checksum"
        fi
        echo "weftcl: attempt $attempt: $cause" >&2
        ((attempt == 5)) || sleep $((attempt * ${WEFTCL_RETRY_SECONDS:-3}))
    done
    fail "$source: $cause"
}

has_checksum() {
    [[ $(sha256sum <"$archive") == "${checksum,,} "* ]]
}

extract() {
    if [[ $kind == zip ]]; then
        unzip -q "$(realpath -- "$archive")" -d "$1"
    else
        tar -xz --no-same-owner -C "$1" <"$archive"
    fi
}

clean_up() {
    [[ -e $folder || ! -e $work/old ]] || mv -T "$work/old" "$folder"
    chmod -R u+w "$work"
    rm -rf "$work"
}

[[ $# == 3 && -n $1 && -n $3 ]] || fail "usage: unpack.sh SOURCE SHA256 FOLDER"
source=$1 checksum=${2//[[:space:]]/} folder=$(realpath -m -- "$3")
[[ -z $checksum || $checksum =~ ^[[:xdigit:]]{64}$ ]] || fail "a SHA-256 checksum has 64 hexadecimal digits"
if [[ ${RUNNER_OS:-} == Windows ]]; then
    kind=zip script=install.bat library=weftcl.dll tool=weftcl.exe
else
    kind=tarball script=install.sh library=lib/libweftcl.so tool=bin/weftcl
fi
# The folder is replaced as a whole, so it must hold nothing of anyone else's.
if [[ -e $folder && -n $(ls -A "$folder") && ! (-e $folder/$script && -e $folder/$library) ]]; then
    fail "$folder is neither empty nor an unpacked weftcl"
fi

mkdir -p "$(dirname "$folder")"
work=$(mktemp -d "$folder.XXXXXX")
trap clean_up EXIT

if [[ $source == *://* ]]; then
    [[ -n $checksum ]] || fail "a URL needs a SHA-256 checksum"
    archive=$work/archive
    download
else
    archive=$source
    [[ -f $archive ]] || fail "$source: there is no such file"
    [[ -z $checksum ]] || has_checksum || fail "$source has another checksum"
fi

mkdir "$work/new"
extract "$work/new" || fail "$source is not a whole $kind"
"$work/new/$tool" --version || fail "$source holds no weftcl that runs on this machine"
[[ ! -e $folder ]] || mv -T "$folder" "$work/old"
mv -T "$work/new" "$folder"
