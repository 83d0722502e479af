#include "store/record.h"

#include <zlib.h>

// With the id in the checksum, a record of another study can never pass for one of this.
static uint32_t checksum(const Record *record, uint64_t run_id) {
  const size_t skipped = offsetof(Record, size);
  uLong crc = crc32(0, (const Bytef *)&run_id, sizeof run_id);
  return (uint32_t)crc32(crc, (const Bytef *)record + skipped, (uInt)(record->size - skipped));
}

void record_seal(Record *record, uint64_t run_id) {
  record->magic = RECORD_MAGIC;
  record->size = (uint32_t)record_size(record);
  record->checksum = checksum(record, run_id);
}

bool record_is_intact(const Record *record, uint64_t run_id) {
  return record->checksum == checksum(record, run_id);
}
