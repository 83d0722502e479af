#!/bin/bash
# Writes the result file once all parts of an array are done.
#SBATCH --kill-on-invalid-dep=yes
# @DIRECTIVES@
#SBATCH --nodes=1
#SBATCH --ntasks=1

# @VARIABLES@
# @SITE@

cd -- "$folder" || exit 1
exec "$gambol" gather "$result"
