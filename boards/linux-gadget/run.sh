#!/bin/sh
# Makes this machine a USB device for as long as a program runs. docs/usb.md lists the settings.
set -eu

die() {
    echo "run.sh: $*" >&2
    exit 1
}

[ $# -gt 0 ] || die "usage: run.sh PROGRAM [ARG...]"
[ "$(id -u)" = 0 ] || die "only root can set up a USB gadget"

first_free_controller() {
    for folder in /sys/class/udc/*; do
        if [ -d "$folder" ] && [ -z "$(cat "$folder/function")" ]; then
            echo "${folder##*/}"
            return
        fi
    done
}

controller=${HILPROF_USB_CONTROLLER:-$(first_free_controller)}
[ -n "$controller" ] ||
    die "/sys/class/udc has no free controller; enable one, or stop the gadget that has it"
[ -d "/sys/class/udc/$controller" ] || die "/sys/class/udc has no controller $controller"
serial=${HILPROF_USB_SERIAL-$(cksum /etc/machine-id 2>/dev/null | cut -d ' ' -f 1)}

gadgets=/sys/kernel/config/usb_gadget
[ -d $gadgets ] || modprobe libcomposite
[ -d $gadgets ] || mount -t configfs configfs /sys/kernel/config
name=hilprof-$$
gadget=$gadgets/$name
export HILPROF_FUNCTIONFS="/run/$name"
program=

# shellcheck disable=SC2317 # The trap calls it.
take_down() {
    set +e
    exec 2>/dev/null
    [ -z "$program" ] || { kill "$program" && wait "$program"; }
    rm "$gadget/configs/c.1/ffs.$name"
    umount "$HILPROF_FUNCTIONFS"
    rmdir "$HILPROF_FUNCTIONFS" "$gadget/configs/c.1" "$gadget/functions/ffs.$name" \
        "$gadget/strings/0x409" "$gadget"
}
trap take_down EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

mkdir "$gadget" "$gadget/strings/0x409" "$gadget/configs/c.1" "$gadget/functions/ffs.$name" \
    "$HILPROF_FUNCTIONFS"
# pid.codes keeps these ids for testing.
echo 0x1209 >"$gadget/idVendor"
echo 0x0001 >"$gadget/idProduct"
echo hilprof >"$gadget/strings/0x409/manufacturer"
echo linux-gadget >"$gadget/strings/0x409/product"
[ -z "$serial" ] || printf '%s\n' "$serial" >"$gadget/strings/0x409/serialnumber"
ln -s "$gadget/functions/ffs.$name" "$gadget/configs/c.1/"
mount -t functionfs "$name" "$HILPROF_FUNCTIONFS"

# A background command would otherwise read from /dev/null.
{ "$@" <&3 3<&- & } 3<&0
program=$!
until [ -e "$HILPROF_FUNCTIONFS/ep3" ]; do
    kill -0 $program 2>/dev/null || die "$1 ended before it described its USB interfaces"
    sleep 0.05
done
echo "$controller" >"$gadget/UDC"

status=0
wait $program || status=$?
program=
exit $status
