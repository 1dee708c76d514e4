package pipeline;

import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaRDD;
import org.apache.spark.api.java.JavaSparkContext;
import scala.Tuple2;

/**
 * Parses a file of comma-separated lines in two jobs. Arguments: the file, and the bytes that the
 * second job allocates for each line on top of its work, all of them in `audit`.
 */
public final class Records {
    private static final int ARRAY_HEADER_BYTES = 16;
    private static volatile byte[] sink;

    public static void main(String[] args) {
        int extraBytes = Integer.parseInt(args[1]);
        JavaSparkContext context = new JavaSparkContext(new SparkConf().setAppName("records"));
        JavaRDD<String> lines = context.textFile(args[0], 4);
        context.setJobDescription("count by kind");
        lines.mapToPair(line -> new Tuple2<>(line.split(",")[1], 1L))
            .reduceByKey(Long::sum)
            .count();
        context.setJobDescription("clean");
        lines.map(line -> clean(line, extraBytes)).filter(String::isEmpty).count();
        context.stop();
    }

    private static String clean(String line, int extraBytes) {
        if (extraBytes > 0) {
            audit(extraBytes);
        }
        StringBuilder cleaned = new StringBuilder();
        for (String field : line.split(",\\s*")) {
            cleaned.append(field.toUpperCase()).append('|');
        }
        return cleaned.toString();
    }

    private static void audit(int bytes) {
        sink = new byte[bytes - ARRAY_HEADER_BYTES];
    }
}
