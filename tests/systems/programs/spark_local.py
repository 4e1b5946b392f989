"""PySpark in local mode, on loopback. Java starts the workers' daemon as `python3`."""

from _truth import burn
from pyspark import SparkConf, SparkContext


def work(n):
    burn(0.3)
    return n


settings = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.python.authenticate.socketTimeout": "500s",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
}
with SparkContext("local[2]", "test", conf=SparkConf().setAll(settings.items())) as spark:
    print(spark.parallelize(range(6), 2).map(work).sum())
