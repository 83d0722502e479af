// Numbers the keys of records that are found by a hash, in the order in which they come.
#pragma once

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
  struct KeyEntry {
    uint64_t key;
    size_t number; // It counts from 1, and is 0 if the entry is free.
  } * entries;
  size_t mask, count;
} KeyTable;

// The table does not grow, and holds `most` keys at most.
static inline KeyTable key_table_create(size_t most, Arena *arena) {
  size_t size = 2;
  while (size <= most + most / 2)
    size *= 2;
  return (KeyTable){ARENA_NEW(arena, struct KeyEntry, size), size - 1, 0};
}

static inline struct KeyEntry *key_table_entry(const KeyTable *table, uint64_t key) {
  size_t at = key & table->mask;
  while (table->entries[at].number && table->entries[at].key != key)
    at = (at + 1) & table->mask;
  return &table->entries[at];
}

static inline bool key_table_find(const KeyTable *table, uint64_t key, size_t *number) {
  *number = key_table_entry(table, key)->number - 1;
  return *number != SIZE_MAX;
}

static inline size_t key_table_add(KeyTable *table, uint64_t key) {
  struct KeyEntry *entry = key_table_entry(table, key);
  if (!entry->number)
    *entry = (struct KeyEntry){key, ++table->count};
  return entry->number - 1;
}
