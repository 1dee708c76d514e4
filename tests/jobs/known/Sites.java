package known;

/**
 * Allocates known bytes, of known survival, at up to six sites named site0 to site5.
 *
 * <p>Arguments: total MiB, then for each site SIZE:PARTS:SURVIVAL_PERCENT. The sites take turns,
 * each allocating PARTS times 64 KiB in a turn, on average.
 */
public final class Sites {
    private static final int HEADER_BYTES = 16;
    private static final long PART_BYTES = 64 << 10;
    static Object sink;

    private Sites() {}

    static Object site0(int size) { return new byte[size - HEADER_BYTES]; }
    static Object site1(int size) { return new byte[size - HEADER_BYTES]; }
    static Object site2(int size) { return new byte[size - HEADER_BYTES]; }
    static Object site3(int size) { return new byte[size - HEADER_BYTES]; }
    static Object site4(int size) { return new byte[size - HEADER_BYTES]; }
    static Object site5(int size) { return new byte[size - HEADER_BYTES]; }

    private static Object allocate(int site, int size) {
        switch (site) {
            case 0: return site0(size);
            case 1: return site1(size);
            case 2: return site2(size);
            case 3: return site3(size);
            case 4: return site4(size);
            default: return site5(size);
        }
    }

    public static void main(String[] args) {
        long total = Long.parseLong(args[0]) << 20;
        int count = args.length - 1;
        int[][] specs = new int[count][3];
        for (int site = 0; site < count; site++) {
            String[] parts = args[site + 1].split(":");
            for (int i = 0; i < 3; i++) {
                specs[site][i] = Integer.parseInt(parts[i]);
            }
        }
        Keeper keeper = new Keeper(Integer.getInteger("keep", 1 << 20));
        long[] owed = new long[count];
        int[] owedSurvivors = new int[count];
        for (long done = 0; done < total; keeper.releaseSurvivors()) {
            for (int site = 0; site < count; site++) {
                int size = specs[site][0];
                int percent = specs[site][2];
                long left = owed[site] + specs[site][1] * PART_BYTES;
                int due = owedSurvivors[site];
                for (; left >= size; left -= size, done += size) {
                    Object object = allocate(site, size);
                    due += percent;
                    if (due >= 100) {
                        due -= 100;
                        keeper.keep(object);
                    } else {
                        sink = object;
                        sink = null;
                    }
                }
                owed[site] = left;
                owedSurvivors[site] = due;
            }
        }
    }
}
