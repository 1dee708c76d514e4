package neighbour;

import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;

/** A Java agent that, as monitoring agents do, keeps retransforming classes that edenscope patches. */
public final class Retransformer implements ClassFileTransformer {
    @Override
    public byte[] transform(
            ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
        return name != null && name.startsWith("org/apache/spark/") ? bytes.clone() : null;
    }

    private static void retransform(Instrumentation jvm) {
        try {
            while (true) {
                Thread.sleep(500);
                for (Class<?> loaded : jvm.getAllLoadedClasses()) {
                    if (loaded.getName().matches("org.apache.spark.*(\\$TaskRunner|\\.TaskContext\\$)")) {
                        jvm.retransformClasses(loaded);
                        System.out.println("retransformed " + loaded.getName());
                    }
                }
            }
        } catch (InterruptedException | UnmodifiableClassException error) {
            throw new IllegalStateException(error);
        }
    }

    public static void premain(String options, Instrumentation jvm) {
        jvm.addTransformer(new Retransformer(), true);
        Thread thread = new Thread(() -> retransform(jvm), "retransformer");
        thread.setDaemon(true);
        thread.start();
    }
}
