package yarn;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Paths;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.service.Service;
import org.apache.hadoop.yarn.conf.YarnConfiguration;

/** Runs a YARN of one node on loopback until it is killed, and writes its yarn-site.xml. */
public final class MiniYarn {
    private MiniYarn() {}

    public static void main(String[] args) throws Exception {
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Configuration settings = new YarnConfiguration();
        for (String daemon : new String[] {"resourcemanager", "nodemanager"}) {
            settings.set("yarn." + daemon + ".hostname", "127.0.0.1");
            settings.set("yarn." + daemon + ".bind-host", "127.0.0.1");
        }
        settings.set("yarn.nodemanager.disk-health-checker.enable", "false");
        settings.set("yarn.scheduler.minimum-allocation-mb", "256");
        settings.set("yarn.scheduler.capacity.maximum-am-resource-percent", "1");
        settings.set("yarn.scheduler.capacity.root.queues", "default");
        settings.set("yarn.scheduler.capacity.root.default.capacity", "100");
        settings.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200");
        settings.set("yarn.nodemanager.env-whitelist", "JAVA_HOME,PATH,SPARK_LOCAL_IP");

        // By reflection, so that this file compiles against Spark's jars alone.
        Service cluster = (Service) Class.forName("org.apache.hadoop.yarn.server.MiniYARNCluster")
                .getConstructor(String.class, int.class, int.class, int.class)
                .newInstance("yarn", 1, 1, 1);
        cluster.init(settings);
        cluster.start();
        try (OutputStream site = Files.newOutputStream(Paths.get(args[0]))) {
            cluster.getConfig().writeXml(site);
        }
        System.out.println("ready");
        Thread.sleep(Long.MAX_VALUE);
    }
}
