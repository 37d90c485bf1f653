package lab

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// sharedConf shortens Storm's timers.
const sharedConf = `storm.zookeeper.servers: ["127.0.0.1"]
storm.zookeeper.port: %d
nimbus.seeds: ["127.0.0.1"]
nimbus.thrift.port: %d
nimbus.thrift.threads: 8
nimbus.monitor.freq.secs: 1
# With rounds this frequent, a new leader can judge executors before it has any heartbeat. It spares those younger than this.
nimbus.task.launch.secs: 900
storm.nimbus.retry.times: 0
supervisor.monitor.frequency.secs: 1
supervisor.worker.shutdown.sleep.secs: 1
task.refresh.poll.secs: 1
executor.metrics.frequency.secs: 1
# It counts rounds, of which the lab has ten times as many.
blacklist.scheduler.tolerance.count: 30
topology.worker.logwriter.childopts: "-Xmx32m ` + quickStart + `"
`

// frugalWorkers start fast, count every tuple, and when idle do not burn the few cores that all share.
const frugalWorkers = `topology.stats.sample.rate: 1.0
topology.spout.wait.progressive.level3.sleep.millis: 10
topology.bolt.wait.progressive.level2.count: 0
topology.bolt.wait.progressive.level3.sleep.millis: 10
worker.childopts: "-Xmx%HEAP-MEM%m ` + quickStart + `"
`

// quickStart trades peak speed for start-up time.
const quickStart = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC -XX:-UsePerfData"

const logConf = `<configuration>
  <appenders>
    <File name="file" fileName="%s"><PatternLayout pattern="%%d{HH:mm:ss.SSS} %%p %%c{1} %%m%%n"/></File>
  </appenders>
  <loggers>
    <logger name="org.apache.storm.shade" level="warn"/>
    <root level="info"><appender-ref ref="file"/></root>
  </loggers>
</configuration>
`

func (l *Lab) layOut() error {
	shared := fmt.Sprintf(sharedConf, l.zooKeeperPort, l.nimbusPort)
	if !l.options.StockWorkers {
		shared += frugalWorkers
	}
	host, zooKeeperHost := "127.0.0.1", "127.0.0.1"
	if l.options.Network != nil {
		shared, host, zooKeeperHost = shared+networkConf, NearHost, "0.0.0.0"
	}
	own := l.options.Conf
	if l.options.SignIn != "" {
		// Storm's digest server answers to no other name.
		shared, host = shared+l.signInConf(), "localhost"
		own = l.loginConf("nimbus") + own
	}
	if l.options.Image {
		own += fmt.Sprintf("storm.local.dir: %q\n", l.Path("data"))
	}
	files := map[string]string{
		l.Path("zoo.cfg"): fmt.Sprintf(
			"dataDir=%s\nclientPort=%d\nclientPortAddress=%s\nadmin.enableServer=false\nforceSync=no\n"+
				"tickTime=1000\nmaxSessionTimeout=3600000\nmaxClientCnxns=0\n",
			l.Path("zookeeper"), l.zooKeeperPort, zooKeeperHost),
		l.ConfFile(): shared + fmt.Sprintf(
			"storm.local.hostname: %s\nui.host: 127.0.0.1\nui.port: %d\nstormvane.http.address: \"127.0.0.1:%d\"\n",
			host, l.uiPort, l.apiPort) + own,
		filepath.Join(l.Home, "log4j2", "daemon.xml"): fmt.Sprintf(logConf, "${sys:storm.log.dir}/${sys:daemon.name}.log"),
		filepath.Join(l.Home, "log4j2", "worker.xml"): fmt.Sprintf(logConf,
			"${sys:workers.artifacts}/${sys:storm.id}/${sys:worker.port}/worker.log"),
	}
	files[l.textFile()] = generateText()
	for i, node := range l.options.Nodes {
		files[l.supervisorConf(i)] = shared + l.nodeConf(i, node) + l.options.Conf
	}
	for path, content := range files {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
			return err
		}
	}
	return errors.Join(os.MkdirAll(l.LogDir(), 0o755), l.linkStorm(), l.writeLogins())
}

// ConfFile is Nimbus's storm.yaml.
func (l *Lab) ConfFile() string {
	if l.options.Image {
		return l.Path("conf/storm.yaml")
	}
	return filepath.Join(l.Home, "conf", "storm.yaml")
}

func (l *Lab) supervisorConf(node int) string {
	return filepath.Join(l.dir, supervisorName(node), "storm.yaml")
}

func (l *Lab) nodeConf(i int, node Node) string {
	ports := freePorts(1 + node.Slots)
	conf := fmt.Sprintf("storm.local.hostname: %s\nstorm.local.dir: %q\nsupervisor.thrift.port: %d\nsupervisor.slots.ports: %s\n",
		Host(i), filepath.Join(l.dir, supervisorName(i), "local"), ports[0], strings.ReplaceAll(fmt.Sprint(ports[1:]), " ", ", "))
	if l.options.Network != nil {
		conf += "storm.local.hostname: " + FarHost + "\n"
	}
	if node.CPUPercent > 0 {
		conf += fmt.Sprintf("supervisor.cpu.capacity: %d\n", node.CPUPercent)
	}
	if node.Tags != "" {
		conf += fmt.Sprintf("supervisor.scheduler.meta: {tags: %q}\n", node.Tags)
	}
	return conf
}

// linkStorm gives the lab a Storm home of its own, so that install never writes into a distribution.
func (l *Lab) linkStorm() error {
	if from := l.artifacts.Distribution; from != "" {
		var err error
		for _, name := range []string{"lib", "lib-worker", "lib-webapp", "lib-tools", "public", "RELEASE"} {
			if exists(filepath.Join(from, name)) {
				err = errors.Join(err, os.Symlink(filepath.Join(from, name), filepath.Join(l.Home, name)))
			}
		}
		extlib := filepath.Join(l.Home, "extlib")
		err = errors.Join(err, os.Mkdir(extlib, 0o755))
		jars, _ := filepath.Glob(filepath.Join(from, "extlib", "*.jar"))
		for _, jar := range jars {
			err = errors.Join(err, os.Symlink(jar, filepath.Join(extlib, filepath.Base(jar))))
		}
		return err
	}
	jars, err := os.ReadDir(l.artifacts.Lib)
	workerLib := filepath.Join(l.Home, "lib-worker")
	err = errors.Join(err, os.Symlink(l.artifacts.Lib, filepath.Join(l.Home, "lib")), os.Mkdir(workerLib, 0o755))
	for _, jar := range jars {
		if name := jar.Name(); !strings.HasPrefix(name, "storm-server") && !strings.HasPrefix(name, "rocksdb") {
			err = errors.Join(err, os.Symlink(filepath.Join(l.artifacts.Lib, name), filepath.Join(workerLib, name)))
		}
	}
	return err
}
