package known;

/** Allocates small objects at the bottom of a deep stack, and prints how long the rounds took. */
public final class Steady {
    static Object sink;

    private Steady() {}

    private static long descend(int depth, int count) {
        if (depth > 0) {
            return descend(depth - 1, count) + 1;
        }
        long sum = 0;
        for (int i = 0; i < count; i++) {
            long[] cells = new long[2 + (i & 7)];
            cells[1] = i;
            sink = cells;
            sum += cells.length;
        }
        return sum;
    }

    /** Arguments: stack depth, and rounds of 6 MB. A third as many go first, untimed. */
    public static void main(String[] args) {
        int depth = Integer.parseInt(args[0]);
        int rounds = Integer.parseInt(args[1]);
        long start = 0;
        for (int round = -rounds / 3; round < rounds; round++) {
            if (round == 0) {
                start = System.nanoTime();
            }
            descend(depth, 100_000);
        }
        System.out.println((System.nanoTime() - start) / 1e9);
    }
}
