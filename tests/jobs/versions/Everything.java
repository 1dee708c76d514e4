package versions;

import java.util.Arrays;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.sql.SparkSession;

/** Passes through each of the agent's hooks: two tasks of 1 GiB, a query, and a task that fails. */
public final class Everything {
    static Object sink;

    private Everything() {}

    static void allocate(int mebibytes) {
        for (int i = 0; i < mebibytes * 1024; i++) {
            sink = new byte[1024 - 16];
        }
    }

    public static void main(String[] args) {
        SparkSession spark = SparkSession.builder().appName("everything").getOrCreate();
        JavaSparkContext context = JavaSparkContext.fromSparkContext(spark.sparkContext());
        for (int mebibytes : new int[] {1, 1024}) {
            context.parallelize(Arrays.asList(mebibytes, mebibytes), 2).foreach(Everything::allocate);
        }
        spark.sql("select id % 7, count(*) from range(1000) group by 1").collect();
        try {
            context.parallelize(Arrays.asList(0), 1).foreach(zero -> sink = 1 / zero);
        } catch (Exception expected) {
            spark.stop();
        }
    }
}
