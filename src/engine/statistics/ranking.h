// The sensitivity indices of a result file, as rankings of the parameters, and what the methods
// that write them share.
#pragma once

#include "engine/report/summary.h"

// The rows in a block of a Saltelli design.
size_t ranking_block_rows(const Result *result);

// Adds the table `indices`, with a row for each output and each value of the lists.
Summarise ranking_summarise;
