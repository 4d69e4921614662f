/* Three quarters of the work is in heavy, and one in light. Then it makes garbage. */
public class Split {
    static long heavy(long x) {
        for (int i = 0; i < 3000; i++)
            x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    static long light(long x) {
        for (int i = 0; i < 1000; i++)
            x = x * 6364136223846793005L + (x >>> 29);
        return x;
    }

    static long work(int rounds) {
        long x = 1;
        for (int i = 0; i < rounds; i++)
            x = light(heavy(x + i));
        return x;
    }

    static void litter(String[] kept) {
        for (int i = 0; i < kept.length; i++)
            kept[i] = new String();
        System.gc();
        System.gc();
    }

    public static void main(String[] arguments) {
        System.out.println(work(Integer.parseInt(arguments[0])));
        litter(new String[2000000]);
    }
}
