package known;

import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;

/** Provokes every kind of collection in a 128 MiB heap: by promotion, size, metaspace and request. */
public final class Collections {
    static Object sink;

    private Collections() {}

    public static void main(String[] args) {
        Object[] ring = new Object[50_000];
        for (int i = 0; i < 500_000; i++) {
            ring[i % ring.length] = new byte[1000];
            if (i % 20_000 == 0) {
                sink = new byte[3 << 20];
            }
            if (i % 200_000 == 0) {
                System.gc();
            }
            if (i % 1_500 == 0) {
                ClassLoader loader = new URLClassLoader(new URL[0]);
                sink = Proxy.newProxyInstance(
                        loader, new Class<?>[] {java.sql.Statement.class}, (p, m, a) -> null);
            }
        }
    }
}
