#!/bin/busybox sh
# shellcheck shell=sh
# The USB guest's first process: loads the kernel's USB stack, runs /command and tells its status.
/bin/busybox --install -s /bin
export PATH=/bin HILPROF_IN_USB_GUEST=1
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in usb-common usbcore udc-core configfs libcomposite usb_f_fs \
    u_serial usb_f_acm cdc-acm; do
    insmod "/modules/$module.ko"
done
insmod /modules/dummy_hcd.ko num=2
mount -t configfs configfs /sys/kernel/config

sh /command
echo "guest status $?"
# Changing a terminal's settings waits until it has sent everything.
stty sane
reboot -f
