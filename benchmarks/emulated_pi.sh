#!/usr/bin/env bash
# Run the device package and the shipped model on an emulated Pi 4 processor, with the library versions
# that a Bookworm install gets, and compare the verdicts with this machine's.
#
#     benchmarks/emulated_pi.sh [CACHE_FOLDER]
#
# Needs Debian Bookworm with qemu-user-static, and Veinlock installed in the Python on PATH.
set -euo pipefail

REPOSITORY=$(cd "$(dirname "$0")/.." && pwd)
CACHE=$(realpath -m "${1:-$REPOSITORY/build/aarch64}")
SYSTEM=$CACHE/root

fetch_system() {
    mkdir -p "$CACHE"/{lists,archives}/partial "$SYSTEM/proc"
    touch "$CACHE/status"
    local arm=(-qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o "Dir::Cache=$CACHE"
        -o "Dir::State::lists=$CACHE/lists" -o "Dir::State::status=$CACHE/status")
    apt-get "${arm[@]}" update
    apt-get "${arm[@]}" install --download-only -y --no-install-recommends python3 libstdc++6
    for package in "$CACHE"/archives/*.deb; do dpkg -x "$package" "$SYSTEM"; done
    # onnxruntime reads this as it loads, and crashes on the host's.
    for ((core = 0; core < $(nproc --all); core++)); do
        printf 'processor\t: %d\nCPU implementer\t: 0x41\nCPU architecture: 8\n' "$core"
        printf 'CPU variant\t: 0x0\nCPU part\t: 0xd08\nCPU revision\t: 3\n\n'
    done >"$SYSTEM/proc/cpuinfo"
}

# As the installer does: Bookworm's numpy, and whatever pip then finds to go with it.
fetch_libraries() {
    python -c 'import configparser, sys
setup = configparser.ConfigParser(); setup.read(sys.argv[1]); print(setup["options"]["install_requires"])' \
        "$REPOSITORY/setup.cfg" >"$CACHE/requirements.txt"
    python -m pip install -q --no-compile --target "$CACHE/site" --only-binary=:all: --python-version 3.11 \
        --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 numpy==1.24.2 -r "$CACHE/requirements.txt"
}

on_pi() {
    PYTHONPATH=$REPOSITORY/device:$CACHE/site PYTHONPYCACHEPREFIX=$CACHE/bytecode \
        qemu-aarch64-static -cpu cortex-a72 -L "$SYSTEM" "$SYSTEM/usr/bin/python3.11" "$@"
}

[[ -e $SYSTEM/proc/cpuinfo ]] || fetch_system
[[ -d $CACHE/site ]] || fetch_libraries
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
verdicts=$REPOSITORY/benchmarks/emulated_verdicts.py
python "$verdicts" render "$work"
python "$verdicts" judge "$work" native
on_pi "$verdicts" judge "$work" emulated
python "$verdicts" compare "$work"
