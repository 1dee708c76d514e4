package pipeline;

import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.sum;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import scala.Tuple2;

/**
 * RDD and SQL steps whose stages look much alike, with no job description to tell them apart.
 *
 * <p>Each argument, NAME:PARTITIONS:AQE:ORDER, runs them as one application. The local property
 * `step` reaches the event log but no recording, so it is the truth about which stage is which.
 */
public final class Pipeline {
    private static JavaSparkContext context;
    private static SparkSession spark;
    private static int partitions;

    public static void main(String[] variants) {
        for (String variant : variants) {
            String[] parts = variant.split(":");
            partitions = Integer.parseInt(parts[1]);
            spark = SparkSession.builder()
                        .appName(parts[0])
                        .config("spark.sql.shuffle.partitions", partitions)
                        .config("spark.sql.adaptive.enabled", parts[2])
                        .config("spark.sql.autoBroadcastJoinThreshold", -1)
                        .getOrCreate();
            context = new JavaSparkContext(spark.sparkContext());
            if (parts[3].equals("forward")) {
                rddSteps();
                sqlSteps();
            } else {
                sqlSteps();
                rddSteps();
            }
            spark.stop();
        }
    }

    private static JavaRDD<Integer> numbers(String step, int count) {
        context.setLocalProperty("step", step);
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            numbers.add(i);
        }
        return context.parallelize(numbers, partitions);
    }

    private static Dataset<Row> rows(String step, int count) {
        context.setLocalProperty("step", step);
        return spark.range(0, count, 1, partitions).withColumn("key", col("id").mod(97));
    }

    private static void rddSteps() {
        // Tests put an RDD job here.
        numbers("words", 4000)
            .flatMap(n -> Arrays.asList(("a b " + n).split(" ")).iterator())
            .mapToPair(word -> new Tuple2<>(word, 1))
            .reduceByKey((a, b) -> a + b)
            .count();
        numbers("sums", 3000)
            .mapToPair(n -> new Tuple2<>(n % 1500, n))
            .reduceByKey((a, b) -> a + b)
            .count();
        JavaPairRDD<Integer, Integer> left =
            numbers("join", 2000).mapToPair(n -> new Tuple2<>(n, n));
        left.join(numbers("join", 500).mapToPair(n -> new Tuple2<>(n, -n))).count();
        for (int round = 0; round < 3; round++) {
            numbers("loop", 1000).filter(n -> n % 2 == 0).count();
        }
    }

    private static void sqlSteps() {
        // Tests put a query here.
        rows("totals", 50000).groupBy("key").agg(sum("id")).collectAsList();
        rows("merge", 20000)
            .join(rows("merge", 7000), "id")
            .selectExpr("sum(id)")
            .collectAsList();
    }
}
