package impostor;

import org.apache.spark.SparkEnv$;
import org.apache.spark.executor.Executor;

public final class Main {
    private Main() {}

    public static void main(String[] args) {
        new Executor.TaskRunner().run();
        new SparkEnv$().set(0);
    }
}
