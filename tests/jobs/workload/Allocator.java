package workload;

import org.apache.spark.sql.api.java.UDF1;

/** Allocates known amounts, in arrays that take 1 KiB with their 16-byte header. */
public final class Allocator implements UDF1<Integer, String> {
    private static final long serialVersionUID = 1;
    private static volatile Object sink;

    static void usual(int mebibytes) {
        for (int i = 0; i < mebibytes * 1024; i++) {
            sink = new byte[1008];
        }
    }

    static void planted(int mebibytes) {
        for (int i = 0; i < mebibytes * 1024; i++) {
            sink = new long[126]; // the planted line
        }
    }

    /** Returns the name of the thread that allocated. */
    @Override
    public String call(Integer mebibytes) {
        usual(mebibytes);
        return Thread.currentThread().getName();
    }
}
