package known;

import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Holds objects until they have survived a collection, and allocates nothing itself. */
final class Keeper {
    private final GarbageCollectorMXBean[] beans;
    private Object[] current;
    private Object[] previous;
    private int currentCount;
    private int previousCount;
    private long collections;

    Keeper(int capacity) {
        List<GarbageCollectorMXBean> wanted = new ArrayList<>();
        for (GarbageCollectorMXBean bean : ManagementFactory.getGarbageCollectorMXBeans()) {
            if (!bean.getName().contains("Pauses") && !bean.getName().contains("Concurrent")) {
                wanted.add(bean);
            }
        }
        beans = wanted.toArray(new GarbageCollectorMXBean[0]);
        current = new Object[capacity];
        previous = new Object[capacity];
    }

    void keep(Object object) {
        current[currentCount++] = object;
    }

    /** Call often. */
    void releaseSurvivors() {
        long now = 0;
        for (GarbageCollectorMXBean bean : beans) {
            now += bean.getCollectionCount();
        }
        if (now == collections) {
            return;
        }
        collections = now;
        Arrays.fill(previous, 0, previousCount, null);
        Object[] empty = previous;
        previous = current;
        previousCount = currentCount;
        current = empty;
        currentCount = 0;
    }
}
