/* What Linux tells of a device without opening it. */
#ifndef HP_AGENT_SYSFS_H
#define HP_AGENT_SYSFS_H

enum {
    HP_SYSFS_TEXT_BYTES = 384 /* holds the longest USB string, in UTF-8 */
};

/* Reads an attribute, without the white space around it. It is "" if there is none. */
void hp_sysfs_text(const char *folder, const char *name, char text[HP_SYSFS_TEXT_BYTES]);

/* The maker and the product's name, from a USB device's folder. */
void hp_sysfs_usb_name(const char *folder, char text[HP_SYSFS_TEXT_BYTES]);

#endif
