#include "engine/report/counts.h"

size_t count_failures(const size_t counts[NSTATUSES]) {
  size_t count = 0;
  for (int status = 0; status < NSTATUSES; status++)
    count += is_failure(status) ? counts[status] : 0;
  return count;
}

void counts_print(FILE *out, const size_t counts[NSTATUSES]) {
  const size_t nfailed = count_failures(counts);
  fprintf(out, "%zu ok", counts[GAMBOL_STATUS_OK]);
  if (counts[GAMBOL_STATUS_UNCONVERGED])
    fprintf(out, ", %zu unconverged", counts[GAMBOL_STATUS_UNCONVERGED]);
  if (nfailed) {
    fprintf(out, ", %zu failed ", nfailed);
    const char *before = "(";
    for (int status = 0; status < NSTATUSES; status++) {
      if (!is_failure(status) || !counts[status])
        continue;
      fputs(before, out);
      if (counts[status] < nfailed)
        fprintf(out, "%zu ", counts[status]);
      fputs(status_names[status], out);
      before = ", ";
    }
    fputc(')', out);
  }
  if (counts[GAMBOL_STATUS_PENDING])
    fprintf(out, ", %zu pending", counts[GAMBOL_STATUS_PENDING]);
}

json_t *counts_json(const size_t counts[NSTATUSES]) {
  json_t *object = json_object();
  size_t total = 0;
  for (int status = 0; status < NSTATUSES; status++) {
    total += counts[status];
    json_put(object, status_names[status], json_of_count(counts[status]));
  }
  json_put(object, "failed", json_of_count(count_failures(counts)));
  json_put(object, "total", json_of_count(total));
  return object;
}
