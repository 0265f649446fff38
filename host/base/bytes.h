/* Little-endian integers at any alignment. */
#ifndef HP_HOST_BYTES_H
#define HP_HOST_BYTES_H

#include <stdint.h>

static inline uint16_t hp_load_16(const uint8_t *at) {
    return (uint16_t)(at[0] | at[1] << 8);
}

static inline uint32_t hp_load_32(const uint8_t *at) {
    return hp_load_16(at) | (uint32_t)hp_load_16(at + 2) << 16;
}

static inline void hp_store_16(uint8_t *at, uint16_t value) {
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
}

static inline void hp_store_32(uint8_t *at, uint32_t value) {
    hp_store_16(at, (uint16_t)value);
    hp_store_16(at + 2, (uint16_t)(value >> 16));
}

#endif
