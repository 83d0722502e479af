#!/bin/sh
# Runs CalculiX on bar.inp, and turns the reactions in its bar.dat into a table.
ccx -i bar || exit
awk 'BEGIN { print "time,force"; print "0,0" }
     /total force/ { time = $NF }
     NF == 3 { print time "," $1 }' bar.dat >history.csv
