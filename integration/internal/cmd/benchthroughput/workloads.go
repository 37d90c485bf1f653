package main

import "github.com/stormvane/stormvane/integration/internal/lab"

type workload struct {
	name      string
	executors map[string]int
	// workers is also the number of ackers. Zero means two.
	workers int
	// rate is each spout's tuples a second, or zero for as many as it can.
	rate int
	// conf overrides the settings that all have.
	conf lab.Conf
}

var (
	// workloads are at the usual parallelism.
	workloads = []workload{
		{name: "WordCount", executors: map[string]int{"sentences": 2, "split": 4, "count": 4}},
		{name: "CyberShake", executors: map[string]int{"numbers": 2, "distribute": 2, "left": 3, "right": 3}},
		{name: "Montage", executors: map[string]int{"numbers": 2, "forward": 2, "pair": 4, "last": 2}},
		{name: "Matrix", executors: map[string]int{"sizes": 2, "matrix": 4, "inverse": 4}},
	}
	// resized has the same at another. RAS counts 10% for each executor, so no more than 17 fit the unequal nodes.
	resized = []workload{
		{name: "WordCount", executors: map[string]int{"sentences": 3, "split": 3, "count": 6}},
		{name: "CyberShake", executors: map[string]int{"numbers": 4, "distribute": 3, "left": 2, "right": 2}},
		{name: "Montage", executors: map[string]int{"numbers": 3, "forward": 3, "pair": 2, "last": 4}},
		{name: "Matrix", executors: map[string]int{"sizes": 4, "matrix": 2, "inverse": 3}},
	}
	// waiting has a dozen tuples pending for each bolt, which keeps all busy and a tuple's latency near 60 ms.
	waiting = workload{
		name: "Waiting", executors: map[string]int{"numbers": 4, "wait": 16},
		conf: lab.Set(nil, "topology.max.spout.pending", 50),
	}
	stormPerf = []workload{
		perf(lab.PerfNull, map[string]int{"constSpout": 4, "nullBolt": 4}),
		perf(lab.PerfIDNull, map[string]int{"constSpout": 3, "idBolt": 6, "nullBolt": 3}),
		perf(lab.PerfWordCount, map[string]int{"spout": 2, "splitter": 4, "counter": 5}),
	}
)

func perf(name string, executors map[string]int) workload {
	return workload{name: name, executors: executors, conf: lab.SharedCPUConf()}
}
