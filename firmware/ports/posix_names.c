/* An id is the index of its name in the one table that the pump announces. A hash table, which only
 * grows, finds it: with no lock, unless it has to be added. */
#include "posix_host.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum {
    TEXT_BYTES = 241, /* one more than is sent, to see where the last character starts */
    SPACES = HP_NAME_SECTION + 1,
    TABLE_NAMES = UINT16_MAX + 1,
    OWN_NAMES = TABLE_NAMES - SPACES, /* the rest stand for those that found no room */
    BUCKET_BITS = 14,
};

typedef struct entry {
    const struct entry *next;
    uint64_t key; /* a space, or with no text a zone and a section */
    hp_id id;
    char text[];
} entry;

static pthread_mutex_t adding = PTHREAD_MUTEX_INITIALIZER;
static const entry **buckets;
static hp_name *names;
static uint32_t count;
static uint32_t overflow_ids_plus_one[SPACES];

const hp_name *hp_names_create(void) {
    buckets = calloc(1 << BUCKET_BITS, sizeof(entry *));
    names = calloc(TABLE_NAMES, sizeof *names);
    return buckets ? names : NULL;
}

static const entry **bucket_of(uint64_t key, const char *text, size_t size) {
    const uint64_t golden_ratio = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t hash = key;
    for (size_t i = 0; i < size; i++)
        hash = hash * 33 + (unsigned char)text[i];
    return &buckets[hash * golden_ratio >> (64 - BUCKET_BITS)];
}

static const entry *find(const entry **bucket, uint64_t key, const char *text) {
    const entry *at = HP_ACQUIRE(*bucket);
    while (at && (at->key != key || (text && strncmp(at->text, text, TEXT_BYTES) != 0)))
        at = at->next;
    return at;
}

static hp_id overflow_id(hp_name_space space) {
    static uint32_t warned;
    if (hp_port_claim(&warned))
        hp_run_warn("there is no room for more than %u names, so new ones are shown as \"(other)\"",
                    count);
    if (overflow_ids_plus_one[space] == 0) {
        names[count] = (hp_name){space, (hp_id)count, "(other)"};
        overflow_ids_plus_one[space] = ++count;
    }
    return (hp_id)(overflow_ids_plus_one[space] - 1);
}

/* Adds a name, or a zone's twin in the section that `section` names. The caller holds the lock. */
static hp_id add(const entry **bucket, uint64_t key, hp_name name, const char *section) {
    size_t size = section ? 0 : strnlen(name.text, TEXT_BYTES);
    entry *added = count + 2 <= OWN_NAMES ? calloc(1, sizeof *added + size + 1) : NULL;
    if (!added)
        return overflow_id(name.space);
    added->next = *bucket;
    added->key = key;
    added->id = (hp_id)count;
    memcpy(added->text, name.text, size);
    names[count++] = (hp_name){name.space, added->id, section ? name.text : added->text};
    if (section)
        names[count++] = (hp_name){HP_NAME_SECTION, added->id, section};
    HP_RELEASE(*bucket, added);
    return added->id;
}

static hp_id find_or_add(const entry **bucket, uint64_t key, hp_name name, const char *section) {
    int callers_errno = errno;
    pthread_mutex_lock(&adding);
    const entry *found = find(bucket, key, section ? NULL : name.text);
    hp_id id = found ? found->id : add(bucket, key, name, section);
    hp_add_names(&hp_run_device, count);
    pthread_mutex_unlock(&adding);
    errno = callers_errno;
    return id;
}

hp_id hp_names_id(hp_name_space space, const char *text) {
    const entry **bucket = bucket_of(space, text, strnlen(text, TEXT_BYTES));
    const entry *found = find(bucket, space, text);
    return found ? found->id : find_or_add(bucket, space, (hp_name){space, 0, text}, NULL);
}

hp_id hp_names_in_section(hp_id zone, hp_id section) {
    uint64_t key = UINT64_C(1) << 32 | (uint32_t)section << 16 | zone;
    const entry **bucket = bucket_of(key, NULL, 0);
    const entry *found = find(bucket, key, NULL);
    return found ? found->id : find_or_add(bucket, key, names[zone], names[section].text);
}
