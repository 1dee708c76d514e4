package com.acme.faults;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import org.apache.spark.api.java.JavaSparkContext;

/** One task that uses much of something other than heap: `direct`, `classes` or `threads`. */
public final class Exhaustion {
    public static void main(String[] args) {
        String resource = args[0];
        boolean fixed = Job.fixed(args);
        try (JavaSparkContext spark = Job.context("exhaust " + resource)) {
            Job.numbers(spark, 1, 1).foreach(id -> use(resource, fixed));
        }
    }

    private static void use(String resource, boolean fixed) throws Exception {
        if (resource.equals("direct")) {
            holdBuffers();
        } else if (resource.equals("classes")) {
            defineClasses();
        } else {
            callInPool(fixed ? 4 : 1000);
        }
    }

    private static void holdBuffers() throws InterruptedException {
        List<ByteBuffer> buffers = new ArrayList<>();
        while (buffers.size() < 100) {
            buffers.add(ByteBuffer.allocateDirect(1 << 20));
            Thread.sleep(20);
        }
    }

    private static void defineClasses() {
        List<Object> proxies = new ArrayList<>();
        Class<?>[] wide = {java.sql.ResultSet.class};
        while (proxies.size() < 900) {
            ClassLoader loader = new URLClassLoader(new URL[0]);
            proxies.add(Proxy.newProxyInstance(loader, wide, (proxy, method, arguments) -> null));
        }
    }

    /** The stacks are large and untouched, so that a limit on address space stops the pool early. */
    private static void callInPool(int threads) throws Exception {
        ThreadFactory factory = work -> new Thread(null, work, "lookup", 32 << 20);
        ExecutorService pool = Executors.newFixedThreadPool(threads, factory);
        Callable<Long> call = System::nanoTime;
        try {
            for (int row = 0; row < 300; row++) {
                pool.submit(call).get();
                Thread.sleep(12);
            }
        } finally {
            pool.shutdown();
        }
    }
}
