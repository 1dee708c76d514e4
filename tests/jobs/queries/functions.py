"""Ten queries that each call ten functions, one of them on a long text; then a join and a UDF.

A query's description is the name of its heavy function. tests/fixtures/texts is a shorter run.
"""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

PRODUCTS = 600
CALLS = {
    "get_json_object": "get_json_object({}, '$.words')",
    "from_json": "from_json({}, 'id long, words string')",
    "regexp_replace": "regexp_replace({}, '[aeiou]', '_')",
    "regexp_extract": 'regexp_extract({}, \'words":"(.*)"\', 1)',
    "split": "split({}, ' +')",
    "translate": "translate({}, 'abc', 'xyz')",
    "upper": "upper({})",
    "base64": "base64(cast({} as binary))",
    "to_json": "to_json(named_struct('text', {}))",
    "url_encode": "url_encode({})",
}

spark = SparkSession.builder.appName("product texts").getOrCreate()


def document(repeats):
    words = F.repeat(F.lit("a café by the harbour "), repeats)
    return F.concat(F.lit('{"id":'), "id", F.lit(',"words":"'), words, F.lit('"}'))


texts = spark.range(PRODUCTS, numPartitions=2).select(
    "id", document(2000).alias("long"), document(1).alias("short")
)
texts.cache().count()
# The first query has no heavy function, and loads what they all need.
for heavy in [None, *CALLS]:
    spark.sparkContext.setJobDescription(heavy)
    calls = [call.format("long" if name == heavy else "short") for name, call in CALLS.items()]
    # A function is named only once several stacks show it, so quick ones get more rows.
    times = 1 if heavy in (None, "split", "translate", "regexp_replace") else 5
    times *= 6 if heavy == "base64" else 1  # Its cast allocates three quarters as much.
    texts.crossJoin(spark.range(times)).selectExpr(*calls).write.format("noop").mode(
        "overwrite"
    ).save()

spark.sparkContext.setJobDescription(None)
orders = spark.range(200_000, numPartitions=2).withColumn("product", F.col("id") % PRODUCTS)
joined = orders.join(texts.select(F.col("id").alias("product"), "short").hint("merge"), "product")
lists = joined.groupBy("product").agg(F.collect_list("short").alias("texts"))
lists.select(F.sum(F.udf(len, "int")("texts"))).collect()
spark.stop()
