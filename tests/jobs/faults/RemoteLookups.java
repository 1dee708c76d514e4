package com.acme.faults;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Collections;
import java.util.Iterator;
import org.apache.spark.api.java.JavaSparkContext;

/** Asks a slow service about each row. Fixed: asks about fifty rows at a time. */
public final class RemoteLookups {
    public static void main(String[] args) throws IOException {
        int batch = Job.fixed(args) ? 50 : 1;
        try (ServerSocket service = new ServerSocket(0, 16, InetAddress.getLoopbackAddress());
                JavaSparkContext spark = Job.context("remote lookups")) {
            for (int worker = 0; worker < 4; worker++) {
                Thread thread = new Thread(() -> serve(service));
                thread.setDaemon(true);
                thread.start();
            }
            int port = service.getLocalPort();
            System.out.println(
                    Job.numbers(spark, 400, 4)
                            .mapPartitions(ids -> lookUp(ids, port, batch))
                            .reduce(Long::sum));
        }
    }

    private static Iterator<Long> lookUp(Iterator<Long> ids, int port, int batch) throws IOException {
        long total = 0;
        try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
            while (ids.hasNext()) {
                if (ids.next() % batch == 0) {
                    socket.getOutputStream().write(1);
                    total += socket.getInputStream().read();
                }
            }
        }
        return Collections.singleton(total).iterator();
    }

    private static void serve(ServerSocket service) {
        try (Socket socket = service.accept()) {
            while (socket.getInputStream().read() >= 0) {
                Thread.sleep(20);
                socket.getOutputStream().write(1);
            }
        } catch (IOException | InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }
}
