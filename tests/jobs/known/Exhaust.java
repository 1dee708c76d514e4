package known;

import java.util.ArrayList;
import java.util.List;

/** Fills the heap from one method, survives the error, and says so. */
public final class Exhaust {
    private Exhaust() {}

    static void hoard() {
        List<long[]> all = new ArrayList<>();
        while (true) {
            all.add(new long[128]);
        }
    }

    public static void main(String[] args) {
        try {
            hoard();
        } catch (OutOfMemoryError error) {
            System.out.println("survived");
        }
    }
}
