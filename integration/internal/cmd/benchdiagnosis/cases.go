package main

import (
	"encoding/json"
	"maps"

	"github.com/stormvane/stormvane/integration/internal/lab"
	"github.com/stormvane/stormvane/scheduler"
)

// planted is a topology with what is wrong with it, which for a healthy one is nothing.
type planted struct {
	lab.Submission
	cause scheduler.Cause
	// component is by the user's name.
	component string
	// byWork means that its rate is counted where the work is done, as its spout cannot tell.
	byWork bool
	// target is for the topologies that are to be scaled.
	target int
}

const (
	pending = "topology.max.spout.pending"
	timeout = "topology.message.timeout.secs"
	workers = "topology.workers"
	ackers  = "topology.acker.executors"
)

// topology has a rate of 0 where its spout emits all that it may.
func topology(name, workload string, rate int) planted {
	return planted{Submission: lab.Submission{Name: name, Workload: workload, Rate: rate, Conf: lab.Conf{}}}
}

func (p planted) with(key string, value int) planted {
	lab.Set(p.Conf, key, value)
	return p
}

func (p planted) withConf(conf lab.Conf) planted {
	maps.Copy(p.Conf, conf)
	return p
}

func (p planted) blocking(millis map[string]int) planted {
	p.BlockMillis = millis
	return p
}

func (p planted) working(millis int) planted { return p.blocking(map[string]int{"work": millis}) }

func (p planted) sized(executors, tasks int) planted {
	p.Executors, p.Tasks = map[string]int{"work": executors}, map[string]int{"work": tasks}
	return p
}

func (p planted) countedByWork() planted {
	p.byWork = true
	return p
}

func (p planted) has(cause scheduler.Cause, component string) planted {
	p.cause, p.component = cause, component
	return p
}

func (p planted) reaching(target int) planted {
	p.target = target
	return p
}

var (
	costlyAckers = lab.Conf{
		"topology.auto.task.hooks": json.RawMessage(`["io.stormvane.MetricsHook", "io.stormvane.internal.lab.CostlyAckers"]`),
	}
	slowHost = lab.Set(nil, "lab.slow.host", lab.Host(0))
)

// groups has the cases. Those that take a core or more run alone.
func groups() [][]planted {
	slowSpread := topology("slow-host", "SlowHost", 0).sized(2, 2).with(workers, 2).with(pending, 20).withConf(slowHost)
	return [][]planted{{
		topology("pool-healthy", "KindPool", 50).with(pending, 200),
		topology("pool-full", "KindPool", 0).with(pending, 100).has(scheduler.FullPool, "work"),
		topology("python-healthy", "KindPython", 40).working(10).with(pending, 200),
	}, {
		topology("python-waits", "KindPython", 0).working(10).with(pending, 100).has(scheduler.SlowSubprocess, "work"),
		topology("window-healthy", "KindWindow", 100),
		topology("window-starved", "KindWindow", 0).with(pending, 50).has(scheduler.PendingLimit, "work"),
	}, {
		topology("ticks-healthy", "KindTicks", 100).working(2),
		topology("ticks-slow", "KindTicks", 0).working(10).with(pending, 200).has(scheduler.TooFewExecutors, "work"),
		topology("flusher-healthy", "KindFlush", 100),
	}, {
		topology("async-healthy", "KindAsync", 100),
		topology("stateful-healthy", "KindStateful", 40).working(10),
		topology("stateful-slow", "KindStateful", 0).working(10).with(pending, 400).
			has(scheduler.TooFewExecutors, "work"),
	}, {
		topology("trident-healthy", "Trident", 50).blocking(map[string]int{"score": 2}).countedByWork(),
		topology("trident-slow", "Trident", 100).blocking(map[string]int{"parse": 1, "score": 8}).countedByWork().
			// Trident starts to count in the bolt before the grouping, which so has both names.
			has(scheduler.TooFewExecutors, "score-count"),
		topology("trident-turns", "TridentTurns", 100).blocking(map[string]int{"parse": 4, "score": 4}).countedByWork().
			has(scheduler.PendingLimit, ""),
	}, {
		topology("unacked-healthy", "KindPlain", 50).working(10).with(ackers, 0).countedByWork(),
		topology("unacked-slow", "KindPlain", 200).working(10).with(ackers, 0).countedByWork().
			has(scheduler.TooFewExecutors, "work"),
		topology("never-acked", "KindForgetful", 100).with(timeout, 5).has(scheduler.Timeouts, "work"),
	}, {
		topology("queued-too-long", "KindPlain", 0).working(20).with(pending, 600).with(timeout, 5).
			has(scheduler.Timeouts, "work"),
		topology("one-key", "KindGlobal", 0).working(10).sized(3, 3).with(pending, 50).has(scheduler.KeySkew, "work"),
		slowSpread.has(scheduler.SlowHost, "work"),
	}, {
		topology("perf-low-throughput", lab.PerfLowThroughput, 0).with("sleep", 10),
		topology("perf-back-pressure", lab.PerfBackPressure, 0).with("sleep", 5).with(pending, 100).
			withConf(lab.Conf{"topology.stats.sample.rate": json.RawMessage("0.05")}).
			has(scheduler.TooFewExecutors, "ThrottledBolt"),
		// A stateful bolt acks only at each checkpoint.
		topology("stateful-starved", "KindStateful", 0).working(10).with(pending, 30).
			has(scheduler.PendingLimit, "work"),
	}, {
		topology("perf-starved", lab.PerfIDNull, 0).withConf(lab.SharedCPUConf()).with(pending, 2).
			has(scheduler.PendingLimit, ""),
	}, {
		topology("perf-word-count", lab.PerfWordCount, 0).withConf(lab.SharedCPUConf()).with(pending, 1000).
			has(scheduler.FullCluster, ""),
	}, {
		topology("python-computes", "KindPython", 0).with(pending, 100).has(scheduler.SlowSubprocess, "work"),
	}, {
		topology("garbage", "KindHoard", 0).with(pending, 100).has(scheduler.Collecting, "work"),
	}, {
		topology("ackers", "KindPlain", 0).with(pending, 200).withConf(costlyAckers).
			has(scheduler.BusyAckers, scheduler.AckerID),
	}}
}

// toScale has the topologies that lack executors, or tasks, for their target. Each does about 100 tuples a second.
func toScale() [][]planted {
	consent := lab.Set(nil, "topology.stormvane.replace.consent", true)
	return [][]planted{{
		topology("scale-pool", "KindPool", 0).sized(1, 8).with(pending, 100).reaching(300),
		topology("scale-python", "KindPython", 0).working(10).sized(1, 8).with(pending, 100).reaching(300),
	}, {
		topology("scale-two-workers", "KindPlain", 0).working(20).sized(2, 12).with(workers, 2).with(pending, 100).
			reaching(250),
		topology("scale-keyed-pool", "KindKeyedPool", 0).with(pending, 100).withConf(consent).with(timeout, 10).
			reaching(300),
	}}
}
