package workload;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/** Allocates 1 GiB in a plain JVM, and prints the files that the JVM has mapped. */
public final class Libraries {
    private static volatile Object sink;

    private Libraries() {}

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 1 << 20; i++) {
            sink = new byte[1008];
        }
        Files.readAllLines(Paths.get("/proc/self/maps")).stream()
                .filter(line -> line.contains("/"))
                .map(line -> line.substring(line.indexOf('/')))
                .distinct()
                .forEach(System.out::println);
    }
}
