/* Stores records. The quick path makes one comparison, of the cursor with a limit. Whatever needs
 * more (a full ring, the wrap, a new epoch, a counter that takes code to read) lowers the limit. */
#include "internal.h"

/* Never written: at level 0, markers go no further. */
static const hp_lane no_lane;

#define NO_LANE ((hp_lane *)&no_lane)

__extension__ static HP_PORT_PER_THREAD hp_lane *current[HP_CORES] = {
    [0 ... HP_CORES - 1] = NO_LANE,
};

void hp_lane_use(hp_lane *lane) {
    current[hp_port_core()] = lane ? lane : NO_LANE;
}

__attribute__((always_inline)) static inline hp_lane *current_lane(void) {
#ifdef HP_PORT_ADOPTS
    if (current[hp_port_core()] == NO_LANE && HP_ACQUIRE(hp_port_adopt))
        hp_port_adopt();
#endif
    return current[hp_port_core()];
}

hp_lane *hp_current_lane(void) {
    return current_lane();
}

/* Returns where free slots end, having wrapped if that may help to find `wanted` of them. One slot
 * stays free below the tail, to tell full from empty, and the last is kept for the wrap record. */
static hp_slot *find_room(hp_lane *lane, uint32_t wanted) {
    hp_slot *tail = HP_ACQUIRE(lane->tail);
    if (lane->cursor >= tail) {
        /* Wrapping to too little room would give up the reserve while a thread waits. */
        if ((uint32_t)(lane->last - lane->cursor) >= wanted ||
            (uint32_t)(tail - lane->first) <= wanted)
            return lane->last;
        lane->cursor->word = HP_WORD_(HP_WRAP, 0, 0);
        HP_RELEASE(lane->cursor, lane->first);
    }
    return tail - 1;
}

static void write_record(hp_lane *lane, hp_slot *slot, uint32_t stamp, uint32_t word,
                         const uint32_t *values) {
    hp_slot *head = slot++;
    head->stamp = stamp;
    for (unsigned left = hp_word_values(word); left > 0; slot++) {
        slot->stamp = *values++;
        if (--left > 0) {
            slot->word = *values++;
            left--;
        }
    }
    /* Last, so that a dump never shows part of a record. */
    __atomic_signal_fence(__ATOMIC_RELEASE);
    head->word = word;
    HP_RELEASE(lane->cursor, slot);
}

/* Waiting before one of these would count as time in the span that it ends or describes. They take
 * from the reserve, and leave the waiting to the next marker of another type. */
static bool is_inside_a_span(uint32_t word) {
    return hp_word_type(word) - HP_KERNEL_END_ <= (unsigned)(HP_SUBMIT_ - HP_KERNEL_END_);
}

/* Stores the record if that leaves `spare` slots. Interrupts are masked. */
static bool try_store(hp_lane *lane, uint32_t word, const uint32_t *values, uint32_t spare) {
    uint64_t now = hp_clock_now(lane->clock);
    uint32_t epoch = (uint32_t)(now >> HP_EPOCH_SHIFT);
    uint32_t wanted = HP_SYNC_SLOTS + hp_word_slots(word) + spare;
    hp_slot *end = lane->flight ? lane->flight->find_room(lane, wanted) : find_room(lane, wanted);
    uint32_t room = (uint32_t)(end - lane->cursor);
    bool opens = room >= wanted && room > lane->reserve && lane->clock->direct;
    HP_POKE(lane->limit, opens ? end - lane->reserve : lane->first);
    if (room < wanted)
        return false;
    const uint32_t changes[] = {lane->dropped, HP_ACQUIRE(lane->pauses)};
    if (epoch != lane->noted_epoch || changes[0] + changes[1] != lane->noted_changes) {
        lane->noted_epoch = epoch;
        lane->noted_changes = changes[0] + changes[1];
        write_record(lane, lane->cursor, epoch, HP_WORD_(HP_SYNC, 0, 2), changes);
    }
    /* A start is stamped late and an end early, to keep this function out of the span. */
    bool stamps_again = lane->clock->direct && !is_inside_a_span(word);
    uint32_t stamp = stamps_again ? *lane->counter : (uint32_t)now ^ lane->clock->flip;
    write_record(lane, lane->cursor, stamp, word, values);
    return true;
}

__attribute__((noinline)) static void store_slowly(uint32_t word, hp_lane *lane,
                                                   const uint32_t *values) {
    bool blocks = lane->wait != NULL;
    for (;;) {
        hp_port_state state = hp_port_mask();
        blocks = blocks && hp_port_may_wait(state);
        uint32_t spare = blocks && !is_inside_a_span(word) ? lane->reserve : 0;
        bool stored = try_store(lane, word, values, spare);
        if (!stored && !blocks)
            HP_RELEASE(lane->dropped, lane->dropped + 1);
        hp_port_unmask(state);
        if (stored || !blocks)
            return;
        blocks = lane->wait(lane);
    }
}

#ifndef HP_PORT_STORES
__attribute__((always_inline)) static inline bool hp_port_store(hp_lane *lane, uint32_t word) {
    hp_slot *slot = lane->cursor;
    if (__builtin_expect(slot >= HP_PEEK(lane->limit), 0))
        return false;
    *slot = (hp_slot){*lane->counter, word};
    HP_RELEASE(lane->cursor, slot + 1);
    return true;
}
#endif

__attribute__((always_inline)) static inline void put(uint32_t word, hp_lane *lane) {
    if (HP_PEEK(lane->level) == HP_LEVEL_OFF)
        return;
    hp_port_state state = hp_port_mask();
    if (hp_port_store(lane, word)) {
        hp_port_unmask(state);
        return;
    }
    hp_port_unmask(state);
    store_slowly(word, lane, NULL);
}

void hp_put_(uint32_t word, hp_lane *lane) {
    put(word, lane);
}

void hp_put_current_(uint32_t word) {
    put(word, current_lane());
}

void hp_put_values_(hp_lane *lane, uint32_t word, const uint32_t *values) {
    hp_port_state state = hp_port_mask();
    bool fits = HP_PEEK(lane->limit) - lane->cursor >= (ptrdiff_t)hp_word_slots(word);
    if (fits)
        write_record(lane, lane->cursor, *lane->counter, word, values);
    hp_port_unmask(state);
    if (!fits)
        store_slowly(word, lane, values);
}

/* One above the time, so that 0 can mean "not stamped". */
uint64_t hp_stamp_(const hp_lane *lane) {
    hp_port_state state = hp_port_mask();
    uint64_t now = hp_clock_now(lane->clock);
    hp_port_unmask(state);
    return now + 1;
}
