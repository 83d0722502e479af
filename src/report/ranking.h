// The indices of a result file, as rankings of the parameters.
#pragma once

#include "gather/result.h"

enum { RANKED_COLUMNS = 4 };

typedef struct {
  const char *parameter;
  double values[RANKED_COLUMNS];
} Ranked;

typedef enum { RANKING_SOBOL, RANKING_MORRIS, RANKING_LOCAL } RankingKind;

// Of one output and one value of each list. A series is taken at the last time at which it varies.
typedef struct {
  RankingKind kind;
  const char *output;
  const char *where; // "c1 = 8000, t = 1.4 s", or ""
  Ranked *ranks;     // the most influential first; for derivatives, in the study's order
  size_t nranks;
  size_t nblocks, blocks_used; // the fewest at any time
  double half_change;
  double spread; // of the output: its standard deviation, or the largest mu*; NaN for derivatives
  bool is_constant, is_withheld;
  bool is_within_error; // the spread is less than an error that `verify` found
} Ranking;

typedef struct {
  Ranking *items;
  size_t count;
} Rankings;

int rankings_read(const Result *result, Rankings *rankings, Error *err);
void rankings_print(FILE *out, Rankings rankings);
void rankings_print_json(FILE *out, Rankings rankings);
