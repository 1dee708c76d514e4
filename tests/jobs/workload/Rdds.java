package workload;

import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaFutureAction;
import org.apache.spark.api.java.JavaPairRDD;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.shuffle.MetadataFetchFailedException;
import scala.Tuple2;

/** Java RDD jobs, with every way in which a task can end. workload.py calls them. */
public final class Rdds {
    private Rdds() {}

    private static JavaRDD<Integer> numbers(JavaSparkContext spark, int count, int partitions) {
        List<Integer> numbers = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            numbers.add(i);
        }
        return spark.parallelize(numbers, partitions);
    }

    private static Tuple2<String, Integer> countOnce(String word) {
        return new Tuple2<>(word, 1);
    }

    /** Writes, reads, shuffles and spills. */
    public static String countWords(JavaSparkContext spark, String folder) {
        numbers(spark, 20_000, 3).map(n -> "w" + n % 7).saveAsTextFile(folder);
        JavaPairRDD<String, Integer> counts =
                spark.textFile(folder).mapToPair(Rdds::countOnce).sortByKey(true, 2)
                        .reduceByKey(Integer::sum, 3);
        return new TreeMap<>(counts.collectAsMap()).toString();
    }

    public static long failOnce(JavaSparkContext spark, String message) {
        return numbers(spark, 4, 4).filter(n -> {
            if (n == 2 && TaskContext.get().attemptNumber() == 0) {
                throw new RuntimeException(message, new IllegalStateException(message));
            }
            return true;
        }).count();
    }

    /** A fetch failure makes Spark run a second attempt of the stage. */
    public static long loseFetch(JavaSparkContext spark) {
        int shuffle = spark.sc().newShuffleId() + 1;
        JavaPairRDD<Integer, Integer> sums =
                numbers(spark, 4, 2).mapToPair(n -> new Tuple2<>(n, n)).reduceByKey(Integer::sum, 1);
        return sums.filter(pair -> {
            if (TaskContext.get().stageAttemptNumber() == 0) {
                throw new MetadataFetchFailedException(shuffle, 0, "planted");
            }
            return true;
        }).count();
    }

    /** Cancels a job once its task runs. */
    public static void kill(JavaSparkContext spark, String signalFile) throws InterruptedException {
        JavaFutureAction<Void> job = numbers(spark, 1, 1).foreachAsync(n -> {
            Files.write(Paths.get(signalFile), new byte[0]);
            while (!TaskContext.get().isInterrupted()) {
                Thread.sleep(10);
            }
        });
        Path started = Paths.get(signalFile);
        while (!Files.exists(started)) {
            Thread.sleep(10);
        }
        job.cancel(true);
    }

    /** The task of partition p allocates (p + 1) * mebibytes; the last one, on a line of its own. */
    public static long allocate(JavaSparkContext spark, int mebibytes) {
        return spark.parallelize(Collections.nCopies(3, mebibytes), 3).filter(size -> {
            int partition = TaskContext.getPartitionId();
            if (partition == 2) {
                Allocator.planted(3 * size);
            } else {
                Allocator.usual((partition + 1) * size);
            }
            return true;
        }).count();
    }
}
