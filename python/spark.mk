# The tests and the benchmark that start a Spark cluster.

.PHONY: spark-test bench-spark

# In one process, so that they share the cluster.
test: spark-test
spark-test: package servers
	pytest tests/e2e/on_spark.py

bench: bench-spark
bench-spark: build package servers
	python bench/spark.py
	python bench/spark_listing.py
