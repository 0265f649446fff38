#!/bin/sh
# Usage: lttng.sh PROGRAM
#
# Records PROGRAM with LTTng, losing nothing, in the current folder. Prints what it prints, and then
# the number of events in the trace.
#
# LTTng's daemon and library use fixed paths, so they run in namespaces in which those lead to this
# folder. They thus never meet the machine's own daemon, and end when this script does.
set -eu

if [ "$1" != --inside ]; then
    exec unshare --map-root-user --mount --net --ipc --pid --kill-child --mount-proc \
        sh "$0" --inside "$1"
fi

rm -rf lttng
mkdir lttng lttng/run
mount --bind lttng/run /run
mount -t tmpfs tmpfs /dev/shm
export LTTNG_HOME="$PWD/lttng" LTTNG_UST_ALLOW_BLOCKING=1

{
    lttng-sessiond --background --no-kernel --group root
    lttng --no-sessiond create bench --output "$PWD/lttng/trace"
    lttng --no-sessiond enable-channel --userspace --subbuf-size 1M --num-subbuf 8 \
        --blocking-timeout inf zones
    lttng --no-sessiond enable-event --userspace --channel zones 'bench:*'
    lttng --no-sessiond start
} >&2
"$2"
lttng --no-sessiond destroy >&2
babeltrace2 lttng/trace --component sink.utils.counter --params step=+0 |
    sed -n 's/ *\([0-9]*\) Event messages/\1/p'
