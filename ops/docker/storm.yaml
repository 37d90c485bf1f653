storm.zookeeper.servers: [zookeeper]
nimbus.seeds: [nimbus]
storm.local.dir: /data
storm.log.dir: /logs

storm.scheduler: io.stormvane.StormvaneScheduler
nimbus.topology.validator: io.stormvane.StormvaneValidator
topology.auto.task.hooks: [io.stormvane.MetricsHook]
stormvane.reports.address: "0.0.0.0:7628"
# Beyond loopback, the dashboard is served over TLS, with a certificate that the optimizer makes.
stormvane.http.address: "0.0.0.0:7627"
