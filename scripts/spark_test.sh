#!/usr/bin/env bash
# Runs the Spark job on two local executors, with one task that fails once, and compares with a single run.
set -euo pipefail
root=$PWD
PATH=$root/build:$PATH
rm -rf build/spark
mkdir build/spark
cd build/spark

playshare-generate --format state >state.json
playshare-generate --rows 240000 --players 6000 --shuffle >day.csv
tail -n +2 day.csv | split -l 30000 --filter "{ head -n 1 day.csv; cat; } >\$FILE.csv" - part-
cat >flaky <<END
#!/bin/sh
"$root/build/playshare" "\$@" || exit
if mkdir "$PWD/failed-once" 2>/dev/null; then exit 1; fi
END
chmod +x flaky

SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13 spark-submit --master 'local-cluster[2,1,1024]' \
    --conf spark.ui.enabled=false --conf spark.driver.host=127.0.0.1 "$root/scripts/spark_ingest.py" \
    --playshare "$PWD/flaky" --groups 4 --out day.snapshot part-*.csv >spark.log 2>&1 || { tail -n 30 spark.log; exit 1; }
grep -q 'Lost task' spark.log

playshare snapshot merge --quiet --store cluster day.snapshot
playshare settle --quiet --store cluster --out cluster-out --state state.json
playshare settle --quiet --store single --out single-out --state state.json day.csv
diff -r cluster-out single-out
echo "Two executors, with a task retried, gave the single run's bundle."
