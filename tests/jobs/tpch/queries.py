"""Queries derived from TPC-H. As a job: queries.py FOLDER NAME..., one application for each."""

import sys

from pyspark.sql import SparkSession

TABLES = ("customer", "lineitem", "nation", "orders", "part", "region", "supplier")
REVENUE = "sum(l_extendedprice * (1 - l_discount))"

QUERIES = {
    "q1": f"""
        SELECT l_returnflag, l_linestatus, sum(l_quantity), sum(l_extendedprice), {REVENUE},
            sum(l_extendedprice * (1 - l_discount) * (1 + l_tax)),
            avg(l_quantity), avg(l_extendedprice), avg(l_discount), count(*)
        FROM lineitem WHERE l_shipdate <= DATE '1998-09-02'
        GROUP BY 1, 2 ORDER BY 1, 2""",
    "q3": f"""
        SELECT l_orderkey, {REVENUE} AS revenue, o_orderdate, o_shippriority
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        WHERE c_mktsegment = 'BUILDING'
            AND o_orderdate < DATE '1995-03-15' AND l_shipdate > DATE '1995-03-15'
        GROUP BY 1, 3, 4 ORDER BY revenue DESC, o_orderdate LIMIT 10""",
    "q5": f"""
        SELECT n_name, {REVENUE} AS revenue
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
            JOIN supplier ON l_suppkey = s_suppkey AND c_nationkey = s_nationkey
            JOIN nation ON s_nationkey = n_nationkey JOIN region ON n_regionkey = r_regionkey
        WHERE r_name = 'ASIA' AND year(o_orderdate) = 1994
        GROUP BY 1 ORDER BY revenue DESC""",
    "q6": """
        SELECT sum(l_extendedprice * l_discount) FROM lineitem
        WHERE year(l_shipdate) = 1994 AND l_discount BETWEEN 0.05 AND 0.07 AND l_quantity < 24""",
    "q13": """
        SELECT placed, count(*) AS customers FROM (
            SELECT count(o_orderkey) AS placed FROM customer LEFT JOIN orders
                ON c_custkey = o_custkey AND o_comment NOT LIKE '%special%requests%'
            GROUP BY c_custkey)
        GROUP BY 1 ORDER BY customers DESC, placed DESC""",
    "q14": f"""
        SELECT 100 * {REVENUE} FILTER (WHERE p_type LIKE 'PROMO%') / {REVENUE}
        FROM lineitem JOIN part ON l_partkey = p_partkey
        WHERE l_shipdate BETWEEN DATE '1995-09-01' AND DATE '1995-09-30'""",
    "q18": """
        SELECT c_name, c_custkey, o_orderkey, o_orderdate, o_totalprice, sum(l_quantity)
        FROM customer JOIN orders ON c_custkey = o_custkey JOIN lineitem ON l_orderkey = o_orderkey
        WHERE o_orderkey IN (
            SELECT l_orderkey FROM lineitem GROUP BY 1 HAVING sum(l_quantity) > 300)
        GROUP BY 1, 2, 3, 4, 5 ORDER BY o_totalprice DESC, o_orderdate LIMIT 100""",
}


def register(spark, folder):
    for table in TABLES:
        spark.read.parquet(f"{folder}/{table}.parquet").createOrReplaceTempView(table)


if __name__ == "__main__":
    for name in sys.argv[2:]:
        with SparkSession.builder.appName(f"TPC-H {name}").getOrCreate() as session:
            register(session, sys.argv[1])
            print(name, session.sql(QUERIES[name]).collect()[0])
