// The report of an optimisation: its best cases, and what limits them.
#pragma once

#include "engine/report/summary.h"

Summarise optimize_summarise;
